//! Tools as state machines: each takes an [`Input`] and answers with an [`Effect`] on the scene.

mod draw;
mod house;
mod select;

use glam::{DVec2, DVec3};

use super::{Mark, Selected};
use crate::ground::Ground;
use crate::lod::View;
use crate::scene::{FeatureId, Fit, House, Road, Scene};

/// How near the pointer must come to a handle or a road, in pixels.
const REACH_PX: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Select,
    House,
    Footprint,
    Area,
    Road,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Move,
    /// `extend` is set while Shift is held.
    Press {
        extend: bool,
    },
    Release,
    /// Follows the second press and release.
    DoubleClick,
    Confirm,
    /// Takes back the last point.
    Back,
    Cancel,
    /// Anticlockwise, in degrees.
    Turn(f64),
}

/// What new features are like.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSettings {
    pub fit: Fit,
    pub house_size_m: DVec2,
    pub house_height_m: f64,
    pub house_turn_degrees: f64,
    /// A new road is this one with other points.
    pub road: Road,
}

impl Default for ToolSettings {
    fn default() -> Self {
        let road = Road { curved: true, ..Road::default() };
        Self {
            fit: Fit::Raise,
            house_size_m: DVec2::new(12.0, 8.0),
            house_height_m: House::DEFAULT_HEIGHT_M,
            house_turn_degrees: 0.0,
            road,
        }
    }
}

/// All that a tool may look at.
pub struct Bench<'a> {
    pub scene: &'a Scene,
    pub ground: &'a Ground,
    pub view: View,
    pub pixel: Option<DVec2>,
    pub settings: &'a mut ToolSettings,
    pub selected: &'a mut Selected,
}

impl Bench<'_> {
    fn ground_point(&self) -> Option<DVec3> {
        self.ground.hit(&self.view.ray(self.pixel?))
    }

    /// How far from the pointer a point appears, if that is within reach.
    fn reaches(&self, point: DVec3) -> Option<f64> {
        Some(self.view.pixel(point)?.distance(self.pixel?)).filter(|&distance| distance <= REACH_PX)
    }

    /// A place on a road near a point of the ground, to join it there.
    fn snap(&self, point: DVec3, avoid: Option<DVec2>) -> Option<DVec2> {
        super::junctions::snap(
            self.scene,
            self.ground,
            point.truncate(),
            (REACH_PX * self.view.metres_per_pixel(point)).min(25.0),
            avoid,
        )
    }
}

pub enum Effect {
    /// A preview, or none.
    Show(Option<Scene>),
    Commit(String, Scene),
    /// Back to selecting.
    Leave,
}

pub enum Tool {
    Select(select::Select),
    House,
    Draw(draw::Draw),
}

impl Tool {
    pub fn new(kind: ToolKind) -> Self {
        match kind {
            ToolKind::Select => Self::Select(select::Select::Idle),
            ToolKind::House => Self::House,
            _ => Self::Draw(draw::Draw::new(kind)),
        }
    }

    pub fn kind(&self) -> ToolKind {
        match self {
            Self::Select(_) => ToolKind::Select,
            Self::House => ToolKind::House,
            Self::Draw(draw) => draw.kind,
        }
    }

    pub fn handle(&mut self, input: Input, bench: &mut Bench) -> Effect {
        match self {
            Self::Select(select) => select.handle(input, bench),
            Self::House => house::handle(input, bench),
            Self::Draw(draw) => draw.handle(input, bench),
        }
    }

    pub fn is_mid_gesture(&self) -> bool {
        match self {
            Self::Select(select) => matches!(select, select::Select::Holding(_)),
            Self::House => false,
            Self::Draw(draw) => draw.has_started(),
        }
    }

    pub fn hint(&self, selected: &Selected) -> &'static str {
        match self {
            Self::Select(_) if self.is_mid_gesture() => "Release to finish. Esc cancels.",
            Self::Select(_) if selected.features.is_empty() => {
                "Click selects. Right-drag orbits, middle-drag pans, the wheel zooms."
            }
            Self::Select(_) => "Drag it, its points or the round handle. R turns. Double-click a road to add a point.",
            Self::House => "Click places a house. R and Shift+R turn it. Esc leaves.",
            Self::Draw(_) if self.is_mid_gesture() => {
                "Click adds a point. Enter or a double-click finishes. Backspace takes one back."
            }
            Self::Draw(_) => "Click the first point. Esc leaves.",
        }
    }

    pub fn marks(&self, ground: &Ground) -> Vec<Mark> {
        if let Self::Draw(draw) = self { draw.marks(ground) } else { Vec::new() }
    }
}

/// Names some features for the history: "house", or "3 objects".
pub fn describe(scene: &Scene, ids: &[FeatureId]) -> String {
    match ids {
        &[id] => scene.get(id).map_or("object", |feature| feature.noun()).into(),
        _ => format!("{} objects", ids.len()),
    }
}
