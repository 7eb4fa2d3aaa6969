//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::scene::{Dem, ExportOptions, ExportSettings, Fit, HeightUnit, MeshLayer, Preset};
use crate::terrain::Crs;

/// A city scene editor that fuses roads and houses into terrain as one exact, seamless ground.
#[derive(Parser)]
#[command(name = "hilltown", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    /// A scene or a DEM to open in the editor [default: the last scene, or the sample]
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a scene from DEMs, and files of roads and buildings
    New(Box<New>),
    /// Put another DEM under a scene's features, and refit them
    ReplaceTerrain(Box<ReplaceTerrain>),
    /// Write a scene's ground and features
    Export(Box<Export>),
    /// Draw a scene as the editor would
    #[cfg(feature = "gui")]
    Render(super::render::Render),
    /// Describe a DEM or a scene
    Info {
        file: PathBuf,
        #[arg(long)]
        json: bool,
        /// The columns and rows of a RAW or R16 file that is not square
        #[arg(long, value_name = "WxH", value_parser = size)]
        size: Option<[u32; 2]>,
    },
}

#[derive(Args)]
pub struct New {
    /// The .ron file to write; a different one of that name is kept as a .bak file
    pub scene: PathBuf,
    #[command(flatten)]
    pub terrain: Terrain,
    /// GeoJSON, Shapefile or OpenStreetMap features to import; may be repeated
    #[arg(long, value_name = "FILE")]
    pub add: Vec<PathBuf>,
    /// How imported buildings meet the ground
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub fit: Fit,
    /// Import OpenStreetMap's footways, cycleways and steps too
    #[arg(long)]
    pub paths: bool,
    /// The attribute that holds a road's width [default: width]
    #[arg(long, value_name = "NAME")]
    pub width_attribute: Option<String>,
    /// The attribute that holds a building's height [default: height]
    #[arg(long, value_name = "NAME")]
    pub height_attribute: Option<String>,
    /// The unit of widths and heights that are bare numbers [default: m]
    #[arg(long, value_enum, value_name = "UNIT")]
    pub attribute_unit: Option<HeightUnit>,
}

#[derive(Args)]
pub struct ReplaceTerrain {
    /// The scene to change; it is kept as it was in a .bak file
    pub scene: PathBuf,
    #[command(flatten)]
    pub terrain: Terrain,
}

#[derive(Args)]
pub struct Terrain {
    /// GeoTIFF, ASCII grid, XYZ, PNG, BMP, RAW, R16, EXR or SRTM files; several are joined
    #[arg(long, value_name = "DEM", num_args = 1.., required = true)]
    terrain: Vec<PathBuf>,
    /// A plain image's spacing, or the one to resample a georeferenced DEM to
    #[arg(long, value_name = "M")]
    cell_size: Option<f64>,
    /// The heights of black and white in a plain image
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// The unit of the DEM's heights [default: the one that it names, or else that of its map]
    #[arg(long, value_enum, value_name = "UNIT")]
    height_unit: Option<HeightUnit>,
    /// The engine that wrote the heightmap
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    preset: Option<Preset>,
    /// The numbers that the engine shows, such as scale-x=100,scale-y=100,scale-z=50
    #[arg(long, value_name = "KEY=NUMBER,...", value_parser = named_number, value_delimiter = ',', requires = "preset")]
    engine: Vec<(String, f64)>,
    /// The columns and rows of a RAW or R16 file that is not square
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Where a plain image's south-west sample lies [default: 0,0]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, allow_hyphen_values = true)]
    origin: Option<[f64; 2]>,
    /// The scene's coordinate system [default: the DEM's own, or its UTM zone]
    #[arg(long, value_name = "EPSG:N")]
    crs: Option<Crs>,
    /// The coordinate system of files that name none
    #[arg(long, value_name = "EPSG:N")]
    source_crs: Option<Crs>,
    /// Crop the terrain, in the scene's coordinate system
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    bounds: Option<[f64; 4]>,
    /// Crop the terrain, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    bounds_lonlat: Option<[f64; 4]>,
}

