//! Scenes on disk.

use std::fs;
use std::path::Path;

use glam::dvec2;
use hilltown::Progress;
use hilltown::project::{self, Project};
use hilltown::scene::{Dem, Feature, Fit, Scene, Structure, TerrainSource};

use crate::support::*;

const VERSION_1: &str = include_str!("../fixtures/version-1.ron");

fn refusal(text: &str) -> String {
    Scene::from_ron(text, Path::new("")).unwrap_err().to_string()
}

#[test]
fn format_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::from_fn(128, 100, |x, _| [x as u8].into()).save(folder.path().join("ramp.png")).unwrap();
    fs::write(folder.path().join("scene.ron"), VERSION_1).unwrap();
    let built = Project::open(&folder.path().join("scene.ron"), &Progress::default()).unwrap().build();
    assert_eq!(built.scene.features().iter().map(|(id, _)| *id).collect::<Vec<_>>(), [1, 2, 5, 6, 9, 10]);
    let road = built.scene.road(1).unwrap();
    assert_eq!(
        (road.name.as_str(), road.width_m(), road.points[3].onward),
        ("Rue de l'Église \"haute\"", 7.5, Structure::Tunnel)
    );
    assert!(
        matches!(built.scene.get(5), Some(Feature::House(house)) if house.name == "教会" && house.fit == Fit::Raise)
    );
    assert_eq!(built.ground.terrain.extent().max, dvec2(200.0, 160.0));
    assert_eq!(
        [dvec2(59.0, 19.0), dvec2(160.0, 120.0), dvec2(50.0, 140.0)].map(|at| built.ground.height(at)),
        [108.0, 115.5, 104.0]
    );
    assert_eq!(stations(&built, 1)[0].z, 103.0);
    assert_eq!(Scene::from_ron(&built.scene.to_ron(folder.path()).unwrap(), folder.path()).unwrap(), built.scene);
}

/// Each fixture is as the program of its day could save it, and holds every field that it had.
#[test]
fn no_earlier_scene_loses_a_value_when_it_is_opened_and_saved() {
    let values = |text: &str| {
        let lines = text.lines().filter(|line| !line.starts_with("//") && !line.contains("version:"));
        lines
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || "(),[]{}".contains(c)))
            .filter(|word| !word.is_empty())
            .map(|word| word.replace("\\'", "'"))
            .collect::<Vec<_>>()
    };
    let fixtures: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "ron")
        .collect();
    assert!(fixtures.len() >= 3);
    for path in fixtures {
        let old = fs::read_to_string(&path).unwrap();
        let mut saved = values(&Scene::from_ron(&old, Path::new("")).unwrap().to_ron(Path::new("")).unwrap());
        for value in values(&old) {
            saved.swap_remove(
                saved.iter().position(|kept| *kept == value).unwrap_or_else(|| panic!("{path:?} loses {value}")),
            );
        }
    }
}

#[test]
fn generated_terrains_keep_their_shape() {
    let heights = |terrain: &str| {
        let scene = Scene::from_ron(&format!("Scene(version: 1, terrain: {terrain})"), Path::new("")).unwrap();
        let terrain = Project::load(scene, &Progress::default()).unwrap().terrain;
        [dvec2(0.0, 0.0), dvec2(300.0, 120.0)].map(|at| terrain.height(at))
    };
    assert_eq!(heights("Flat(size: (300.0, 120.0), cell_size: 3.0, height: -4.5)"), [-4.5; 2]);
    assert_near(heights("Hills(size: (300.0, 120.0), cell_size: 3.0, relief: 150.0, seed: 5)")[1], 50.699, 1e-3);
}

#[test]
fn the_samples_have_no_problems_and_are_stored_as_they_would_be_saved() {
    for (index, (name, text)) in project::SAMPLES.into_iter().enumerate() {
        let sample = Project::sample(index, &Progress::default()).unwrap();
        assert_eq!(sample.scene.to_ron(Path::new("")).unwrap(), text.replace('\r', ""));
        assert_eq!(problem_codes(&sample.build()), [""; 0], "{name}");
    }
}

#[test]
fn random_scenes_come_back_exactly_and_a_moved_house_changes_one_line() {
    for seed in seeds(20) {
        let (mut scatter, Project { mut scene, .. }) = Scatter::new(seed);
        scatter.fill(&mut scene, 20);
        let id = scene.add(house(1.0, 2.0, 3.0, 4.0, Fit::Raise));
        let text = scene.to_ron(Path::new("")).unwrap();
        assert_eq!(Scene::from_ron(&text, Path::new("")).unwrap(), scene);
        scene.change(id, |house| house.move_points(|point| point + 1.0));
        assert_eq!(scene.to_ron(Path::new("")).unwrap().lines().zip(text.lines()).filter(|(a, b)| a != b).count(), 1);
    }
}

#[test]
fn a_scene_and_its_dem_can_move_together() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    ["data", "scenes"].iter().for_each(|name| fs::create_dir_all(old.join(name)).unwrap());
    let dem = Dem { files: vec![write_dem(&old.join("data"), 10.0)], ..Dem::default() };
    let scene = Project::new(TerrainSource::Dem(dem), &Progress::default()).unwrap().scene;
    project::save(&scene, &old.join("scenes/town.ron")).unwrap();
    fs::rename(&old, &new).unwrap();
    assert!(fs::read_to_string(new.join("scenes/town.ron")).unwrap().contains(r#"["../data/dem.tif"]"#));
    assert_eq!(
        Project::open(&new.join("scenes/town.ron"), &Progress::default()).unwrap().terrain.extent().min,
        UTM_ORIGIN
    );
    assert_eq!(fs::read_dir(new.join("scenes")).unwrap().count(), 1, "saving leaves nothing else behind");
}

#[test]
fn what_cannot_be_read_whole_is_refused_with_its_line_and_cause() {
    for (from, to, line, cause) in [
        ("version: 1", "version: 3", 3, "newer release"),
        ("curved: true", "lanes: 2", 25, "lanes"),
        ("9: Area", "9: Forest", 39, "Forest"),
        ("9: Area", "6: Area", 39, "used twice"),
        ("height: 9.0", "height: tall", 37, "float"),
    ] {
        let message = refusal(&VERSION_1.replace(from, to));
        assert!(message.starts_with(&format!("line {line},")) && message.contains(cause), "{message}");
    }
}

#[test]
fn windows_line_ends_and_byte_order_marks_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("scene.ron"), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(&path, bytes).unwrap();
        let read = |text: &str| Scene::from_ron(text, folder.path()).unwrap();
        assert_eq!(read(&hilltown::formats::read_text(&path).unwrap()), read(VERSION_1));
    }
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_real_scene_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("deep/town.ron"), folder.path().join("link.ron"));
    fs::create_dir(folder.path().join("deep")).unwrap();
    let scene = Scene::new(TerrainSource::Dem(Dem { files: vec![write_dem(folder.path(), 10.0)], ..Dem::default() }));
    project::save(&scene, &real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    project::save(&Project::open(&link, &Progress::default()).unwrap().scene, &link).unwrap();
    assert!(link.is_symlink() && Project::open(&real, &Progress::default()).is_ok());
}
