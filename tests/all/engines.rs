//! Levels for engines, decoded as each engine would: by its own formula, from the numbers that it is told.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, dvec2, dvec3};
use hilltown::Progress;
use hilltown::geom::Rect;
use hilltown::project::{Built, ExportOptions, Exported, Project};
use hilltown::scene::{Dem, Fit, House, Preset, Scene, TerrainSource};
use hilltown::terrain::{Grid, Terrain};
use serde_json::Value;

use crate::exporting::read_glb;
use crate::support::*;

const SIZE_M: DVec2 = dvec2(300.0, 200.0);

/// A road, and a house whose front faces south-east, on a plane whose four corners differ.
fn hillside() -> Built {
    let grid = Grid::within(Rect { min: UTM_ORIGIN, max: UTM_ORIGIN + SIZE_M }, DVec2::splat(2.0)).unwrap();
    let terrain = Terrain::from_fn(grid, |at| 2000.0 + (at - UTM_ORIGIN).dot(dvec2(0.05, 0.2))).unwrap();
    let mut scene = Scene::new(TerrainSource::Flat { size: SIZE_M.into(), cell_size: 2.0, height: 0.0 });
    scene.add(hilltown::scene::Road::through([UTM_ORIGIN + dvec2(60.0, 60.0), UTM_ORIGIN + dvec2(240.0, 60.0)]));
    let corner = |at: DVec2| UTM_ORIGIN + dvec2(100.0, 130.0) + DVec2::from_angle(30f64.to_radians()).rotate(at);
    scene.add(House::new(vec![rectangle(-6.0, -4.0, 12.0, 8.0).into_iter().map(corner).collect()], Fit::Raise));
    Project { scene, terrain: Arc::new(terrain), warnings: Vec::new() }.build()
}

fn export_for(built: &Built, path: &Path, options: ExportOptions) -> Exported {
    built.export(&[path.to_owned()], options, &Progress::default()).unwrap()
}

fn with(preset: Preset) -> ExportOptions {
    ExportOptions { preset: Some(preset), ..ExportOptions::default() }
}

fn heightmap_in(folder: &Path, preset: Preset) -> PathBuf {
    folder.join("heightmap").with_extension(preset.heightmap_extensions()[0])
}

fn sidecar(heightmap: &Path) -> Value {
    serde_json::from_slice(&fs::read(heightmap.with_added_extension("json")).unwrap()).unwrap()
}

/// In the order of the file.
fn samples(path: &Path) -> Vec<f64> {
    match path.extension().unwrap().to_str().unwrap() {
        "png" => image::open(path).unwrap().as_luma16().unwrap().iter().map(|&v| v.into()).collect(),
        "exr" => {
            let picture = exr::prelude::read_first_flat_layer_from_file(path).unwrap().layer_data.channel_data.list;
            assert_eq!(picture.iter().map(|channel| channel.name.to_string()).collect::<Vec<_>>(), ["B", "G", "R"]);
            picture[2].sample_data.values_as_f32().map(f64::from).collect()
        }
        _ => fs::read(path).unwrap().as_chunks().0.iter().map(|&v| u16::from_le_bytes(v).into()).collect(),
    }
}

/// Every vertex of the terrain that the engine would make, in the engine's axes and units.
fn terrain_in_engine(path: &Path, preset: Preset) -> Vec<DVec3> {
    let sidecar = sidecar(path);
    let (n, size) = (
        |key: &str| sidecar["engine"][key].as_f64().unwrap(),
        serde_json::from_value::<UVec2>(sidecar["size"].clone()).unwrap(),
    );
    let last = (size - 1).as_dvec2();
    let vertex = |(index, v): (u32, f64)| {
        let (column, row) = (f64::from(index % size.x), f64::from(index / size.x));
        match preset {
            Preset::Unreal => dvec3(
                n("location-x") + column * n("scale-x"),
                n("location-y") + row * n("scale-y"),
                n("location-z") + (v - 32_768.0) / 128.0 * n("scale-z"),
            ),
            Preset::Unity => dvec3(
                n("position-x") + column / last.x * n("width"),
                n("position-y") + v / 65_536.0 * n("height"),
                n("position-z") + row / last.y * n("length"),
            ),
            Preset::Godot => {
                let y = if path.extension().unwrap() == "exr" {
                    v
                } else {
                    n("range-min") + v / 65_535.0 * (n("range-max") - n("range-min"))
                };
                dvec3(n("position-x") + column * n("vertex-spacing"), y, n("position-z") + row * n("vertex-spacing"))
            }
            Preset::Beamng => dvec3(
                n("position-x") + column * n("meters-per-pixel"),
                n("position-y") + (last.y - row) * n("meters-per-pixel"),
                n("position-z") + v / 65_535.0 * n("max-height"),
            ),
            Preset::Gazebo => dvec3(
                n("position-x") + (column / last.x - 0.5) * n("size-x"),
                n("position-y") + (0.5 - row / last.y) * n("size-y"),
                n("position-z") + v / 65_535.0 * n("size-z"),
            ),
        }
    };
    (0..).zip(samples(path)).map(vertex).collect()
}

