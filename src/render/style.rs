//! How a frame is to be drawn.

use serde::{Deserialize, Serialize};

use crate::geom::Range;
use crate::scene::{Colour, Look};
use crate::terrain::{Crs, Terrain, Transform};

/// The shaders have the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    #[default]
    Shaded = 0,
    Wireframe = 1,
    Lod = 2,
    CutFill = 3,
    Slope = 4,
    Height = 5,
    /// Like [`Self::Height`], for a selection of the ground without its features.
    Natural = 6,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Quality {
    #[default]
    Low,
    Medium,
    High,
}

pub(super) struct Effort {
    /// With one, edges are smoothed afterwards instead.
    pub samples: u32,
    pub cascades: usize,
    pub shadow_px: u32,
    /// How far beyond the nearest ground shadows reach, from the street.
    pub shadow_m: f64,
    pub ambient_taps: u32,
    pub anisotropy: u16,
}

impl Quality {
    pub(super) fn effort(self) -> Effort {
        match self {
            Self::Low => {
                Effort { samples: 1, cascades: 2, shadow_px: 1536, shadow_m: 250.0, ambient_taps: 6, anisotropy: 1 }
            }
            Self::Medium => {
                Effort { samples: 4, cascades: 3, shadow_px: 2048, shadow_m: 600.0, ambient_taps: 8, anisotropy: 8 }
            }
            Self::High => {
                Effort { samples: 4, cascades: 4, shadow_px: 3072, shadow_m: 1500.0, ambient_taps: 14, anisotropy: 16 }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub mode: Mode,
    pub quality: Quality,
    pub setting: Setting,
    /// Draw the nodes that the selection's own view saw, wherever the camera is now.
    pub frozen: bool,
    /// Draw a contour line at every metre, by which sculpting can be judged.
    pub contours: bool,
}

/// The time and the place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub(super) hour: f64,
    pub(super) latitude: f64,
    pub(super) water_level: Option<f64>,
    /// Whether the water reaches the terrain's rim.
    pub(super) is_sea: bool,
    pub(super) rock_line: f64,
    pub(super) texture_m: f64,
    pub(super) heights: Range,
}

impl Default for Setting {
    fn default() -> Self {
        Self::anywhere(&Look::default())
    }
}

impl Setting {
    fn anywhere(look: &Look) -> Self {
        let Look { hour, water_level, rock_line, texture_size: texture_m, .. } = *look;
        Self {
            hour,
            latitude: 45.0,
            water_level,
            is_sea: false,
            rock_line,
            texture_m,
            heights: Range { low: 0.0, high: 100.0 },
        }
    }

    pub fn of(look: &Look, terrain: &Terrain) -> Self {
        let (extent, anywhere) = (terrain.extent(), Self::anywhere(look));
        let lonlat = terrain
            .crs
            .and_then(|crs| Transform::new(Some(crs), Some(Crs::WGS84)).ok())
            .map(|to| to.apply(extent.centre()));
        Self {
            latitude: lonlat.filter(|at| at.is_finite()).map_or(anywhere.latitude, |at| at.y),
            is_sea: look.water_level.is_some_and(|level| extent.rim().into_iter().any(|at| terrain.height(at) < level)),
            heights: terrain.relief(terrain.layout.root()).heights,
            ..anywhere
        }
    }
}

/// What an analysis view's colours mean. The shader takes its ramp from this too.
pub struct Legend {
    pub title: &'static str,
    /// Whether the values are metres, rather than per cent.
    pub is_length: bool,
    pub stops: [(f64, Colour); 5],
    pub contour_step_m: Option<f64>,
}

impl Style {
    pub fn legend(&self) -> Option<Legend> {
        let legend = |title, is_length, values: [f64; 5], colours: [Colour; 5]| Legend {
            title,
            is_length,
            stops: std::array::from_fn(|i| (values[i], colours[i])),
            contour_step_m: None,
        };
        Some(match self.mode {
            Mode::Shaded | Mode::Wireframe | Mode::Lod => return None,
            Mode::CutFill => {
                let colours = [[178, 24, 32], [238, 140, 104], [214, 214, 210], [110, 170, 222], [24, 72, 176]];
                legend("Cut (-) and fill (+)", true, [-4.0, -0.5, 0.0, 0.5, 4.0], colours)
            }
            Mode::Slope => {
                let colours = [[72, 160, 104], [160, 204, 96], [226, 214, 96], [226, 130, 60], [160, 36, 56]];
                legend("Slope", false, [0.0, 10.0, 25.0, 50.0, 100.0], colours)
            }
            Mode::Height | Mode::Natural => {
                let Range { low, high } = self.setting.heights;
                let step = crate::geom::round_length((high - low).max(2.0) / 20.0);
                let (low, quarter) = ((low / step).floor() * step, (((high - low) / step + 1.0) / 4.0).ceil() * step);
                let colours = [[74, 138, 104], [152, 186, 114], [220, 206, 142], [186, 140, 100], [226, 220, 214]];
                let title = if self.mode == Mode::Height { "Height" } else { "Natural ground" };
                let values = std::array::from_fn(|i| low + quarter * i as f64);
                Legend { contour_step_m: Some(step), ..legend(title, true, values, colours) }
            }
        })
    }
}
