//! Lifts a tile's plan into space, and closes every step with a wall.
//!
//! A point has one vertex for each height that the faces around it need. All pavement is one sheet with one
//! height at a point, each pad is a sheet, and the terrain is the last.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2};
use rustc_hash::FxHashMap;

use super::plan::{self, MARGIN, Owner, Plan, TERRAIN, Triangle};
use super::slopes::Embankments;
use super::{Face, Mesh, Tile};
use crate::geom::lattice::CELL_STEPS;
use crate::geom::{Node, Range};
use crate::scene::FeatureId;
use crate::surfaces::{Kind, Shape};
use crate::terrain::Terrain;

/// A step lower than this gets no wall: the terrain takes the feature's height.
const LOWEST_WALL_M: f64 = 0.1;
/// A slope lower than this gets no vertices for its foot, and runs out to the next point instead.
const LOWEST_SLOPE_M: f32 = 0.05;

/// What is known about a point of the plan.
#[derive(Clone, Copy)]
struct Column {
    /// The first and the last owner among the faces around it.
    top: Owner,
    bottom: Owner,
    /// Its vertices are in a row; the first is the top owner's.
    first_vertex: u32,
    vertices: u16,
    /// Whether more than one sheet meets there.
    mixed: bool,
    /// Where its other sheets start in [`Fusion::sheets`].
    first_sheet: u32,
    /// The source of the slope that moved its terrain.
    source: Option<u32>,
    natural: f64,
}

struct Fusion<'a> {
    terrain: &'a Terrain,
    shapes: &'a [&'a Arc<Shape>],
    node: Node,
    cells: UVec2,
    plan: &'a Plan,
    embankments: Embankments,
    /// Owners below this are pavement.
    paved: Owner,
    columns: Vec<Column>,
    /// A point, an owner below its top sheet, and that owner's vertex.
    sheets: Vec<(u32, Owner, u32)>,
    /// The vertex put into an edge, by the edge's two vertices in rising order.
    splits: FxHashMap<[u32; 2], Option<u32>>,
    mesh: Mesh,
    lifts: Vec<f32>,
    movers: Vec<FeatureId>,
}

/// `shapes` are those that reach the tile, in order of precedence.
pub fn fuse(terrain: &Terrain, node: Node, shapes: &[&Arc<Shape>]) -> Tile {
    let plan = Plan::new(&terrain.layout, node, shapes);
    let cells = terrain.layout.cells_of(node);
    let natural = terrain.heights_of(node);
    let range = |first: UVec2, side: u32| {
        let last = (first + side).min(cells);
        let row = |y: u32| &natural[(y * (cells.x + 1)) as usize..][first.x as usize..=last.x as usize];
        (first.y..=last.y).fold(Range::EMPTY, |range, y| range.union(Range::of(row(y).iter().copied())))
    };
    let blank = Column {
        top: TERRAIN,
        bottom: 0,
        first_vertex: 0,
        vertices: 0,
        mixed: false,
        first_sheet: 0,
        source: None,
        natural: f64::NAN,
    };
    let vertices = natural.len() + 3 * (plan.triangles.len() / 2 - cells.element_product() as usize);
    let mut fusion = Fusion {
        terrain,
        shapes,
        node,
        cells,
        plan: &plan,
        embankments: Embankments::new(&terrain.layout, node, shapes, range),
        paved: shapes.partition_point(|shape| shape.is_paved()) as Owner,
        columns: vec![blank; plan.points.len()],
        sheets: Vec::new(),
        splits: FxHashMap::with_capacity_and_hasher(vertices - natural.len(), Default::default()),
        mesh: Mesh { vertices: Vec::with_capacity(vertices), faces: Vec::with_capacity(2 * vertices) },
        lifts: Vec::with_capacity(vertices),
        movers: Vec::with_capacity(vertices),
    };
    let nodes: Vec<u32> = (0..=cells.y)
        .flat_map(|y| (0..=cells.x).map(move |x| plan::node_index(UVec2::new(x, y).as_ivec2() + MARGIN)))
        .collect();
    nodes.iter().zip(&natural).for_each(|(&point, &height)| fusion.columns[point as usize].natural = height);
    let seams = fusion.find_sheets();
    fusion.raise_columns();
    let walls = fusion.build_walls(&seams);
    let rect = terrain.layout.rect(node).grown(0.005);
    let pavements: Vec<Owner> =
        (0..fusion.paved).filter(|&owner| shapes[owner as usize].bounds.overlaps(rect)).collect();
    let (cell_starts, pavement_of_face) = fusion.lay_faces(&pavements);
    let pavements = pavements.into_iter().map(|owner| shapes[owner as usize].clone()).collect();
    fusion.mesh.faces.extend(walls);
    let node_vertices = nodes.iter().map(|&point| fusion.columns[point as usize].first_vertex).collect();
    let node_is_owned = nodes.iter().map(|&point| fusion.columns[point as usize].top != TERRAIN).collect();
    Tile {
        node,
        cells,
        mesh: fusion.mesh,
        lifts: fusion.lifts,
        movers: fusion.movers,
        pavements,
        pavement_of_face,
        cell_starts,
        node_vertices,
        node_is_owned,
    }
}

