//! Terrains, scenes and checks that the tests share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3, dvec2};
use hilltown::Progress;
use hilltown::geom::Rect;
use hilltown::ground::{Ground, Mesh};
use hilltown::project::{Built, ExportOptions, Project};
use hilltown::scene::{Area, Feature, Fit, House, Road, RoadClass, Scene, Structure, TerrainSource};
use hilltown::surfaces::Kind;
use hilltown::terrain::{Crs, Grid, Terrain};

pub const SIDE_M: f64 = 240.0;
pub const UTM_ORIGIN: DVec2 = dvec2(500_000.0, 5_400_000.0);

/// An empty scene on a square terrain, whose heights are a function of the position from its corner.
pub fn project_at(origin: DVec2, cell_m: f64, height: impl Fn(DVec2) -> f64 + Sync) -> Project {
    let grid = Grid::within(Rect { min: origin, max: origin + SIDE_M }, DVec2::splat(cell_m)).unwrap();
    let terrain = Arc::new(Terrain::from_fn(grid, |at| height(at - origin)).unwrap());
    let scene = Scene::new(TerrainSource::Flat { size: (SIDE_M, SIDE_M), cell_size: cell_m, height: 0.0 });
    Project { scene, terrain, warnings: Vec::new() }
}

pub fn project(cell_m: f64, height: impl Fn(DVec2) -> f64 + Sync) -> Project {
    project_at(DVec2::ZERO, cell_m, height)
}

pub fn rolling(at: DVec2) -> f64 {
    300.0 + 0.12 * at.x + 9.0 * (at.y / 37.0).sin() + 1.5 * (at.x / 9.0).cos() * (at.y / 11.0).sin()
}

/// Writes rolling ground as a GeoTIFF in UTM zone 32.
pub fn write_dem(folder: &Path, cell_m: f64) -> PathBuf {
    let mut project = project_at(UTM_ORIGIN, cell_m, rolling);
    Arc::get_mut(&mut project.terrain).unwrap().crs = Some(Crs::from_epsg(32632).unwrap());
    export(&project.build(), &folder.join("dem.tif"))
}

pub fn export(built: &Built, path: &Path) -> PathBuf {
    built.export(&[path.to_owned()], ExportOptions::default(), &Progress::default()).unwrap();
    path.to_owned()
}

/// A DEM's samples, row by row from the south.
pub fn read_heights(path: &Path) -> Vec<f32> {
    hilltown::formats::read_dem(path, &Progress::default()).unwrap().raster.heights
}

pub fn bits(heights: &[f32]) -> Vec<u32> {
    heights.iter().map(|z| z.to_bits()).collect()
}

pub fn rectangle(x: f64, y: f64, width: f64, depth: f64) -> Vec<DVec2> {
    Rect::from_sides([x, y, x + width, y + depth]).corners().to_vec()
}

pub fn house(x: f64, y: f64, width: f64, depth: f64, fit: Fit) -> House {
    House::new(vec![rectangle(x, y, width, depth)], fit)
}

pub fn road(points: &[(f64, f64)]) -> Road {
    Road::through(points.iter().copied().map(DVec2::from))
}

pub fn stations(built: &Built, id: u32) -> Vec<DVec3> {
    built.ground.surfaces.centrelines(id).flat_map(|line| line.stations.clone()).collect()
}

pub fn problem_codes(built: &Built) -> Vec<&'static str> {
    built.ground.surfaces.problems().iter().map(|problem| problem.trouble.code()).collect()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

pub fn whole_mesh(ground: &Ground) -> Mesh {
    let mut whole = Mesh::default();
    let append = |parts: Vec<Mesh>| {
        for part in parts {
            whole.vertices.extend(part.vertices);
            whole.faces.extend(part.faces);
        }
        Ok(())
    };
    ground.stream_mesh(&Progress::default(), |_| {}, Mesh::clone, append).unwrap();
    whole
}

/// Every edge off the rim is used as often one way as the other, and the faces cover the terrain exactly once.
pub fn assert_closed(mesh: &Mesh, extent: Rect, case: &str) {
    let (mut balance, mut area) = (HashMap::<[u32; 2], i32>::new(), 0.0);
    for face in &mesh.faces {
        let [a, b, c] = mesh.triangle(face).map(|corner| corner.truncate());
        let plan_area = (b - a).perp_dot(c - a) / 2.0;
        let is_upright = if face.kind == Kind::Wall { plan_area.abs() < 1e-7 } else { plan_area > -1e-7 };
        assert!(is_upright, "{case}: a {:?} face at {a} has the area {plan_area}", face.kind);
        area += plan_area;
        for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|edge| edge.map(|end| face.corners[end])) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    for (edge, _) in balance.into_iter().filter(|(_, balance)| *balance != 0) {
        let [a, b] = edge.map(|end| mesh.vertices[end as usize].truncate());
        let on_rim = [extent.min, extent.max].iter().any(|&corner| (a.cmpeq(corner) & b.cmpeq(corner)).any());
        assert!(on_rim, "{case}: the edge from {a} to {b} is open");
    }
    assert_near(area, extent.size().element_product(), 1e-3);
}

/// Makes features that are hard on purpose: on grid lines, nearly coincident, crossing, doubling back and over the rim.
pub struct Scatter {
    pub random: Rng,
    origin: DVec2,
    cell_m: f64,
    /// Turns some cases, so that the same shapes meet the grid at other angles.
    turn: DVec2,
    used: Vec<DVec2>,
}

