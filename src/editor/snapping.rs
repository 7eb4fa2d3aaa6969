//! Where a point goes when the pointer is near something: a road, a corner, a guide, a round angle or the grid.

use glam::{DVec2, DVec3};

use super::junctions::{self, nearest};
use super::tools::Bench;
use crate::geom::{Rect, plane};
use crate::scene::Feature;
use crate::surfaces::Model;

pub const ANGLE_STEP: f64 = std::f64::consts::PI / 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snaps {
    pub points: bool,
    pub roads: bool,
    pub guides: bool,
    pub angles: bool,
    pub grid: bool,
    pub grid_m: f64,
}

impl Default for Snaps {
    fn default() -> Self {
        Self { points: true, roads: true, guides: true, angles: false, grid: false, grid_m: 1.0 }
    }
}

impl Snaps {
    pub fn on_grid(&self, point: DVec2) -> DVec2 {
        plane::to_millimetres(if self.grid { (point / self.grid_m).round() * self.grid_m } else { point })
    }

    pub fn on_angle(&self, angle: f64) -> f64 {
        if self.angles { (angle / ANGLE_STEP).round() * ANGLE_STEP } else { angle }
    }
}

/// What is being placed.
#[derive(Default)]
pub struct Aim<'a> {
    pub is_road: bool,
    /// The points drawn so far. Angles are measured from the last side, or from east.
    pub trail: &'a [DVec3],
    /// Where the point was before it was dragged; it does not snap to itself.
    pub origin: Option<DVec2>,
}

impl Bench<'_> {
    /// The snapped point, and whether it lies on another feature.
    pub fn snap(&self, point: DVec3, aim: &Aim) -> (DVec2, bool) {
        let (snaps, at, radius_m) = (self.settings.snaps, point.truncate(), self.reach_m(point));
        let (surfaces, around) = (&self.ground.surfaces, Rect::at(at).grown(radius_m));
        let on_road = || {
            junctions::snap(self.scene, self.ground, at, radius_m, aim.origin).filter(|_| snaps.roads && aim.is_road)
        };
        let on_corner = || {
            let features = surfaces.features_near(around).into_iter().filter_map(|id| self.scene.get(id));
            let wanted = features
                .filter(|feature| if matches!(feature, Feature::Guide(_)) { snaps.guides } else { snaps.points });
            nearest(
                wanted.flat_map(Feature::rings).flatten().copied().filter(|&corner| Some(corner) != aim.origin),
                at,
                radius_m,
            )
        };
        let on_guide = || {
            let lines =
                surfaces.models_in(around).into_iter().filter(|_| snaps.guides).filter_map(|model| match &**model {
                    Model::Fence(fence) => Some(fence.ends.map(DVec3::truncate)),
                    _ => None,
                });
            nearest(lines.map(|line| line[0].lerp(line[1], plane::project(at, line))), at, radius_m)
                .map(plane::to_millimetres)
        };
        if let Some(snapped) = on_road().or_else(on_corner).or_else(on_guide) {
            return (snapped, true);
        }
        let Some((last, earlier)) = aim.trail.split_last().filter(|_| snaps.angles) else {
            return (snaps.on_grid(at), false);
        };
        let (last, offset) = (last.truncate(), at - last.truncate());
        let reference =
            earlier.last().and_then(|before| (last - before.truncate()).try_normalize()).unwrap_or(DVec2::X);
        let direction = reference.rotate(DVec2::from_angle(
            snaps.on_angle(offset.try_normalize().map_or(0.0, |way| reference.angle_to(way))),
        ));
        (plane::to_millimetres(last + direction * snaps.on_grid(DVec2::X * offset.dot(direction)).x), false)
    }
}
