//! What could not be built as asked, and where.

use std::fmt;

use glam::DVec2;

use crate::scene::{Feature, FeatureId};
use crate::terrain::{Grid, Terrain};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub feature: FeatureId,
    pub at: DVec2,
    pub trouble: Trouble,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    LeftOut(String),
    OutsideTerrain,
    Repaired,
    /// Grades are rise over run. `ends` are those of the part that is too steep.
    TooSteep {
        grade: f64,
        limit: f64,
        length_m: f64,
        ends: [DVec2; 2],
    },
    SlopeFallsShort {
        reach_m: f64,
    },
    LowClearance {
        other: FeatureId,
        gap_m: f64,
    },
    BuriedBridge {
        depth_m: f64,
    },
    Overlaps {
        other: FeatureId,
    },
    OnRoad {
        road: FeatureId,
    },
    TallFoundation {
        height_m: f64,
    },
    TallWall {
        height_m: f64,
    },
}

impl Problem {
    /// Where to list a problem of a whole feature, even one whose coordinates are nonsense.
    pub(super) fn place_of(feature: &Feature, terrain: &Terrain) -> DVec2 {
        feature
            .points()
            .find(|point| point.abs().cmplt(DVec2::splat(Grid::MAX_COORDINATE_M)).all())
            .unwrap_or(terrain.extent().centre())
    }
}

impl Trouble {
    /// A stable name, for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::LeftOut(_) => "left-out",
            Self::OutsideTerrain => "outside-terrain",
            Self::Repaired => "repaired",
            Self::TooSteep { .. } => "too-steep",
            Self::SlopeFallsShort { .. } => "slope-falls-short",
            Self::LowClearance { .. } => "low-clearance",
            Self::BuriedBridge { .. } => "buried-bridge",
            Self::Overlaps { .. } => "overlaps",
            Self::OnRoad { .. } => "on-road",
            Self::TallFoundation { .. } => "tall-foundation",
            Self::TallWall { .. } => "tall-wall",
        }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(cause) => write!(f, "not built: {cause}"),
            Self::Overlaps { other } => write!(f, "overlaps house {other}"),
            Self::OnRoad { road } => write!(f, "stands on road {road}"),
            Self::TallFoundation { height_m } => write!(f, "its foundation is {height_m:.1} m tall"),
            Self::TallWall { height_m } => write!(f, "needs a wall {height_m:.1} m tall"),
            Self::OutsideTerrain => write!(f, "lies outside the terrain"),
            Self::Repaired => write!(f, "its outline crosses itself and was repaired"),
            Self::TooSteep { grade, limit, length_m, .. } => {
                write!(f, "up to {:.1}% steep for {length_m:.0} m; its limit is {:.1}%", grade * 100.0, limit * 100.0)
            }
            Self::SlopeFallsShort { reach_m } => write!(f, "its slope does not meet the ground within {reach_m} m"),
            Self::LowClearance { other, gap_m } => write!(f, "clears road {other} by only {gap_m:.1} m"),
            Self::BuriedBridge { depth_m } => write!(f, "its bridge runs {depth_m:.1} m under the ground"),
        }
    }
}
