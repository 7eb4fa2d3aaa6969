//! Hilltown.

mod error;
mod progress;
mod shared_map;

pub mod geom;
pub mod terrain;
pub mod scene;
pub mod surfaces;
pub mod ground;
pub mod formats;
pub mod project;
pub mod cli;

pub use error::{Error, Result};
pub use progress::Progress;
use shared_map::SharedMap;
