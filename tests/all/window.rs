//! Whole jobs in the real UI, and the work that it must never lose.

use std::fs;
use std::time::Duration;

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::dvec2;
use hilltown::scene::{Feature, Fit, TerrainSource};

use crate::driver::Window;
use crate::support::*;

#[test]
fn a_scene_is_drawn_saved_reopened_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, dem) = (folder.path(), write_dem(folder.path(), 1.0));
    let natural = read_heights(&dem);
    let mut window = Window::open(Some(&dem), folder);
    window.menu("View", "Top View");
    window.click("House");
    window.click_ground(dvec2(70.0, 60.0));
    window.click("Flatten");
    window.click_ground(dvec2(160.0, 60.0));
    window.click("Road");
    window.set_number("Width", "8");
    [dvec2(40.0, 150.0), dvec2(200.0, 150.0)].into_iter().for_each(|at| window.click_ground(at));
    window.keys(Modifiers::NONE, Key::Enter);
    let drawn = window.editor().scene().clone();
    assert_eq!(drawn.len(), 3);
    window.menu("Edit", "Undo draw road");
    assert_eq!(window.editor().scene().len(), 2);
    window.keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.keys(Modifiers::COMMAND, Key::S);
    window.enter("town");

    let mut window = Window::open(None, folder);
    assert_eq!(
        (window.editor().scene(), window.editor().path()),
        (&drawn, Some(&folder.canonicalize().unwrap().join("town.ron")))
    );
    let heights = window.export_heightmap(&folder.join("built.tif"));
    let index = |x: usize, y: usize| y * 241 + x;
    let under = |x: usize| (57..=63).flat_map(move |y| (x - 5..=x + 5).map(move |x| index(x, y)));
    assert!(under(70).all(|i| heights[i] == natural[i]), "a raised house leaves the terrain alone");
    assert!(under(160).all(|i| heights[i] == heights[index(160, 60)]), "a flattened one levels it");
    assert_near(heights[index(160, 60)].into(), under(160).map(|i| f64::from(natural[i])).sum::<f64>() / 77.0, 0.05);
    (147..=153).for_each(|y| assert_near(heights[index(120, y)].into(), heights[index(120, 150)].into(), 0.001));
    assert!((natural[index(120, 147)] - natural[index(120, 153)]).abs() > 0.3);

    window.menu("Edit", "Select All");
    window.keys(Modifiers::NONE, Key::Delete);
    assert!(bits(&window.export_heightmap(&folder.join("empty.tif"))) == bits(&natural));
}

#[test]
fn the_inspector_changes_a_house_in_steps_that_undo() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(Some(&write_dem(folder.path(), 2.0)), folder.path());
    for tool in ["House", "Select"] {
        window.click(tool);
        window.click_ground(dvec2(120.0, 120.0));
    }
    window.click("Flatten");
    window.set_number("Floor level", "320,5");
    assert_eq!(window.editor().frame().shown.ground.height(UTM_ORIGIN + 120.0), 320.5);
    window.keys(Modifiers::COMMAND, Key::Z);
    assert!(
        matches!(window.editor().scene().get(1), Some(Feature::House(house)) if house.fit == Fit::Flatten && house.base.is_none())
    );
}

#[test]
fn unsaved_work_is_never_dropped_without_asking() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(None, folder.path());
    let sample = window.editor().scene().len();
    window.click("House");
    window.click_ground(dvec2(375.0, 575.0));
    window.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    window.0.step();
    assert!(
        window.0.output().viewport_output[&egui::ViewportId::ROOT]
            .commands
            .contains(&egui::ViewportCommand::CancelClose)
    );
    window.settle();
    window.click("Cancel");
    assert_eq!(window.editor().scene().len(), sample + 1);

    window.menu("File", "New Scene…");
    window.click("Save");
    window.enter(folder.path().join("kept.ron").to_str().unwrap());
    window.click("Flat");
    window.click("Create");
    assert!(matches!(window.editor().scene().terrain, TerrainSource::Flat { .. }));
    assert_eq!(Window::open(Some(&folder.path().join("kept.ron")), folder.path()).editor().scene().len(), sample + 1);
}

