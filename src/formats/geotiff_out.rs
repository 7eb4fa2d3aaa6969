//! The heightmap as a float32 GeoTIFF.

use std::fs::File;
use std::io::{BufWriter, Write};

use geotiff_writer::{GeoKeyValue, GeoTiffBuilder, GeoTransform, RasterType, TiffVariant};
use glam::DVec2;
use ndarray::{ArrayView2, s};

use crate::terrain::{Grid, Terrain};
use crate::{Error, Result};

pub const BAND_ROWS: u32 = 256;
const BLOCK: u32 = BAND_ROWS;

/// `read_bands` hands over the heights from the north, [`BAND_ROWS`] rows at a time.
pub fn write(
    file: &File,
    terrain: &Terrain,
    grid: Grid,
    read_bands: impl FnOnce(&mut dyn FnMut(&[f32]) -> Result<()>) -> Result<()>,
) -> Result<()> {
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
    read_bands(&mut |band| {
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
