//! Where the nodes of a north-up grid lie.

use glam::{DVec2, UVec2};

use crate::Result;
use crate::error::ensure;
use crate::geom::Rect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The south-west node.
    pub origin: DVec2,
    pub cell_m: DVec2,
    pub nodes: UVec2,
}

impl Grid {
    /// 4 GiB of heights.
    const MAX_NODES: f64 = 32_769.0 * 32_769.0;
    pub(crate) const MAX_COORDINATE_M: f64 = 1e8;

    /// Refuses a grid that is too small to be a ground, too large to hold, or nowhere on Earth.
    pub fn new(origin: DVec2, cell_m: DVec2, nodes: DVec2) -> Result<Self> {
        ensure!(
            cell_m.is_finite() && cell_m.min_element() >= 0.01 && cell_m.max_element() <= 1e5,
            "cells of {} x {} m are outside the range of 0.01 to 100,000 m",
            cell_m.x,
            cell_m.y
        );
        Self::check_size(nodes)?;
        ensure!(
            origin.is_finite() && (origin.abs() + nodes * cell_m).max_element() <= Self::MAX_COORDINATE_M,
            "the terrain lies over 100,000 km from the origin"
        );
        Ok(Self { origin, cell_m, nodes: nodes.as_uvec2() })
    }

    pub fn check_size(nodes: DVec2) -> Result<()> {
        let DVec2 { x, y } = nodes;
        ensure!(x >= 2.0 && y >= 2.0, "{x} x {y} samples are too few: a ground needs at least 2 x 2");
        ensure!(x * y <= Self::MAX_NODES, "{x} x {y} samples are over the limit of 32,769 x 32,769 in all");
        Ok(())
    }

    /// As many whole cells as fit in a rectangle, from its south-west corner.
    pub fn within(rect: Rect, cell_m: DVec2) -> Result<Self> {
        Self::new(rect.min, cell_m, (rect.size() / cell_m + 1e-6).floor() + 1.0)
    }

    /// The nodes that lie in a rectangle, and the first one's place in this grid.
    pub fn cropped(&self, rect: Rect) -> Result<(Self, UVec2)> {
        let own = self.extent();
        ensure!(
            rect.overlaps(own),
            "the bounds {:.1?} miss the terrain, which covers {:.1?}",
            rect.sides(),
            own.sides()
        );
        let rect = rect.intersection(own);
        let first = ((rect.min - self.origin) / self.cell_m - 1e-6).ceil().max(DVec2::ZERO);
        let last = ((rect.max - self.origin) / self.cell_m + 1e-6).floor();
        Ok((Self::new(self.origin + first * self.cell_m, self.cell_m, last - first + 1.0)?, first.as_uvec2()))
    }

    /// The part that lies within some bounds, with other cells if they are given.
    pub fn part(&self, bounds: Option<Rect>, cell_m: Option<f64>) -> Result<Self> {
        let area = bounds.map_or(self.extent(), |bounds| bounds.intersection(self.extent()));
        match cell_m.filter(|_| !area.is_empty()) {
            Some(cell_m) => Self::within(area, DVec2::splat(cell_m)),
            None => bounds.map_or(Ok(*self), |bounds| self.cropped(bounds).map(|(grid, _)| grid)),
        }
    }

    pub fn count(&self) -> usize {
        self.nodes.x as usize * self.nodes.y as usize
    }

    #[inline]
    pub fn index(&self, node: UVec2) -> usize {
        node.y as usize * self.nodes.x as usize + node.x as usize
    }

    pub fn position(&self, node: UVec2) -> DVec2 {
        self.origin + node.as_dvec2() * self.cell_m
    }

    pub fn nearest(&self, position: DVec2) -> UVec2 {
        ((position - self.origin) / self.cell_m + 0.5).as_uvec2().min(self.nodes - 1)
    }

    pub fn extent(&self) -> Rect {
        Rect { min: self.origin, max: self.position(self.nodes - 1) }
    }
}
