//! Which feature lies under the pointer.

use glam::DVec3;

use crate::geom::{Ray, Rect, plane};
use crate::ground::{Ground, Stance};
use crate::models::building_walls;
use crate::scene::{FeatureId, Structure};
use crate::surfaces::{Building, Kind, Model, Span};

const FENCE_REACH_M: f64 = 1.0;

/// The nearest house, bridge, road or area along a ray, and where the ray meets it. A tunnel is found through the ground.
pub fn pick(ground: &Ground, ray: &Ray, is_wanted: impl Fn(FeatureId) -> bool) -> Option<(FeatureId, DVec3)> {
    let on_ground = ground.hit(ray);
    let limit = on_ground.map_or(f64::INFINITY, |point| point.distance(ray.origin));
    let on_model = ground.cast(ray, limit, |tile| {
        let bounds = ground.bounds(tile);
        let models =
            ground.surfaces.models_of(ground.layout(), tile).into_iter().filter(|model| is_wanted(model.feature()));
        let hits = models
            .filter(|model| ray.enters(model.bounds().with_heights(bounds.heights())).is_some())
            .filter_map(|model| {
                let distance = match &**model {
                    Model::Building(building) => hit_building(building, ground.stance(building), ray),
                    Model::Span(span) => hit_span(span, ray),
                    Model::Fence(_) | Model::Grove(_) => None,
                };
                Some((distance?, model.feature()))
            });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    });
    if let Some((distance, id)) = on_model {
        return Some((id, ray.at(distance)));
    }
    let point = on_ground?;
    let face = ground.face_at(point.truncate());
    if face.kind != Kind::Terrain && is_wanted(face.feature) {
        return Some((face.feature, point));
    }
    let down = Ray { origin: point, direction: DVec3::NEG_Z };
    let is_there = |model: &Model| match model {
        Model::Span(span) => span.structure == Structure::Tunnel && hit_span(span, &down).is_some(),
        Model::Fence(fence) => {
            plane::distance_to_segment(point.truncate(), fence.ends.map(DVec3::truncate)) < FENCE_REACH_M
        }
        Model::Building(_) => false,
        Model::Grove(grove) => grove.outline.contains(point.truncate()),
    };
    let near = ground.surfaces.models_in(Rect::at(point.truncate()).grown(FENCE_REACH_M)).into_iter();
    let found = near.filter(|model| is_wanted(model.feature()) && is_there(model));
    found.min_by_key(|model| matches!(***model, Model::Grove(_))).map(|model| (model.feature(), point))
}

fn hit_building(building: &Building, stance: Stance, ray: &Ray) -> Option<f64> {
    let roof =
        ray.hits_level(stance.base + building.height_m).filter(|point| building.outline.contains(point.truncate()));
    let walls = building_walls(building, stance).filter_map(|wall| ray.hits_triangle(wall));
    walls.chain(roof.map(|point| point.distance(ray.origin))).reduce(f64::min)
}

fn hit_span(span: &Span, ray: &Ray) -> Option<f64> {
    let triangles = span.points.windows(2).flat_map(|pair| {
        let corner = |end: usize, side: f64| {
            pair[end].at + (pair[end].forward.perp() * side * (span.half_width_m + Span::WALL_M)).extend(0.0)
        };
        [[corner(0, -1.0), corner(1, -1.0), corner(1, 1.0)], [corner(0, -1.0), corner(1, 1.0), corner(0, 1.0)]]
    });
    triangles.filter_map(|triangle| ray.hits_triangle(triangle)).reduce(f64::min)
}