/// Metres east, north and up.
fn from_engine(preset: Preset, DVec3 { x, y, z }: DVec3) -> DVec3 {
    match preset {
        Preset::Unreal => dvec3(x, -y, z) / 100.0,
        Preset::Unity => dvec3(x, z, y),
        Preset::Godot => dvec3(x, -z, y),
        Preset::Beamng | Preset::Gazebo => dvec3(x, y, z),
    }
}

/// The vertices of the road, where the engine's importer would put them.
fn road_in_engine(folder: &Path, preset: Preset) -> Vec<DVec3> {
    if preset == Preset::Gazebo {
        let text = fs::read_to_string(folder.join("meshes.obj")).unwrap();
        let road = text.split("\no ").find(|object| object.starts_with("road-1")).unwrap();
        let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
        return road
            .lines()
            .filter_map(|line| line.strip_prefix("v "))
            .map(|line| DVec3::from_slice(&numbers(line)))
            .collect();
    }
    let imported = |DVec3 { x, y, z }| match preset {
        Preset::Unreal => dvec3(x, z, y) * 100.0,
        Preset::Unity => dvec3(-x, y, z),
        Preset::Godot => dvec3(x, y, z),
        Preset::Beamng | Preset::Gazebo => dvec3(x, -z, y),
    };
    read_glb(&folder.join("meshes.glb"))["road-1"].iter().flatten().copied().map(imported).collect()
}

fn check_level(preset: Preset, size: [u32; 2]) {
    let (built, folder) = (hillside(), tempfile::tempdir().unwrap());
    let (folder, ground) = (&folder.path().join("level"), &built.ground);
    let settings = export_for(&built, folder, with(preset)).settings;
    let to_world = |at: DVec3| from_engine(preset, at) + DVec2::from(settings.options.origin.unwrap()).extend(0.0);
    let mut heightmaps = vec![heightmap_in(folder, preset)];
    if preset == Preset::Godot {
        heightmaps.push(folder.join("other.r16"));
        export_for(&built, &heightmaps[1], settings.options.clone());
    }
    for path in heightmaps {
        assert_eq!(sidecar(&path)["size"], serde_json::json!(size));
        let vertices: Vec<DVec3> = terrain_in_engine(&path, preset).into_iter().map(to_world).collect();
        // The ground spans 55 m, so no step is finer than this. Heights are single precision.
        let step_m = 55.0 / 65_535.0;
        vertices.iter().for_each(|at| assert_near(at.z, ground.height(at.truncate()), step_m));
        let covered = Rect::of(vertices.iter().map(|at| at.truncate()));
        for (corner, height) in covered.corners().into_iter().zip([2000.0, 2015.0, 2055.0, 2040.0]) {
            assert_near(vertices.iter().find(|at| at.truncate() == corner).unwrap().z, height, step_m);
        }
        assert!(covered.min.abs_diff_eq(UTM_ORIGIN, 1e-3) && covered.grown(1e-3).contains(UTM_ORIGIN + SIZE_M));
        assert!(sidecar(&path)["max_error_m"].as_f64().unwrap() <= step_m);
    }

    let road: Vec<DVec3> = road_in_engine(folder, preset).into_iter().map(to_world).collect();
    assert!(Rect::of(road.iter().map(|at| at.truncate())).centre().abs_diff_eq(UTM_ORIGIN + dvec2(150.0, 60.0), 0.01));
    road.iter().for_each(|at| assert_near(at.z, ground.height(at.truncate()), 0.005));
    let last_row = |name: &str, skipped: usize| {
        let text = fs::read_to_string(folder.join(name)).unwrap();
        text.lines().last().unwrap().split(',').skip(skipped).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
    };
    assert!(
        to_world(DVec3::from_slice(&last_row("centrelines.csv", 6)))
            .abs_diff_eq(*stations(&built, 1).last().unwrap(), 1e-3)
    );
    let (house, stance) = (last_row("placements.csv", 4), ground.stance(ground.surfaces.building(2).unwrap()));
    assert!(
        to_world(DVec3::from_slice(&house)).abs_diff_eq((UTM_ORIGIN + dvec2(100.0, 130.0)).extend(stance.base), 1e-3)
    );
    let (yaw, scale, unit) = match preset {
        Preset::Unreal => (330.0, [12.0, 8.0, 7.0], 100.0),
        Preset::Unity => (150.0, [12.0, 7.0, 8.0], 1.0),
        Preset::Godot => (30.0, [12.0, 7.0, 8.0], 1.0),
        Preset::Beamng | Preset::Gazebo => (30.0, [12.0, 8.0, 7.0], 1.0),
    };
    let expected = [yaw, scale[0], scale[1], scale[2], (stance.base - stance.foundation) * unit];
    house[3..].iter().zip(expected).for_each(|(&actual, expected)| assert_near(actual, expected, 1e-3));
}

