//! The panels, the palette and the ways to get about, in the real UI.

use eframe::egui::{self, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use glam::dvec2;
use hilltown::scene::{Feature, Fit, Structure};

use crate::driver::Window;
use crate::support::*;

/// Rolling ground seen from the top, with two raised houses.
fn two_houses() -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(Some(&write_dem(folder.path(), 2.0)), folder.path());
    window.keys(Modifiers::NONE, Key::T);
    window.keys(Modifiers::NONE, Key::H);
    [70.0, 170.0].into_iter().for_each(|x| window.click_ground(dvec2(x, 120.0)));
    window.keys(Modifiers::NONE, Key::Escape);
    (window, folder)
}

fn houses(window: &Window) -> Vec<(Fit, f64)> {
    let features = window.editor().scene().features().into_iter();
    features
        .filter_map(
            |(_, feature)| if let Feature::House(house) = feature { Some((house.fit, house.height)) } else { None },
        )
        .collect()
}

#[test]
fn the_inspector_edits_many_objects_at_once_in_feet() {
    let (mut window, _folder) = two_houses();
    window.keys(Modifiers::COMMAND, Key::K);
    window.0.event(egui::Event::Text("in feet".into()));
    window.keys(Modifiers::NONE, Key::Enter);
    window.keys(Modifiers::COMMAND, Key::A);
    window.click("Flatten");
    window.set_number("Height", "100");
    assert_eq!(houses(&window), [(Fit::Flatten, 30.48); 2]);
}

#[test]
fn the_outliner_searches_hides_locks_and_walks_the_history() {
    let (mut window, _folder) = two_houses();
    window.0.get_by_role_and_label(Role::TextInput, "Search objects").click();
    window.settle();
    window.enter("HOUSE 2");
    assert!(window.0.query_by_label("House 1").is_none());
    window.click("House 2");
    assert_eq!(window.editor().selected.features, [2]);
    window.click("Lock houses");
    window.click_ground(dvec2(70.0, 120.0));
    assert!(window.editor().selected.features.is_empty());
    window.click("Houses");
    assert_eq!((window.editor().frame().shown.scene.len(), window.editor().scene().len()), (0, 2));
    window.click("History");
    window.click("Opened");
    assert!(window.editor().scene().is_empty());
}

#[test]
fn objects_are_copied_through_the_clipboard_and_files_are_dropped_in() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|cause| cause.to_string())
        }
    }

    let (mut window, folder) = two_houses();
    window.click_ground(dvec2(70.0, 120.0));
    window.0.event(egui::Event::Copy);
    window.0.step();
    let [egui::OutputCommand::CopyText(text)] = window.0.output().platform_output.commands.as_slice() else {
        panic!("nothing was copied")
    };
    let paste = egui::Event::Paste(text.clone());
    window.click_ground(dvec2(120.0, 180.0));
    window.0.event(paste);
    window.settle();
    assert!(
        window.editor().scene().get(3).unwrap().bounds().centre().abs_diff_eq(UTM_ORIGIN + dvec2(120.0, 180.0), 0.5)
    );

    let path = folder.path().join("road.geojson");
    std::fs::write(&path, r#"{"type": "LineString", "coordinates": [[9.0, 48.754], [9.002, 48.754]]}"#).unwrap();
    window.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    window.settle();
    assert!(window.editor().scene().road(4).is_some());
}

#[test]
fn the_profile_pins_a_height_and_sets_a_bridge() {
    let (mut window, _folder) = two_houses();
    window.click("Road");
    [40.0, 120.0, 200.0].into_iter().for_each(|x| window.click_ground(dvec2(x, 170.0)));
    window.keys(Modifiers::NONE, Key::Enter);
    window.click("Select");
    window.click("Road 3");
    let (middle, at) = (window.0.state().profile_handles()[1], window.editor().scene().road(3).unwrap().points[1].at());
    let before = window.editor().frame().shown.ground.height(at);
    window.drag(middle, middle - egui::vec2(0.0, 20.0));
    let pin = window.editor().scene().road(3).unwrap().points[1].pin.unwrap();
    assert!(pin > before + 2.0 && window.editor().history().undo_name() == Some("Pin height"));
    assert_near(window.editor().frame().shown.ground.height(at), pin, 0.02);

    let on_line = window.0.state().profile_handles()[0].lerp(middle, 0.5);
    window.drag(on_line, on_line + egui::vec2(0.0, 15.0));
    window.click("Bridge");
    let points = &window.editor().scene().road(3).unwrap().points;
    assert_eq!(
        points.iter().map(|point| (point.pin.is_some(), point.onward == Structure::Bridge)).collect::<Vec<_>>(),
        [(false, false), (true, true), (true, false), (false, false)]
    );
}

#[test]
fn the_camera_flies_walks_and_returns_to_a_saved_view() {
    let (mut window, _folder) = two_houses();
    window.keys(Modifiers::NONE, Key::T);
    window.click("Views");
    window.click("Save This View");
    let (start, middle) = (window.editor().camera.view(), window.0.state().viewport_rect().center());
    let hold = |window: &mut Window, key: Key| {
        window.0.key_down(key);
        window.0.run_steps(3);
        window.0.key_up(key);
        window.settle();
    };
    hold(&mut window, Key::W);
    assert_eq!(window.editor().camera.eye, start.eye, "keys alone do not fly");
    window.button(middle, PointerButton::Secondary, true);
    hold(&mut window, Key::W);
    window.button(middle, PointerButton::Secondary, false);
    assert!((window.editor().camera.eye - start.eye).normalize().dot(start.forward) > 0.999);

    window.menu("View", "Walk");
    let placed = window.editor().camera.eye;
    hold(&mut window, Key::D);
    let eye = window.editor().camera.eye;
    assert!(eye.x > placed.x + 1.0);
    assert_near(eye.z, window.editor().frame().shown.ground.height(eye.truncate()) + 1.7, 1e-6);
    window.click("Go");
    assert!(window.editor().camera.eye.abs_diff_eq(start.eye, 0.01));
}

#[test]
fn a_problem_is_fixed_with_one_click() {
    let (mut window, _folder) = two_houses();
    window.click("House");
    window.click_ground(dvec2(73.0, 122.0));
    window.click("1 object has problems");
    window.click("Move clear");
    window.0.get_by_label("No problems");
}
