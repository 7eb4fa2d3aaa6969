//! Meshes, solids, drawings and what goes with a heightmap.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec3, dvec2};
use hilltown::Progress;
use hilltown::geom::{Rect, SpatialIndex, plane};
use hilltown::ground::Mesh;
use hilltown::project::{Built, ExportOptions};
use hilltown::scene::{Fit, House, MeshLayer};
use hilltown::surfaces::Kind;

use crate::support::*;

/// The triangles of each named object, in the file's own axes.
pub fn read_glb(path: &Path) -> BTreeMap<String, Vec<[DVec3; 3]>> {
    let (document, buffers, _) = gltf::import(path).unwrap();
    let triangles = |node: gltf::Node| {
        let transform: DMat4 = Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        let corners = node.mesh()?.primitives().flat_map(|primitive| {
            let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
            let points: Vec<DVec3> = reader
                .read_positions()
                .unwrap()
                .map(|at| transform.transform_point3(Vec3::from(at).as_dvec3()))
                .collect();
            reader.read_indices().unwrap().into_u32().map(|index| points[index as usize]).collect::<Vec<_>>()
        });
        Some((node.name()?.to_owned(), corners.collect::<Vec<_>>().as_chunks().0.to_vec()))
    };
    document.nodes().filter_map(triangles).collect()
}

fn export_with(built: &Built, path: &Path, options: ExportOptions) {
    built.export(&[path.to_owned()], options, &Progress::default()).unwrap();
}

fn town() -> Built {
    let mut project = project(2.0, rolling);
    project.scene.add(road(&[(-10.0, 50.0), (220.0, 70.0)]));
    let mut walled = House { name: "=cmd()\nf 1 2 3".into(), ..house(100.0, 150.0, 14.0, 10.0, Fit::Flatten) };
    walled.earthworks.walls = Some(true);
    project.scene.add(walled);
    project.scene.add(House { base: Some(312.0), ..house(40.0, 150.0, 14.0, 10.0, Fit::Flatten) });
    project.build()
}

fn scattered(seed: u64) -> Built {
    let (mut scatter, mut project) = Scatter::new(seed);
    scatter.fill(&mut project.scene, 12);
    project.build()
}

#[test]
fn a_simplified_ground_is_closed_within_its_error_and_keeps_its_outlines() {
    for seed in seeds(6) {
        let (ground, error_m) = (scattered(seed).ground, [0.05, 0.5][seed as usize % 2]);
        let (exact, simple) = (whole_mesh(&ground), ground.simplified(error_m, &Progress::default()).unwrap());
        assert_closed(&simple, ground.terrain.extent(), &format!("seed {seed}"));
        let area = |mesh: &Mesh, kind: Kind| {
            let triangles = mesh.faces.iter().filter(|face| face.kind == kind).map(|face| mesh.triangle(face));
            triangles.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>()
        };
        for kind in [Kind::Road, Kind::Junction, Kind::Pad, Kind::Wall] {
            assert_near(area(&simple, kind), area(&exact, kind), 1e-4);
        }
        let mut index = SpatialIndex::default();
        for triangle in simple.faces.iter().filter(|face| face.kind == Kind::Terrain).map(|face| simple.triangle(face))
        {
            index.insert(Rect::of(triangle.map(DVec3::truncate)), triangle);
        }
        let mut random = fastrand::Rng::with_seed(seed);
        for [a, b, c] in
            exact.faces.iter().filter(|face| face.kind == Kind::Terrain).step_by(11).map(|face| exact.triangle(face))
        {
            // Near an edge, where the error is largest.
            let point = a.lerp(b, random.f64()).lerp(c, 0.02);
            let holders = index
                .query(Rect::at(point.truncate()))
                .into_iter()
                .filter(|&&triangle| plane::barycentric(triangle, point.truncate()).min_element() > 1e-6);
            holders.for_each(|&triangle| {
                assert_near(plane::height_on(triangle, point.truncate()), point.z, error_m + 1e-4)
            });
        }
        assert!(simple.faces.len() < exact.faces.len() * if seed % 6 < 2 { 1 } else { 2 } / 2, "seed {seed}");
    }
}

