//! Whole jobs: the command line, and opening and saving.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use glam::dvec2;
use hilltown::editor::Editor;
use hilltown::project;
use hilltown::scene::Scene;

use crate::town::Town;
use crate::{Row, open, timed};

/// The best of three runs, in milliseconds. Files named `out.*` are made afresh each time.
fn run(town: &Town, arguments: &str) -> f64 {
    let folder = town.dem.parent().expect("the DEM is in a folder");
    let once = || {
        arguments
            .split(' ')
            .filter(|word| word.starts_with("out."))
            .for_each(|name| _ = std::fs::remove_file(folder.join(name)));
        let (output, ms) = timed(|| {
            Command::new(env!("CARGO_BIN_EXE_hilltown")).args(arguments.split(' ')).current_dir(folder).output()
        });
        assert!(output.expect("the program starts").status.success(), "hilltown {arguments} failed");
        ms
    };
    once().min(once()).min(once())
}

const NEW: &str = "new out.ron --terrain dem.tif --add town.geojson --fit flatten";

pub fn new_and_export(town: &Town) -> Vec<Row> {
    let times = [run(town, NEW), run(town, "export ./out.ron out.ply out.tif")];
    vec![("new, then export .ply and .tif".into(), format!("{:.0} + {:.0} ms", times[0], times[1]))]
}

pub fn scaling(small: &Town, large: &Town) -> Vec<Row> {
    let exports = ["ply", "tif", "asc", "png", "exr", "geojson", "glb", "stl", "dxf"]
        .map(|format| (format!("export .{format}"), format!("export ./out.ron out.{format}")));
    let row = |(what, arguments): (String, String)| {
        let (small, large) = (run(small, &arguments), run(large, &arguments));
        (what, format!("{:.1} times as long ({small:.0} to {large:.0} ms)", large / small))
    };
    [("new".to_owned(), NEW.to_owned())].into_iter().chain(exports).map(row).collect()
}

pub fn open_and_save(path: &Path) -> Vec<Row> {
    let (project, load_ms) = timed(|| open(path));
    let scene = project.scene.clone();
    let mut editor = Editor::new(project, None, dvec2(1920.0, 1080.0), || {});
    let ((), first_ms) = timed(|| editor.refresh(Duration::from_secs(600)));
    let ((), rest_ms) = timed(|| editor.finish_building());
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let copy = folder.path().join("copy.ron");
    let ((), save_ms) = timed(|| project::save(&scene, &copy).expect("the scene is saved"));
    let (_, parse_ms) = timed(|| {
        Scene::from_ron(&std::fs::read_to_string(&copy).expect("it was saved"), folder.path()).expect("it parses")
    });
    vec![
        (
            "open: first frame, whole town".into(),
            format!("{:.0} ms, {:.0} ms", load_ms + first_ms, load_ms + first_ms + rest_ms),
        ),
        ("save, load the RON".into(), format!("{save_ms:.0} ms, {parse_ms:.0} ms ({} features)", scene.len())),
    ]
}