#[test]
fn a_level_lines_up_in_unreal() {
    check_level(Preset::Unreal, [505, 505]);
}

#[test]
fn a_level_lines_up_in_unity() {
    check_level(Preset::Unity, [257, 257]);
}

#[test]
fn a_level_lines_up_in_godot() {
    check_level(Preset::Godot, [151, 101]);
}

#[test]
fn a_level_lines_up_in_beamng() {
    check_level(Preset::Beamng, [256, 256]);
}

#[test]
fn a_level_lines_up_in_gazebo() {
    check_level(Preset::Gazebo, [257, 257]);
}

#[test]
fn an_engines_file_comes_back_with_its_size_its_numbers_and_every_sample() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
    for (preset, ending, [width, height], numbers) in [
        (Preset::Unreal, "png", [253, 127], "scale-x=150 scale-y=150 scale-z=39.0625 location-z=200000"),
        (Preset::Unreal, "r16", [1009, 505], "scale-x=100 scale-y=100 scale-z=100 location-z=0"),
        (Preset::Unity, "raw", [65, 65], "width=500 length=300 height=600 position-y=2000"),
        (Preset::Godot, "r16", [70, 41], "vertex-spacing=2.5 range-min=-30 range-max=170"),
        (Preset::Beamng, "png", [128, 128], "meters-per-pixel=2 max-height=300 position-z=2000"),
        (Preset::Gazebo, "png", [33, 33], "size-x=100 size-y=60 size-z=40 position-z=2000"),
    ] {
        let [theirs, ours, again] =
            ["theirs", "ours", "again"].map(|name| folder.path().join(name).with_extension(ending));
        let stored: Vec<u16> = [0, u16::MAX]
            .into_iter()
            .chain(std::iter::repeat_with(|| random.u16(..)))
            .take((width * height) as usize)
            .collect();
        match ending {
            "png" => image::ImageBuffer::<image::Luma<u16>, _>::from_raw(width, height, stored)
                .unwrap()
                .save(&theirs)
                .unwrap(),
            _ => fs::write(&theirs, stored.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(),
        }
        let engine = numbers
            .split(' ')
            .map(|pair| pair.split_once('=').unwrap())
            .map(|(key, value)| (key.to_owned(), value.parse().unwrap()));
        let dem = Dem {
            files: vec![theirs.clone()],
            preset: Some(preset),
            engine: engine.collect(),
            size: Some([width, height]),
            ..Dem::default()
        };
        let open = |dem: Dem| Project::on_dem(dem, false, &Progress::default()).unwrap().0.build();
        assert!(export_for(&open(dem.clone()), &ours, with(preset)).warnings.is_empty());
        dem.engine.iter().for_each(|(key, value)| {
            assert_eq!(sidecar(&ours)["engine"][key].as_f64(), Some(*value), "{preset:?} {key}")
        });
        // Hilltown's own export needs nothing but its sidecar.
        export_for(&open(Dem { files: vec![ours.clone()], ..Dem::default() }), &again, with(preset));
        assert!(samples(&theirs) == samples(&ours) && samples(&theirs) == samples(&again), "{preset:?} {ending}");
    }
}

