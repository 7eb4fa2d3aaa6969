//! DEMs from GeoTIFF, and heightmaps from plain TIFF.

use std::path::Path;

use geotiff_reader::GeoTiffFile;
use geotiff_writer::{ExtraSample, ModelType, PhotometricInterpretation};
use glam::{DAffine2, DVec2, UVec2};
use quick_xml::events::Event;
use rayon::prelude::*;
use tiff_reader::{Ifd, OpenOptions, TiffFile};

use super::DemFile;
use crate::error::ensure;
use crate::scene::HeightUnit;
use crate::terrain::{Crs, Grid, Raster};
use crate::{Error, Progress, Result};

const SUBFILE_TYPE_TAG: u16 = 254;
const GDAL_METADATA_TAG: u16 = 42112;
const GDAL_NODATA_TAG: u16 = 42113;
const PROJECTION_KEY: u16 = 3075;
const LINEAR_UNITS_KEY: u16 = 3076;
const METRE: u16 = 9001;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot be read as a TIFF: {cause}"))
}

pub fn read(path: &Path, progress: &Progress) -> Result<DemFile> {
    // Each block is read once, so a cache would only cost copies.
    let options = OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..Default::default() };
    let tiff = TiffFile::open_with_options(path, options).map_err(unreadable)?;
    let geo = match GeoTiffFile::open(path) {
        Err(geotiff_reader::Error::NotGeoTiff) => None,
        other => Some(other.map_err(unreadable)?),
    };
    let ifd = tiff.ifd(geo.as_ref().map_or(0, GeoTiffFile::base_ifd_index)).map_err(unreadable)?;
    let size = UVec2::new(ifd.width(), ifd.height());
    Grid::check_size(size.as_dvec2())?;
    let is_grey = ifd.photometric_interpretation_enum().is_none_or(|model| {
        matches!(
            model,
            PhotometricInterpretation::MinIsBlack
                | PhotometricInterpretation::MinIsWhite
                | PhotometricInterpretation::Palette
        )
    });
    ensure!(is_grey, "is a colour picture, not a DEM");

    let text = |tag: u16| ifd.tag(tag).and_then(|tag| tag.value.as_str()).unwrap_or_default();
    let item = |role: &str| gdal_item(text(GDAL_METADATA_TAG), role);
    let number = |role: &str| item(role).and_then(|text| text.parse::<f64>().ok());
    let (scale, offset) = (number("scale").unwrap_or(1.0), number("offset").unwrap_or(0.0));
    let nodata = text(GDAL_NODATA_TAG).trim().parse::<f64>().ok().map(|value| value as f32);
    let (layout, transform) = (ifd.raster_layout().map_err(unreadable)?, geo.as_ref().and_then(GeoTiffFile::transform));
    let is_picture = transform.is_none() && layout.sample_format == 1 && layout.bits_per_sample <= 16;
    let (is_scaled, highest) = ((scale, offset) != (1.0, 0.0), if is_picture { 65_535.0 } else { 32_000.0 });
    let mut heights = read_samples(&tiff, ifd, progress, |stored| {
        let z = if is_scaled { (f64::from(stored) * scale + offset) as f32 } else { stored };
        // Files often leave their voids untagged. These values are no height on Earth.
        if Some(stored) == nodata || z == -9999.0 || z < -12_000.0 || z > highest { f32::NAN } else { z }
    })?;
    if nodata.is_some() {
        void_unwritten_blocks(ifd, &mut heights);
    }
    void_masked(&tiff, ifd, &mut heights)?;

    let world_from_sample = transform.map_or(DAffine2::IDENTITY, |transform| {
        let (east, south) =
            (DVec2::new(transform.pixel_width, transform.skew_y), DVec2::new(transform.skew_x, transform.pixel_height));
        DAffine2::from_cols(east, -south, transform.pixel_to_geo(0.5, f64::from(size.y) - 0.5).into())
    });
    let mut file = DemFile {
        raster: Raster { size, heights, world_from_sample, crs: None, geo_keys: None },
        is_placed: transform.is_some(),
        white: is_picture.then(|| ((1u32 << layout.bits_per_sample) - 1) as f32),
        has_unknown_units: false,
        height_unit: item("unittype").and_then(|name| HeightUnit::named(&name)),
    };
    geo.iter().for_each(|geo| describe_crs(geo, &mut file));
    Ok(file)
}

fn describe_crs(geo: &GeoTiffFile, file: &mut DemFile) {
    const MERCATOR: u16 = 7;
    const EQUIRECTANGULAR: u16 = 17;
    let (info, key) = (geo.crs(), |id: u16| geo.geokeys().get_short(id));
    let is_projected = info.model_type_enum() == ModelType::Projected;
    let code = if is_projected { info.projected_epsg().map(u32::from) } else { geo.epsg() };
    file.raster.crs = code.and_then(|code| Crs::from_epsg(code).ok());
    file.raster.geo_keys = is_projected.then(|| geo.geokeys().clone());
    let is_stretched = info.model_type_enum() == ModelType::Geographic
        || matches!(key(PROJECTION_KEY), Some(MERCATOR | EQUIRECTANGULAR));
    file.has_unknown_units =
        file.raster.crs.is_none() && (is_stretched || key(LINEAR_UNITS_KEY).is_some_and(|unit| unit != METRE));
    // The EPSG codes of units, and of the vertical systems that are in feet.
    file.height_unit = match (info.vertical_units(), info.vertical_epsg()) {
        (Some(9002), _) | (None, Some(5754 | 6130 | 8050 | 8228)) => Some(HeightUnit::Foot),
        (Some(9003), _) | (None, Some(5702 | 6360 | 8052)) => Some(HeightUnit::SurveyFoot),
        (None, None) => file.height_unit,
        _ => file.height_unit.or(Some(HeightUnit::Metre)),
    };
}

