//! Hilltown fuses roads and houses into terrain as one exact, seamless ground.
//!
//! A [`scene::Scene`] stores only intent. [`project::Project`] loads its terrain, builds it and exports it:
//!
//! ```
//! use glam::dvec2;
//! use hilltown::Progress;
//! use hilltown::project::{ExportOptions, Project};
//! use hilltown::scene::{Fit, House, Road, TerrainSource};
//!
//! let progress = Progress::default();
//! let hills = TerrainSource::Hills { size: (200.0, 200.0), cell_size: 1.0, relief: 80.0, seed: 7 };
//! let mut project = Project::new(hills, &progress)?;
//! project.scene.add(Road::through([dvec2(20.0, 50.0), dvec2(180.0, 80.0)]));
//! let footprint = vec![dvec2(90.0, 90.0), dvec2(102.0, 90.0), dvec2(102.0, 98.0), dvec2(90.0, 98.0)];
//! project.scene.add(House::new(vec![footprint], Fit::Flatten));
//!
//! let built = project.build();
//! assert_eq!(built.ground.height(dvec2(91.0, 91.0)), built.ground.height(dvec2(101.0, 97.0)));
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! built.export(&[folder.join("ground.tif")], ExportOptions::default(), &progress)?;
//! # Ok::<(), hilltown::Error>(())
//! ```

mod error;
mod memory;
mod progress;
mod shared_map;

// Each module imports only from those above it. Blank lines keep rustfmt from sorting them.

pub mod geom;

pub mod terrain;

pub mod scene;

pub mod surfaces;

pub mod ground;

pub mod models;

pub mod design;

pub mod lod;

pub mod formats;

pub mod project;

pub mod editor;

#[cfg(feature = "gui")]
pub mod render;

#[cfg(feature = "gui")]
pub mod ui;

pub mod cli;

pub use error::{Error, Result};
pub use progress::Progress;
use shared_map::SharedMap;
