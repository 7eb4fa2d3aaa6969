//! Roads as drawn. They form a graph by sharing points: equal coordinates are one node.

use std::ops::RangeInclusive;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::feature::{Feature, Overrides, is_default, within};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Road {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    pub class: RoadClass,
    /// The whole paved width in metres, instead of the class's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub width: Option<f64>,
    /// The steepest grade in per cent, instead of the class's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_grade: Option<f64>,
    /// The distance in metres over which bumps are evened out, instead of the class's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub smoothing: Option<f64>,
    /// A smooth curve through the points, instead of straights with rounded bends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub curved: bool,
    /// Already in the DEM: it lies on the ground as it is, and moves no earth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub existing: bool,
    /// A ramp from a street to a house. It takes its heights from them, and is no junction of the street's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub driveway: bool,
    /// Where two bridges or two tunnels cross, the higher layer passes above.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: i8,
    /// Instead of the class's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surface: Option<Surface>,
    /// Whether the edges of its width are sidewalks, instead of the class's habit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sidewalks: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub earthworks: Overrides,
    pub points: Vec<RoadPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoadPoint {
    pub x: f64,
    pub y: f64,
    /// The road's height here, if it is pinned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pin: Option<f64>,
    /// What carries the road from here to the next point.
    #[serde(default, skip_serializing_if = "is_default")]
    pub onward: Structure,
}

impl RoadPoint {
    pub fn new(at: DVec2) -> Self {
        Self { x: at.x, y: at.y, pin: None, onward: Structure::Ground }
    }

    pub fn at(&self) -> DVec2 {
        DVec2::new(self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Structure {
    #[default]
    Ground,
    Bridge,
    Tunnel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Surface {
    Asphalt,
    Gravel,
    Paving,
}

impl Structure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Bridge => "bridge",
            Self::Tunnel => "tunnel",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RoadClass {
    Path,
    Track,
    Service,
    #[default]
    Street,
    Secondary,
    Primary,
    Motorway,
}

impl RoadClass {
    pub const ALL: [Self; 7] =
        [Self::Path, Self::Track, Self::Service, Self::Street, Self::Secondary, Self::Primary, Self::Motorway];

    /// The tightest bend of a route that is found for it.
    pub fn turning_radius_m(self) -> f64 {
        match self {
            Self::Path => 4.0,
            Self::Track | Self::Service => 8.0,
            Self::Street => 11.0,
            Self::Secondary => 20.0,
            Self::Primary => 40.0,
            Self::Motorway => 150.0,
        }
    }

    /// Width in metres, steepest grade in per cent, and smoothing in metres.
    pub fn standards(self) -> (f64, f64, f64) {
        match self {
            Self::Path => (2.0, 30.0, 20.0),
            Self::Track => (3.0, 20.0, 25.0),
            Self::Service => (4.0, 18.0, 25.0),
            Self::Street => (6.0, 15.0, 30.0),
            Self::Secondary => (7.0, 12.0, 40.0),
            Self::Primary => (8.0, 10.0, 50.0),
            Self::Motorway => (10.0, 7.0, 70.0),
        }
    }
}

impl Road {
    pub const WIDTHS_M: RangeInclusive<f64> = 0.5..=100.0;
    pub const LONGEST_M: f64 = 500_000.0;
    pub const GRADES_PERCENT: RangeInclusive<f64> = 0.5..=100.0;
    pub const SMOOTHINGS_M: RangeInclusive<f64> = 1.0..=200.0;

    pub fn through(points: impl IntoIterator<Item = DVec2>) -> Self {
        Self { points: points.into_iter().map(RoadPoint::new).collect(), ..Self::default() }
    }

    pub fn width_m(&self) -> f64 {
        self.width.unwrap_or(self.class.standards().0)
    }

    pub fn max_grade_percent(&self) -> f64 {
        self.max_grade.unwrap_or(self.class.standards().1)
    }

    pub fn smoothing_m(&self) -> f64 {
        self.smoothing.unwrap_or(self.class.standards().2)
    }

    pub fn surface(&self) -> Surface {
        self.surface.unwrap_or(match self.class {
            RoadClass::Path => Surface::Paving,
            RoadClass::Track => Surface::Gravel,
            _ => Surface::Asphalt,
        })
    }

    /// The width of each sidewalk; zero if it has none, or no room for them.
    pub fn sidewalk_m(&self) -> f64 {
        let is_usual = matches!(self.class, RoadClass::Street | RoadClass::Secondary | RoadClass::Primary)
            && self.surface() == Surface::Asphalt;
        if self.sidewalks.unwrap_or(is_usual) && self.width_m() >= 5.5 { (self.width_m() * 0.15).min(2.5) } else { 0.0 }
    }

    /// The straight lines from each point to the next.
    pub fn spans(&self) -> impl Iterator<Item = [DVec2; 2]> + '_ {
        self.points.windows(2).map(|pair| [pair[0].at(), pair[1].at()])
    }

    /// What carries the whole road, if one thing does.
    pub fn structure(&self) -> Option<Structure> {
        let mut spans = self.points.iter().rev().skip(1).map(|point| point.onward);
        spans.next().filter(|&first| spans.all(|other| other == first))
    }

    pub fn set_structure(&mut self, structure: Structure) {
        self.points.iter_mut().rev().skip(1).for_each(|point| point.onward = structure);
    }

    /// Puts a new point into the span that starts at point `span`.
    pub fn insert_point(&mut self, span: usize, at: DVec2) {
        self.points.insert(span + 1, RoadPoint { onward: self.points[span].onward, ..RoadPoint::new(at) });
    }

    pub(super) fn check(&self) -> Result<(), String> {
        within("width", self.width_m(), Self::WIDTHS_M)?;
        within("grade limit", self.max_grade_percent(), Self::GRADES_PERCENT)?;
        within("smoothing", self.smoothing_m(), Self::SMOOTHINGS_M)?;
        within(
            "length",
            self.spans().map(|[a, b]| a.distance(b)).sum::<f64>() + 0.0,
            0.1..=if self.driveway { 500.0 } else { Self::LONGEST_M },
        )?;
        self.points
            .iter()
            .filter_map(|point| point.pin)
            .try_for_each(|pin| within("pinned height", pin, Feature::LEVELS_M))
    }
}