#[test]
fn every_edge_of_the_solid_has_one_face_on_each_side() {
    let folder = tempfile::tempdir().unwrap();
    let mut chequered = project(2.0, |_| 10.0);
    for (x, y) in [(20.0, 20.0), (30.0, 30.0), (-5.0, 50.0)] {
        let mut block = House { base: Some(14.0), ..house(x, y, 10.0, 10.0, Fit::Flatten) };
        block.earthworks.walls = Some(true);
        chequered.scene.add(block);
    }
    for (case, built) in [chequered.build()].into_iter().chain(seeds(12).map(scattered)).enumerate() {
        let solid =
            stl_io::read_stl(&mut fs::File::open(export(&built, &folder.path().join("a.stl"))).unwrap()).unwrap();
        let (mut uses, mut volume) = (HashMap::<[usize; 2], u32>::new(), 0.0);
        for corners @ [a, b, c] in solid.faces.iter().map(|face| face.vertices) {
            [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| *uses.entry(edge).or_default() += 1);
            let [a, b, c] = corners.map(|corner| Vec3::from(solid.vertices[corner].0).as_dvec3());
            volume += a.dot(b.cross(c)) / 6.0;
        }
        assert!(uses.iter().all(|(&[a, b], &count)| count == 1 && uses.contains_key(&[b, a])), "case {case}");
        if case == 0 {
            assert_near(volume, 240.0 * 240.0 * 3.0 + 250.0 * 4.0, 0.1);
        }
    }
}

