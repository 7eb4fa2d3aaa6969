//! Heightmaps as pictures: 8- or 16-bit PNG and BMP in, 16-bit PNG out. The top row is north.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use bytemuck::Pod;
use glam::UVec2;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};
use rayon::prelude::*;

use super::DemFile;
use crate::error::ensure;
use crate::memory::zeroed;

use crate::terrain::Grid;
use crate::{Error, Result};

/// Reads no more than the header.
pub(super) fn open(path: &Path) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(Error::invalid)?;
    // Deflate packs at most 1,032 bytes into one, and a byte holds at most eight pixels.
    let (width, height) = decoder.dimensions();
    let is_possible = u64::from(width) * u64::from(height) / (8 * 1032) <= std::fs::metadata(path)?.len();
    ensure!(is_possible, "is cut short: it is too small for {width} x {height} pixels");
    Ok(decoder)
}

/// The first channel, from the last row to the first, with NaN where it is transparent.
fn read_grey<T: Pod + Into<f32> + Sync>(decoder: impl ImageDecoder, tolerance: f32) -> Result<Vec<f32>> {
    let (color, (width, height)) = (decoder.color_type(), decoder.dimensions());
    let (channels, width) = (usize::from(color.channel_count()), width as usize);
    let mut samples: Vec<T> = zeroed(width * height as usize * channels)?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).map_err(Error::invalid)?;
    let pixels = || samples.par_chunks(channels);
    // A picture that was saved with a little noise between its channels is still grey.  Some engines fill red alone.
    let is_grey = |pixel: &[T]| !pixel[1..3].iter().any(|&other| (other.into() - pixel[0].into()).abs() > tolerance);
    let is_red = |pixel: &[T]| pixel[1..3].iter().all(|&other| other.into() == 0.0);
    ensure!(
        !color.has_color() || pixels().all(is_grey) || pixels().all(is_red),
        "is a colour picture; a heightmap must be grey"
    );
    let mut heights = zeroed(width * height as usize)?;
    heights.par_rchunks_mut(width).zip(samples.par_chunks(width * channels)).for_each(|(heights, row)| {
        for (z, pixel) in heights.iter_mut().zip(row.chunks(channels)) {
            *z = if color.has_alpha() && pixel[channels - 1].into() == 0.0 { f32::NAN } else { pixel[0].into() };
        }
    });
    Ok(heights)
}

pub fn read(path: &Path) -> Result<DemFile> {
    let decoder = open(path)?;
    let (size, color) = (UVec2::from(decoder.dimensions()), decoder.color_type());
    Grid::check_size(size.as_dvec2())?;
    let (heights, white) = match color.bytes_per_pixel() / color.channel_count() {
        1 => (read_grey::<u8>(decoder, 8.0)?, 255.0),
        _ => (read_grey::<u16>(decoder, 8.0 * 257.0)?, 65_535.0),
    };
    Ok(DemFile { white: Some(white), ..DemFile::new(size, heights) })
}

pub fn write_png(file: &File, pixels: &[u8], size: UVec2, color: ExtendedColorType) -> Result<()> {
    let mut out = BufWriter::new(file);
    PngEncoder::new(&mut out).write_image(pixels, size.x, size.y, color).map_err(Error::invalid)?;
    Ok(out.flush()?)
}
