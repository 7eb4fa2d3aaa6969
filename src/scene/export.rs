//! How the scene was last exported, so that it can be exported again in the same way.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::feature::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportSettings {
    /// Absolute in memory, relative to the scene on disk.
    pub files: Vec<PathBuf>,
    pub options: ExportOptions,
    /// Those of the last heightmap for each engine, and for none, with the newest last. Other exports leave them alone.
    #[serde(skip_serializing_if = "is_default")]
    pub heightmaps: Vec<ExportOptions>,
}

impl ExportSettings {
    /// The options that an engine's level was last exported with, whose origin and height range must not shift.
    pub fn last_for(&self, preset: Option<Preset>) -> Option<&ExportOptions> {
        self.heightmaps.iter().chain([&self.options]).find(|options| options.preset == preset)
    }
}

/// Whatever is left out follows from the scene. Lengths are in metres, and places in the scene's CRS.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    #[serde(skip_serializing_if = "is_default")]
    pub preset: Option<Preset>,
    /// The spacing of heightmaps.
    #[serde(skip_serializing_if = "is_default")]
    pub cell_size: Option<f64>,
    /// West, south, east and north of heightmaps.
    #[serde(skip_serializing_if = "is_default")]
    pub bounds: Option<[f64; 4]>,
    /// The heights that 16-bit heightmaps span.
    #[serde(skip_serializing_if = "is_default")]
    pub height_range: Option<[f64; 2]>,
    /// Write masks of roads, pads and slopes beside each heightmap.
    #[serde(skip_serializing_if = "is_default")]
    pub masks: bool,
    /// Lower heightmaps so that they never rise through the mesh of the roads.
    #[serde(skip_serializing_if = "is_default")]
    pub lowered: bool,
    /// The place that meshes and placements are measured from.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<[f64; 2]>,
    /// How far a mesh of the terrain may lie above or below the ground.
    #[serde(skip_serializing_if = "is_default")]
    pub max_error: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub layers: Option<Vec<MeshLayer>>,
    #[serde(skip_serializing_if = "is_default")]
    pub contour_interval: Option<f64>,
}

impl ExportOptions {
    pub const DEFAULT_MAX_ERROR_M: f64 = 0.05;
}

/// A game engine or a simulator, whose conventions its files follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Preset {
    Unreal,
    Unity,
    Godot,
    Beamng,
    Gazebo,
}

/// A part of the scene that a mesh file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
pub enum MeshLayer {
    /// With its slopes and pads
    Terrain,
    /// With their kerbs, markings, bridges and tunnels
    Roads,
    /// Retaining walls
    Walls,
    Foundations,
    Buildings,
    Trees,
}

impl MeshLayer {
    pub const ALL: [Self; 6] =
        [Self::Terrain, Self::Roads, Self::Walls, Self::Foundations, Self::Buildings, Self::Trees];
    /// What an engine lacks once it has the heightmap and has placed its own houses.
    pub const FOR_ENGINES: [Self; 3] = [Self::Roads, Self::Walls, Self::Foundations];
}
