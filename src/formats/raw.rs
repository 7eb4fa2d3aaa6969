//! Heightmaps with no header: RAW and R16.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use glam::UVec2;
use rayon::prelude::*;

use super::{DemFile, companions, extension, read_text};
use crate::error::ensure;
use crate::geom::Range;
use crate::memory::zeroed;
use crate::terrain::Grid;
use crate::{Error, Result};

pub const EXTENSIONS: [&str; 3] = ["raw", "r16", "r32"];

fn usual_sample_bytes(path: &Path) -> u64 {
    if extension(path) == "r32" { 4 } else { 2 }
}

/// Unreal writes the size into a JSON file of the same name.
pub(super) fn stated_size(path: &Path) -> Option<UVec2> {
    let path = Some(path).filter(|path| EXTENSIONS.contains(&extension(path).as_str()))?;
    let json: serde_json::Value = serde_json::from_str(&read_text(&companions::beside(path, "json")?).ok()?).ok()?;
    Some(UVec2::new(json["width"].as_u64()?.try_into().ok()?, json["height"].as_u64()?.try_into().ok()?))
}

/// The size that is stated beside the file, or else the squarest that its length allows.
pub fn likely_size(path: &Path) -> Option<UVec2> {
    let bytes = fs::metadata(path).ok().filter(|_| EXTENSIONS.contains(&extension(path).as_str()))?.len();
    // An odd length can only be one byte a sample.
    let count = if bytes % 2 == 1 { bytes } else { bytes / usual_sample_bytes(path) };
    let height = (1..=count.isqrt().min(1 << 16)).rev().find(|height| count % height == 0)?;
    stated_size(path).or(Some(UVec2::new((count / height).try_into().ok()?, height as u32)))
}

/// How far neighbouring samples differ, as a share of the range. In the wrong byte order they are noise.
fn roughness(bytes: &[u8], decode: fn([u8; 2]) -> u16) -> f64 {
    let samples = bytes.as_chunks().0;
    let pairs = samples
        .array_windows()
        .step_by(samples.len() / 65_536 + 1)
        .map(|pair| pair.map(|sample| f64::from(decode(sample))));
    pairs.clone().map(|[a, b]| (a - b).abs()).sum::<f64>() / Range::of(pairs.flatten()).length()
}

/// The first row is taken as north.  Unless the byte order is known, it is told from the samples.
pub fn read(path: &Path, size: Option<UVec2>, is_little_endian: bool) -> Result<DemFile> {
    let (length, mut notes) = (fs::metadata(path)?.len(), Vec::new());
    let size = match size.or_else(|| stated_size(path)) {
        Some(size) => size,
        None => {
            let square = likely_size(path).filter(|size| size.x == size.y);
            notes.push("it has no header, and is taken as a square (--size)".to_owned());
            square.ok_or_else(|| {
                Error::invalid("has no header and is not a square of samples; give its size (--size WxH)")
            })?
        }
    };
    Grid::check_size(size.as_dvec2())?;
    let (width, count) = (size.x as usize, u64::from(size.x) * u64::from(size.y));
    let allowed: &[u64] = if extension(path) == "raw" { &[1, 2, 4] } else { &[usual_sample_bytes(path)] };
    ensure!(
        allowed.iter().any(|bytes| bytes * count == length),
        "has {length} bytes, which are not {} x {} samples",
        size.x,
        size.y
    );
    let mut bytes = zeroed(length as usize)?;
    File::open(path)?.read_exact(&mut bytes)?;
    let sample_bytes = (length / count) as usize;
    let is_swapped = !is_little_endian
        && sample_bytes == 2
        && count >= 256
        && 4.0 * roughness(&bytes, u16::from_be_bytes) < roughness(&bytes, u16::from_le_bytes);
    notes.extend(is_swapped.then(|| "its samples are smooth only as big-endian numbers, and are read so".into()));
    let mut heights = zeroed(count as usize)?;
    heights.par_rchunks_mut(width).zip(bytes.par_chunks(width * sample_bytes)).for_each(|(heights, row)| {
        for (z, sample) in heights.iter_mut().zip(row.chunks(sample_bytes)) {
            *z = match *sample {
                [a, b] if is_swapped => u16::from_be_bytes([a, b]).into(),
                [a, b] => u16::from_le_bytes([a, b]).into(),
                [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
                _ => sample[0].into(),
            };
        }
    });
    let mut file = DemFile { notes, ..DemFile::new(size, heights) };
    match sample_bytes {
        4 => file.take_as_heights(1.0, 0.0),
        _ => file.white = Some(((1 << (8 * sample_bytes)) - 1) as f32),
    }
    Ok(file)
}

pub fn write<'a>(file: &File, mut rows: impl Iterator<Item = &'a [u16]>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, file);
    rows.try_for_each(|row| out.write_all(&row.iter().flat_map(|shade| shade.to_le_bytes()).collect::<Vec<u8>>()))?;
    Ok(out.flush()?)
}
