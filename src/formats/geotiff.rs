//! GeoTIFF: any single-band DEM in, float32 out.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use geotiff_reader::{GeoTiffFile, GeoTiffOpenOptions};
use geotiff_writer::{GeoKeyValue, GeoTiffBuilder, GeoTransform, ModelType, RasterType, TiffVariant};
use glam::{DAffine2, DVec2, UVec2};
use ndarray::{ArrayView2, s};
use quick_xml::events::Event;
use rayon::prelude::*;

use super::DemFile;
use crate::ground::Survey;
use crate::terrain::{Crs, Grid, Raster, Terrain};
use crate::{Error, Progress, Result};

const GDAL_METADATA_TAG: u16 = 42112;
const LINEAR_UNITS_KEY: u16 = 3076;
const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const SURVEY_FOOT: u16 = 9003;
const BLOCK: u32 = 256;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot be read as a GeoTIFF: {cause}"))
}

pub fn read(path: &Path, progress: &Progress) -> Result<DemFile> {
    // Each block is read once, so a cache would only cost copies.
    let options = GeoTiffOpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..Default::default() };
    let file = GeoTiffFile::open_with_options(path, options).map_err(unreadable)?;
    let size = UVec2::new(file.width(), file.height());
    Grid::check_size(size.as_dvec2())?;
    let ifd = file.tiff().ifd(file.base_ifd_index()).map_err(unreadable)?;
    let layout = ifd.raster_layout().map_err(unreadable)?;
    let (scale, offset) =
        scale_and_offset(ifd.tag(GDAL_METADATA_TAG).and_then(|tag| tag.value.as_str()).unwrap_or_default());
    let unit = match file.crs().vertical_units() {
        Some(FOOT) => 0.3048,
        Some(SURVEY_FOOT) => 1200.0 / 3937.0,
        _ => 1.0,
    };
    let is_placed = file.transform().is_some();
    let white = (!is_placed && layout.sample_format == 1 && layout.bits_per_sample <= 16)
        .then(|| ((1u32 << layout.bits_per_sample) - 1) as f32);
    let nodata = file.nodata().and_then(|text| text.trim().parse::<f64>().ok()).map_or(f32::NAN, |value| value as f32);
    let is_plain = scale * unit == 1.0 && offset == 0.0;
    let height = |stored: f32| {
        let z = if is_plain { stored } else { ((f64::from(stored) * scale + offset) * unit) as f32 };
        // Files often leave their voids untagged. These values are no height on Earth.
        let is_void =
            stored == nodata || z == -9999.0 || z < -12_000.0 || z > if white.is_some() { 65_535.0 } else { 32_000.0 };
        if is_void { f32::NAN } else { z }
    };

    let (width, rows) = (size.x as usize, size.y as usize);
    let block_rows = ifd.tile_height().unwrap_or(ifd.rows_per_strip()).clamp(1, size.y) as usize;
    let band_rows = (BLOCK as usize).next_multiple_of(block_rows);
    let mut heights = vec![0.0; width * rows];
    progress.begin("Reading the terrain", rows);
    heights.par_rchunks_mut(width * band_rows).enumerate().try_for_each(|(band, out)| {
        macro_rules! read_as {
            ($($format:pat => $sample:ty),*) => {
                match (layout.sample_format, layout.bytes_per_sample) {
                    $($format => {
                        let window = file.read_band_window::<$sample>(0, band * band_rows, 0, out.len() / width, width);
                        let samples = window.map_err(unreadable)?.into_raw_vec_and_offset().0;
                        for (out, row) in out.rchunks_mut(width).zip(samples.chunks(width)) {
                            out.iter_mut().zip(row).for_each(|(z, &stored)| *z = height(stored as f32));
                        }
                    })*
                    _ => return Err(unreadable("its samples are not plain numbers")),
                }
            };
        }
        read_as!((1, 1) => u8, (1, 2) => u16, (1, 4) => u32, (1, 8) => u64, (2, 1) => i8, (2, 2) => i16, (2, 4) => i32, (2, 8) => i64, (3, 4) => f32, (3, 8) => f64);
        progress.advance(out.len() / width)
    })?;

    let world_from_sample = file.transform().map_or(DAffine2::IDENTITY, |transform| {
        let first = transform.pixel_to_geo(0.5, f64::from(size.y) - 0.5);
        let (east, north) = (
            DVec2::new(transform.pixel_width, transform.skew_y),
            -DVec2::new(transform.skew_x, transform.pixel_height),
        );
        DAffine2::from_cols(east, north, first.into())
    });
    let is_projected = file.crs().model_type_enum() == ModelType::Projected;
    let code = if is_projected { file.crs().projected_epsg().map(u32::from) } else { file.epsg() };
    let crs = code.and_then(|code| Crs::from_epsg(code).ok());
    let in_metres = file.crs().model_type_enum() != ModelType::Geographic
        && file.geokeys().get_short(LINEAR_UNITS_KEY).is_none_or(|unit| unit == METRE);
    let geo_keys = (is_projected && unit == 1.0).then(|| file.geokeys().clone());
    Ok(DemFile {
        raster: Raster { size, heights, world_from_sample, crs, geo_keys },
        is_placed,
        white,
        has_unknown_units: crs.is_none() && !in_metres,
        names_height_unit: file.crs().vertical_units().is_some(),
    })
}

