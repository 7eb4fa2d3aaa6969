//! Questions about the finished ground: heights, rays, and how a house stands on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::{Face, Ground, Tile};
use crate::geom::{Aabb, Layout, Node, Outline, Range, Ray, Rect, plane};
use crate::surfaces::Building;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    /// The floor level.
    pub base: f64,
    /// The lowest ground under the house, or the floor if that is lower.
    pub foundation: f64,
}

impl Stance {
    /// `ground` is empty under a footprint too thin to measure.
    pub fn on(building: &Building, ground: Range) -> Self {
        let ground = if ground.is_empty() { building.natural } else { ground };
        let base = building.pad_level.unwrap_or(ground.high);
        Self { base, foundation: ground.low.min(base) }
    }
}

impl Ground {
    /// Beyond the rim, the height of the nearest point on it.
    pub fn height(&self, point: DVec2) -> f64 {
        let point = self.terrain.extent().clamp(point);
        let tile = self.layout().tile_at(point);
        if self.surfaces.is_shaped(tile) {
            self.tile(tile).face_at(self.layout(), point).1
        } else {
            self.terrain.height(point)
        }
    }

    pub fn face_at(&self, point: DVec2) -> Face {
        self.tile(self.layout().tile_at(point)).face_at(self.layout(), point).0
    }

    pub fn stance(&self, building: &Building) -> Stance {
        let tiles = self.layout().nodes_in(building.outline.bounds, 0);
        let under = tiles.map(|node| self.tile(node).heights_under(self.layout(), &building.outline));
        Stance::on(building, under.fold(Range::EMPTY, Range::union))
    }

    /// A box round a node's ground and the models that it draws.
    pub fn bounds(&self, node: Node) -> Aabb {
        let (rect, natural) = (self.layout().rect(node), self.terrain.relief(node).heights);
        let Some(summary) = self.surfaces.summary(node) else { return rect.with_heights(natural) };
        // A junction's surface can bulge a little past the heights of its edges.
        let levels = natural.union(summary.levels).grown(1.0);
        rect.union(summary.models).with_heights(levels.with(levels.high + summary.tallest_m))
    }

    /// Visits the tiles whose boxes a ray enters, nearest first, and returns the nearest hit within `limit` that `test` reports.
    pub fn cast<T>(&self, ray: &Ray, limit: f64, mut test: impl FnMut(Node) -> Option<(f64, T)>) -> Option<(f64, T)> {
        // The bits of a positive float sort as it does.
        let entry = |node: Node| Some(Reverse((ray.enters(self.bounds(node))?.to_bits(), node)));
        let mut queue = BinaryHeap::from_iter(entry(self.layout().root()));
        let mut nearest: Option<(f64, T)> = None;
        while let Some(Reverse((distance, node))) = queue.pop() {
            let limit = nearest.as_ref().map_or(limit, |hit| hit.0);
            if f64::from_bits(distance) > limit {
                break;
            }
            queue.extend(self.layout().children(node).filter_map(entry));
            if node.level == 0 {
                nearest = test(node).filter(|hit| hit.0 < limit).or(nearest);
            }
        }
        nearest
    }

    /// Where a ray first meets the ground.
    pub fn hit(&self, ray: &Ray) -> Option<DVec3> {
        let test = |node: Node| {
            let moved = self.surfaces.summary(node).map_or(0.0, |summary| summary.max_move_m + 1.0);
            ray.enters(self.layout().rect(node).with_heights(self.terrain.relief(node).heights.grown(moved)))?;
            let tile = self.tile(node);
            let distances = tile.mesh.faces.iter().filter_map(|face| ray.hits_triangle(tile.mesh.triangle(face)));
            Some((distances.reduce(f64::min)?, ()))
        };
        self.cast(ray, f64::INFINITY, test).map(|(distance, ())| ray.at(distance))
    }
}

impl Tile {
    /// The exact lowest and highest ground under an outline: at a vertex inside it, or where it crosses an edge.
    pub fn heights_under(&self, layout: &Layout, outline: &Outline) -> Range {
        /// Keeping this far inside sees a wall along the outline from its inner side only.
        const INSET_M: f64 = 5e-4;
        let (rect, mut range) = (layout.rect(self.node), Range::EMPTY);
        for [from, to] in outline.edges().filter(|&edge| Rect::of(edge).grown(INSET_M).overlaps(rect)) {
            let along = (to - from).normalize() * INSET_M;
            let edge = [from + along.perp() + along, to + along.perp() - along];
            let steps = (from.distance(to) / layout.cell_m.min_element() / 2.0).ceil();
            let bits = (0..steps as u32)
                .map(|i| Rect::of([i, i + 1].map(|end| edge[0].lerp(edge[1], f64::from(end) / steps))));
            for face in bits.filter(|bit| bit.overlaps(rect)).flat_map(|bit| self.faces_in(layout, bit)) {
                let triangle = self.mesh.triangle(face);
                if let Some(part) = plane::clip_to_convex(edge, &triangle.map(DVec3::truncate)) {
                    range = range.union(Range::of(
                        [part.low, part.high].map(|t| plane::height_on(triangle, edge[0].lerp(edge[1], t))),
                    ));
                }
            }
        }
        let is_inside = |at: DVec2| {
            outline.contains(at) && outline.edges().all(|edge| plane::distance_to_segment(at, edge) > INSET_M)
        };
        for vertex in self.faces_in(layout, outline.bounds).flat_map(|face| self.mesh.triangle(face)) {
            if (vertex.z < range.low || vertex.z > range.high) && is_inside(vertex.truncate()) {
                range = range.with(vertex.z);
            }
        }
        range
    }
}
