//! Colour pictures, such as aerial photos, with the place where they lie.

use std::path::Path;

use glam::{DAffine2, UVec2};
use image::{DynamicImage, ImageDecoder, RgbaImage};
use rayon::prelude::*;

use super::geotiff_in::{Tiff, unreadable};
use super::{companions, extension};
use crate::error::ensure;
use crate::memory::zeroed;
use crate::terrain::Crs;
use crate::{Error, Result};

pub const PICTURE_EXTENSIONS: [&str; 6] = ["tif", "tiff", "png", "jpg", "jpeg", "bmp"];

/// 576 MiB, once decoded.
const MAX_PIXELS: u64 = 12_288 * 12_288;

pub struct Picture {
    pub image: RgbaImage,
    /// From a column and a row, measured from the top left corner of the top left pixel.
    pub world_from_pixel: Option<DAffine2>,
    pub crs: Option<Crs>,
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    let read = || {
        let mut picture =
            if matches!(extension(path).as_str(), "tif" | "tiff") { read_tiff(path)? } else { read_plain(path)? };
        if picture.world_from_pixel.is_none() {
            picture.world_from_pixel = companions::world_from_pixel(path)?;
        }
        if picture.crs.is_none() {
            picture.crs = companions::crs(path)?.map(|(crs, _)| crs);
        }
        Ok(picture)
    };
    read().map_err(|error: Error| error.in_file(path))
}

fn check_size(UVec2 { x, y }: UVec2) -> Result<()> {
    ensure!(
        (1..=MAX_PIXELS).contains(&(u64::from(x) * u64::from(y))),
        "has {x} x {y} pixels; a picture may have 12,288 x 12,288 in all"
    );
    Ok(())
}

fn read_plain(path: &Path) -> Result<Picture> {
    let decoder = super::image::open(path)?;
    check_size(decoder.dimensions().into())?;
    ensure!(decoder.total_bytes() <= 4 * MAX_PIXELS, "is over 576 MiB once decoded; save it with 8 bits a channel");
    let image = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgba8();
    Ok(Picture { image, world_from_pixel: None, crs: None })
}

fn read_tiff(path: &Path) -> Result<Picture> {
    let tiff = Tiff::open(path)?;
    let (ifd, size) = (tiff.ifd()?, tiff.size()?);
    check_size(size)?;
    let layout = ifd.decoded_raster_layout().map_err(unreadable)?;
    ensure!(layout.sample_format == 1 && layout.bytes_per_sample <= 2, "is not a picture of 8 or 16 bits a channel");
    let (width, channels, band_rows) = (size.x as usize, layout.samples_per_pixel, tiff.band_rows()?);
    // A fourth band is as often infrared as it is alpha.
    let alpha = tiff.has_alpha()?.then_some(channels - 1);
    let colours = if channels - usize::from(alpha.is_some()) >= 3 { [0, 1, 2] } else { [0; 3] };
    let mut pixels: Vec<u8> = zeroed(4 * width * size.y as usize)?;
    pixels.par_chunks_mut(4 * width * band_rows).enumerate().try_for_each(|(band, out)| {
        let (first, rows) = (band * band_rows, out.len() / width / 4);
        let samples = if layout.bytes_per_sample == 1 {
            tiff.file.read_decoded_window_from_ifd::<u8>(ifd, first, 0, rows, width).map_err(unreadable)?
        } else {
            let deep = tiff.file.read_decoded_window_from_ifd::<u16>(ifd, first, 0, rows, width).map_err(unreadable)?;
            deep.mapv(|sample| (sample >> 8) as u8)
        };
        for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(samples.into_raw_vec_and_offset().0.chunks(channels)) {
            let [red, green, blue] = colours.map(|channel| pixel[channel]);
            *out = [red, green, blue, alpha.map_or(u8::MAX, |channel| pixel[channel])];
        }
        Ok::<(), Error>(())
    })?;
    let image = RgbaImage::from_raw(size.x, size.y, pixels).expect("sized to fit");
    Ok(Picture { image, world_from_pixel: tiff.world_from_pixel(), crs: tiff.crs() })
}
