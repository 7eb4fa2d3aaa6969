//! All integration tests, in one binary so that the GUI stack is linked once.

mod command_line;
mod designing;
#[cfg(feature = "gui")]
mod driver;
mod earthworks;
mod editing;
mod engines;
mod exporting;
mod faults;
#[cfg(feature = "gui")]
mod file_dialogs;
mod fuzzing;
mod grids;
mod importing;
#[cfg(feature = "gui")]
mod looks;
mod manual;
mod modelling;
#[cfg(feature = "gui")]
mod monkey;
mod promises;
#[cfg(feature = "gui")]
mod rendering;
mod roads;
mod scene_files;
mod support;
mod terrains;
#[cfg(feature = "gui")]
mod window;
#[cfg(feature = "gui")]
mod workspace;