impl Scatter {
    /// With its own terrain, of a cell size and at a place that follow from the seed.
    pub fn new(seed: u64) -> (Self, Project) {
        let mut random = Rng::with_seed(seed);
        let cell_m = [1.0, 2.0, 3.0, 10.0, 30.0, 120.0][seed as usize % 6];
        let origin = [DVec2::ZERO, UTM_ORIGIN, dvec2(-8_123_456.789, 9_876_543.21)][random.usize(..3)];
        let turn = if random.bool() { DVec2::X } else { DVec2::from_angle(random.f64() * 6.0) };
        (Self { random, origin, cell_m, turn, used: Vec::new() }, project_at(origin, cell_m, rolling))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + self.random.f64() * (high - low)
    }

    pub fn offset(&mut self, reach: f64) -> DVec2 {
        dvec2(self.between(-reach, reach), self.between(-reach, reach))
    }

    /// A point, within `reach` of `near` if that is given.
    pub fn point(&mut self, near: Option<DVec2>, reach: f64) -> DVec2 {
        let free = near.map_or(self.origin + SIDE_M / 2.0 + self.offset(130.0), |near| near + self.offset(reach));
        let known =
            self.used.iter().copied().min_by(|a, b| a.distance(free).total_cmp(&b.distance(free))).unwrap_or(free);
        let step = self.cell_m.min(8.0);
        let point = match self.random.u8(..8) {
            0 | 1 => known,
            2 => known + self.offset(0.002),
            3 | 4 => self.origin + ((free - self.origin) / step).round() * step,
            _ => free,
        };
        self.used.push(point);
        point
    }

    fn path(&mut self, count: usize, reach: f64) -> Vec<DVec2> {
        let mut last = None;
        (0..count).map(|_| *last.insert(self.point(last, reach))).collect()
    }

    pub fn feature(&mut self) -> Feature {
        let fit = if self.random.bool() { Fit::Raise } else { Fit::Flatten };
        let count = self.random.usize(3..7);
        match self.random.u8(..10) {
            0..4 => {
                let mut road = Road::through(self.path(count - 1, 70.0));
                road.class = RoadClass::ALL[self.random.usize(..7)];
                (road.curved, road.existing) = (self.random.bool(), self.random.u8(..10) == 0);
                road.driveway = self.random.u8(..8) == 0;
                road.earthworks.walls = (self.random.u8(..8) == 0).then_some(true);
                for point in &mut road.points {
                    point.onward = [Structure::Bridge, Structure::Tunnel]
                        .get(self.random.usize(..10))
                        .copied()
                        .unwrap_or_default();
                    point.pin = (self.random.u8(..12) == 0).then(|| rolling(point.at() - self.origin) + 2.0);
                }
                road.into()
            }
            4 if self.random.u8(..4) == 0 => {
                hilltown::scene::Wood { outline: vec![self.path(count, 50.0)], ..Default::default() }.into()
            }
            4 => Area { outline: vec![self.path(count, 50.0)], ..Area::default() }.into(),
            5 | 6 => House::new(vec![self.path(count, 15.0)], fit).into(),
            _ => {
                let (corner, size) = (self.point(None, 0.0), (self.offset(14.0).abs() + 2.0).round());
                let ring: Vec<DVec2> =
                    rectangle(0.0, 0.0, size.x, size.y).into_iter().map(|at| corner + self.turn.rotate(at)).collect();
                self.used.extend(&ring);
                House::new(vec![ring], fit).into()
            }
        }
    }

    pub fn fill(&mut self, scene: &mut Scene, count: usize) {
        (0..count).for_each(|_| _ = scene.add(self.feature()));
    }
}

/// The seeds of a property test. Set HILLTOWN_SEEDS to a count for a longer run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("HILLTOWN_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// One red hut, 2 wide, 1 deep and 1.5 high, as OBJ and as glTF. Both have Y up, and a texture in a folder of its own.
pub fn write_models(folder: &Path) -> [PathBuf; 2] {
    let path = |name: &str| folder.join("models").join(name);
    std::fs::create_dir_all(path("maps")).unwrap();
    image::RgbImage::from_pixel(4, 4, [220, 20, 20].into()).save(path("maps/red wall.png")).unwrap();
    let corners: Vec<[f32; 3]> =
        (0..8u8).map(|i| [2.0 * f32::from(i & 1), 1.5 * f32::from(i >> 2), f32::from(i >> 1 & 1)]).collect();
    let quads = [[0, 4, 5, 1], [1, 5, 7, 3], [3, 7, 6, 2], [2, 6, 4, 0], [4, 6, 7, 5]];
    let vertices = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\r\n"));
    let faces = quads.map(|quad| format!("f {}\r\n", quad.map(|corner: usize| format!("{}/1", corner + 1)).join(" ")));
    let text =
        format!("mtllib hut.mtl\r\n{}vt 0.5 0.5\r\nusemtl wall\r\n{}", vertices.collect::<String>(), faces.concat());
    let soup = quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).flat_map(|corner| corners[corner]);
    let document = serde_json::json!({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [1], "translation": [5, 0, 0]}, {"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "maps/red%20wall.png"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 30, "type": "VEC3", "min": [0, 0, 0], "max": [2, 1.5, 1]}],
    "bufferViews": [{"buffer": 0, "byteLength": 360}], "buffers": [{"uri": "hut.bin", "byteLength": 360}],
    });
    std::fs::write(path("hut.obj"), text).unwrap();
    std::fs::write(path("hut.mtl"), "newmtl wall\nKd 0 0 0\nmap_Kd maps\\red wall.png\n").unwrap();
    std::fs::write(path("hut.bin"), soup.flat_map(f32::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    std::fs::write(path("hut.gltf"), document.to_string()).unwrap();
    [path("hut.obj"), path("hut.gltf")]
}
