//! A fused tile as it is drawn: smooth normals, a vertex for each material at a point, and skirts.

use glam::{DVec3, Vec3};

use super::{DrawMesh, Material, Vertex};
use crate::ground::Tile;
use crate::surfaces::Kind;
use crate::terrain::Terrain;

impl DrawMesh {
    pub fn add_tile(&mut self, tile: &Tile, terrain: &Terrain) {
        let (layout, first) = (&terrain.layout, self.vertices.len());
        let rect = layout.rect(tile.node);
        // For each of the tile's vertices: the sides that it lies on, and its copy in each material.
        let sides = |at: &DVec3| {
            [at.x == rect.min.x, at.y == rect.min.y, at.x == rect.max.x, at.y == rect.max.y]
                .iter()
                .rev()
                .fold(0u8, |bits, &on| bits << 1 | u8::from(on))
        };
        let sides: Vec<u8> = tile.mesh.vertices.iter().map(sides).collect();
        let mut copies = vec![[u32::MAX; 5]; tile.mesh.vertices.len()];
        let (mut normals, mut skirts) = (Vec::with_capacity(2 * sides.len()), Vec::new());
        self.indices.reserve(3 * tile.mesh.faces.len() + 1024);
        self.vertices.reserve(2 * sides.len());
        for face in &tile.mesh.faces {
            let material = match face.kind {
                Kind::Terrain => Material::Terrain,
                Kind::Road | Kind::Junction => Material::Asphalt,
                Kind::Pad => Material::Pad,
                Kind::Wall => Material::Wall,
            };
            // Natural ground has vertices of its own, so that a slope's foot is a clean crease.
            let is_natural = material == Material::Terrain
                && face.corners.iter().all(|&corner| tile.lifts[corner as usize].abs() < 0.05);
            let mut corners = face.corners;
            for corner in &mut corners {
                let (index, copy) =
                    (*corner as usize, &mut copies[*corner as usize][if is_natural { 4 } else { material as usize }]);
                if *copy == u32::MAX {
                    *copy = self.next_index();
                    self.vertices
                        .push(Vertex { lift: tile.lifts[index], ..self.vertex(tile.mesh.vertices[index], material) });
                    // On the DEM's own cells, the faces round an inner vertex give nearly the same normal for less.
                    normals.push((Vec3::ZERO, is_natural && (layout.division > 0 || sides[index] != 0)));
                }
                *corner = *copy;
            }
            self.indices.extend(corners);
            if material == Material::Wall {
                continue;
            }
            if !is_natural || layout.division == 0 {
                let position = |corner: usize| self.vertices[corners[corner] as usize].position;
                let normal = (position(1) - position(0)).cross(position(2) - position(0));
                corners.iter().for_each(|&corner| normals[corner as usize - first].0 += normal);
            }
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let shared = sides[face.corners[from] as usize] & sides[face.corners[to] as usize];
                if shared != 0 {
                    skirts.push((corners[from], corners[to], shared.trailing_zeros() as u8 + 1));
                }
            }
        }
        for (vertex, (normal, takes_gradient)) in self.vertices[first..].iter_mut().zip(normals) {
            // Natural ground is shaded as the patches beside it are, so that no seam shows.

            let natural = || {
                (-terrain.gradient(layout.in_cells((self.origin + vertex.position.as_dvec3()).truncate()), 1))
                    .extend(1.0)
                    .as_vec3()
            };
            let normal = if takes_gradient { natural() } else { normal }.normalize_or_zero() * 127.0;
            vertex.normal = [normal.x as i8, normal.y as i8, normal.z as i8, 0];
        }
        for (from, to, skirt) in skirts {
            let hem = self.next_index();
            self.vertices.extend([from, to].map(|top| Vertex { skirt, ..self.vertices[top as usize] }));
            self.quad([hem, hem + 1, to, from]);
        }
    }
}
