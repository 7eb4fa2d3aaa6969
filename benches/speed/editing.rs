//! Gestures in the editor, each timed until the meshes that show it are ready to draw.

use fastrand::Rng;
use glam::{DVec2, dvec2};
use hilltown::editor::{Editor, Input, Selected, ToolKind};
use hilltown::geom::Rect;
use hilltown::project::Project;
use hilltown::scene::{Feature, FeatureId, Fit};

use crate::{Row, percentile, timed};

const PLACES: usize = 24;
const STEPS: u32 = 12;
const STEP_M: DVec2 = dvec2(0.6, 0.45);

/// Frames about 150 m round a place, with all detail loaded.
fn go_to(editor: &mut Editor, at: DVec2) {
    editor.frame_rect(Rect::at(at).grown(60.0));
    editor.finish_building();
}

fn hover(editor: &mut Editor, at: DVec2) {
    editor.point_at(editor.camera.view().pixel(at.extend(editor.frame().settled.ground.height(at))));
}

fn until_built(editor: &mut Editor, gesture: impl FnOnce(&mut Editor)) -> f64 {
    let work = || {
        gesture(editor);
        editor.finish_building();
    };
    timed(work).1
}

/// The time of each step of a drag; none if something else was in the way of the press.
fn drag(editor: &mut Editor, id: FeatureId, at: DVec2) -> Vec<f64> {
    go_to(editor, at);
    editor.selected = Selected { features: vec![id], point: None };
    hover(editor, at);
    editor.input(Input::Press { extend: false });
    let steps: Vec<f64> =
        (1..=STEPS).map(|step| until_built(editor, |editor| hover(editor, at + STEP_M * f64::from(step)))).collect();
    let has_moved = editor.frame().shown.scene.get(id) != editor.scene().get(id);
    editor.input(Input::Cancel);
    if has_moved { steps } else { Vec::new() }
}

fn summary(what: &str, mut times: Vec<f64>) -> Row {
    (
        what.into(),
        format!("median {:.2} ms, 95% within {:.2} ms", percentile(&mut times, 0.5), percentile(&mut times, 0.95)),
    )
}

pub fn measure(project: &Project, seed: u64) -> Vec<Row> {
    let (mut random, inside) = (Rng::with_seed(seed), project.terrain.extent().grown(-100.0));
    let (mut uses, mut houses) = (std::collections::BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (id, feature) in project.scene.features() {
        match feature {
            Feature::Road(_) => {
                feature.points().for_each(|at| uses.entry(at.to_array().map(f64::to_bits)).or_default().push((id, at)))
            }
            Feature::House(house) if house.fit == Fit::Flatten => houses.push((id, feature.bounds().centre())),
            _ => {}
        }
    }
    let [points, junctions] = [false, true]
        .map(|shared| uses.values().filter(|roads| (roads.len() > 1) == shared).map(|roads| roads[0]).collect());
    let mut choose = |all: Vec<(FeatureId, DVec2)>| {
        random.choose_multiple(all.into_iter().filter(|(_, at)| inside.contains(*at)), PLACES)
    };
    let groups = [
        ("drag a road point", choose(points)),
        ("drag a junction", choose(junctions)),
        ("drag a flattened house", choose(houses)),
    ];

    let mut editor = Editor::new(project.clone(), None, dvec2(1920.0, 1080.0), || {});
    editor.settings.fit = Fit::Flatten;
    let mut rows: Vec<Row> = Vec::new();
    for (what, places) in groups.iter().filter(|(_, places)| !places.is_empty()) {
        rows.push(summary(what, places.iter().flat_map(|&(id, at)| drag(&mut editor, id, at)).collect()));
    }
    let mut times: [Vec<f64>; 5] = Default::default();
    for &(_, at) in groups.iter().flat_map(|(_, places)| places) {
        editor.choose_tool(ToolKind::Road);
        go_to(&mut editor, at);
        times[0].push(timed(|| editor.ground_under(editor.camera.size_px / 2.0)).1);
        times[1].push(timed(|| hover(&mut editor, at)).1);
        editor.choose_tool(ToolKind::Select);
        times[2].push(timed(|| [Input::Press { extend: false }, Input::Release].map(|input| editor.input(input))).1);
        editor.choose_tool(ToolKind::House);
        times[3].push(until_built(&mut editor, |editor| editor.input(Input::Press { extend: false })));
        times[4].push(until_built(&mut editor, Editor::undo));
    }
    rows.extend(
        ["pick", "snap", "select", "add a flattened house", "undo it"]
            .into_iter()
            .zip(times)
            .map(|(what, times)| summary(what, times)),
    );
    rows
}