#[test]
fn a_picture_asks_for_its_scale_an_import_is_one_step_and_a_broken_scene_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    image::GrayImage::from_fn(60, 40, |x, _| [x as u8].into()).save(path("ramp.png")).unwrap();
    let mut window = Window::open(Some(&path("ramp.png")), folder.path());
    window.set_number("Cell size", "5");
    window.set_number("White is at", "510");
    window.click("Open");
    assert_eq!(window.editor().terrain().height(dvec2(295.0, 195.0)), 118.0);

    fs::write(
        path("roads.geojson"),
        r#"{"type": "MultiLineString", "coordinates": [[[10, 10], [200, 20]], [[10, 100], [200, 120]]]}"#,
    )
    .unwrap();
    window.menu("File", "Import…");
    window.click("Choose File…");
    window.enter("roads.geojson");
    window.0.get_by_label_contains("took 0 buildings, 2 roads");
    window.click("OK");
    window.keys(Modifiers::COMMAND, Key::Z);
    assert!(window.editor().scene().is_empty());

    fs::write(path("broken.ron"), "Scene(\nversion: 1,\nterrain: Lava)").unwrap();
    window.menu("File", "Open…");
    window.enter("broken.ron");
    window.0.get_by_label_contains("broken.ron: line 3");
}

#[test]
fn an_idle_editor_asks_for_no_repaint() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(None, folder.path());
    window.click("House");
    window.click_ground(dvec2(375.0, 575.0));
    // Until the autosave has had its pause, and is done.
    (0..3).for_each(|_| window.settle());
    window.0.run();
    assert_eq!(window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay, Duration::MAX);
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_opens_a_real_window_on_a_scene_and_quits() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#""$0" "$1" & window=$(xdotool search --sync --name '^hill-village - Hilltown$')
        while kill -0 $! 2>/dev/null; do xdotool windowfocus "$window" key ctrl+q; sleep 0.5; done; wait $!"#;
    let output = std::process::Command::new("xvfb-run")
        .args(["--auto-servernum", "timeout", "120", "sh", "-c", script, env!("CARGO_BIN_EXE_hilltown")])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/hill-village.ron"))
        .env("XDG_CONFIG_HOME", folder.path())
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .expect("xvfb-run is installed; scripts/test does that");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(fs::read_to_string(folder.path().join("hilltown/preferences.ron")).unwrap().contains("hill-village.ron"));
}

#[test]
fn work_survives_a_crash_without_touching_the_users_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().canonicalize().unwrap().join("town.ron"));
    let mut window = Window::open(Some(&write_dem(folder, 2.0)), folder);
    window.keys(Modifiers::COMMAND, Key::S);
    window.enter("town");
    let saved = fs::read(&path).unwrap();
    window.click("House");
    window.click_ground(dvec2(120.0, 120.0));
    (0..3).for_each(|_| window.settle());
    assert!(
        Window::open(None, folder).0.query_by_label("Recover").is_none(),
        "a running editor's work is not on offer"
    );
    let unsaved = window.editor().scene().clone();
    drop(window);

    let mut window = Window::open(None, folder);
    window.click("Recover");
    assert_eq!(
        (window.editor().scene(), window.editor().path(), window.editor().has_unsaved_work()),
        (&unsaved, Some(&path), true)
    );
    assert_eq!(fs::read(&path).unwrap(), saved);
    window.keys(Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_dir(folder.join("memory/recovery")).unwrap().count(), 0);
}

#[test]
fn a_moved_dem_is_located_a_changed_one_is_noticed_and_a_packed_scene_stands_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), |name: &str| folder.path().join(name));
    let mut window = Window::open(Some(&write_dem(folder, 2.0)), folder);
    window.keys(Modifiers::COMMAND, Key::S);
    window.enter("town");
    fs::create_dir(path("packed")).unwrap();
    window.menu("File", "Pack into");
    window.enter("packed/copy.ron");
    fs::rename(path("dem.tif"), path("moved.tif")).unwrap();
    assert_eq!(Window::open(Some(&path("packed/copy.ron")), folder).editor().terrain().extent().min, UTM_ORIGIN);

    let mut window = Window::open(Some(&path("town.ron")), folder);
    window.click("Locate…");
    window.enter(path("moved.tif").to_str().unwrap());
    assert!(window.editor().has_unsaved_work() && window.editor().scene().terrain.files()[0].ends_with("moved.tif"));
    write_dem(&path("packed"), 3.0);
    Window::open(Some(&path("packed/copy.ron")), folder).0.get_by_label_contains("the DEM has changed");
}

