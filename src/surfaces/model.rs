//! What stands on, over or under the ground without being part of it.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::geom::{Outline, Range, Rect};
use crate::scene::{FeatureId, HouseStyle, Road, RoadClass, Structure, Surface};

#[derive(Debug, PartialEq)]
pub enum Model {
    Building(Building),
    Span(Span),
    Fence(Fence),
    Grove(Grove),
}

/// The part of a wood that lies in one square.
#[derive(Debug, PartialEq)]
pub struct Grove {
    pub feature: FeatureId,
    pub outline: Arc<Outline>,
    pub rect: Rect,
    pub spacing_m: f64,
    pub conifer_share: f64,
    pub natural: Range,
}

/// What a road's top looks like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finish {
    pub surface: Surface,
    pub half_width_m: f64,
    pub sidewalk_m: f64,
    pub has_lines: bool,
    pub has_edge_lines: bool,
}

impl Finish {
    pub(super) fn of(road: &Road) -> Self {
        let (surface, sidewalk_m) = (road.surface(), road.sidewalk_m());
        Self {
            surface,
            half_width_m: road.width_m() / 2.0,
            sidewalk_m,
            has_lines: surface == Surface::Asphalt
                && road.width_m() >= 5.0
                && !matches!(road.class, RoadClass::Path | RoadClass::Track | RoadClass::Service),
            has_edge_lines: sidewalk_m == 0.0 || road.class != RoadClass::Street,
        }
    }

    pub fn half_carriageway_m(&self) -> f64 {
        self.half_width_m - self.sidewalk_m
    }
}

/// A short piece of a guide, on the natural ground.
#[derive(Debug, PartialEq)]
pub struct Fence {
    pub feature: FeatureId,
    pub ends: [DVec3; 2],
}

#[derive(Debug, PartialEq)]
pub struct Building {
    pub feature: FeatureId,
    pub outline: Arc<Outline>,
    pub height_m: f64,
    /// The direction of its first side.
    pub front: DVec2,
    pub style: HouseStyle,
    /// The floor of a flattened house. A raised one's follows from the finished ground.
    pub pad_level: Option<f64>,
    /// The natural ground under it, from samples.
    pub natural: Range,
}

/// A short piece of a bridge or a tunnel.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub feature: FeatureId,
    pub structure: Structure,
    pub half_width_m: f64,
    pub finish: Finish,
    pub points: Vec<DeckPoint>,
    /// Whether the structure ends at the first and at the last point.
    pub ends: [bool; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeckPoint {
    /// On the centreline of the road's surface.
    pub at: DVec3,
    pub forward: DVec2,
    pub natural: f64,
    pub pier: bool,
    /// Whether the right and the left edge have a parapet. One would block a road that merges there.
    pub parapets: [bool; 2],
}

impl Span {
    /// From the road to the top of a tunnel's lining.
    pub const TUBE_HEIGHT_M: f64 = 5.0;
    pub const WALL_M: f64 = 0.4;
}

impl Model {
    pub fn as_building(&self) -> Option<&Building> {
        if let Self::Building(building) = self { Some(building) } else { None }
    }

    pub fn feature(&self) -> FeatureId {
        let (Self::Building(Building { feature, .. })
        | Self::Span(Span { feature, .. })
        | Self::Fence(Fence { feature, .. })
        | Self::Grove(Grove { feature, .. })) = self;
        *feature
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Building(building) => building.outline.bounds,
            Self::Grove(grove) => grove.rect.grown(grove.spacing_m / 2.0 + 6.0),
            Self::Fence(fence) => Rect::of(fence.ends.map(DVec3::truncate)),
            Self::Span(span) => {
                Rect::of(span.points.iter().map(|point| point.at.truncate())).grown(span.half_width_m + 1.0)
            }
        }
    }

    /// The levels that it stands on, and how far it rises above them.
    pub(super) fn levels(&self) -> (Range, f64) {
        match self {
            Self::Fence(fence) => (Range::of(fence.ends.map(|end| end.z)).grown(5.0), 0.0),
            Self::Grove(grove) => (grove.natural, 20.0),
            Self::Building(building) => (building.natural.union(Range::of(building.pad_level)), building.height_m),
            Self::Span(span) => {
                (Range::of(span.points.iter().flat_map(|point| [point.at.z, point.natural])), Span::TUBE_HEIGHT_M + 1.0)
            }
        }
    }
}
