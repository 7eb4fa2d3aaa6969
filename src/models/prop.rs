//! A user's own model of a building, and where copies of it stand.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DVec2, DVec3};
use image::RgbaImage;

use super::Vertex;
use crate::Result;
use crate::error::ensure;
use crate::geom::{Range, Rect, Ring, convex_hull, ring_edges};
use crate::scene::FeatureId;
use crate::surfaces::Building;

/// The triangles that share one texture. Here a vertex's colour tints all of it, and its alpha cuts holes.
#[derive(Debug, Default)]
pub struct PropPart {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub texture: Option<Arc<RgbaImage>>,
}

/// In the file's own units, turned so that Z is up and its front faces south.
#[derive(Debug)]
pub struct Prop {
    pub parts: Vec<PropPart>,
    /// Its convex outline from above, starting with the side at its front.
    pub footprint: Ring,
    pub heights: Range,
    box_from_model: DAffine3,
}

/// One house that is drawn with a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub feature: FeatureId,
    pub model: String,
    world_from_box: DAffine3,
}

/// From the unit cube to the box round some points that has one side along `front`.
fn enclosing_box(points: impl Iterator<Item = DVec2> + Clone, front: DVec2, heights: Range) -> DAffine3 {
    let anchor = points.clone().next().unwrap_or_default();
    let turn = DAffine2::from_cols(front, front.perp(), anchor);
    let rect = Rect::of(points.map(|at| DVec2::new(front.dot(at - anchor), front.perp_dot(at - anchor))));
    let (along, back) = (front * rect.size().x, front.perp() * rect.size().y);
    let corner = turn.transform_point2(rect.min).extend(heights.low);
    DAffine3::from_cols(along.extend(0.0), back.extend(0.0), DVec3::Z * heights.length(), corner)
}

impl Prop {
    pub fn new(parts: Vec<PropPart>) -> Result<Self> {
        let is_sound = |part: &PropPart| part.indices.iter().all(|&index| (index as usize) < part.vertices.len());
        ensure!(parts.iter().all(is_sound), "has faces that refer to vertices which it lacks");
        let used = || {
            parts.iter().flat_map(|part| part.indices.iter().map(|&i| part.vertices[i as usize].position.as_dvec3()))
        };
        ensure!(
            used().all(|at| at.abs().cmplt(DVec3::splat(1e9)).all()),
            "has coordinates that are not numbers, or are huge"
        );
        let (mut footprint, heights) =
            (convex_hull(used().map(DVec3::truncate).collect()), Range::of(used().map(|at| at.z)));
        ensure!(footprint.len() >= 3 && heights.length() > 0.0, "holds no solid shape");
        let frontness = |[a, b]: [DVec2; 2]| a.distance(b) * (b - a).normalize().x.powi(7);
        let front = ring_edges(&footprint).map(frontness).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        footprint.rotate_left(front.map_or(0, |(index, _)| index));
        let box_from_model =
            enclosing_box(footprint.iter().copied(), (footprint[1] - footprint[0]).normalize(), heights).inverse();
        Ok(Self { parts, footprint, heights, box_from_model })
    }

    /// The model fills its house's footprint and height, however those were moved, turned or stretched.
    pub fn world_from_model(&self, placement: &Placement) -> DAffine3 {
        placement.world_from_box * self.box_from_model
    }

    /// A grey box, in the place of a model that cannot be read.
    pub fn stand_in() -> Self {
        let mut mesh = super::DrawMesh::default();
        mesh.block(Rect::from_sides([0.0, 0.0, 10.0, 8.0]).corners(), 0.0, 6.0, (super::Material::Plain, [170; 3]));
        Self::new(vec![PropPart { vertices: mesh.vertices, indices: mesh.indices, texture: None }])
            .expect("a box is solid")
    }
}

impl Placement {
    /// `None` for a house without a model.
    pub fn of(building: &Building, base: f64) -> Option<Self> {
        let model = building.style.model.clone()?;
        let points = building.outline.polygons.iter().flatten().flatten().copied();
        let world_from_box = enclosing_box(points, building.front, Range { low: base, high: base + building.height_m });
        Some(Self { feature: building.feature, model, world_from_box })
    }
}
