//! Tools as state machines: each takes an [`Input`] and answers with an [`Effect`] on the scene.

mod draw;
mod house;
mod sculpt;
mod select;
mod streets;

use glam::{DVec2, DVec3};

pub use sculpt::BrushKind;

use super::layers::{self, Layers};
use super::planning::Brief;
use super::{Emphasis, Mark, Selected, Snaps, Units, marks, picking};
use crate::design::{LotRules, RouteRules};
use crate::ground::Ground;
use crate::lod::View;
use crate::models::HouseType;
use crate::scene::{FeatureId, Fit, Road, Scene, Wood};

/// How near the pointer must come to a handle or a road, in pixels.
const REACH_PX: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Select,
    House,
    Footprint,
    Area,
    Road,
    Route,
    Streets,
    Fill,
    Wood,
    Sculpt,
    Measure,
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
    /// A digit or a decimal mark of a length.
    Type(char),
}

/// What new features are like, and how the tools behave.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSettings {
    pub fit: Fit,
    pub house: HouseType,
    /// A new wood is this one with an outline.
    pub wood: Wood,
    /// From east, or from the road that it faces.
    pub house_turn_degrees: f64,
    pub house_faces_road: bool,
    /// From 0, for the shortest route, to 1, for the least earthwork.
    pub thrift: f64,
    pub lots: LotRules,
    pub brush: BrushKind,
    pub brush_radius_m: f64,
    pub brush_depth_m: f64,
    pub snaps: Snaps,
    pub units: Units,
    /// A new road is this one with other points.
    pub road: Road,
}

impl Default for ToolSettings {
    fn default() -> Self {
        let road = Road { curved: true, ..Road::default() };
        Self {
            fit: Fit::Raise,
            house: HouseType::built_in()[0].clone(),
            wood: Wood::default(),
            house_turn_degrees: 0.0,
            house_faces_road: true,
            thrift: 0.4,
            lots: LotRules::default(),
            brush: BrushKind::Raise,
            brush_radius_m: 25.0,
            brush_depth_m: 3.0,
            snaps: Snaps::default(),
            units: Units::default(),
            road,
        }
    }
}

/// All that a tool may look at.
pub struct Bench<'a> {
    pub scene: &'a Scene,
    pub ground: &'a Ground,
    pub view: View,
    pub layers: &'a Layers,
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

    /// How far the pointer reaches along the ground at a point.
    pub fn reach_m(&self, point: DVec3) -> f64 {
        (REACH_PX * self.view.metres_per_pixel(point)).min(25.0)
    }

    fn pick(&self) -> Option<(FeatureId, DVec3)> {
        picking::pick(self.ground, &self.view.ray(self.pixel?), |id| {
            layers::is_selectable(self.layers, self.scene.get(id))
        })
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
    Sculpt(sculpt::Sculpt),
    Streets(streets::Streets),
    /// Waits for another way round the place where a road is too steep.
    Reroute(FeatureId, DVec2),
}

impl Tool {
    pub fn new(kind: ToolKind) -> Self {
        match kind {
            ToolKind::Select => Self::Select(select::Select::Idle(None)),
            ToolKind::Sculpt => Self::Sculpt(Default::default()),
            ToolKind::House => Self::House,
            ToolKind::Streets => Self::Streets(Default::default()),
            _ => Self::Draw(draw::Draw::new(kind)),
        }
    }

    pub fn extending(road: FeatureId, is_from_start: bool, end: DVec3) -> Self {
        Self::Draw(draw::Draw::extending(road, is_from_start, end))
    }

