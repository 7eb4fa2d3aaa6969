//! What the editor remembers from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::editor::Units;
use crate::formats::StagedFile;
use crate::render::Quality;
use crate::{Error, Result};

const FILE: &str = "preferences.ron";
const RECENT_SCENES: usize = 8;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The latest first.
    pub recent: Vec<PathBuf>,
    pub is_light: bool,
    pub units: Units,
    /// Instead of the one that suits the adapter.
    pub quality: Option<Quality>,
    pub screenshot_px: [f64; 2],
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            recent: Vec::new(),
            is_light: false,
            units: Units::default(),
            quality: None,
            screenshot_px: [3840.0, 2160.0],
        }
    }
}

impl Preferences {
    /// The defaults if there are none, or they cannot be read: they are not worth an error.
    pub fn load(folder: &Path) -> Self {
        let mut preferences: Self = std::fs::read_to_string(folder.join(FILE))
            .ok()
            .and_then(|text| ron::from_str(&text).ok())
            .unwrap_or_default();
        preferences.recent.retain(|path| path.exists());
        preferences
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
        StagedFile::write(&folder.join(FILE), ron::to_string(self).map_err(Error::invalid)?.as_bytes())
    }

    pub fn note_scene(&mut self, path: &Path) {
        self.recent.retain(|known| known != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(RECENT_SCENES);
    }
}
