//! Plane geometry, the integer lattice and quadtree addresses.
//!
//! This is the only module that calls a triangulator or a polygon overlay.

mod bounds;
pub mod cell;
pub mod lattice;
mod outline;
pub mod plane;
mod quadtree;
mod ray;
pub mod skeleton;
mod spatial;

pub use bounds::{Aabb, Range, Rect, lower_to_cones, round_length};
pub use outline::{Outline, Ring, convex_hull, ring_edges};
pub use quadtree::{Layout, Node, TILE_CELLS};
pub use ray::Ray;
pub use spatial::SpatialIndex;