impl From<Terrain> for Dem {
    fn from(arguments: Terrain) -> Self {
        let Terrain {
            terrain: files,
            cell_size,
            height_range,
            height_unit,
            preset,
            engine,
            size,
            origin,
            crs,
            source_crs,
            bounds,
            bounds_lonlat,
        } = arguments;
        let engine = engine.into_iter().collect();
        Self {
            files,
            cell_size,
            height_range,
            height_unit,
            preset,
            engine,
            size,
            origin,
            crs,
            source_crs,
            bounds,
            bounds_lonlat,
            checksum: None,
        }
    }
}

#[derive(Args)]
pub struct Export {
    pub scene: PathBuf,
    /// Heightmaps (.tif .asc .png .r16 .raw .exr), meshes (.glb .obj .stl .ply), features (.geojson .csv), CAD (.dxf .xml),
    /// or with a preset, a folder for all that the engine needs [default: the export that the scene has saved]
    #[arg(value_name = "OUT")]
    pub outputs: Vec<PathBuf>,
    /// The engine whose sizes, axes and units to follow
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    preset: Option<Preset>,
    /// The heightmap's spacing [default: the terrain's]
    #[arg(long, value_name = "M")]
    cell_size: Option<f64>,
    /// The part of the terrain that the heightmap covers
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    bounds: Option<[f64; 4]>,
    /// The heights that a 16-bit heightmap spans [default: the ground's]
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// Write masks of roads, pads and slopes beside the heightmap
    #[arg(long)]
    masks: bool,
    /// Lower the heightmap so that it never rises through the mesh of the roads
    #[arg(long)]
    lowered: bool,
    /// The place that meshes and placements are measured from [default: a corner of the terrain]
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>, allow_hyphen_values = true)]
    origin: Option<[f64; 2]>,
    /// How far a simplified terrain may lie above or below the ground [default: 0.05]
    #[arg(long, value_name = "M")]
    max_error: Option<f64>,
    /// What a .glb or an .obj holds [default: all, or in an engine's folder roads, walls and foundations]
    #[arg(long, value_enum, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    layers: Option<Vec<MeshLayer>>,
    /// The height between a .dxf's contours [default: about a hundredth of the relief]
    #[arg(long, value_name = "M")]
    contour_interval: Option<f64>,
    /// Keep these files and settings in the scene, to repeat them
    #[arg(long)]
    pub save_settings: bool,
}

impl Export {
    /// Without files, the saved export is repeated. Another for the same engine keeps its origin and height range.
    pub fn settings(&self, saved: ExportSettings) -> (Vec<PathBuf>, ExportOptions) {
        let (files, usual) = match (&self.outputs[..], self.preset.and_then(|_| saved.last_for(self.preset))) {
            ([], _) => (saved.files, saved.options),
            (outputs, Some(&ExportOptions { origin, height_range, .. })) => {
                (outputs.to_vec(), ExportOptions { origin, height_range, ..ExportOptions::default() })
            }
            (outputs, None) => (outputs.to_vec(), ExportOptions::default()),
        };
        let options = ExportOptions {
            preset: self.preset.or(usual.preset),
            cell_size: self.cell_size.or(usual.cell_size),
            bounds: self.bounds.or(usual.bounds),
            height_range: self.height_range.or(usual.height_range),
            masks: self.masks || usual.masks,
            lowered: self.lowered || usual.lowered,
            origin: self.origin.or(usual.origin),
            max_error: self.max_error.or(usual.max_error),
            layers: self.layers.clone().or(usual.layers),
            contour_interval: self.contour_interval.or(usual.contour_interval),
        };
        (files, options)
    }
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.filter(|sides| !sides.contains(&0)).ok_or("expected a size like 1920x1080")
}

fn named_number(text: &str) -> Result<(String, f64), String> {
    let (key, value) = text.split_once('=').ok_or("expected a name and a number, as in scale-z=50")?;
    Ok((
        key.trim().to_lowercase().replace([' ', '_'], "-"),
        numbers::<1>(value).map_err(|_| format!("\"{value}\" is not a number"))?[0],
    ))
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("expected {N} numbers separated by commas"))
}

fn sides(text: &str) -> Result<[f64; 4], String> {
    let sides @ [west, south, east, north] = numbers(text)?;
    if west < east && south < north {
        Ok(sides)
    } else {
        Err("west must be less than east, and south less than north".into())
    }
}
