//! Heights as a file stores them, in any system and orientation, and the joining of such tiles.

use glam::{DAffine2, DVec2, UVec2};
use rayon::prelude::*;

use super::{Crs, Grid};
use crate::Result;
use crate::geom::Rect;

pub type GeoKeys = geotiff_writer::GeoKeyDirectory;

pub struct Raster {
    pub size: UVec2,
    /// Rows from the file's last to its first, so from the south in a north-up file. NaN is a void.
    pub heights: Vec<f32>,
    /// Takes a column and a row of `heights` to the centre of that sample.
    pub world_from_sample: DAffine2,
    pub crs: Option<Crs>,
    pub geo_keys: Option<GeoKeys>,
}

impl Raster {
    pub fn cell_size(&self) -> DVec2 {
        DVec2::new(self.world_from_sample.x_axis.length(), self.world_from_sample.y_axis.length())
    }

    pub fn map_heights(&mut self, change: impl Fn(f64) -> f64 + Sync) {
        self.heights.par_iter_mut().for_each(|z| *z = change(f64::from(*z)) as f32);
    }

    pub fn is_north_up(&self) -> bool {
        let (x, y) = (self.world_from_sample.x_axis, self.world_from_sample.y_axis);
        x.y == 0.0 && y.x == 0.0 && x.x > 0.0 && y.y > 0.0
    }

    /// The bilinear height at a column and row; NaN if that is mostly void, or over half a sample outside.
    pub fn sample(&self, at: DVec2) -> f64 {
        let samples = Rect { min: DVec2::ZERO, max: (self.size - 1).as_dvec2() };
        if !samples.grown(0.51).contains(at) {
            return f64::NAN;
        }
        let first = samples.clamp(at).as_uvec2().min(self.size - 2);
        let share = samples.clamp(at) - first.as_dvec2();
        let (mut sum, mut known) = (0.0, 0.0);
        for step in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
            let node = first + step;
            let z = self.heights[node.y as usize * self.size.x as usize + node.x as usize];
            let weight = (1.0 - (step.as_dvec2() - share).abs()).element_product();
            if !z.is_nan() {
                (sum, known) = (sum + weight * f64::from(z), known + weight);
            }
        }
        if known >= 0.5 { sum / known } else { f64::NAN }
    }

    /// Where `other`'s first sample lies among this one's, if both are parts of one grid.
    fn offset_of(&self, other: &Self) -> Option<DVec2> {
        let ours_from_theirs = self.world_from_sample.inverse() * other.world_from_sample;
        let offset = ours_from_theirs.translation.round();
        let agrees = |at: DVec2| ours_from_theirs.transform_point2(at).abs_diff_eq(at + offset, 1e-3);
        let corners = Rect { min: DVec2::ZERO, max: other.size.as_dvec2() }.corners();
        (self.crs == other.crs && corners.into_iter().all(agrees)).then_some(offset)
    }

    /// Joins tiles into one, without changing a value, if they all lie on one grid. Earlier tiles win.
    pub fn join(tiles: Vec<Self>) -> Result<Vec<Self>> {
        let offsets: Option<Vec<DVec2>> = tiles.iter().map(|tile| tiles[0].offset_of(tile)).collect();
        let Some(offsets) = offsets.filter(|offsets| offsets.len() > 1) else { return Ok(tiles) };
        let all =
            Rect::of(tiles.iter().zip(&offsets).flat_map(|(tile, &offset)| [offset, offset + tile.size.as_dvec2()]));
        Grid::check_size(all.size())?;
        let size = all.size().as_uvec2();
        let mut heights = crate::memory::filled(size.x as usize * size.y as usize, f32::NAN)?;
        for (tile, offset) in tiles.iter().zip(offsets) {
            let first = (offset - all.min).as_usizevec2();
            for (y, row) in tile.heights.chunks(tile.size.x as usize).enumerate() {
                let joined = &mut heights[(first.y + y) * size.x as usize + first.x..];
                joined.iter_mut().zip(row).filter(|(old, _)| old.is_nan()).for_each(|(old, new)| *old = *new);
            }
        }
        let world_from_sample = tiles[0].world_from_sample * DAffine2::from_translation(all.min);
        Ok(vec![Self { size, heights, world_from_sample, crs: tiles[0].crs, geo_keys: tiles[0].geo_keys.clone() }])
    }
}