#[test]
fn a_few_clicks_turn_a_mountainside_into_a_village() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mountain.ron");
    fs::write(
        &path,
        "Scene(version: 2, terrain: Hills(size: (1100.0, 1100.0), cell_size: 2.0, relief: 260.0, seed: 4))",
    )
    .unwrap();
    let mut window = Window::open(Some(&path), folder.path());
    window.menu("View", "Top View");
    window.keys(Modifiers::NONE, Key::F);
    window.click("Route");
    window.set_number("Grade limit", "8");
    [dvec2(560.0, 800.0), dvec2(720.0, 400.0)].into_iter().for_each(|at| window.click_ground(at));
    window.keys(Modifiers::NONE, Key::Enter);
    assert_eq!(window.editor().scene().len(), 1, "{:?}", window.editor().marks());
    let line = stations(&window.editor().frame().settled, 1);
    window.click("Lots");
    window.click("Driveways");
    window.click_ground(line[line.len() / 2].truncate());
    assert_eq!(window.editor().scene().len(), 1, "a proposal is only a preview");
    window.click("Build");
    let built = window.editor().frame().settled.clone();
    let houses: Vec<_> =
        built.scene.features().into_iter().filter(|(_, feature)| matches!(feature, Feature::House(_))).collect();
    assert!(houses.len() >= 100 && line.len() > 500, "{} houses", houses.len());
    assert_eq!(window.editor().history().steps().0.collect::<Vec<_>>(), ["Find route", "Line streets"]);
    window.0.get_by_label("No problems");

    window.click("Select");
    window.0.get_by_label(&format!("{:.0} m³", built.ground.volumes(&Default::default()).unwrap().cut_m3));
    let (id, flattened) = houses
        .iter()
        .find(|(_, house)| matches!(house, Feature::House(house) if house.fit == Fit::Flatten && house.base.is_none()))
        .unwrap();
    window.click_ground(flattened.bounds().centre());
    window.0.get_by_label("Flattened");
    window.menu("Edit", "Balance");
    assert!(matches!(window.editor().scene().get(*id), Some(Feature::House(house)) if house.base.is_some()));
}

#[test]
fn a_model_is_added_placed_and_packed_and_a_screenshot_has_its_own_size() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), |name: &str| folder.path().join(name));
    let (mut window, model) = (Window::open(Some(&write_dem(folder, 2.0)), folder), write_models(folder)[0].clone());
    window.menu("File", "Add a Model");
    window.enter(model.to_str().unwrap());
    window.click_ground(dvec2(120.0, 120.0));
    window.click("Farmhouse type");
    window.click_ground(dvec2(60.0, 120.0));
    let style = |id| {
        if let Some(Feature::House(house)) = window.editor().scene().get(id) {
            (house.style.model.clone(), house.outline[0].len())
        } else {
            panic!()
        }
    };
    assert_eq!([style(1), style(2)], [(Some("hut".into()), 4), (None, 6)]);

    window.keys(Modifiers::NONE, Key::F12);
    window.enter("shot");
    window.click("OK");
    assert_eq!(image::image_dimensions(path("shot.png")).unwrap(), (3840, 2160));

    fs::create_dir(path("packed")).unwrap();
    window.menu("File", "Pack into");
    window.enter("packed/copy.ron");
    fs::remove_dir_all(model.parent().unwrap()).unwrap();
    assert_eq!(Window::open(Some(&path("packed/copy.ron")), folder).editor().assets.models.len(), 1);
}