/// A triangle's edge between two mixed points, and whether the triangle is the tile's own.
type Seam = ([u32; 2], Owner, bool);

impl Fusion<'_> {
    #[inline]
    fn sheet(&self, owner: Owner) -> Owner {
        if owner < self.paved { 0 } else { owner }
    }

    /// A plan point's position in the layout's cells.
    #[inline]
    fn in_cells(&self, point: u32) -> DVec2 {
        (self.plan.corner + self.plan.points[point as usize].as_i64vec2()).as_dvec2() / f64::from(CELL_STEPS)
    }

    #[inline]
    fn own_cell(&self, in_cells: DVec2) -> UVec2 {
        (in_cells.as_uvec2() - self.node.first_cell()).min(self.cells - 1)
    }

    #[inline]
    fn add_vertex(&mut self, position: DVec3, natural: f64, mover: FeatureId) -> u32 {
        self.movers.push(mover);
        self.mesh.vertices.push(position);
        self.lifts.push((position.z - natural) as f32);
        self.lifts.len() as u32 - 1
    }

    /// Finds the sheets that meet at each point, and the edges along which they may.
    fn find_sheets(&mut self) -> Vec<Seam> {
        let plan = self.plan;
        for triangle in plan.triangles.iter().chain(&plan.surround) {
            for corner in triangle.corners {
                let column = &mut self.columns[corner as usize];
                (column.top, column.bottom) = (column.top.min(triangle.owner), column.bottom.max(triangle.owner));
            }
        }
        let paved = self.paved;
        self.columns.iter_mut().for_each(|column| column.mixed = column.top < column.bottom && column.bottom >= paved);
        let mut seams = Vec::new();
        for (triangles, is_own) in [(&plan.triangles, true), (&plan.surround, false)] {
            for &Triangle { corners: [a, b, c], owner } in triangles {
                if !(self.columns[a as usize].mixed | self.columns[b as usize].mixed | self.columns[c as usize].mixed) {
                    continue;
                }
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    let column = &self.columns[from as usize];
                    if !column.mixed {
                        continue;
                    }
                    if self.sheet(owner) != self.sheet(column.top) && owner != column.bottom {
                        self.sheets.push((from, owner, 0));
                    }
                    if self.columns[to as usize].mixed {
                        seams.push(([from, to], owner, is_own));
                    }
                }
            }
        }
        self.sheets.extend(
            (0..)
                .zip(&self.columns)
                .filter(|(_, column)| column.mixed)
                .map(|(point, column)| (point, column.bottom, 0)),
        );
        self.sheets.sort_unstable();
        self.sheets.dedup();
        seams
    }

    /// Gives every point of the tile its vertices.
    fn raise_columns(&mut self) {
        let (low, high) = (IVec2::splat(MARGIN * CELL_STEPS), (self.cells.as_ivec2() + MARGIN) * CELL_STEPS);
        let mut next_sheet = 0;
        for (point, at) in (0..).zip(&self.plan.points) {
            let first_sheet = next_sheet;
            next_sheet += self.sheets[next_sheet..].iter().take_while(|sheet| sheet.0 == point).count();
            if at.cmplt(low).any() || at.cmpgt(high).any() {
                continue;
            }
            let (in_cells, mut column) = (self.in_cells(point), self.columns[point as usize]);
            let world = self.terrain.layout.world(in_cells);
            if column.natural.is_nan() {
                column.natural = self.terrain.height_in_cells(in_cells);
            }
            let (natural, cell) = (column.natural, self.own_cell(in_cells));
            let mut height = |fusion: &Self, owner: Owner| match fusion.shapes.get(owner as usize) {
                Some(shape) => (shape.height(world, natural), shape.feature),
                None => {
                    let graded = fusion.embankments.grade(cell, world, natural);
                    column.source = graded.source;
                    (graded.height, graded.source.map_or(0, |source| fusion.embankments.feature_of(source)))
                }
            };
            let (top, mover) = height(self, column.top);
            let first_vertex = self.add_vertex(world.extend(top), natural, mover);
            for sheet in first_sheet..next_sheet {
                let owner = self.sheets[sheet].1;
                let ((height, mover), tolerance) =
                    (height(self, owner), if owner == TERRAIN { LOWEST_WALL_M } else { 0.0 });
                let same = (first_vertex..self.lifts.len() as u32)
                    .find(|&vertex| (self.mesh.vertices[vertex as usize].z - height).abs() <= tolerance);
                self.sheets[sheet].2 = same.unwrap_or_else(|| self.add_vertex(world.extend(height), natural, mover));
            }
            let vertices = (self.lifts.len() as u32 - first_vertex) as u16;
            self.columns[point as usize] = Column { first_vertex, vertices, first_sheet: first_sheet as u32, ..column };
        }
    }

    #[inline]
    fn vertex(&self, point: u32, owner: Owner) -> u32 {
        let column = &self.columns[point as usize];
        if column.vertices == 1 || self.sheet(owner) == self.sheet(column.top) {
            return column.first_vertex;
        }
        self.sheets[column.first_sheet as usize..]
            .iter()
            .find(|sheet| sheet.1 == owner)
            .expect("every face's owner is listed")
            .2
    }

    /// A point's vertices from one to another, in order of height.
    fn ladder(&self, point: u32, from: u32, to: u32) -> Vec<u32> {
        let (column, z) = (&self.columns[point as usize], |vertex: u32| self.mesh.vertices[vertex as usize].z);
        let between = Range::of([z(from), z(to)]);
        let all = column.first_vertex..column.first_vertex + u32::from(column.vertices);
        let mut rungs: Vec<u32> = all.filter(|&vertex| (between.low..=between.high).contains(&z(vertex))).collect();
        rungs.sort_unstable_by(|&a, &b| if z(from) < z(to) { z(a).total_cmp(&z(b)) } else { z(b).total_cmp(&z(a)) });
        rungs
    }

    /// Closes each edge whose two faces differ in height. Where they cross, both faces get a vertex.
    fn build_walls(&mut self, seams: &[Seam]) -> Vec<Face> {
        let stepped =
            |([a, b], ..): &&Seam| self.columns[*a as usize].vertices > 1 || self.columns[*b as usize].vertices > 1;
        let sides: FxHashMap<[u32; 2], (Owner, bool)> =
            seams.iter().filter(stepped).map(|&(edge, owner, is_own)| (edge, (owner, is_own))).collect();
        let mut walls = Vec::new();
        for &([a, b], left, left_is_own) in seams.iter().filter(|_| !sides.is_empty()) {
            let Some(&(right, right_is_own)) = sides.get(&[b, a]) else { continue };
            if self.plan.points[a as usize].to_array() > self.plan.points[b as usize].to_array()
                || !(left_is_own || right_is_own)
            {
                continue;
            }
            let [[a_left, a_right], [b_left, b_right]] =
                [a, b].map(|point| [left, right].map(|owner| self.vertex(point, owner)));
            let position = |vertex: u32| self.mesh.vertices[vertex as usize];
            let steps = [position(a_left).z - position(a_right).z, position(b_left).z - position(b_right).z];
            let mut ladders = vec![self.ladder(a, a_left, a_right), self.ladder(b, b_left, b_right)];
            if steps[0] * steps[1] < 0.0 {
                let share = (steps[0] / (steps[0] - steps[1])).clamp(0.001, 0.999);
                // The height comes from a pad if there is one, so that it stays level, and else from the pavement.
                let leads = |owner: Owner| (owner != TERRAIN, owner >= self.paved);
                let [from, to] =
                    if leads(left) > leads(right) { [a_left, b_left] } else { [a_right, b_right] }.map(position);
                let at = from + (to - from) * share;
                let vertex = self.add_vertex(
                    at,
                    self.terrain.height(at.truncate()),
                    self.movers[a_left as usize].max(self.movers[a_right as usize]),
                );
                self.splits.extend([[a_left, b_left], [a_right, b_right]].map(|edge| (sorted(edge), Some(vertex))));
                ladders.insert(1, vec![vertex]);
            }
            // A wall on the tile's border belongs to the tile on its left.
            for pair in ladders.windows(2).filter(|_| left_is_own) {
                let (near, far) = (&pair[0], &pair[1]);
                let down_near = near.windows(2).map(|rungs| [far[0], rungs[0], rungs[1]]);
                let down_far = far.windows(2).map(|rungs| [rungs[0], near[near.len() - 1], rungs[1]]);
                walls.extend(down_near.chain(down_far).map(|corners| Face { corners, kind: Kind::Wall, feature: 0 }));
            }
        }
        walls
    }

    /// The vertex at which a slope meets the natural ground, on a terrain edge from a moved point to an unmoved one.
    fn foot(&mut self, points: [u32; 2], vertices: [u32; 2]) -> Option<u32> {
        let lifts = [self.lifts[vertices[0] as usize], self.lifts[vertices[1] as usize]];
        let moved = usize::from(lifts[0] == 0.0);
        if lifts[1 - moved] != 0.0 || lifts[moved].abs() < LOWEST_SLOPE_M {
            return None;
        }
        if let Some(&known) = self.splits.get(&sorted(vertices)) {
            return known;
        }
        let foot = self.find_foot([points[moved], points[1 - moved]], lifts[moved] > 0.0);
        self.splits.insert(sorted(vertices), foot);
        foot
    }

    fn find_foot(&mut self, points: [u32; 2], is_fill: bool) -> Option<u32> {
        let layout = &self.terrain.layout;
        let (columns, [mut from, to]) =
            (points.map(|point| self.columns[point as usize]), points.map(|point| self.in_cells(point)));
        // Terrain that only took a feature's height has no slope of its own to follow.
        let (mut source, mut natural, mut foot) = (columns[0].source, columns[0].natural, None);
        // An edge that runs along a feature leaves one brink's slope for the next one's, so follow a few.
        for _ in 0..3 {
            let Some(slope) = source else { break };
            let depth = |at: DVec2, natural: f64| self.embankments.depth(slope, is_fill, layout.world(at), natural);
            let (inside, outside) = (depth(from, natural), depth(to, columns[1].natural));
            let share = inside / (inside - outside);
            if outside >= 0.0 || !(0.01..0.99).contains(&share) {
                break;
            }
            from += (to - from) * share;
            natural = self.terrain.height_in_cells(from);
            let graded = self.embankments.grade(self.own_cell(from), layout.world(from), natural);
            foot = Some(layout.world(from).extend(graded.height));
            source = graded.source.filter(|_| (graded.height - natural) * if is_fill { 1.0 } else { -1.0 } > 0.02);
        }
        foot.map(|foot| {
            self.add_vertex(foot, natural, columns[0].source.map_or(0, |source| self.embankments.feature_of(source)))
        })
    }

    /// Turns the plan's triangles into faces, and returns where each cell's start, and which of `pavements` owns each.
    fn lay_faces(&mut self, pavements: &[Owner]) -> (Vec<u32>, Vec<u32>) {
        let mut owners = Vec::with_capacity(self.mesh.faces.capacity());
        let (plan, has_crossed_walls) = (self.plan, !self.splits.is_empty());
        let mut starts = Vec::with_capacity(plan.cell_starts.len());
        for cell in plan.cell_starts.windows(2) {
            starts.push(self.mesh.faces.len() as u32);
            for &Triangle { corners: points, owner } in &plan.triangles[cell[0] as usize..cell[1] as usize] {
                let (kind, feature) =
                    self.shapes.get(owner as usize).map_or((Kind::Terrain, 0), |shape| (shape.kind, shape.feature));
                let vertex = |corner: usize| self.vertex(points[corner], owner);
                let face = Face { corners: [vertex(0), vertex(1), vertex(2)], kind, feature };
                let unmoved = face.corners.iter().filter(|&&vertex| self.lifts[vertex as usize] == 0.0).count();
                let holds_foot = owner == TERRAIN && unmoved % 3 != 0;
                let pavement =
                    if owner < self.paved { pavements.partition_point(|&other| other < owner) as u32 } else { 0 };
                if !holds_foot && !has_crossed_walls {
                    self.mesh.faces.push(face);
                    owners.push(pavement);
                    continue;
                }
                let mut splits = [None; 3];
                for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                    let (points, vertices) = ([points[from], points[to]], [face.corners[from], face.corners[to]]);
                    if self.columns[points[0] as usize].mixed && self.columns[points[1] as usize].mixed {
                        splits[from] = has_crossed_walls.then(|| *self.splits.get(&sorted(vertices))?).flatten();
                    } else if holds_foot {
                        splits[from] = self.foot(points, vertices);
                    }
                }
                subdivide(face, splits, &mut self.mesh.faces);
                owners.resize(self.mesh.faces.len(), pavement);
            }
        }
        starts.push(self.mesh.faces.len() as u32);
        (starts, owners)
    }
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// Adds a face whose edge from corner `i` to the next holds the vertex `splits[i]`.
fn subdivide(face: Face, splits: [Option<u32>; 3], faces: &mut Vec<Face>) {
    let Some((first, middle)) = (0..3).find_map(|i| Some((i, splits[i]?))) else { return faces.push(face) };
    let [a, b, c] = [0, 1, 2].map(|i| face.corners[(first + i) % 3]);
    subdivide(Face { corners: [a, middle, c], ..face }, [None, None, splits[(first + 2) % 3]], faces);
    subdivide(Face { corners: [middle, b, c], ..face }, [None, splits[(first + 1) % 3], None], faces);
}
