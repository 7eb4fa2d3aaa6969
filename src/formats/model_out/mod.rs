//! Named, textured objects, as GLB and OBJ both hold them. Here Z is up and lengths are metres.

pub mod glb;
pub mod obj;

use glam::{DAffine3, DVec2, Vec2, Vec3};

use crate::scene::{Colour, MeshLayer};
use crate::terrain::Crs;

pub struct Texture {
    /// With its extension: `png` or `jpg`.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Whether its alpha cuts holes.
    pub has_holes: bool,
}

pub struct Paint {
    pub name: String,
    pub colour: Colour,
    pub texture: Option<usize>,
}

/// Triangles of one paint. Texture coordinates start at the top left.
#[derive(Default)]
pub struct Patch {
    pub paint: usize,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u32>,
}

pub struct Object {
    pub name: String,
    pub layer: MeshLayer,
    pub mesh: usize,
    pub local_from_mesh: DAffine3,
}

#[derive(Default)]
pub struct Stage {
    /// Where local zero lies in the scene. Heights are the scene's own.
    pub origin: DVec2,
    pub crs: Option<Crs>,
    pub objects: Vec<Object>,
    pub meshes: Vec<Vec<Patch>>,
    pub paints: Vec<Paint>,
    pub textures: Vec<Texture>,
}

impl Stage {
    pub fn triangles(&self) -> usize {
        self.objects.iter().flat_map(|object| &self.meshes[object.mesh]).map(|patch| patch.indices.len() / 3).sum()
    }
}
