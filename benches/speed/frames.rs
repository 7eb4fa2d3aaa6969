//! Frames at 1920 x 1080, on whatever adapter there is.

use glam::{DVec2, DVec3, dvec2};
use hilltown::editor::Camera;
use hilltown::geom::Range;
use hilltown::ground::Ground;
use hilltown::lod::{DEFAULT_MAX_ERROR_PX, Selection, Streamer, View};
use hilltown::project::Project;
use hilltown::render::{Gpu, Renderer, Statistics, Style};

use crate::{Row, percentile, timed};

const SIZE: DVec2 = dvec2(1920.0, 1080.0);

struct Measured {
    selection: Selection,
    statistics: Statistics,
    /// Choosing the nodes and recording the draw calls.
    cpu_ms: f64,
    frame_ms: f64,
}

fn frame(ground: &Ground, view: &View, max_error_px: f64) -> Measured {
    let (mut renderer, mut streamer) =
        (Renderer::new(Gpu::headless().expect("there is an adapter")), Streamer::default());
    let mut once = || {
        let (selection, select_ms) = timed(|| streamer.select(ground, view, max_error_px, || true));
        let (statistics, draw_ms) = timed(|| renderer.draw(&selection, view, Style::default()));
        let (_, wait_ms) = timed(|| renderer.gpu().wait());
        Measured { selection, statistics, cpu_ms: select_ms + draw_ms, frame_ms: select_ms + draw_ms + wait_ms }
    };
    // The first frame builds and uploads everything.
    let first = once();
    let (mut cpu, mut whole): (Vec<f64>, Vec<f64>) =
        (0..5).map(|_| once()).map(|frame| (frame.cpu_ms, frame.frame_ms)).unzip();
    Measured { cpu_ms: percentile(&mut cpu, 0.5), frame_ms: percentile(&mut whole, 0.5), ..first }
}

/// The most pixels between a patch and the finished ground, at points all over every patch in view.
fn worst_error_px(ground: &Ground, view: &View, selection: &Selection) -> f64 {
    let mut random = fastrand::Rng::with_seed(1);
    let patches = selection
        .nodes
        .iter()
        .filter(|node| node.in_view)
        .filter_map(|node| Some((node.content.node, node.content.patch.as_ref()?)));
    let errors = patches.flat_map(|patch| std::iter::repeat_n(patch, 24)).filter_map(|(node, patch)| {
        let rect = ground.layout().rect(node);
        let offset = rect.size() * dvec2(random.f64(), random.f64());
        let exact = view.pixel((rect.min + offset).extend(ground.height(rect.min + offset)))?;
        let drawn = view.pixel((rect.min + offset).extend(patch.height(offset)))?;
        (exact.cmpge(DVec2::ZERO).all() && exact.cmple(SIZE).all()).then(|| exact.distance(drawn))
    });
    Range::of(errors).with(0.0).high
}

pub fn measure(project: Project) -> Vec<Row> {
    let (ground, terrain, features) = (project.build().ground, &project.terrain, project.scene.features());
    let middle = terrain.extent().centre();
    let streets = features.iter().filter_map(|(id, _)| project.scene.road(*id)).flat_map(|road| road.spans());
    let [here, ahead] =
        streets.min_by(|a, b| a[0].distance(middle).total_cmp(&b[0].distance(middle))).expect("the town has a road");
    let places =
        features.iter().map(|(_, feature)| feature.bounds().centre()).filter(|&at| terrain.extent().contains(at));
    let top = places.max_by(|a, b| terrain.height(*a).total_cmp(&terrain.height(*b))).unwrap_or(middle);
    let above = |at: DVec2, height_m: f64| -> DVec3 { at.extend(ground.height(at) + height_m) };
    let views = [
        ("frame from the street", View::looking(above(here, 1.7), above(ahead, 1.7), SIZE)),
        ("frame from a hilltop", View::looking(above(top, 30.0), above(middle + 1.0, 0.0), SIZE)),
        ("frame from above", Camera::over_town(&project.scene, terrain, SIZE).view()),
    ];
    let row = |(what, view): (&str, View)| {
        let Measured {
            selection,
            statistics: Statistics { triangles, shadow_triangles, draw_calls, .. },
            cpu_ms,
            frame_ms,
        } = frame(&ground, &view, DEFAULT_MAX_ERROR_PX);
        let error_px = worst_error_px(&ground, &view, &selection);
        (
            what.into(),
            format!(
                "{triangles} triangles and {shadow_triangles} for shadows, {draw_calls} draws, {cpu_ms:.2} ms of CPU, {error_px:.1} px off; drawn in {frame_ms:.0} ms"
            ),
        )
    };
    views.into_iter().map(row).collect()
}

pub fn against_full_detail(project: Project) -> Vec<Row> {
    let (ground, view) = (project.build().ground, Camera::over_town(&project.scene, &project.terrain, SIZE).view());
    let [lod, full] = [DEFAULT_MAX_ERROR_PX, 0.0].map(|max_error_px| frame(&ground, &view, max_error_px).frame_ms);
    vec![(
        "overview against full detail".into(),
        format!("{:.0} times faster ({lod:.0} against {full:.0} ms)", full / lod),
    )]
}
