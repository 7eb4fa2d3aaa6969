//! SRTM tiles, plain or zipped: a square of big-endian 16-bit heights, placed by the file's name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use glam::{DAffine2, DVec2, UVec2};

use super::DemFile;
use crate::error::ensure;
use crate::scene::HeightUnit;
use crate::terrain::Crs;
use crate::{Error, Result};

/// One byte more than the largest tile, so that an archive cannot unpack without end.
const LIMIT_BYTES: u64 = 2 * 3601 * 3601 + 1;

pub fn read(path: &Path) -> Result<DemFile> {
    let mut bytes = Vec::new();
    let mut name = path.to_owned();
    if super::extension(path) == "zip" {
        let mut archive = zip::ZipArchive::new(File::open(path)?).map_err(Error::invalid)?;
        let is_tile = |name: &Path| super::extension(name) == "hgt" && corner(name).is_some();
        let tiles: Vec<_> = (0..archive.len())
            .filter_map(|i| Some((i, archive.by_index(i).ok()?.enclosed_name().filter(|name| is_tile(name))?)))
            .collect();
        ensure!(tiles.len() == 1, "holds {} SRTM tiles named like N49E011.hgt; it must hold one", tiles.len());
        archive.by_index(tiles[0].0).map_err(Error::invalid)?.take(LIMIT_BYTES).read_to_end(&mut bytes)?;
        name.clone_from(&tiles[0].1);
    } else {
        File::open(path)?.take(LIMIT_BYTES).read_to_end(&mut bytes)?;
    }
    let corner = corner(&name)
        .ok_or_else(|| Error::invalid("an SRTM tile's name must start with its corner, as in N49E011.hgt"))?;
    let side = (bytes.len() / 2).isqrt();
    ensure!(
        matches!(side, 1201 | 3601) && side * side * 2 == bytes.len(),
        "is not a whole SRTM tile of 1201 or 3601 samples a side"
    );
    let samples = bytes.rchunks(2 * side).flat_map(|row| row.as_chunks().0).map(|&sample| i16::from_be_bytes(sample));
    let mut file = DemFile::new(UVec2::splat(side as u32), samples.map(f32::from).collect());
    file.raster.world_from_sample =
        DAffine2::from_scale_angle_translation(DVec2::splat(1.0 / (side - 1) as f64), 0.0, corner);
    (file.is_placed, file.raster.crs, file.height_unit) = (true, Some(Crs::WGS84), Some(HeightUnit::Metre));
    file.take_as_heights(1.0, 0.0);
    Ok(file)
}

/// The longitude and latitude of the south-west corner.
fn corner(path: &Path) -> Option<DVec2> {
    let name = path.file_name()?.to_str()?.to_ascii_uppercase();
    let degrees = |text: &str, [positive, negative]: [char; 2]| match text.strip_prefix(positive) {
        Some(digits) => digits.parse::<u8>().ok().map(f64::from),
        None => text.strip_prefix(negative)?.parse::<u8>().ok().map(|degrees| -f64::from(degrees)),
    };
    Some(DVec2::new(degrees(name.get(3..7)?, ['E', 'W'])?, degrees(name.get(..3)?, ['N', 'S'])?))
}
