//! A map of what lies in a route's way, quick enough to ask millions of times.

use glam::{DVec2, UVec2};

use crate::geom::{Rect, plane};
use crate::ground::Ground;
use crate::scene::FeatureId;

/// Beyond this many cells, they grow.
const MOST_CELLS: f64 = 4e6;
/// Between a new road's edge and a wall or another road.
const GAP_M: f64 = 1.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    Open,
    Building,
    Water,
    /// With the height of its surface.
    Road(f32),
    /// Beyond the terrain, or where a route was built and turned out too steep.
    Outside,
}

pub struct Site<'a> {
    pub ground: &'a Ground,
    pub rect: Rect,
    cell_m: f64,
    columns: u32,
    cells: Vec<Cover>,
}

impl<'a> Site<'a> {
    /// Everything is widened by the new road's half width, so that only its centreline needs testing.
    pub fn new(ground: &'a Ground, rect: Rect, half_width_m: f64, replaced: Option<FeatureId>) -> Self {
        let cell_m = (rect.size().element_product() / MOST_CELLS).sqrt().max(1.5);
        let size = (rect.size() / cell_m).as_uvec2() + 1;
        let mut site =
            Self { ground, rect, cell_m, columns: size.x, cells: vec![Cover::Open; size.element_product() as usize] };
        let room_m = half_width_m + GAP_M + cell_m * 0.7;
        for shape in ground.surfaces.shapes_in(rect).filter(|shape| Some(shape.feature) != replaced) {
            let reach_m = shape.finish.map_or(0.0, |finish| finish.half_width_m) + room_m;
            for (at, _) in shape.axis() {
                let height = shape.height(at, ground.terrain.height(at)) as f32;
                site.mark(Rect::at(at).grown(reach_m), Cover::Road(height), |point| point.distance(at) < reach_m);
            }
        }
        for outline in ground
            .surfaces
            .models_in(rect)
            .into_iter()
            .filter_map(|model| model.as_building())
            .map(|building| &building.outline)
        {
            let is_near = |point| outline.edges().any(|edge| plane::distance_to_segment(point, edge) < room_m);
            site.mark(outline.bounds.grown(room_m), Cover::Building, |point| is_near(point) || outline.contains(point));
        }
        site
    }

    fn cell(&self, at: DVec2) -> UVec2 {
        ((self.rect.clamp(at) - self.rect.min) / self.cell_m).as_uvec2()
    }

    fn mark(&mut self, rect: Rect, cover: Cover, covers: impl Fn(DVec2) -> bool) {
        let (first, last) = (self.cell(rect.min), self.cell(rect.max));
        for cell in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            if covers(self.rect.min + (cell.as_dvec2() + 0.5) * self.cell_m) {
                self.cells[(cell.y * self.columns + cell.x) as usize] = cover;
            }
        }
    }

    pub fn close(&mut self, at: DVec2, radius_m: f64) {
        self.mark(Rect::at(at).grown(radius_m), Cover::Outside, |point| point.distance(at) < radius_m);
    }

    /// What is at a point, and the natural ground's height there.
    pub fn at(&self, point: DVec2) -> (Cover, f64) {
        let (cell, height) = (self.cell(point), self.ground.terrain.height(point));
        let cover = match self.cells[(cell.y * self.columns + cell.x) as usize] {
            _ if !self.rect.contains(point) => Cover::Outside,
            Cover::Open if self.ground.surfaces.water_level.is_some_and(|level| height < level + 0.3) => Cover::Water,
            cover => cover,
        };
        (cover, height)
    }

    /// Rise over run, east and north, over a road's width or so.
    pub fn gradient(&self, point: DVec2) -> DVec2 {
        let terrain = &self.ground.terrain;
        terrain.gradient(terrain.layout.in_cells(point), (3.0 / terrain.layout.cell_m.x).ceil() as u32)
    }
}

impl Cover {
    /// A junction bends the roads that meet in it, so they should arrive with some grade to spare.
    pub fn share_of_grade(self) -> f64 {
        if matches!(self, Self::Road(_)) { 0.6 } else { 1.0 }
    }

    pub fn is_passable(self) -> bool {
        matches!(self, Self::Open | Self::Road(_))
    }
}
