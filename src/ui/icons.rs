//! The toolbar's icons, drawn from a few lines each on a grid of 16.

use eframe::egui::{self, Color32};
use glam::DVec2;

use crate::editor::ToolKind;
use crate::geom::plane;

const POINTS: f32 = 16.0;

fn lines(tool: ToolKind) -> &'static [&'static [(u8, u8)]] {
    match tool {
        ToolKind::Select => &[&[(4, 2), (4, 13), (7, 10), (9, 14), (10, 13), (9, 9), (13, 9), (4, 2)]],
        ToolKind::House => {
            &[&[(1, 8), (8, 2), (15, 8)], &[(3, 7), (3, 14), (13, 14), (13, 7)], &[(7, 14), (7, 10), (9, 10), (9, 14)]]
        }
        ToolKind::Footprint => &[&[(2, 2), (9, 2), (9, 8), (14, 8), (14, 14), (2, 14), (2, 2)]],
        ToolKind::Area => &[&[(1, 13), (5, 7), (11, 7), (15, 13)], &[(5, 4), (11, 4)]],
        ToolKind::Road => {
            &[&[(2, 14), (6, 2)], &[(14, 14), (10, 2)], &[(8, 3), (8, 5)], &[(8, 8), (8, 9)], &[(8, 12), (8, 14)]]
        }
        ToolKind::Wood => {
            &[&[(8, 1), (12, 7), (10, 7), (14, 12), (2, 12), (6, 7), (4, 7), (8, 1)], &[(8, 12), (8, 15)]]
        }
        ToolKind::Route => &[&[(2, 14), (12, 12), (14, 10), (12, 8), (4, 7), (2, 5), (4, 3), (14, 2)]],
        ToolKind::Streets => &[
            &[(1, 13), (15, 13)],
            &[(2, 10), (2, 6), (4, 4), (6, 6), (6, 10), (2, 10)],
            &[(10, 10), (10, 6), (12, 4), (14, 6), (14, 10), (10, 10)],
        ],
        ToolKind::Fill => &[
            &[(1, 2), (15, 2), (15, 14), (1, 14), (1, 2)],
            &[(4, 6), (6, 6)],
            &[(10, 6), (12, 6)],
            &[(4, 10), (6, 10)],
            &[(10, 10), (12, 10)],
        ],
        ToolKind::Sculpt => &[
            &[(1, 14), (4, 12), (6, 9), (8, 8), (10, 9), (12, 12), (15, 14)],
            &[(8, 6), (8, 1)],
            &[(6, 3), (8, 1), (10, 3)],
        ],
        ToolKind::Measure => {
            &[&[(1, 5), (15, 5), (15, 11), (1, 11), (1, 5)], &[(5, 5), (5, 8)], &[(8, 5), (8, 8)], &[(11, 5), (11, 8)]]
        }
    }
}

/// White, to be tinted, and drawn for the screen's own pixels so that it is sharp.
pub fn icon(context: &egui::Context, tool: ToolKind) -> egui::Image<'static> {
    let side = (POINTS * context.pixels_per_point()).round() as usize;
    let (key, scale) = (egui::Id::unique(("icon", tool as u8, side)), side as f64 / f64::from(POINTS));
    let draw = || {
        let segments = || {
            lines(tool)
                .iter()
                .flat_map(|line| line.array_windows())
                .map(|ends| ends.map(|(x, y)| DVec2::new(x.into(), y.into()) * scale))
        };
        let pixel = |index: usize| {
            let at = DVec2::new((index % side) as f64, (index / side) as f64) + 0.5;
            let distance =
                segments().map(|segment| plane::distance_to_segment(at, segment)).fold(f64::INFINITY, f64::min);
            Color32::from_white_alpha(((0.65 * scale + 0.5 - distance) * 255.0) as u8)
        };
        let texture = context.load_texture(
            "icon",
            egui::ColorImage::new([side; 2], (0..side * side).map(pixel).collect()),
            Default::default(),
        );
        context.data_mut(|data| data.insert_temp(key, texture.clone()));
        texture
    };
    let texture = context.data(|data| data.get_temp::<egui::TextureHandle>(key)).unwrap_or_else(draw);
    egui::Image::new((texture.id(), egui::Vec2::splat(POINTS)))
}
