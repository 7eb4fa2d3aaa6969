//! Bringing a file's roads and footprints into a scene.

use std::path::Path;

use crate::formats::{self, Import, ImportOptions, Report};
use crate::geom::Rect;
use crate::scene::{Feature, Scene};
use crate::terrain::{Crs, Terrain, Transform};
use crate::{Error, Progress, Result};

/// A file's features, placed on a terrain and ready to be added.
pub struct Imported {
    pub features: Vec<Feature>,
    pub report: Report,
}

fn where_each_lies(import: &Import) -> String {
    let (in_file, [features, terrain]) = (import.missed_in_file, [import.missed, import.extent].map(Rect::sides));
    let system = import.crs.map_or(String::new(), |crs| format!(", in {crs}"));
    let mut text = format!(
        "misses the terrain: it lies at {features:.0?} and the terrain at {terrain:.0?} (west, south, east, north{system})"
    );
    if let Some(to_degrees) = import.crs.and_then(|crs| Transform::new(Some(crs), Some(Crs::WGS84)).ok()) {
        let [features, terrain] = [import.missed, import.extent].map(|rect| to_degrees.apply(rect.centre()).to_array());
        text += &format!("; in longitude and latitude, near {features:.3?} and {terrain:.3?}");
    }
    if !in_file.min.abs_diff_eq(import.missed.min, 0.01) {
        text += &format!("; the file's own coordinates span {:.4?}", in_file.sides());
    }
    text
}

impl Imported {
    pub fn read(path: &Path, terrain: &Terrain, options: ImportOptions, progress: &Progress) -> Result<Self> {
        progress.begin("Reading the features", 0);
        let mut import = Import::onto(terrain, options);
        formats::read_features(path, &mut import, progress)?;
        progress.advance(0)?;
        if import.features.is_empty() && !import.missed.is_empty() {
            return Err(Error::file(path, where_each_lies(&import)));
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
        import.report.notes.extend(import.features.is_empty().then(|| "it holds no road or building".into()));
        Ok(Self { features: import.features, report: import.report })
    }

    pub fn add_to(self, scene: &mut Scene) -> Report {
        self.features.into_iter().for_each(|feature| _ = scene.add(feature));
        self.report
    }
}
