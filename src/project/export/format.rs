//! The formats that a scene is exported to, and how a file's name picks one.

use std::path::{Path, PathBuf};

use crate::formats;
use crate::scene::Preset;
use crate::{Error, Result};

/// In the order of writing: the exact mesh visits every tile, and the others take what they need on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExportFormat {
    Ply,
    GeoTiff,
    AsciiGrid,
    Png,
    R16,
    Raw,
    Exr,
    Glb,
    Obj,
    Stl,
    Dxf,
    LandXml,
    GeoJson,
    /// The placements or the centrelines if its name ends so, and else the table of earthworks.
    Csv,
    /// A folder with all that an engine needs.
    Level,
}

use ExportFormat::*;

impl ExportFormat {
    pub const ALL: [Self; 15] =
        [Level, GeoTiff, AsciiGrid, Png, R16, Raw, Exr, Glb, Obj, Stl, Ply, GeoJson, Csv, Dxf, LandXml];

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Ply => &["ply"],
            GeoTiff => &["tif", "tiff"],
            AsciiGrid => &["asc"],
            Png => &["png"],
            R16 => &["r16"],
            Raw => &["raw"],
            Exr => &["exr"],
            Glb => &["glb"],
            Obj => &["obj"],
            Stl => &["stl"],
            Dxf => &["dxf"],
            LandXml => &["xml", "landxml"],
            GeoJson => &["geojson", "json"],
            Csv => &["csv"],
            Level => &[],
        }
    }

    pub fn of(path: &Path) -> Result<Self> {
        let ending = formats::extension(path);
        let is_folder = ending.is_empty() || path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let format = Self::ALL.into_iter().find(|format| format.extensions().contains(&ending.as_str()));
        format.or(is_folder.then_some(Level)).ok_or_else(|| {
            let known: Vec<&str> = Self::ALL.iter().filter_map(|format| format.extensions().first().copied()).collect();
            Error::file(path, format!("is not a format that Hilltown exports: .{}", known.join(", .")))
        })
    }

    pub fn is_heightmap(self) -> bool {
        matches!(self, GeoTiff | AsciiGrid) || self.has_sidecar()
    }

    /// Whether it is a heightmap that cannot say its own place and scale.
    pub fn has_sidecar(self) -> bool {
        self.is_16_bit() || self == Exr
    }

    pub fn is_16_bit(self) -> bool {
        matches!(self, Png | R16 | Raw)
    }

    /// Whether an engine reads it in full precision, or it is no engine's heightmap at all.
    pub fn suits(self, preset: Preset) -> bool {
        !self.has_sidecar() || preset.heightmap_extensions().contains(&self.extensions()[0])
    }
}

/// The files in an engine's folder.
pub(super) fn level_files(folder: &Path, preset: Preset) -> [PathBuf; 4] {
    // Gazebo takes a GLB's axes as they are, with Y up.
    let meshes = if preset == Preset::Gazebo { "meshes.obj" } else { "meshes.glb" };
    [&format!("heightmap.{}", preset.heightmap_extensions()[0]), meshes, "centrelines.csv", "placements.csv"]
        .map(|name| folder.join(name))
}
