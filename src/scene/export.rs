//! How the scene was last exported, so that it can be exported again in the same way.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExportSettings {
    /// Absolute in memory, relative to the scene on disk.
    pub files: Vec<PathBuf>,
}