/// The first band through `height`, from the last row to the first. Where an alpha band is zero, it is NaN.
fn read_samples(
    tiff: &TiffFile,
    ifd: &Ifd,
    progress: &Progress,
    height: impl Fn(f32) -> f32 + Sync,
) -> Result<Vec<f32>> {
    let (layout, width, rows) = (ifd.raster_layout().map_err(unreadable)?, ifd.width() as usize, ifd.height() as usize);
    let has_alpha =
        matches!(ifd.extra_samples().as_deref(), Ok([ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha]));
    let band_rows =
        256usize.next_multiple_of(ifd.tile_height().unwrap_or(ifd.rows_per_strip()).clamp(1, ifd.height()) as usize);
    let mut heights = vec![0.0; width * rows];
    progress.begin("Reading the terrain", rows);
    heights.par_rchunks_mut(width * band_rows).enumerate().try_for_each(|(index, out)| {
        let (first, rows) = (index * band_rows, out.len() / width);
        macro_rules! read_as {
            ($($format:pat => $sample:ty),*) => {
                match (layout.sample_format, layout.bytes_per_sample) {
                    $($format => for band in 0..=usize::from(has_alpha) {
                        let window = match layout.samples_per_pixel {
                            1 => tiff.read_window_from_ifd::<$sample>(ifd, first, 0, rows, width),
                            _ => tiff.read_band_window_from_ifd::<$sample>(ifd, band, first, 0, rows, width),
                        };
                        let samples = window.map_err(unreadable)?.into_raw_vec_and_offset().0;
                        for pairs in out.rchunks_mut(width).zip(samples.chunks(width)).map(|(out, row)| out.iter_mut().zip(row)) {
                            match band {
                                0 => pairs.for_each(|(z, &stored)| *z = height(stored as f32)),
                                _ => pairs.filter(|(_, alpha)| **alpha as f32 == 0.0).for_each(|(z, _)| *z = f32::NAN),
                            }
                        }
                    })*
                    _ => return Err(unreadable("its samples are not plain numbers")),
                }
            };
        }
        read_as!((1, 1) => u8, (1, 2) => u16, (1, 4) => u32, (1, 8) => u64, (2, 1) => i8, (2, 2) => i16, (2, 4) => i32, (2, 8) => i64, (3, 4) => f32, (3, 8) => f64);
        progress.advance(rows)
    })?;
    Ok(heights)
}

/// A sparse file leaves out the blocks that hold only voids, and the reader gives zeros for them.
fn void_unwritten_blocks(ifd: &Ifd, heights: &mut [f32]) {
    let width = ifd.width() as usize;
    let (across, down) = (
        ifd.tile_width().unwrap_or(ifd.width()).max(1) as usize,
        ifd.tile_height().unwrap_or(ifd.rows_per_strip()) as usize,
    );
    let lengths = ifd.tile_byte_counts().or(ifd.strip_byte_counts()).unwrap_or_default();
    for block in (0..lengths.len()).filter(|&block| lengths[block] == 0) {
        let (left, top) = (block % width.div_ceil(across) * across, block / width.div_ceil(across) * down);
        heights
            .rchunks_mut(width)
            .skip(top)
            .take(down)
            .for_each(|row| row[left..width.min(left + across)].fill(f32::NAN));
    }
}

/// GDAL can mark voids in a second image of the same size.
fn void_masked(tiff: &TiffFile, ifd: &Ifd, heights: &mut [f32]) -> Result<()> {
    const MASK: u32 = 4;
    let is_mask = |other: &&Ifd| other.tag(SUBFILE_TYPE_TAG).and_then(|tag| tag.value.as_u32()) == Some(MASK);
    let Some(mask) =
        tiff.ifds().iter().filter(is_mask).find(|mask| (mask.width(), mask.height()) == (ifd.width(), ifd.height()))
    else {
        return Ok(());
    };
    let mask = tiff.read_image_from_ifd::<u8>(mask).map_err(unreadable)?;
    heights
        .rchunks_mut(ifd.width() as usize)
        .flatten()
        .zip(&mask)
        .filter(|(_, shown)| **shown == 0)
        .for_each(|(z, _)| *z = f32::NAN);
    Ok(())
}

/// GDAL keeps facts about the first band as `<Item role="scale" sample="0">0.01</Item>`.
fn gdal_item(metadata: &str, role: &str) -> Option<String> {
    let (mut reader, mut is_wanted) = (quick_xml::Reader::from_str(metadata), false);
    loop {
        match reader.read_event().ok()? {
            Event::Start(item) => {
                let has = |name: &str, value: &str| {
                    item.try_get_attribute(name).ok().flatten().is_some_and(|found| found.value == value)
                };
                is_wanted = has("role", role) && has("sample", "0");
            }
            Event::Text(text) if is_wanted => return Some(text.trim().to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}
