//! The dialogs for terrain and exports, in the window.

use std::fs;

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use glam::dvec2;
use hilltown::Progress;
use hilltown::project::{self, Project};
use hilltown::scene::{Dem, Fit};

use crate::driver::Window;
use crate::support::*;

#[test]
fn an_engines_heightmap_opens_from_the_numbers_that_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("terrain.raw");
    fs::write(&path, (0..33 * 33).flat_map(|index: u16| (index / 33 * 1024).to_le_bytes()).collect::<Vec<_>>())
        .unwrap();
    let mut window = Window::open(Some(&path), folder.path());
    window.click("Unity");
    [("Width", "640"), ("Length", "320"), ("Height", "100"), ("Position Y", "2000")]
        .into_iter()
        .for_each(|(label, text)| window.set_number(label, text));
    window.click("Open");
    assert_eq!([dvec2(640.0, 0.0), dvec2(0.0, 320.0)].map(|at| window.editor().terrain().height(at)), [2000.0, 2050.0]);
}

#[test]
fn a_level_is_exported_again_after_its_terrain_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let dem = Dem { files: vec![write_dem(folder.path(), 4.0)], ..Dem::default() };
    let mut scene = Project::on_dem(dem, false, &Progress::default()).unwrap().0.scene;
    scene.add(house(500_100.0, 5_400_100.0, 12.0, 8.0, Fit::Flatten));
    project::save(&scene, &path("town.ron")).unwrap();
    export(&project_at(UTM_ORIGIN - 20.0, 4.0, |_| 310.0).build(), &path("flat.asc"));

    let mut window = Window::open(Some(&path("town.ron")), folder.path());
    window.menu("File", "Export…");
    ["Whole level", "BeamNG", "Choose Folder…"].into_iter().for_each(|label| window.click(label));
    window.enter("level");
    window.0.get_by_label_contains("Meters per pixel");
    window.click("OK");
    window.keys(Modifiers::COMMAND, Key::Z);
    assert!(window.editor().scene().export.is_some() && window.editor().has_unsaved_work());

    window.menu("File", "Replace Terrain");
    window.enter("flat.asc");
    window.click("Replace");
    window.menu("File", "Export Again");
    window.0.get_by_label_contains("Position X: -20");
    assert!(fs::read_to_string(path("level/placements.csv")).unwrap().contains("\n1,,,,106,104,310,"));
}
