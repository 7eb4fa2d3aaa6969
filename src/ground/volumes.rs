//! Earth moved, integrated on the fused mesh.

use super::{Face, Ground, Ledger, Tile};
use crate::scene::FeatureId;
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Volumes {
    pub cut_m3: f64,
    pub fill_m3: f64,
    pub wall_m2: f64,
}

impl std::ops::AddAssign for Volumes {
    fn add_assign(&mut self, other: Self) {
        self.cut_m3 += other.cut_m3;
        self.fill_m3 += other.fill_m3;
        self.wall_m2 += other.wall_m2;
    }
}

impl std::iter::Sum for Volumes {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

impl Ground {
    pub fn volumes(&self, progress: &Progress) -> Result<Volumes> {
        Ok(Ledger::default().update(self, true, progress)?.into_values().sum())
    }
}

impl Tile {
    /// By feature. A slope or a wall counts for the one that moved its farthest corner.
    pub fn volumes(&self) -> Vec<(FeatureId, Volumes)> {
        let (mut sums, floor): (Vec<(FeatureId, Volumes)>, _) = (Vec::new(), self.floor().len());
        for (index, face) in self.mesh.faces.iter().enumerate() {
            let lifts = face.corners.map(|corner| f64::from(self.lifts[corner as usize]));
            if lifts == [0.0; 3] {
                continue;
            }
            let [a, b, c] = self.mesh.triangle(face);
            let area = (b - a).cross(c - a) / 2.0;
            let volumes = match index < floor {
                true => Volumes {
                    cut_m3: area.z * mean_above_zero(lifts.map(|lift| -lift)),
                    fill_m3: area.z * mean_above_zero(lifts),
                    wall_m2: 0.0,
                },
                false => Volumes { wall_m2: area.length(), ..Volumes::default() },
            };
            let mover = self.mover_of(face);
            match sums.iter_mut().rfind(|(id, _)| *id == mover) {
                Some((_, sum)) => *sum += volumes,
                None => sums.push((mover, volumes)),
            }
        }
        sums
    }

    fn mover_of(&self, face: &Face) -> FeatureId {
        let farthest = face.corners.into_iter().max_by_key(|&corner| self.lifts[corner as usize].abs().to_bits());
        farthest.filter(|_| face.feature == 0).map_or(face.feature, |corner| self.movers[corner as usize])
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
