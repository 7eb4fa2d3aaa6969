//! A fused tile as it is drawn: smooth normals, a vertex for each surface at a point, and skirts.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{DrawMesh, Material, Vertex, WHITE, packed};
use crate::ground::Tile;
use crate::surfaces::{Finish, Kind};
use crate::terrain::Terrain;

/// A dash and its gap. The shader has the same number.
const DASH_PERIOD_M: f64 = 9.0;

/// A piece of road's own coordinates. It holds a whole number of dashes, so that it needs to know nothing of the next.
pub(super) struct Lanes {
    /// Each station, its direction, and how far along it is.
    stations: Vec<(DVec2, DVec2, f64)>,
    stretch: f64,
    pub markings: [u8; 2],
}

impl Lanes {
    pub fn new(axis: impl Iterator<Item = (DVec2, DVec2)>, finish: Finish) -> Self {
        let mut stations: Vec<(DVec2, DVec2, f64)> = Vec::new();
        for (at, forward) in axis {
            stations.push((at, forward, stations.last().map_or(0.0, |last| last.2 + last.0.distance(at))));
        }
        let length = stations.last().map_or(0.0, |last| last.2);
        let half_width = if finish.has_lines && length > 0.0 { (finish.half_carriageway_m() * 4.0) as u8 } else { 0 };
        let stretch = (length / DASH_PERIOD_M).round() * DASH_PERIOD_M / length.max(1e-9);
        Self { stations, stretch, markings: [half_width, finish.has_edge_lines.into()] }
    }

    pub fn uv(&self, point: DVec2) -> Vec2 {
        let nearest = self.stations.iter().min_by_key(|(at, ..)| at.distance_squared(point).to_bits());
        let Some(&(at, forward, along)) = nearest else { return Vec2::ZERO };
        let (aside, ahead) = (forward.perp_dot(point - at), forward.dot(point - at));
        (DVec2::new(aside, (along + ahead) * self.stretch) / Material::REPEAT_M).as_vec2()
    }
}

impl DrawMesh {
    /// All but the retaining walls.
    pub fn add_floor(&mut self, tile: &Tile, terrain: &Terrain) {
        const NATURAL: u32 = u32::MAX;
        const PAD: u32 = u32::MAX - 1;
        const MOVED: u32 = u32::MAX - 2;
        let (layout, first) = (&terrain.layout, self.vertices.len());
        let rect = layout.rect(tile.node);
        let sides = |at: &DVec3| {
            let on = [at.x == rect.min.x, at.y == rect.min.y, at.x == rect.max.x, at.y == rect.max.y];
            on.iter().rev().fold(0u8, |bits, &on| bits << 1 | u8::from(on))
        };
        let sides: Vec<u8> = tile.mesh.vertices.iter().map(sides).collect();
        let lanes: Vec<(Material, Lanes)> = (tile.pavements.iter())
            .filter_map(|shape| {
                shape.finish.map(|finish| (Material::of_surface(finish.surface), Lanes::new(shape.axis(), finish)))
            })
            .collect();
        // Each of the tile's vertices has a copy for each surface round it, in a chain from its latest.
        let mut latest = vec![u32::MAX; sides.len()];
        let mut copies: Vec<(u32, u32, Vec3, usize)> = Vec::with_capacity(2 * sides.len());
        let mut skirts = Vec::new();
        self.indices.reserve(3 * tile.mesh.faces.len() + 4096);
        self.vertices.reserve(2 * sides.len() + 1024);
        for (face, &pavement) in tile.floor().iter().zip(&tile.pavement_of_face) {
            let is_unmoved = || face.corners.iter().all(|&corner| tile.lifts[corner as usize].abs() < 0.05);
            let (surface, material) = match face.kind {
                // Natural ground has vertices of its own, so that a slope's foot is a clean crease.
                Kind::Terrain | Kind::Wall => (if is_unmoved() { NATURAL } else { MOVED }, Material::Terrain),
                Kind::Pad => (PAD, Material::Pad),
                Kind::Road | Kind::Junction => (pavement, lanes[pavement as usize].0),
            };
            let corners = face.corners.map(|corner| {
                let index = corner as usize;
                let mut copy = latest[index];
                while copies.get(copy as usize).is_some_and(|known| known.0 != surface) {
                    copy = copies[copy as usize].1;
                }
                if copy == u32::MAX {
                    copy = copies.len() as u32;
                    copies.push((surface, std::mem::replace(&mut latest[index], copy), Vec3::ZERO, index));
                    let at = tile.mesh.vertices[index];
                    let mut vertex = Vertex::new(self.local(at), Vec3::ZERO, Vec2::ZERO, (material, WHITE));
                    if let Some((_, lanes)) = lanes.get(surface as usize).filter(|(_, lanes)| lanes.markings[0] > 0) {
                        (vertex.uv, vertex.markings) = (lanes.uv(at.truncate()), lanes.markings);
                    }
                    self.vertices.push(Vertex { lift: tile.lifts[index], ..vertex });
                }
                first as u32 + copy
            });
            self.indices.extend(corners);
            if surface != NATURAL || layout.division == 0 {
                let position = |corner: usize| self.vertices[corners[corner] as usize].position;
                let normal = (position(1) - position(0)).cross(position(2) - position(0));
                corners.iter().for_each(|&corner| copies[corner as usize - first].2 += normal);
            }
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let shared = sides[face.corners[from] as usize] & sides[face.corners[to] as usize];
                if shared != 0 {
                    skirts.push((corners[from], corners[to], shared.trailing_zeros() as u8 + 1));
                }
            }
        }
        for (vertex, &(surface, _, normal, index)) in self.vertices[first..].iter_mut().zip(&copies) {
            // Natural ground is shaded as the patches beside it are, so that no seam shows. On the DEM's own cells,
            // the faces round an inner vertex give nearly the same normal for less.
            vertex.normal = packed(match surface == NATURAL && (layout.division > 0 || sides[index] != 0) {
                true => {
                    (-terrain.gradient(layout.in_cells(tile.mesh.vertices[index].truncate()), 1)).extend(1.0).as_vec3()
                }
                false => normal,
            });
        }
        for (from, to, skirt) in skirts {
            let hem = self.next_index();
            self.vertices.extend([from, to].map(|top| Vertex { skirt, ..self.vertices[top as usize] }));
            self.quad([hem, hem + 1, to, from]);
        }
    }

    pub fn add_retaining_walls(&mut self, tile: &Tile) {
        tile.walls().iter().for_each(|face| _ = self.face(&tile.mesh.triangle(face), (Material::Wall, WHITE)));
    }
}