#[test]
fn a_glb_has_named_objects_by_layer_whose_ground_is_one_surface() {
    let (built, folder) = (town(), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.glb");
    let objects = read_glb(&export(&built, &path));
    let names: Vec<&str> = objects.keys().map(|name| name.split(' ').next().unwrap()).collect();
    assert_eq!(
        names,
        ["foundation-2", "foundation-3", "house-2", "house-3", "road-1", "sidewalks", "terrain", "walls"]
    );
    let mut balance = HashMap::<[[u64; 3]; 2], i32>::new();
    for [a, b, c] in ["terrain", "road-1", "walls"].iter().flat_map(|name| &objects[*name]) {
        let is_on_rim = |[a, b]: [&DVec3; 2]| a.x == b.x && a.x % 240.0 == 0.0 || a.z == b.z && a.z % 240.0 == 0.0;
        for [from, to] in [[a, b], [b, c], [c, a]]
            .into_iter()
            .filter(|&edge| !is_on_rim(edge))
            .map(|edge| edge.map(|at| (at + 0.0).to_array().map(f64::to_bits)))
        {
            *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    assert!(balance.values().all(|&balance| balance == 0));
    let roof = objects["house-3"].iter().flatten().copied().filter(|at| at.y > 315.0).reduce(DVec3::max).unwrap();
    assert!(roof.abs_diff_eq(DVec3::new(54.0, 319.0, -150.0), 2.0), "Y is up and north is -Z: {roof}");

    export_with(&built, &path, ExportOptions { layers: Some(vec![MeshLayer::Walls]), ..Default::default() });
    assert_eq!(read_glb(&path).into_keys().collect::<Vec<_>>(), ["walls"]);
}

#[test]
fn an_obj_loads_with_its_textures_and_names_stay_text() {
    let (built, folder) = (town(), tempfile::tempdir().unwrap());
    let (models, materials) =
        tobj::load_obj(export(&built, &folder.path().join("my town.obj")), &tobj::LoadOptions::default()).unwrap();
    assert!(
        models.iter().any(|model| model.name == "house-2__cmd___f_1_2_3")
            && models.iter().all(|model| model.mesh.material_id.is_some())
    );
    let textures: Vec<String> =
        materials.unwrap().into_iter().filter_map(|material| material.diffuse_texture).collect();
    assert!(textures.len() > 5 && textures.iter().all(|name| image::open(folder.path().join(name)).is_ok()));
    let mut table = csv::Reader::from_path(export(&built, &folder.path().join("placements.csv"))).unwrap();
    assert_eq!(&table.records().next().unwrap().unwrap()[1], "'=cmd()\nf 1 2 3");
}

#[test]
fn a_lowered_heightmap_never_rises_through_the_roads() {
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(6) {
        let (built, cell_m) = (scattered(seed), [1.5, 8.0, 20.0][seed as usize % 3]);
        let mesh = whole_mesh(&built.ground);
        let deepest_poke = |lowered: bool| {
            export_with(
                &built,
                &folder.path().join("a.tif"),
                ExportOptions { cell_size: Some(cell_m), lowered, ..Default::default() },
            );
            let (heights, width) = (read_heights(&folder.path().join("a.tif")), (SIDE_M / cell_m) as u32 + 1);
            let points = mesh
                .faces
                .iter()
                .filter(|face| face.is_paved())
                .map(|face| mesh.triangle(face).iter().sum::<DVec3>() / 3.0);
            let pokes = points.map(|point| {
                let at = (point.truncate() - built.ground.terrain.extent().min) / cell_m;
                let first = at.as_uvec2().min(UVec2::splat(width - 2));
                let ([sw, se, nw, ne], share) = (
                    [0, 1, width, width + 1]
                        .map(|step| f64::from(heights[(first.y * width + first.x + step) as usize])),
                    at - first.as_dvec2(),
                );
                // An engine may split a cell along either diagonal.
                plane::cell_surface([sw, se, nw, ne], share)
                    .max(plane::cell_surface([se, sw, ne, nw], dvec2(1.0 - share.x, share.y)))
                    - point.z
            });
            pokes.fold(f64::MIN, f64::max)
        };
        assert!(deepest_poke(false) > 0.0 && deepest_poke(true) < -0.04, "seed {seed}: {}", deepest_poke(true));
    }
}

#[test]
fn masks_show_roads_pads_and_slopes() {
    let folder = tempfile::tempdir().unwrap();
    export_with(&town(), &folder.path().join("a.png"), ExportOptions { masks: true, ..Default::default() });
    let masks = ["roads", "pads", "slopes"]
        .map(|name| image::open(folder.path().join(format!("a.{name}.png"))).unwrap().into_luma8());
    let at = |x: u32, y: u32| masks.each_ref().map(|mask| mask[(x / 2, (240 - y) / 2)][0]);
    assert_eq!([at(106, 60), at(46, 154), at(46, 148), at(200, 200)], [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0; 3]]);
}

#[test]
fn a_drawing_has_closed_contours_at_their_heights_and_a_surface_has_no_upright_face() {
    let folder = tempfile::tempdir().unwrap();
    let cone = project(1.0, |at| (50.0 - at.distance(DVec2::splat(120.0)) / 2.0).max(0.5)).build();
    export_with(
        &cone,
        &folder.path().join("a.dxf"),
        ExportOptions { contour_interval: Some(15.0), ..Default::default() },
    );
    let text = fs::read_to_string(folder.path().join("a.dxf")).unwrap();
    let value = |entity: &str, code: &str| {
        entity.lines().collect::<Vec<_>>().chunks(2).find(|pair| pair[0] == code).unwrap()[1].parse::<f64>().unwrap()
    };
    let lines: Vec<&str> = text.split("0\nPOLYLINE\n").skip(1).collect();
    assert_eq!(
        lines.iter().map(|line| (value(line, "30"), value(line, "70"))).collect::<Vec<_>>(),
        [(15.0, 1.0), (30.0, 1.0), (45.0, 1.0)]
    );
    for vertex in lines.iter().flat_map(|line| line.split("0\nVERTEX\n").skip(1)) {
        assert_near(cone.ground.height(dvec2(value(vertex, "10"), value(vertex, "20"))), value(vertex, "30"), 0.051);
    }

    let built = town();
    let text = fs::read_to_string(export(&built, &folder.path().join("a.xml"))).unwrap();
    let numbers = |start: &str| {
        let inner =
            text.lines().filter(|line| line.starts_with(start)).map(|line| line.split(['>', '<']).nth(2).unwrap());
        inner
            .map(|inner| DVec3::from_slice(&inner.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f64>>()))
            .collect::<Vec<_>>()
    };
    let points: Vec<DVec3> = numbers("<P ").into_iter().map(|at| DVec3::new(at.y, at.x, at.z)).collect();
    assert!(points.contains(&DVec3::new(40.0, 150.0, 312.0)));
    let places: std::collections::HashSet<[u64; 2]> =
        points.iter().map(|at| [at.x.to_bits(), at.y.to_bits()]).collect();
    assert_eq!(places.len(), points.len());
    let triangles = numbers("<F>").into_iter().map(|face| face.to_array().map(|id| points[id as usize - 1].truncate()));
    assert_near(triangles.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum(), SIDE_M * SIDE_M, 0.5);
}