    pub fn measured_line(&self) -> Vec<DVec2> {
        match self {
            Self::Draw(draw) if draw.kind == ToolKind::Measure => {
                draw.line().into_iter().map(DVec3::truncate).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn kind(&self) -> ToolKind {
        match self {
            Self::Select(_) => ToolKind::Select,
            Self::House => ToolKind::House,
            Self::Draw(draw) => draw.kind,
            Self::Sculpt(_) => ToolKind::Sculpt,
            Self::Streets(_) => ToolKind::Streets,
            Self::Reroute(..) => ToolKind::Route,
        }
    }

    pub fn handle(&mut self, input: Input, bench: &mut Bench) -> Effect {
        match self {
            Self::Select(select) => select.handle(input, bench),
            Self::House => house::handle(input, bench),
            Self::Streets(streets) => streets.handle(input, bench),
            Self::Reroute(..) if matches!(input, Input::Cancel | Input::Back) => Effect::Leave,
            Self::Reroute(..) => Effect::Show(None),
            Self::Draw(draw) => draw.handle(input, bench),
            Self::Sculpt(sculpt) => sculpt.handle(input, bench),
        }
    }

    /// What a design tool asks for now, and whether the user has confirmed it.
    pub fn brief(&self, settings: &ToolSettings) -> Option<(Brief, bool)> {
        match self {
            &Self::Reroute(road, near) => Some((Brief::Reroute(road, near, settings.thrift), true)),
            Self::Streets(streets) if !streets.roads.is_empty() => {
                Some((Brief::Streets(streets.roads.clone(), settings.lots.clone()), streets.is_confirmed))
            }
            Self::Draw(draw) => {
                let points: Vec<DVec2> = draw.line().into_iter().map(DVec3::truncate).collect();
                let brief = match (draw.kind, points.len()) {
                    (ToolKind::Route, 2..) => {
                        Brief::Route(points, RouteRules { road: settings.road.clone(), thrift: settings.thrift })
                    }
                    (ToolKind::Fill, 3..) => Brief::Area(points, settings.lots.clone()),
                    _ => return None,
                };
                Some((brief, draw.is_finished))
            }
            _ => None,
        }
    }

    /// Takes back a confirmation that led to nothing, so that the user can change what they asked for.
    pub fn reopen(&mut self) {
        match self {
            Self::Streets(streets) => streets.is_confirmed = false,
            Self::Draw(draw) => draw.is_finished = false,
            _ => {}
        }
    }

    pub fn is_mid_gesture(&self) -> bool {
        match self {
            Self::Select(select) => !matches!(select, select::Select::Idle(_)),
            Self::Sculpt(sculpt) => sculpt.stroke.is_some(),
            Self::House => false,
            Self::Streets(streets) => !streets.roads.is_empty(),
            Self::Reroute(..) => true,
            Self::Draw(draw) => draw.has_started(),
        }
    }

    pub fn hint(&self, selected: &Selected) -> &'static str {
        match self {
            Self::Select(_) | Self::Sculpt(_) if self.is_mid_gesture() => "Release to finish. Esc cancels.",
            Self::Select(_) if selected.features.is_empty() => {
                "Click or drag a box to select. Right-drag orbits, middle-drag pans, the wheel zooms."
            }
            Self::Select(_) => {
                "Drag it, its points or its handles. Arrows nudge, R turns, a double-click adds a point."
            }
            Self::Sculpt(_) => "Drag to sculpt. Shift swaps raising and lowering. Esc leaves.",
            Self::Streets(_) => "Click the roads to line with houses. Enter builds them. Esc goes back.",
            Self::Reroute(..) => "Looking for a way that keeps to the grade limit. Esc gives up.",
            Self::Draw(draw) if draw.kind == ToolKind::Route => {
                "Click the start, any points on the way, and the end. Enter or a double-click builds the route."
            }
            Self::House => "Click places a house. R and Shift+R turn it. Esc leaves.",
            Self::Draw(_) if self.is_mid_gesture() => {
                "Click adds a point, or type a length and Enter. Enter or a double-click finishes. Backspace goes back."
            }
            Self::Draw(_) => "Click the first point. Esc leaves.",
        }
    }

    pub fn marks(&self, scene: &Scene, ground: &Ground, settings: &ToolSettings) -> Vec<Mark> {
        match self {
            Self::Select(select) => select.marks(scene, ground),
            Self::House | Self::Reroute(..) => Vec::new(),
            Self::Streets(streets) => {
                let chosen = streets.roads.iter().take(marks::MAX_OUTLINED).map(|&id| (id, Emphasis::Active));
                let roads = streets.hovered.map(|id| (id, Emphasis::Plain)).into_iter().chain(chosen);
                roads.flat_map(|(id, emphasis)| marks::outline(scene, ground, id, emphasis)).collect()
            }
            Self::Draw(draw) => draw.marks(settings.units),
            Self::Sculpt(sculpt) => sculpt.marks(ground, settings),
        }
    }
}

/// Names some features for the history: "house", or "3 objects".
pub fn describe(scene: &Scene, ids: &[FeatureId]) -> String {
    match ids {
        &[id] => scene.get(id).map_or("object", |feature| feature.noun()).into(),
        _ => format!("{} objects", ids.len()),
    }
}
