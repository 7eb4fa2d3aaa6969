//! Textured meshes, to draw and to export: the fused ground and its trim, buildings, bridges, tunnels and trees.

mod building;
mod dress;
mod material;
mod palette;
mod prop;
mod roof;
mod span;
mod textures;
mod tile;
mod trees;
mod trim;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec3};

pub use building::walls as building_walls;
pub use material::Material;
pub use palette::HouseType;
pub use prop::{Placement, Prop, PropPart};
pub use textures::{chance, noise_texture};
pub use trees::{Tree, trees_of};

use crate::geom::Outline;
use crate::ground::Ground;
use crate::scene::Colour;
use crate::surfaces::{Fence, Model};

/// How much of a model is made, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Full,
    /// No doors, chimneys or undersides.
    Shapes,
    /// Roofs are flat.
    Blocks,
    /// So far away that walls would not show.
    Roofs,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// From the mesh's origin.
    pub position: Vec3,
    /// Metres above the natural ground; on a building's wall, above its floor.
    pub lift: f32,
    /// In repeats of the texture, from its top left corner. On a road they run across and along it.
    pub uv: Vec2,
    /// 127 is one. Zero for a distant wall, which takes its face's.
    pub normal: [i8; 4],
    /// The sRGB tint of the texture, with an opaque alpha.
    pub colour: [u8; 4],
    /// An index into [`Material::ALL`].
    pub material: u8,
    /// On the lower edge of a skirt, one more than the side that it hangs from: west, south, east or north.
    pub skirt: u8,
    /// Half the width of a marked carriageway, in quarter metres, and whether it has edge lines.
    pub markings: [u8; 2],
}

/// Anticlockwise triangles, in single precision near an origin of their own.
#[derive(Debug, Default)]
pub struct DrawMesh {
    pub origin: DVec3,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// A material and its tint.
type Coat = (Material, Colour);

const WHITE: Colour = [255; 3];

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2, (material, [red, green, blue]): Coat) -> Self {
        let colour = [red, green, blue, 255];
        Self { position, uv, normal: packed(normal), colour, material: material as u8, ..Self::zeroed() }
    }
}

fn packed(normal: Vec3) -> [i8; 4] {
    (normal.normalize_or_zero() * 127.0).extend(0.0).as_i8vec4().to_array()
}

impl DrawMesh {
    pub fn at(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.indices)
    }

    /// Adds a model in full detail, as it stands on the finished ground. Of a house with a model of the user's own,
    /// this is the foundation; its [`Placement`] says where the rest goes.
    pub fn add_model(&mut self, model: &Model, ground: &Ground) {
        match model {
            Model::Building(building) => self.add_building(building, ground.stance(building), Detail::Full, ground),
            Model::Span(span) => self.add_span(span, Detail::Full),
            Model::Fence(fence) => self.add_fence(fence, ground),
            Model::Grove(grove) => {
                trees_of(grove, 1, ground).for_each(|tree| self.add_tree(&tree, ground.height(tree.at), Detail::Full))
            }
        }
    }

    /// A guide as a knee-high band that follows the ground, seen from both sides and from above.
    fn add_fence(&mut self, fence: &Fence, ground: &Ground) {
        const PINK: Coat = (Material::Plain, [235, 90, 200]);
        let [from, to] = fence.ends.map(DVec3::truncate);
        let (count, side) = ((from.distance(to) / 2.0).ceil(), ((to - from).normalize().perp() * 0.2).extend(-0.1));
        let post = |i: u32| from.lerp(to, f64::from(i) / count);
        for [a, b] in (0..count as u32).map(|i| [post(i), post(i + 1)].map(|at| at.extend(ground.height(at)))) {
            let (up, other) = (DVec3::Z * 0.4, side * DVec3::new(-1.0, -1.0, 1.0));
            self.face(&[a + other, b + other, b + up, a + up], PINK);
            self.face(&[b + side, a + side, a + up, b + up], PINK);
        }
    }

    fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    fn local(&self, position: DVec3) -> Vec3 {
        (position - self.origin).as_vec3()
    }

    fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }

    /// Adds a flat, convex face with its texture upright, and returns its vertices.
    pub fn face(&mut self, corners: &[DVec3], coat: Coat) -> &mut [Vertex] {
        let (first, count) = (self.next_index(), corners.len());
        let normal = (corners[2] - corners[0]).cross(corners[count - 1] - corners[1]);
        if let Some(normal) = normal.try_normalize().map(DVec3::as_vec3) {
            let right = if normal.z.abs() > 0.98 { Vec3::X } else { Vec3::Z.cross(normal).normalize() };
            let (down, template) = (right.cross(normal), Vertex::new(Vec3::ZERO, normal, Vec2::ZERO, coat));
            for &corner in corners {
                let position = self.local(corner);
                let uv = Vec2::new(position.dot(right), position.dot(down)) / Material::REPEAT_M as f32;
                self.vertices.push(Vertex { position, uv, ..template });
            }
            (2..count as u32).for_each(|i| self.indices.extend([first, first + i - 1, first + i]));
        }
        &mut self.vertices[first as usize..]
    }

    /// An upright face that is seen from the right of the way from `a` to `b`.
    fn wall(&mut self, [a, b]: [DVec2; 2], low: f64, high: f64, coat: Coat) -> &mut [Vertex] {
        self.face(&[a.extend(low), b.extend(low), b.extend(high), a.extend(high)], coat)
    }

    /// A box without a bottom, over an anticlockwise rectangle.
    fn block(&mut self, corners: [DVec2; 4], low: f64, high: f64, coat: Coat) {
        crate::geom::ring_edges(&corners).for_each(|edge| _ = self.wall(edge, low, high, coat));
        self.face(&corners.map(|corner| corner.extend(high)), coat);
    }

    /// Covers an outline with a plane.
    fn lid(&mut self, outline: &Outline, height: impl Fn(DVec2) -> f64, coat: Coat) {
        let (first, middle) = (self.next_index(), outline.bounds.centre());
        let rise = DVec2::new(height(middle + DVec2::X), height(middle + DVec2::Y)) - height(middle);
        let (normal, down) = ((-rise).extend(1.0).as_vec3(), (-rise).normalize_or(DVec2::NEG_Y));
        for &at in outline.rings().flatten() {
            let uv = DVec2::new((at - middle).dot(down.perp()), (at - middle).dot(down)) / Material::REPEAT_M;
            self.vertices.push(Vertex::new(self.local(at.extend(height(at))), normal, uv.as_vec2(), coat));
        }
        self.indices.extend(outline.triangulate().into_iter().map(|index| first + index));
    }
}
