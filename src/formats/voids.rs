//! Finds the voids that a file does not declare.

use rayon::prelude::*;

use crate::geom::Range;

/// Values that programs write for "no data", though some could be heights or depths.
const MARKERS: [f32; 17] = [
    -99.0, -99.9, -99.99, -999.0, -999.9, -999.99, -1000.0, -8888.0, -9999.9, -9999.99, -10_000.0, -32767.0, -32768.0,
    9999.0, 9999.9, 32767.0, 65535.0,
];

fn is_on_earth(z: f32) -> bool {
    (-12_000.0..=32_000.0).contains(&z) && z != -9999.0
}

/// Turns stored samples into heights, and those that are no heights into NaN. Returns how many those were.
pub fn to_heights(samples: &mut [f32], scale: f64, offset: f64) -> usize {
    let is_scaled = (scale, offset) != (1.0, 0.0);
    let height = |stored: f32| if is_scaled { (f64::from(stored) * scale + offset) as f32 } else { stored };
    // The cheap test spares nearly every sample the search.
    let is_marker = |stored: f32| !(-98.0..9998.0).contains(&stored) && MARKERS.contains(&stored);
    let sound = samples.par_chunks(1 << 14).map(|chunk| {
        let sound = chunk.iter().filter(|&&stored| !is_marker(stored) && is_on_earth(height(stored)));
        let (low, high) = sound.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &z| {
            (if z < low { z } else { low }, if z > high { z } else { high })
        });
        Range { low: low.into(), high: high.into() }
    });
    let sound = sound.reduce(|| Range::EMPTY, Range::union);
    // A real height has others near it.
    let stands_apart = |stored: f64| {
        let near = sound.grown(40.0 + 0.02 * stored.abs());
        !sound.is_empty() && !(near.low..=near.high).contains(&stored)
    };
    let convert = |sample: &mut f32| {
        let (stored, z) = (*sample, height(*sample));
        let is_void = !is_on_earth(z) || is_marker(stored) && stands_apart(stored.into());
        *sample = if is_void { f32::NAN } else { z };
        usize::from(is_void && !stored.is_nan())
    };
    samples.par_chunks_mut(1 << 14).map(|chunk| chunk.iter_mut().map(convert).sum::<usize>()).sum()
}
