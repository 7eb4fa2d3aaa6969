//! An open scene, and the operations on it. The editor and the command line are both thin layers over this.

mod assets;
mod export;
mod import;
mod info;
mod job;
mod latest;
mod live;
mod recovery;
mod terrain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use crate::scene::ExportOptions;
pub use assets::{Assets, Photo};
pub use export::{ExportFormat, Exported, heightmap_grid, usual_contour_interval};
pub use import::Imported;
pub use info::{DemInfo, Info, SceneInfo};
pub use job::Job;
pub use latest::{Latest, Waker};
pub use live::{Frame, Live, Request};
pub use recovery::Recovery;
pub use terrain::Needs;

use crate::formats::{self, StagedFile};
use crate::ground::Ground;
use crate::scene::{Dem, Scene, TerrainSource};
use crate::surfaces::Solver;
use crate::terrain::Terrain;
use crate::{Error, Progress, Result};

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

    /// An empty scene on some DEMs, with stand-ins for whatever they do not say, and what that is.
    pub fn preview(files: Vec<PathBuf>, progress: &Progress) -> Result<(Self, Needs)> {
        let mut source = TerrainSource::Dem(Dem { files, ..Dem::default() });
        let (terrain, warnings, needs) = terrain::load(&mut source, true, progress)?;
        Ok((Self { scene: Scene::new(source), terrain: Arc::new(terrain), warnings }, needs))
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

/// Reads a scene without loading its terrain.
pub fn read_scene(path: &Path) -> Result<Scene> {
    Scene::from_ron(&formats::read_text(path)?, &scene_folder(path)?).map_err(|error| error.in_file(path))
}

/// Saves a copy of a scene at `path`, with copies of its terrain's files beside it.
pub fn pack(scene: &Scene, path: &Path) -> Result<()> {
    let (mut packed, folder) = (scene.clone(), scene_folder(path)?);
    for file in packed.terrain.files_mut() {
        for file in formats::companions(file).iter().chain([&*file]) {
            let copy = folder.join(file.file_name().unwrap_or_default());
            let read = |path: &Path| std::fs::read(path).map_err(|cause| Error::file(path, cause));
            if !copy.exists() {
                StagedFile::write(&copy, &read(file)?)?;
            } else if copy != *file && read(&copy)? != read(file)? {
                return Err(Error::file(
                    &copy,
                    "is another file with the terrain's name; pack into a different folder",
                ));
            }
        }
        *file = folder.join(file.file_name().unwrap_or_default());
    }
    save(&packed, path)
}

/// Saves atomically, with the terrain's files named relative to `path`.
pub fn save(scene: &Scene, path: &Path) -> Result<()> {
    refuse_source(scene, path)?;
    StagedFile::write(path, scene.to_ron(&scene_folder(path)?).map_err(|error| error.in_file(path))?.as_bytes())
}

/// Where a scene's relative paths start: beside the file itself, not beside a link to it.
fn scene_folder(path: &Path) -> Result<PathBuf> {
    folder_of(&dunce::canonicalize(path).unwrap_or(path.to_owned()))
}

/// A file's folder with links resolved, so that relative paths between folders are true.
fn folder_of(path: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(path).and_then(|path| dunce::canonicalize(path.parent().unwrap_or(&path)));
    folder.map_err(|cause| Error::file(path, cause))
}

pub(crate) fn refuse_source(scene: &Scene, path: &Path) -> Result<()> {
    export::Outputs::new(scene, &[]).refuse_source(path)
}
