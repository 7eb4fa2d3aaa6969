//! The ground as a closed solid, in binary STL: Z is up, and every edge has exactly two faces.

use std::fs::File;
use std::io::{Seek, Write};

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::geom::{Range, Rect};
use crate::ground::{Mesh, open_edges};

/// STL has only positions, so vertices that round to the same floats are one.
#[derive(Default)]
struct Solid {
    vertices: Vec<Vec3>,
    numbers: FxHashMap<[u32; 3], u32>,
    faces: Vec<[u32; 3]>,
}

impl Solid {
    fn vertex(&mut self, at: Vec3) -> u32 {
        *self.numbers.entry((at + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
            self.vertices.push(at);
            self.vertices.len() as u32 - 1
        })
    }

    fn add(&mut self, corners: [Vec3; 3]) {
        let face = corners.map(|corner| self.vertex(corner));
        self.add_face(face);
    }

    fn add_face(&mut self, face @ [a, b, c]: [u32; 3]) {
        self.faces.extend((a != b && b != c && c != a).then_some(face));
    }

    /// Where two walls meet corner to corner, four faces share an edge. All but one pair of them get a vertex of
    /// their own on it, which parts them without changing the shape.
    fn part_shared_edges(&mut self) {
        let edges = |(face, &[a, b, c]): (usize, &[u32; 3])| [[a, b], [b, c], [c, a]].map(|edge| (edge, face as u32));
        let mut uses: Vec<([u32; 2], u32)> = self.faces.iter().enumerate().flat_map(edges).collect();
        uses.par_sort_unstable();
        let mut splits: FxHashMap<u32, Vec<([u32; 2], u32)>> = FxHashMap::default();
        for forward in uses.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1 && same[0].0[0] < same[0].0[1]) {
            let [a, b] = forward[0].0;
            let backward = &uses[uses.partition_point(|(edge, _)| *edge < [b, a])..];
            for (pair, uses) in forward.iter().zip(backward).enumerate().skip(1) {
                let middle =
                    self.vertex(self.vertices[a as usize].lerp(self.vertices[b as usize], 1.0 / (pair + 1) as f32));
                [uses.0, uses.1]
                    .into_iter()
                    .for_each(|&(edge, face)| splits.entry(face).or_default().push((edge, middle)));
            }
        }
        for (face, splits) in splits {
            let mut pieces = vec![face as usize];
            for ([a, b], middle) in splits {
                let Some(&piece) =
                    pieces.iter().find(|&&piece| [a, b].iter().all(|end| self.faces[piece].contains(end)))
                else {
                    continue;
                };
                let with_middle_for =
                    |end: u32| self.faces[piece].map(|corner| if corner == end { middle } else { corner });
                let halves = [a, b].map(with_middle_for);
                self.faces[piece] = halves[0];
                pieces.push(self.faces.len());
                self.faces.push(halves[1]);
            }
        }
    }
}

/// Returns the level of the solid's underside, and the number of its triangles.
pub fn write(mut file: &File, ground: &Mesh, origin: DVec2) -> Result<(f64, usize)> {
    let local = |vertex: u32| (ground.vertices[vertex as usize] - origin.extend(0.0)).as_vec3();
    let extent = Rect::of(ground.vertices.iter().map(|vertex| vertex.truncate()));
    // Thick enough to print: a millimetre at 10 cm across.
    let bottom = (Range::of(ground.vertices.iter().map(|vertex| vertex.z)).low
        - (extent.size().max_element() / 100.0).max(1.0))
    .floor();
    let mut solid = Solid::default();
    let numbers: Vec<u32> = (0..ground.vertices.len() as u32).map(|vertex| solid.vertex(local(vertex))).collect();
    ground.faces.iter().for_each(|face| solid.add_face(face.corners.map(|corner| numbers[corner as usize])));

    // A wall that runs out at the rim leaves several vertices over one place, which the side must all use.
    let is_outer = |vertex: &u32| !extent.grown(-1e-3).contains(ground.vertices[*vertex as usize].truncate());
    let edges = open_edges(ground.faces.iter().filter(|face| face.corners.iter().any(is_outer))).into_iter();
    let rim: Vec<[Vec3; 2]> = edges.filter(|edge| edge.iter().all(is_outer)).map(|edge| edge.map(local)).collect();
    let place = |at: Vec3| (at.truncate() + 0.0).to_array().map(f32::to_bits);
    let mut levels: FxHashMap<[u32; 2], Vec<f32>> = FxHashMap::default();
    rim.iter().for_each(|&[at, _]| levels.entry(place(at)).or_insert_with(|| vec![bottom as f32]).push(at.z));
    levels.values_mut().for_each(|levels| levels.sort_unstable_by(|a, b| b.total_cmp(a)));
    let middle = DVec3::from((extent.centre() - origin, bottom)).as_vec3();
    for &[a, b] in rim.iter().filter(|[a, b]| place(*a) != place(*b)) {
        let down =
            |top: Vec3| levels[&place(top)].iter().filter(|&&z| z <= top.z).map(|&z| top.with_z(z)).collect::<Vec<_>>();
        down(a).array_windows().for_each(|&[upper, lower]| solid.add([b, upper, lower]));
        down(b).array_windows().for_each(|&[upper, lower]| solid.add([upper, a.with_z(middle.z), lower]));
        solid.add([b.with_z(middle.z), a.with_z(middle.z), middle]);
    }
    solid.part_shared_edges();

    let triangles = solid.faces.iter().map(|face| {
        let corners @ [a, b, c] = face.map(|vertex| solid.vertices[vertex as usize]);
        let normal = stl_io::Normal::new((b - a).cross(c - a).normalize_or(Vec3::Z).to_array());
        stl_io::Triangle { normal, vertices: corners.map(|corner| stl_io::Vertex::new(corner.to_array())) }
    });
    stl_io::write_stl(&mut file, triangles)?;
    file.rewind()?;
    write!(file, "{:<80.80}", format!("Hilltown ground, metres, Z up, origin {:.3} {:.3}", origin.x, origin.y))?;
    Ok((bottom, solid.faces.len()))
}
