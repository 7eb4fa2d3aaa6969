//! An open scene, and the operations on it. The editor and the command line are both thin layers over this.

mod assets;
mod export;
mod files;
mod import;
mod info;
mod job;
mod latest;
mod live;
mod recovery;
mod refit;
mod terrain;

use std::path::Path;
use std::sync::Arc;

pub use crate::scene::ExportOptions;
pub use assets::{Assets, Photo};
pub use export::{ExportFormat, Exported, heightmap_grid, usual_contour_interval};
pub use files::{Stamp, pack, read_scene, refuse_source, save, save_with_backup};
use files::{folder_of, scene_folder};
pub use import::Imported;
pub use info::{DemInfo, Info, SceneInfo};
pub use job::Job;
pub use latest::{Latest, Waker};
pub use live::{Frame, Live, Request};
pub use recovery::Recovery;
pub use terrain::Needs;

use crate::ground::Ground;
use crate::scene::{Scene, TerrainSource};
use crate::surfaces::Solver;
use crate::terrain::Terrain;
use crate::{Progress, Result};

/// The towns that are built in, each a name and its RON. The editor shows the first when it has nothing else.
pub const SAMPLES: [(&str, &str); 3] = [
    ("Hill Village", include_str!("../../scenes/hill-village.ron")),
    ("Mountain Pass", include_str!("../../scenes/mountain-pass.ron")),
    ("Coastal Town", include_str!("../../scenes/coastal-town.ron")),
];

/// A scene with its terrain loaded.
#[derive(Clone)]
pub struct Project {
    pub scene: Scene,
    pub terrain: Arc<Terrain>,
    /// What had to be assumed about the terrain, for the user to check.
    pub warnings: Vec<String>,
}

/// A scene with the ground that follows from it.
#[derive(Clone)]
pub struct Built {
    pub scene: Scene,
    pub ground: Ground,
}

impl Project {
    /// An empty scene on a terrain.
    pub fn new(source: TerrainSource, progress: &Progress) -> Result<Self> {
        Self::load(Scene::new(source), progress)
    }

    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        Self::load(read_scene(path)?, progress).map_err(|error| error.in_file(path))
    }

    /// One of [`SAMPLES`].
    pub fn sample(index: usize, progress: &Progress) -> Result<Self> {
        Self::load(Scene::from_ron(SAMPLES[index].1, Path::new(""))?, progress)
    }

    pub fn load(mut scene: Scene, progress: &Progress) -> Result<Self> {
        let (terrain, warnings, _) = terrain::load(&mut scene.terrain, false, progress)?;
        Ok(Self { scene, terrain: Arc::new(terrain), warnings })
    }

    /// Solves the roads and pads. Tiles of the ground are fused later, as they are needed.
    pub fn build(&self) -> Built {
        let ground = Ground::bare(self.terrain.clone()).solved(&mut Solver::new(self.terrain.clone()), &self.scene);
        Built { scene: self.scene.clone(), ground }
    }
}

impl Built {
    /// Itself if it is that scene, and else that scene built on the same terrain.
    pub fn or_rebuilt(self, scene: &Scene) -> Self {
        if self.scene == *scene {
            self
        } else {
            Project { scene: scene.clone(), terrain: self.ground.terrain, warnings: Vec::new() }.build()
        }
    }
}
