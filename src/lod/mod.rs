//! Which quadtree nodes a camera sees, at what detail, and what each holds. No GPU types.
//!
//! A node is split while its error, at its distance, covers more than the allowed pixels. Tiles that
//! hold features draw their exact mesh. Every other node is a patch of 32 x 32 cells with the roads
//! and pads painted on.

mod caster;
mod content;
mod paint;
mod patch;
mod select;
mod view;

pub use content::Content;
pub use paint::PAINT_SIDE;
pub use patch::{PATCH_SIDE, Patch, Sample};
pub use select::{Drawn, Selection, Streamer};
pub use view::View;

pub const DEFAULT_MAX_ERROR_PX: f64 = 2.0;
