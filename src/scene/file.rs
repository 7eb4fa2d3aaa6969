//! A scene as RON text. Whatever cannot be read whole is refused, so nothing is dropped on saving.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Earthworks, ExportSettings, Feature, FeatureId, Look, Scene, TerrainSource, Viewpoint};
use crate::error::ensure;
use crate::terrain::Stroke;
use crate::{Error, Result};

/// Each version only adds optional fields to the one before, so all are read alike.
const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(rename = "Scene", deny_unknown_fields)]
struct Document {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    terrain: TerrainSource,
    #[serde(default)]
    earthworks: Earthworks,
    #[serde(default)]
    viewpoints: Vec<Viewpoint>,
    #[serde(default)]
    look: Look,
    #[serde(default)]
    export: Option<ExportSettings>,
    #[serde(default)]
    strokes: Vec<Arc<Stroke>>,
    #[serde(default, deserialize_with = "unique_features")]
    features: Vec<(FeatureId, Feature)>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        1..=VERSION => Ok(()),
        other => Err(D::Error::custom(format!(
            "the scene has format version {other}, but this Hilltown reads up to version {VERSION}; open it with a newer release"
        ))),
    }
}

/// A plain map would keep the last of two features with one id, which a merge can leave behind.
fn unique_features<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<(FeatureId, Feature)>, D::Error> {
    struct Features;
    impl<'de> Visitor<'de> for Features {
        type Value = Vec<(FeatureId, Feature)>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a map from ids to features")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Self::Value, A::Error> {
            let (mut features, mut ids) = (Vec::new(), rustc_hash::FxHashSet::default());
            while let Some(id) = map.next_key::<FeatureId>()? {
                if !ids.insert(id) || id > i32::MAX as FeatureId {
                    return Err(A::Error::custom(format!("the id {id} is used twice, or is over {}", i32::MAX)));
                }
                features.push((id, map.next_value()?));
            }
            Ok(features)
        }
    }
    deserializer.deserialize_map(Features)
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

/// Writes a value with its first `depth` levels on lines of their own.
fn pretty(value: &impl Serialize, depth: usize, indent: &str) -> Result<String> {
    let config = PrettyConfig::new().depth_limit(depth).new_line(format!("\n{indent}"));
    options().to_string_pretty(value, config).map_err(Error::invalid)
}

/// Joins a path onto a folder and resolves `..`, so that one file has one name.
fn resolve(folder: &Path, file: &Path) -> PathBuf {
    folder.join(file).components().fold(PathBuf::new(), |mut path, part| {
        if part != Component::ParentDir || !path.pop() {
            path.push(part);
        }
        path
    })
}

impl Scene {
    /// Reads a scene whose relative paths start at `folder`. An error gives the line and the cause.
    pub fn from_ron(text: &str, folder: &Path) -> Result<Self> {
        let document: Document = options().from_str(text).map_err(|error| {
            Error::invalid(format!("line {}, column {}: {}", error.span.end.line, error.span.end.col, error.code))
        })?;
        document.earthworks.check().map_err(|cause| Error::invalid(format!("earthworks: {cause}")))?;
        document.look.check().map_err(|cause| Error::invalid(format!("look: {cause}")))?;
        if let Some(index) = document.strokes.iter().position(|stroke| !stroke.is_sound()) {
            return Err(Error::invalid(format!("stroke {}: its radius, height or points are out of range", index + 1)));
        }
        // A scene that differs from itself would be rebuilt without end.
        let kept = (document.viewpoints.clone(), document.export.clone());
        ensure!(kept.0 == document.viewpoints && kept.1 == document.export, "a viewpoint or the export holds a NaN");
        let mut scene = Self {
            earthworks: document.earthworks,
            strokes: Arc::new(document.strokes),
            viewpoints: document.viewpoints,
            look: document.look,
            export: document.export,
            ..Self::new(document.terrain)
        };
        scene.paths_mut().for_each(|file| *file = resolve(folder, file));
        document.features.into_iter().for_each(|(id, feature)| scene.put(id, feature));
        Ok(scene)
    }

    /// The text of a scene saved in `folder`: one house or one road point to a line, in id order.
    pub fn to_ron(&self, folder: &Path) -> Result<String> {
        let mut saved = self.clone();
        for file in saved.paths_mut() {
            let relative = pathdiff::diff_paths(&file, folder).unwrap_or(file.clone());
            ensure!(relative.to_str().is_some(), "the name of {} is not valid Unicode", file.display());
            *file = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into();
        }
        let entry = |&(id, feature): &(FeatureId, &Feature)| {
            let depth = if matches!(feature, Feature::Road(_)) { 2 } else { 0 };
            Ok(format!("        {id}: {},\n", pretty(feature, depth, "        ")?))
        };
        let features: Vec<String> = self.features().par_iter().map(entry).collect::<Result<_>>()?;
        Ok(format!(
            "Scene(\n    version: {VERSION},\n    terrain: {},\n    earthworks: {},\n    look: {},\n    export: {},\n    viewpoints: {},\n    strokes: {},\n    features: {{\n{}    }},\n)\n",
            pretty(&saved.terrain, 1, "    ")?,
            pretty(&self.earthworks, 0, "    ")?,
            pretty(&saved.look, 1, "    ")?,
            pretty(&saved.export, 1, "    ")?,
            pretty(&self.viewpoints, 1, "    ")?,
            pretty(&self.strokes, 1, "    ")?,
            features.concat(),
        ))
    }
}
