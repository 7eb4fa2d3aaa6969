//! The program, run as a user or a script would run it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::*;

const FEATURES: &str = r#"{"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32632"}}, "features": [
{"type": "Feature", "properties": {"width": 7}, "geometry": {"type": "LineString", "coordinates": [[500020, 5400120], [500220, 5400120]]}},
{"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [[[500040, 5400040], [500052, 5400040], [500052, 5400048], [500040, 5400040]]]}}]}"#;

fn run(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_hilltown")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn succeed(folder: &Path, arguments: &str) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn town() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_dem(folder.path(), 2.0);
    fs::write(folder.path().join("town.geojson"), FEATURES).unwrap();
    succeed(folder.path(), "new town.ron --terrain dem.tif --add town.geojson --fit flatten");
    folder
}

#[test]
fn a_town_is_made_described_and_exported() {
    let folder = town();
    let (folder, read) = (folder.path(), |name: &str| fs::read(folder.path().join(name)).unwrap());
    let info: Value = serde_json::from_str(&succeed(folder, "info town.ron --json")).unwrap();
    let expected = json!({"width": 121, "height": 121, "cell_size": [2.0, 2.0], "crs": "EPSG:32632", "voids": 0, "buildings": 1, "roads": 1, "junctions": 0});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));
    assert_near(info["road_length_m"].as_f64().unwrap(), 200.0, 1e-6);

    succeed(folder, "export town.ron out.tif out.geojson out.ply out.png");
    let features: Value = serde_json::from_slice(&read("out.geojson")).unwrap();
    let base = features["features"][1]["properties"]["base"].as_f64().unwrap();
    assert_near(read_heights(&folder.join("out.tif"))[21 * 121 + 25].into(), base, 1e-4);
    let ply = read("out.ply");
    let header =
        String::from_utf8_lossy(&ply[..ply.windows(11).position(|bytes| bytes == b"end_header\n").unwrap() + 11])
            .into_owned();
    let count =
        |element: &str| header.lines().find_map(|line| line.strip_prefix(element)).unwrap().parse::<usize>().unwrap();
    assert_eq!(ply.len(), header.len() + 24 * count("element vertex ") + 18 * count("element face "));

    succeed(folder, "export town.ron alone.tif");
    assert!(read("alone.tif") == read("out.tif"), "a heightmap does not depend on what is exported with it");
}

#[test]
fn a_failure_names_its_file_and_leaves_nothing_behind() {
    let folder = town();
    let contents = || {
        fs::read_dir(folder.path())
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .map(|path| (fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();
    for (arguments, file) in [
        ("export town.ron good.tif missing/out.ply", "out.ply"),
        ("export town.ron good.ply ./dem.tif", "dem.tif"),
        ("export town.ron good.tif out.fbx", "out.fbx"),
        ("export town.ron out.tif --bounds 0,0,9,9", "out.tif"),
        ("export town.ron level --preset unity --cell-size 0.01", "level"),
        ("export town.ron level dem.tif --preset gazebo", "dem.tif"),
        ("export town.ron out.png --preset godot", "out.png"),
        ("export town.ron", "town.ron"),
        ("new other.ron --terrain dem.tif --add nowhere.geojson", "nowhere.geojson"),
        ("new town.ron --terrain town.geojson", "town.geojson"),
        ("info nowhere.ron", "nowhere.ron"),
    ] {
        let output = run(folder.path(), arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success()
                && output.stdout.is_empty()
                && message.lines().count() == 1
                && message.contains(file),
            "{arguments}: {message}"
        );
        assert!(contents() == before, "{arguments}");
    }
}

#[test]
fn new_keeps_a_different_scene_of_the_same_name() {
    let folder = town();
    let first = fs::read(folder.path().join("town.ron")).unwrap();
    (0..2).for_each(|_| _ = succeed(folder.path(), "new town.ron --terrain dem.tif"));
    assert_eq!(fs::read(folder.path().join("town.ron.1.bak")).unwrap(), first);
    assert!(!folder.path().join("town.ron.2.bak").exists());
}

#[cfg(feature = "gui")]
#[test]
fn render_draws_every_view_and_more_at_full_detail() {
    let folder = town();
    let triangles = |options: &str| {
        let output = succeed(folder.path(), &format!("render town.ron out.png --size 200x120 --json {options}"));
        assert_eq!(image::image_dimensions(folder.path().join("out.png")).unwrap(), (200, 120));
        serde_json::from_str::<Value>(&output).unwrap()["triangles"].as_u64().unwrap()
    };
    let pictures = ["shaded", "wireframe", "lod", "cut-fill", "slope"].map(|view| {
        assert!(triangles(&format!("--view {view}")) > 0);
        fs::read(folder.path().join("out.png")).unwrap()
    });
    assert_eq!(std::collections::BTreeSet::from(pictures).len(), 5);
    assert!(triangles("--max-error 0") > 2 * triangles("--max-error 8"));
}

#[test]
fn a_saved_export_is_repeated_on_a_terrain_that_came_back_from_the_engine() {
    let folder = town();
    let folder = folder.path();
    let printed = succeed(folder, "export town.ron level --preset beamng --lowered --masks --save-settings");
    let number = |label: &str| printed.split(label).nth(1).unwrap().lines().next().unwrap();
    fs::copy(folder.join("level/heightmap.png"), folder.join("back.png")).unwrap();
    let [cell, height, low] = ["Meters per pixel: ", "Max height: ", "Position Z: "].map(number);
    let numbers = format!("meters-per-pixel={cell},max-height={height},position-z={low}");
    let replaced =
        succeed(folder, &format!("replace-terrain town.ron --terrain back.png --preset beamng --engine {numbers}"));
    assert!(replaced.contains("2 features on 128 x 128"), "{replaced}");
    fs::remove_dir_all(folder.join("level")).unwrap();
    assert!(succeed(folder, "export town.ron").contains(&format!("Max height: {height}\n    Position X: 0\n")));
    assert!(folder.join("level/heightmap.roads.png").exists());
}
