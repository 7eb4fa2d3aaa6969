//! Bringing a file's roads and footprints into a scene.

use std::path::Path;

use crate::formats::{self, Import, ImportOptions, Report};
use crate::scene::{Feature, Scene};
use crate::terrain::Terrain;
use crate::{Error, Progress, Result};

/// A file's features, placed on a terrain and ready to be added.
pub struct Imported {
    pub features: Vec<Feature>,
    pub report: Report,
}

impl Imported {
    pub fn read(path: &Path, terrain: &Terrain, options: ImportOptions, progress: &Progress) -> Result<Self> {
        progress.begin("Reading the features", 0);
        let mut import = Import::onto(terrain, options);
        formats::read_features(path, &mut import, progress)?;
        progress.advance(0)?;
        if import.features.is_empty() && !import.missed.is_empty() {
            let [features, terrain] = [import.missed, terrain.extent()].map(|rect| rect.sides());
            let cause = format!(
                "misses the terrain: it lies at {features:.0?} and the terrain at {terrain:.0?} (west, south, east, north)"
            );
            return Err(Error::file(path, cause));
        }
        if import.features.is_empty() && !import.report.left_out.is_empty() {
            return Err(Error::file(
                path,
                format!(
                    "holds nothing that can be imported: {}",
                    import.report.left_out.keys().cloned().collect::<Vec<_>>().join("; ")
                ),
            ));
        }
        Ok(Self { features: import.features, report: import.report })
    }

    pub fn add_to(self, scene: &mut Scene) -> Report {
        self.features.into_iter().for_each(|feature| _ = scene.add(feature));
        self.report
    }
}
