//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::scene::{Fit, HeightUnit};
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
    /// Write a scene's ground and features
    Export(Export),
    /// Draw a scene as the editor would
    #[cfg(feature = "gui")]
    Render(super::render::Render),
    /// Describe a DEM or a scene
    Info {
        file: PathBuf,
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct New {
    /// The .ron file to write; a different one of that name is kept as a .bak file
    pub scene: PathBuf,
    /// GeoTIFF, PNG, BMP or SRTM files; several are joined
    #[arg(long, value_name = "DEM", num_args = 1.., required = true)]
    pub terrain: Vec<PathBuf>,
    /// GeoJSON or OpenStreetMap features to import; may be repeated
    #[arg(long, value_name = "FILE")]
    pub add: Vec<PathBuf>,
    /// How imported buildings meet the ground
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub fit: Fit,
    /// Import OpenStreetMap's footways, cycleways and steps too
    #[arg(long)]
    pub paths: bool,
    /// A plain image's spacing, or the one to resample a georeferenced DEM to
    #[arg(long, value_name = "M")]
    pub cell_size: Option<f64>,
    /// The heights of black and white in a plain image
    #[arg(long, value_name = "LOW,HIGH", value_parser = numbers::<2>, allow_hyphen_values = true)]
    pub height_range: Option<[f64; 2]>,
    /// The unit of the DEM's heights [default: the one that it names, or else that of its map]
    #[arg(long, value_enum, value_name = "UNIT")]
    pub height_unit: Option<HeightUnit>,
    /// The scene's coordinate system [default: the DEM's own, or its UTM zone]
    #[arg(long, value_name = "EPSG:N")]
    pub crs: Option<Crs>,
    /// The coordinate system of files that name none
    #[arg(long, value_name = "EPSG:N")]
    pub source_crs: Option<Crs>,
    /// Crop the terrain, in the scene's coordinate system
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    pub bounds: Option<[f64; 4]>,
    /// Crop the terrain, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    pub bounds_lonlat: Option<[f64; 4]>,
}

#[derive(Args)]
pub struct Export {
    pub scene: PathBuf,
    /// Files ending in .tif, .png, .ply or .geojson
    #[arg(value_name = "OUT", required = true)]
    pub outputs: Vec<PathBuf>,
    /// The heightmap's spacing [default: the terrain's]
    #[arg(long, value_name = "M")]
    pub cell_size: Option<f64>,
    /// The part of the terrain that the heightmap covers
    #[arg(long, value_name = "W,S,E,N", value_parser = sides, allow_hyphen_values = true)]
    pub bounds: Option<[f64; 4]>,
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
