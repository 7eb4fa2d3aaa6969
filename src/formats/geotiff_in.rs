//! DEMs from GeoTIFF, and heightmaps from plain TIFF.

use std::path::Path;

use geotiff_reader::GeoTiffFile;
use geotiff_writer::{ExtraSample, ModelType, PhotometricInterpretation};
use glam::{DAffine2, DVec2, UVec2};

use rayon::prelude::*;
use tiff_reader::{Ifd, OpenOptions, TiffFile};

use super::{DemFile, companions, crs_in};
use crate::error::ensure;
use crate::memory::zeroed;
use crate::scene::HeightUnit;
use crate::terrain::{Crs, Grid};
use crate::{Error, Progress, Result};

const SUBFILE_TYPE_TAG: u16 = 254;
const GDAL_METADATA_TAG: u16 = 42112;
const GDAL_NODATA_TAG: u16 = 42113;
const PROJECTION_KEY: u16 = 3075;
const LINEAR_UNITS_KEY: u16 = 3076;
const METRE: u16 = 9001;

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot be read as a TIFF: {cause}"))
}

pub(super) struct Tiff {
    pub file: TiffFile,
    geo: Option<GeoTiffFile>,
}

impl Tiff {
    pub fn open(path: &Path) -> Result<Self> {
        // Each block is read once, so a cache would only cost copies.
        let options = OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..Default::default() };
        let file = TiffFile::open_with_options(path, options).map_err(unreadable)?;
        let geo = match GeoTiffFile::open(path) {
            Err(geotiff_reader::Error::NotGeoTiff) => None,
            other => Some(other.map_err(unreadable)?),
        };
        let tiff = Self { file, geo };
        // The decoder takes a block's memory before it finds that the block is not there.
        let (ifd, size) = (tiff.ifd()?, tiff.size()?);
        let layout = ifd.raster_layout().map_err(unreadable)?;
        let band_bytes = f64::from(size.x.max(ifd.tile_width().unwrap_or(0)))
            * tiff.band_rows()?.max(ifd.tile_height().unwrap_or(0) as usize) as f64
            * (layout.samples_per_pixel * layout.bytes_per_sample) as f64;
        let file_bytes = std::fs::metadata(path)?.len() as f64;
        ensure!(
            band_bytes <= (1e4 * file_bytes).max(2.7e8),
            "is cut short: it is too small for {} x {} samples",
            size.x,
            size.y
        );
        Ok(tiff)
    }

    /// The image at full size.
    pub fn ifd(&self) -> Result<&Ifd> {
        self.file.ifd(self.geo.as_ref().map_or(0, GeoTiffFile::base_ifd_index)).map_err(unreadable)
    }

    pub fn size(&self) -> Result<UVec2> {
        self.ifd().map(|ifd| UVec2::new(ifd.width(), ifd.height()))
    }

    /// How many rows to read at once, so that no block is decoded twice.
    pub fn band_rows(&self) -> Result<usize> {
        let ifd = self.ifd()?;
        let block = ifd.tile_height().unwrap_or(ifd.rows_per_strip()).min(ifd.height()).max(1);
        Ok(256usize.next_multiple_of(block as usize))
    }

    pub fn has_alpha(&self) -> Result<bool> {
        let extra = self.ifd()?.extra_samples();
        Ok(matches!(extra.as_deref(), Ok([ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha])))
    }

    pub fn world_from_pixel(&self) -> Option<DAffine2> {
        let transform = self.geo.as_ref()?.transform()?;
        let (east, south) =
            (DVec2::new(transform.pixel_width, transform.skew_y), DVec2::new(transform.skew_x, transform.pixel_height));
        Some(DAffine2::from_cols(east, south, transform.pixel_to_geo(0.0, 0.0).into()))
    }

    pub fn crs(&self) -> Option<Crs> {
        let geo = self.geo.as_ref()?;
        let is_projected = geo.crs().model_type_enum() == ModelType::Projected;
        let code = if is_projected { geo.crs().projected_epsg().map(u32::from) } else { geo.epsg() };
        code.and_then(Crs::known).or_else(|| crs_in::from_geo_keys(geo.geokeys()))
    }
}

pub fn read(path: &Path, progress: &Progress) -> Result<DemFile> {
    let tiff = Tiff::open(path)?;
    let (ifd, size) = (tiff.ifd()?, tiff.size()?);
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
    let nodata = text(GDAL_NODATA_TAG).trim().replace(',', ".").parse::<f64>().ok().map(|value| value as f32);
    let mut heights = read_samples(&tiff, progress, |stored| if Some(stored) == nodata { f32::NAN } else { stored })?;
    if nodata.is_some() {
        void_unwritten_blocks(ifd, &mut heights);
    }
    void_masked(&tiff.file, ifd, &mut heights)?;

    let mut file = DemFile::new(size, heights);
    file.height_unit = item("unittype").and_then(|name| HeightUnit::named(&name));
    tiff.world_from_pixel().into_iter().for_each(|transform| file.place(transform));
    tiff.geo.iter().for_each(|geo| describe_crs(geo, tiff.crs(), &mut file));
    if !file.is_placed {
        companions::world_from_pixel(path)?.into_iter().for_each(|transform| file.place(transform));
    }
    let layout = ifd.raster_layout().map_err(unreadable)?;
    if !file.is_placed && layout.sample_format == 1 && layout.bits_per_sample <= 16 && (scale, offset) == (1.0, 0.0) {
        file.white = Some(((1u32 << layout.bits_per_sample) - 1) as f32);
    } else {
        file.take_as_heights(scale, offset);
    }
    Ok(file)
}