#[test]
fn two_editors_on_one_file_lose_neither_ones_work() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("town.ron"));
    fs::write(&path, "Scene(version: 2, terrain: Flat(size: (240.0, 240.0), cell_size: 4.0, height: 0.0))").unwrap();
    let mut windows = [0, 1].map(|_| Window::open(Some(&path), folder));
    for (window, x) in windows.iter_mut().zip([80.0, 160.0]) {
        window.click("House");
        window.click_ground(dvec2(x, 120.0));
        window.keys(Modifiers::COMMAND, Key::S);
    }
    assert_eq!(
        windows.each_ref().map(|window| window.0.query_by_label("The file had changed").is_some()),
        [false, true]
    );
    let on_disk = ["town.ron.1.bak", "town.ron"].map(|name| hilltown::project::read_scene(&folder.join(name)).unwrap());
    assert_eq!(on_disk, windows.each_ref().map(|window| window.editor().scene().clone()));
    windows[1].click("OK");
    windows[1].click_ground(dvec2(120.0, 60.0));
    windows[1].keys(Modifiers::COMMAND, Key::S);
    assert!(!folder.join("town.ron.2.bak").exists(), "its own last save is no one else's work");
}

#[test]
fn a_lost_device_or_a_panic_in_the_window_keeps_the_last_edit() {
    for loses_device in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let mut window = Window::open(Some(&write_dem(folder.path(), 4.0)), folder.path());
        window.click("House");
        window.click_ground(dvec2(120.0, 120.0));
        // This edit is too fresh for the autosave.
        window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        window.0.key_press(Key::ArrowUp);
        window.0.step();
        let unsaved = window.editor().scene().clone();
        assert_eq!(window.editor().history().undo_name(), Some("Nudge house"));
        if loses_device {
            let gpu = window.0.state().gpu().clone();
            gpu.device.destroy();
            _ = gpu.wait();
            window.0.step();
            assert!(
                window.0.output().viewport_output[&egui::ViewportId::ROOT]
                    .commands
                    .contains(&egui::ViewportCommand::Close)
            );
            drop(window);
        } else {
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || {
                let _held = window;
                panic!("a test's own")
            }))
            .unwrap_err();
        }
        let mut window = Window::open(None, folder.path());
        window.click("Recover");
        assert_eq!(window.editor().scene(), &unsaved);
    }
}

#[test]
fn recovered_work_finds_its_moved_terrain_and_still_yields_to_a_rival() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_dem(folder.path(), 4.0);
    let text = "Scene(version: 2, terrain: Dem(files: [\"dem.tif\"]))";
    fs::write(path("town.ron"), text).unwrap();
    let mut window = Window::open(Some(&path("town.ron")), folder.path());
    fs::write(path("town.ron"), format!("// Someone else's.\n{text}")).unwrap();
    window.click("House");
    window.click_ground(dvec2(120.0, 120.0));
    eframe::App::on_exit(window.0.state_mut());
    drop(window);
    fs::rename(path("dem.tif"), path("moved.tif")).unwrap();

    let mut window = Window::open(Some(&path("moved.tif")), folder.path());
    window.click("Recover");
    window.click("Locate…");
    window.enter(path("moved.tif").to_str().unwrap());
    window.keys(Modifiers::COMMAND, Key::S);
    assert_eq!(hilltown::project::read_scene(&path("town.ron")).unwrap().len(), 1);
    assert!(fs::read_to_string(path("town.ron.1.bak")).unwrap().contains("Someone else's"));
}

#[test]
fn features_that_cannot_be_built_can_be_selected_framed_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = project(4.0, rolling).scene;
    for wild in [1e300, 1e15, 9e7, f64::NAN, f64::INFINITY] {
        scene.add(hilltown::scene::Road { curved: true, ..road(&[(50.0, 50.0), (wild, 0.0), (9.0, 9.0)]) });
        scene.add(house(90.0, 90.0, wild, 10.0, Fit::Flatten));
    }
    hilltown::project::save(&scene, &folder.path().join("town.ron")).unwrap();
    let mut window = Window::open(Some(&folder.path().join("town.ron")), folder.path());
    window.0.set_size(egui::vec2(800.0, 500.0));
    for id in 1..=10 {
        window.click(&format!("{} {id}", ["House", "Road"][id % 2]));
        [Key::F, Key::R, Key::ArrowUp, Key::X, Key::Escape, Key::V].into_iter().for_each(|key| window.0.key_press(key));
        window.settle();
        assert!(window.editor().camera.eye.length() < 1e4 && window.editor().live().fault().is_none(), "{id}");
    }
    [Key::A, Key::D, Key::A].into_iter().for_each(|key| window.keys(Modifiers::COMMAND, key));
    window.keys(Modifiers::NONE, Key::Delete);
    assert!(window.editor().scene().is_empty());
}
