//! Earth moved, integrated on the fused mesh.

use rayon::prelude::*;

use super::{Ground, Tile};
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Volumes {
    pub cut_m3: f64,
    pub fill_m3: f64,
}

impl Ground {
    pub fn volumes(&self, progress: &Progress) -> Result<Volumes> {
        let nodes = self.shaped_tiles();
        progress.begin("Measuring the earthworks", nodes.len());
        let tiles: Vec<Volumes> = nodes
            .into_par_iter()
            .map(|node| progress.advance(1).map(|()| self.fuse(node).volumes()))
            .collect::<Result<_>>()?;
        Ok(tiles.iter().fold(Volumes::default(), |sum, tile| Volumes {
            cut_m3: sum.cut_m3 + tile.cut_m3,
            fill_m3: sum.fill_m3 + tile.fill_m3,
        }))
    }
}

impl Tile {
    fn volumes(&self) -> Volumes {
        let mut sum = Volumes::default();
        for face in self.floor() {
            let lifts = face.corners.map(|corner| f64::from(self.lifts[corner as usize]));
            let [a, b, c] = self.mesh.triangle(face).map(|corner| corner.truncate());
            let area = (b - a).perp_dot(c - a) / 2.0;
            sum.fill_m3 += area * mean_above_zero(lifts);
            sum.cut_m3 += area * mean_above_zero(lifts.map(|lift| -lift));
        }
        sum
    }
}

/// The mean of the positive part of a linear function over a triangle, from its values at the corners.
fn mean_above_zero(mut values: [f64; 3]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let [low, middle, high] = values;
    let tip = |peak: f64, a: f64, b: f64| peak.powi(3) / (3.0 * (peak - a) * (peak - b));
    match (low < 0.0, middle > 0.0, high > 0.0) {
        (_, _, false) => 0.0,
        (false, ..) => (low + middle + high) / 3.0,
        (true, false, true) => tip(high, low, middle),
        (true, true, true) => (low + middle + high) / 3.0 - tip(low, middle, high),
    }
}
