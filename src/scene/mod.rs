//! The document. It stores only intent; everything else is a pure function of it.

mod export;
mod feature;
mod file;
mod history;
mod look;
mod road;
mod source;
mod style;

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use export::{ExportOptions, ExportSettings, MeshLayer, Preset};
pub use feature::{Area, Earthworks, Feature, FeatureId, Fit, Guide, House, Overrides, Wood};
pub use history::History;
pub use look::Look;
pub use road::{Road, RoadClass, RoadPoint, Structure, Surface};
pub use source::{Dem, HeightUnit, TerrainSource};
pub use style::{Colour, Facade, HouseStyle, Roof};

use crate::SharedMap;
use crate::terrain::Stroke;

/// Clones are cheap and share every feature that neither changes.
#[derive(Clone, Debug)]
pub struct Scene {
    pub terrain: TerrainSource,
    pub earthworks: Earthworks,
    /// In the order that they were drawn. They lie under the features.
    pub strokes: Arc<Vec<Arc<Stroke>>>,
    pub viewpoints: Vec<Viewpoint>,
    pub look: Look,
    pub export: Option<ExportSettings>,
    features: SharedMap<FeatureId, Shared>,
    next_id: FeatureId,
}

/// A saved camera. Angles are in degrees: anticlockwise from north, and upward from level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viewpoint {
    pub name: String,
    pub eye: DVec3,
    pub yaw: f64,
    pub pitch: f64,
}

#[derive(Clone, Debug)]
struct Shared(Arc<Feature>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.terrain == other.terrain
            && self.earthworks == other.earthworks
            && self.viewpoints == other.viewpoints
            && self.look == other.look
            && self.export == other.export
            && self.has_strokes_of(other)
            && self.differences(other).is_empty()
    }
}

impl Scene {
    pub fn new(terrain: TerrainSource) -> Self {
        Self {
            terrain,
            earthworks: Earthworks::default(),
            strokes: Arc::default(),
            viewpoints: Vec::new(),
            look: Look::default(),
            export: None,
            features: SharedMap::default(),
            next_id: 1,
        }
    }

    /// The files that it is made from.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.terrain.files().iter().chain(self.look.files())
    }

    /// Every file that it names.
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let outputs = self.export.iter_mut().flat_map(|export| &mut export.files);
        self.terrain.files_mut().iter_mut().chain(self.look.files_mut()).chain(outputs)
    }

    pub fn has_strokes_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.strokes, &other.strokes) || self.strokes == other.strokes
    }

    pub fn add_stroke(&mut self, stroke: Stroke) {
        Arc::make_mut(&mut self.strokes).push(Arc::new(stroke));
    }

    pub fn get(&self, id: FeatureId) -> Option<&Feature> {
        self.features.get(&id).map(|shared| &*shared.0)
    }

    pub fn road(&self, id: FeatureId) -> Option<&Road> {
        match self.get(id)? {
            Feature::Road(road) => Some(road),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    /// Every feature, by rising id.
    pub fn features(&self) -> Vec<(FeatureId, &Feature)> {
        let mut all: Vec<_> = self.features.iter().map(|(id, shared)| (*id, &*shared.0)).collect();
        all.sort_unstable_by_key(|(id, _)| *id);
        all
    }

    /// The id that was given out last.
    pub fn newest(&self) -> Option<FeatureId> {
        self.next_id.checked_sub(1)
    }

    pub fn add(&mut self, feature: impl Into<Feature>) -> FeatureId {
        let id = self.next_id;
        self.put(id, feature.into());
        id
    }

    /// Adds or replaces the feature with this id.
    pub fn put(&mut self, id: FeatureId, feature: Feature) {
        self.next_id = self.next_id.max(id + 1);
        self.features.insert(id, Shared(Arc::new(feature)));
    }

    /// Changes a copy of one feature, if it exists, and swaps it in.
    pub fn change(&mut self, id: FeatureId, edit: impl FnOnce(&mut Feature)) {
        if let Some(mut feature) = self.get(id).cloned() {
            edit(&mut feature);
            self.put(id, feature);
        }
    }

    pub fn change_road(&mut self, id: FeatureId, edit: impl FnOnce(&mut Road)) {
        self.change(id, |feature| {
            if let Feature::Road(road) = feature {
                edit(road);
            }
        });
    }

    pub fn remove(&mut self, id: FeatureId) {
        self.features.remove(&id);
    }

    /// The features that were added, removed or changed, found without reading those that are shared.
    pub fn differences(&self, other: &Self) -> Vec<FeatureId> {
        self.features.differences(&other.features)
    }
}
