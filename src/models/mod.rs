//! Meshes to draw: the fused ground, buildings with their foundations, bridges and tunnels.

mod building;
mod span;
mod tile;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3};

pub use building::{Detail, walls as building_walls};

use crate::surfaces::Fence;

/// What a face is made of. The shader has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    Terrain = 0,
    Asphalt = 1,
    Pad = 2,
    Wall = 3,
    Building = 4,
    Concrete = 5,
    Shadow = 6,
    Guide = 7,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// From the mesh's origin.
    pub position: Vec3,
    /// Metres above the natural ground; on a building, above its floor.
    pub lift: f32,
    /// Zero for a flat face, which takes its own.
    pub normal: [i8; 4],
    pub material: u8,
    /// Chooses a building's colours.
    pub variety: u8,
    /// On the lower edge of a skirt, one more than the side that it hangs from: west, south, east or north.
    pub skirt: u8,
    /// Set on a building with a pitched roof.
    pub pitched: u8,
}

/// Anticlockwise triangles, in single precision near an origin of their own.
#[derive(Debug, Default)]
pub struct DrawMesh {
    pub origin: DVec3,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl DrawMesh {
    pub fn at(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.indices)
    }

    /// A guide as a knee-high band that follows the ground, seen from both sides and from above.
    pub fn add_fence(&mut self, fence: &Fence, ground: impl Fn(DVec2) -> f64) {
        let [from, to] = fence.ends.map(DVec3::truncate);
        let (count, side) = ((from.distance(to) / 2.0).ceil(), ((to - from).normalize().perp() * 0.2).extend(-0.1));
        let post = |i: u32| from.lerp(to, f64::from(i) / count);
        for [a, b] in (0..count as u32).map(|i| [post(i), post(i + 1)].map(|at| at.extend(ground(at)))) {
            let (up, other) = (DVec3::Z * 0.4, side * DVec3::new(-1.0, -1.0, 1.0));
            self.polygon(&[a + other, b + other, b + up, a + up], Material::Guide);
            self.polygon(&[b + side, a + side, a + up, b + up], Material::Guide);
        }
    }

    fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    fn vertex(&self, position: DVec3, material: Material) -> Vertex {
        Vertex { position: (position - self.origin).as_vec3(), material: material as u8, ..Vertex::zeroed() }
    }

    fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }

    /// Adds a flat, convex face.
    fn polygon(&mut self, corners: &[DVec3], material: Material) {
        let first = self.next_index();
        corners.iter().for_each(|&corner| self.vertices.push(self.vertex(corner, material)));
        (2..corners.len() as u32).for_each(|i| self.indices.extend([first, first + i - 1, first + i]));
    }
}
