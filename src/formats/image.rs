//! Heightmaps as pictures: 8- or 16-bit PNG and BMP in, 16-bit PNG out. The top row is north.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use glam::{DAffine2, UVec2};
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};
use rayon::prelude::*;

use super::DemFile;
use crate::error::ensure;
use crate::geom::Range;
use crate::ground::Survey;
use crate::terrain::{self, Grid, Raster};
use crate::{Error, Progress, Result};

pub fn read(path: &Path) -> Result<DemFile> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(Error::invalid)?;
    let size = UVec2::from(decoder.dimensions());
    Grid::check_size(size.as_dvec2())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?;
    let (color, width) = (picture.color(), size.x as usize);
    let (channels, is_deep) = (usize::from(color.channel_count()), color.bytes_per_pixel() > color.channel_count());
    let value = |pixel: usize, channel: usize| {
        let (bytes, at) = (picture.as_bytes(), pixel * channels + channel);
        if is_deep { u16::from_ne_bytes([bytes[2 * at], bytes[2 * at + 1]]) } else { u16::from(bytes[at]) }
    };
    let pixels = (0..size.y as usize).rev().flat_map(|y| y * width..(y + 1) * width);
    // A picture that was saved with a little noise between its channels is still grey.
    let tolerance = if is_deep { 8 * 257 } else { 8 };
    let is_grey = |pixel: usize| (1..3).all(|channel| value(pixel, channel).abs_diff(value(pixel, 0)) <= tolerance);
    ensure!(!color.has_color() || pixels.clone().all(is_grey), "is a colour picture; a heightmap must be grey");
    let is_clear = |pixel: usize| color.has_alpha() && value(pixel, channels - 1) == 0;
    let heights = pixels.map(|pixel| if is_clear(pixel) { f32::NAN } else { f32::from(value(pixel, 0)) }).collect();
    Ok(DemFile {
        raster: Raster { size, heights, world_from_sample: DAffine2::IDENTITY, crs: None, geo_keys: None },
        is_placed: false,
        white: Some(if is_deep { 65_535.0 } else { 255.0 }),
        has_unknown_units: false,
        height_unit: None,
    })
}

/// Returns the heights of black and white: the ground's range, widened to whole centimetres.
pub fn write_heightmap(file: &File, grid: Grid, survey: &mut Survey, progress: &Progress) -> Result<Range> {
    let mut heights = Vec::with_capacity(grid.count());
    survey.read_heightmap(256, false, progress, |band| {
        heights.extend_from_slice(band);
        Ok(())
    })?;
    let (range, _) = terrain::statistics(&heights, |_| false);
    let (low, high) = ((range.low * 100.0).floor(), (range.high * 100.0).ceil());
    let range = Range { low: low / 100.0, high: high.max(low + 1.0) / 100.0 };
    let shades: Vec<u16> = heights
        .into_par_iter()
        .map(|z| ((f64::from(z) - range.low) / range.length() * 65_535.0 + 0.5) as u16)
        .collect();
    write_png(file, bytemuck::cast_slice(&shades), grid.nodes, ExtendedColorType::L16)?;
    Ok(range)
}

pub fn write_png(file: &File, pixels: &[u8], size: UVec2, color: ExtendedColorType) -> Result<()> {
    let mut out = BufWriter::new(file);
    PngEncoder::new(&mut out).write_image(pixels, size.x, size.y, color).map_err(Error::invalid)?;
    Ok(out.flush()?)
}