fn describe_crs(geo: &GeoTiffFile, crs: Option<Crs>, file: &mut DemFile) {
    const MERCATOR: u16 = 7;
    const EQUIRECTANGULAR: u16 = 17;
    let (info, key) = (geo.crs(), |id: u16| geo.geokeys().get_short(id));
    let is_stretched = info.model_type_enum() == ModelType::Geographic
        || matches!(key(PROJECTION_KEY), Some(MERCATOR | EQUIRECTANGULAR));
    let is_in_metres = !is_stretched && key(LINEAR_UNITS_KEY).is_none_or(|unit| unit == METRE);
    // A grid in true metres is kept as it is, under its own keys, even if EPSG does not list its system.
    file.raster.crs = crs.filter(|crs| crs.epsg() != 0 || !is_in_metres);
    file.raster.geo_keys = (info.model_type_enum() == ModelType::Projected).then(|| geo.geokeys().clone());
    file.has_unknown_units = file.raster.crs.is_none() && !is_in_metres;
    // The EPSG codes of units, and of the vertical systems that are in feet.
    file.height_unit = match (info.vertical_units(), info.vertical_epsg()) {
        (Some(9002), _) | (None, Some(5754 | 6130 | 8050 | 8228)) => Some(HeightUnit::Foot),
        (Some(9003), _) | (None, Some(5702 | 6360 | 8052)) => Some(HeightUnit::SurveyFoot),
        (None, None) => file.height_unit,
        _ => file.height_unit.or(Some(HeightUnit::Metre)),
    };
}

/// The first band through `height`, from the last row to the first. Where an alpha band is zero, it is NaN.
fn read_samples(tiff: &Tiff, progress: &Progress, height: impl Fn(f32) -> f32 + Sync) -> Result<Vec<f32>> {
    let (ifd, has_alpha, band_rows, tiff) = (tiff.ifd()?, tiff.has_alpha()?, tiff.band_rows()?, &tiff.file);
    let (layout, width, rows) = (ifd.raster_layout().map_err(unreadable)?, ifd.width() as usize, ifd.height() as usize);
    let mut heights = zeroed(width * rows)?;
    progress.begin("Reading the terrain", rows);
    heights.par_rchunks_mut(width * band_rows).enumerate().try_for_each(|(index, out)| {
        let (first, rows) = (index * band_rows, out.len() / width);
        for band in 0..=usize::from(has_alpha) {
            let bytes = match layout.samples_per_pixel {
                1 => tiff.read_window_bytes_from_ifd(ifd, first, 0, rows, width),
                _ => tiff.read_band_window_bytes_from_ifd(ifd, band, first, 0, rows, width),
            };
            let bytes = bytes.map_err(unreadable)?;
            for (out, row) in out.rchunks_mut(width).zip(bytes.chunks(width * layout.bytes_per_sample)) {
                macro_rules! store {
                    ($decode:expr) => {{
                        let pairs = out.iter_mut().zip(row.as_chunks().0.iter().map(|&bytes| $decode(bytes) as f32));
                        match band {
                            0 => pairs.for_each(|(z, stored)| *z = height(stored)),
                            _ => pairs.filter(|(_, alpha)| *alpha == 0.0).for_each(|(z, _)| *z = f32::NAN),
                        }
                    }};
                }
                match (layout.sample_format, layout.bytes_per_sample) {
                    (1, 1) => store!(u8::from_ne_bytes),
                    (1, 2) => store!(u16::from_ne_bytes),
                    (1, 4) => store!(u32::from_ne_bytes),
                    (1, 8) => store!(u64::from_ne_bytes),
                    (2, 1) => store!(i8::from_ne_bytes),
                    (2, 2) => store!(i16::from_ne_bytes),
                    (2, 4) => store!(i32::from_ne_bytes),
                    (2, 8) => store!(i64::from_ne_bytes),

                    (3, 4) => store!(f32::from_ne_bytes),
                    (3, 8) => store!(f64::from_ne_bytes),
                    _ => return Err(unreadable("its samples are not plain numbers")),
                }
            }
        }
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
    companions::xml_text(metadata, |item| {
        let has = |name: &str, value: &str| {
            item.try_get_attribute(name).ok().flatten().is_some_and(|found| found.value == value)
        };
        has("role", role) && has("sample", "0")
    })
}