/// GDAL keeps them as `<Item role="scale" sample="0">0.01</Item>`.
fn scale_and_offset(metadata: &str) -> (f64, f64) {
    let (mut reader, mut values, mut role) = (quick_xml::Reader::from_str(metadata), (1.0, 0.0), String::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(item)) => {
                let attribute =
                    |name: &str| item.try_get_attribute(name).ok().flatten().map(|found| found.value.into_owned());
                role = attribute("role").filter(|_| attribute("sample").as_deref() == Some("0")).unwrap_or_default();
            }
            Ok(Event::Text(text)) => match (role.as_str(), text.trim().parse()) {
                ("scale", Ok(scale)) => values.0 = scale,
                ("offset", Ok(offset)) => values.1 = offset,
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => return values,
            Ok(_) => {}
        }
    }
}

pub fn write(file: &File, terrain: &Terrain, grid: Grid, survey: &mut Survey, progress: &Progress) -> Result<()> {
    let corner = DVec2::new(grid.origin.x, grid.extent().max.y) + grid.cell_m * DVec2::new(-0.5, 0.5);
    let mut builder = GeoTiffBuilder::new(grid.nodes.x, grid.nodes.y).tile_size(BLOCK, BLOCK);
    builder = match (&terrain.geo_keys, terrain.crs) {
        (Some(keys), _) => {
            keys.keys.iter().fold(builder, |builder, key| builder.geokey(key.id, GeoKeyValue::clone(&key.value)))
        }
        (None, Some(crs)) => builder.projected_epsg(crs.epsg()),
        (None, None) => builder,
    };
    builder = builder
        .raster_type(RasterType::PixelIsArea)
        .transform(GeoTransform::from_origin_and_pixel_size(corner.x, corner.y, grid.cell_m.x, -grid.cell_m.y))
        .tiff_variant(if grid.count() < 900_000_000 { TiffVariant::Classic } else { TiffVariant::BigTiff });
    if terrain.has_voids() {
        builder = builder.nodata("nan");
    }
    let mut writer = builder.tile_writer::<f32, _>(BufWriter::new(file)).map_err(Error::invalid)?;
    let (width, mut top) = (grid.nodes.x as usize, 0);
    survey.read_heightmap(BLOCK, true, progress, |band| {
        let band = ArrayView2::from_shape((band.len() / width, width), band).map_err(Error::invalid)?;
        for left in (0..width).step_by(BLOCK as usize) {
            writer
                .write_tile(left, top, &band.slice(s![.., left..width.min(left + BLOCK as usize)]))
                .map_err(Error::invalid)?;
        }
        top += band.nrows();
        Ok(())
    })?;
    Ok(writer.finish().map_err(Error::invalid)?.flush()?)
}