#[test]
fn every_heightmap_reopens_in_place() {
    let (built, folder) = (hillside(), tempfile::tempdir().unwrap());
    for name in ["a.asc", "a.png", "a.raw", "a.r16", "a.exr"] {
        let dem = Dem { files: vec![export(&built, &folder.path().join(name))], ..Dem::default() };
        let terrain = Project::on_dem(dem, false, &Progress::default()).unwrap().0.terrain;
        assert_eq!(terrain.grid, built.ground.terrain.grid, "{name}");
        for at in [dvec2(0.0, 200.0), dvec2(300.0, 0.0), dvec2(100.0, 62.0)].map(|at| UTM_ORIGIN + at) {
            assert_near(terrain.height(at), built.ground.height(at), 1e-3);
        }
    }
}

#[test]
fn saved_settings_keep_the_numbers_through_an_edit_and_a_new_terrain() {
    let folder = tempfile::tempdir().unwrap();
    let (path, progress) = (|name: &str| folder.path().join(name), Progress::default());
    let dem = Dem { files: vec![write_dem(folder.path(), 2.0)], ..Dem::default() };
    let mut project = Project::on_dem(dem, false, &progress).unwrap().0;
    project.scene.add(house(500_100.0, 5_400_100.0, 12.0, 8.0, Fit::Flatten));
    project.scene.export = Some(export_for(&project.build(), &path("level"), with(Preset::Unity)).settings);
    let (heightmap, placements) =
        (heightmap_in(&path("level"), Preset::Unity), || fs::read_to_string(path("level/placements.csv")).unwrap());
    let (numbers, first_placements) = (sidecar(&heightmap)["engine"].clone(), placements());
    hilltown::project::save(&project.scene, &path("a.ron")).unwrap();

    // The heightmap comes back from the engine, without its sidecar.
    fs::copy(&heightmap, path("edited.raw")).unwrap();
    let engine = serde_json::from_value(numbers.clone()).unwrap();
    let edited = Dem { files: vec![path("edited.raw")], preset: Some(Preset::Unity), engine, ..Dem::default() };
    let mut project = Project::open(&path("a.ron"), &progress).unwrap().with_terrain(edited, &progress).unwrap().0;
    assert_eq!((project.terrain.extent().min, project.terrain.crs.unwrap().epsg()), (UTM_ORIGIN, 32632));
    let again = |project: &Project| {
        let saved = project.scene.export.clone().unwrap();
        project.build().export(&saved.files, saved.options, &progress).unwrap().warnings
    };
    let mut mound = house(500_220.0, 5_400_050.0, 10.0, 10.0, Fit::Flatten);
    mound.base = Some(341.0);
    project.scene.add(mound.clone());
    assert!(again(&project).is_empty() && sidecar(&heightmap)["engine"] == numbers);
    let place = |text: &str| {
        text.lines().nth(1).unwrap().split(',').skip(4).take(3).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
    };
    assert!(DVec3::from_slice(&place(&placements())).abs_diff_eq(DVec3::from_slice(&place(&first_placements)), 0.02));

    project.scene.put(2, House { base: Some(400.0), ..mound }.into());
    assert!(again(&project)[0].contains("left the height range"));
    assert!(sidecar(&heightmap)["max_error_m"].as_f64().unwrap() < 0.002, "nothing is clipped");
}

#[test]
fn a_coarse_dem_gets_cells_that_show_its_roads() {
    let mut project = project(30.0, rolling);
    let cell_m = |project: &Project| {
        hilltown::project::heightmap_grid(&project.scene, &project.terrain.grid, &with(Preset::Godot)).unwrap().cell_m.x
    };
    assert_eq!(cell_m(&project), 30.0);
    project.scene.add(road(&[(20.0, 50.0), (220.0, 170.0)]));
    assert_eq!(cell_m(&project), 3.75);
}
