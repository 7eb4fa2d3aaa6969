//! Seeded hills. Saved scenes refer to them by seed, so their shape must never change.

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};

use super::{Grid, Terrain};
use crate::Result;

/// Rolling ground between 0 and `relief_m`, with hills about 700 m apart.
pub fn hills(grid: Grid, seed: i32, relief_m: f64) -> Result<Terrain> {
    let mut noise = FastNoiseLite::with_seed(seed);
    noise.set_noise_type(Some(NoiseType::OpenSimplex2S));
    noise.set_frequency(Some(1.0 / 1000.0));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(6));
    noise.set_fractal_gain(Some(0.36));
    Terrain::from_fn(grid, |at| (f64::from(noise.get_noise_2d(at.x, at.y)) + 1.0) / 2.0 * relief_m)
}
