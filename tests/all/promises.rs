//! The six promises of docs/architecture.md, on seeded random scenes.

use std::collections::HashMap;

use glam::{DVec2, UVec2};
use hilltown::geom::{Outline, Range, Rect, plane};
use hilltown::ground::{Ground, Mesh};
use hilltown::project::{Built, Project};
use hilltown::scene::{Feature, Fit, History, House, Road, Structure};
use hilltown::surfaces::{Kind, Solver};
use hilltown::terrain::{Brush, Stroke};

use crate::support::*;

fn random_scene(seed: u64) -> Built {
    let (mut scatter, mut project) = Scatter::new(seed);
    scatter.fill(&mut project.scene, 30);
    project.build()
}

#[test]
fn the_ground_is_closed_and_pads_and_pavement_have_no_steps() {
    for seed in seeds(60) {
        let built = random_scene(seed);
        let mesh = whole_mesh(&built.ground);
        assert_closed(&mesh, built.ground.terrain.extent(), &format!("seed {seed}"));
        assert_pads_level_and_pavement_whole(&built, &mesh, seed);
    }
}

fn assert_pads_level_and_pavement_whole(built: &Built, mesh: &Mesh, seed: u64) {
    let (surfaces, mut paved) = (&built.ground.surfaces, HashMap::new());
    for (face, corner) in mesh.faces.iter().flat_map(|face| mesh.triangle(face).map(|corner| (face, corner))) {
        if face.kind == Kind::Pad {
            let level = surfaces
                .terrace(face.feature)
                .map(|(_, level)| *level)
                .or_else(|| surfaces.building(face.feature)?.pad_level);
            assert_eq!(Some(corner.z), level, "seed {seed}: pad {} at {corner}", face.feature);
        } else if matches!(face.kind, Kind::Road | Kind::Junction) {
            let height = *paved.entry(corner.truncate().to_array().map(f64::to_bits)).or_insert(corner.z);
            assert_eq!(height, corner.z, "seed {seed}: pavement has a ledge at {corner}");
        }
    }
}

#[test]
fn roads_are_paved_level_across_and_meet_at_one_height() {
    for seed in seeds(36) {
        let Built { scene, ground } = &random_scene(seed);
        let (inside, mut ends) = (ground.terrain.extent().grown(-8.0), HashMap::new());
        for (id, road) in
            scene.features().into_iter().filter_map(|(id, _)| Some((id, scene.road(id).filter(|road| !road.driveway)?)))
        {
            for line in ground.surfaces.centrelines(id) {
                for end in [line.stations[0], line.stations[line.stations.len() - 1]] {
                    let height = *ends.entry(end.truncate().to_array().map(f64::to_bits)).or_insert(end.z);
                    assert!(
                        (height - end.z).abs() < 0.01,
                        "seed {seed}: road {id} ends at {end}, and another at {height}"
                    );
                }
                let steps = line
                    .stations
                    .windows(2)
                    .filter(|step| line.structure == Structure::Ground && step[0].distance(step[1]) > 0.5);
                for (middle, forward) in
                    steps.map(|step| (step[0].midpoint(step[1]), (step[1] - step[0]).truncate().normalize()))
                {
                    let across =
                        [-0.4, 0.0, 0.4].map(|share| middle.truncate() + forward.perp() * share * road.width_m());
                    if !inside.contains(middle.truncate()) {
                        continue;
                    }
                    let faces = across.map(|at| ground.face_at(at));
                    assert!(
                        matches!(faces[1].kind, Kind::Road | Kind::Junction),
                        "seed {seed}: road {id} is bare at {middle}"
                    );
                    if !road.existing && faces.iter().all(|face| face.kind == Kind::Road && face.feature == id) {
                        let heights = Range::of(across.map(|at| ground.height(at))).with(middle.z);
                        assert!(
                            heights.length() < 0.15,
                            "seed {seed}: road {id} tilts by {} m at {middle}",
                            heights.length()
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_raised_house_stands_on_the_highest_ground_and_reaches_the_lowest() {
    for seed in seeds(24) {
        let Built { scene, ground } = &random_scene(seed);
        let buildings = scene.features().into_iter().filter_map(|(id, _)| ground.surfaces.building(id));
        for building in buildings.filter(|building| building.pad_level.is_none()) {
            let (stance, outline) = (ground.stance(building), &building.outline);
            let area = outline.bounds.intersection(ground.terrain.extent());
            let samples =
                (0..1600).map(|i| area.min + area.size() * (UVec2::new(i % 40, i / 40).as_dvec2() + 0.5) / 40.0);
            let is_inside = |at: &DVec2| {
                outline.contains(*at) && outline.edges().all(|edge| plane::distance_to_segment(*at, edge) > 0.002)
            };
            let under = Range::of(samples.filter(is_inside).map(|at| ground.height(at)));
            assert!(
                under.high <= stance.base + 1e-6 && stance.foundation <= under.low + 1e-6,
                "seed {seed}: {stance:?} on {under:?}"
            );
        }
    }
}

#[test]
fn a_peak_between_the_corners_sets_a_raised_floor() {
    let mut project = project(1.0, |at| 300.0 + 0.2 * at.x + if at == DVec2::splat(120.0) { 4.0 } else { 0.0 });
    let id = project.scene.add(house(112.5, 113.5, 16.0, 14.0, Fit::Raise));
    let ground = project.build().ground;
    let stance = ground.stance(ground.surfaces.building(id).unwrap());
    assert_near(stance.base, 328.0, 1e-6);
    assert_near(stance.foundation, 322.5, 1e-3);
    assert_eq!(ground.volumes(&Default::default()).unwrap(), Default::default());
}

#[test]
fn far_ground_keeps_its_bits_and_deleting_restores_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(18) {
        let (mut scatter, mut project) = Scatter::new(seed);
        let heights = |built: &Built| bits(&read_heights(&export(built, &folder.path().join("out.tif"))));
        let (bare, natural) = (project.scene.clone(), heights(&project.build()));
        scatter.fill(&mut project.scene, 4);
        let mut solver = Solver::new(project.terrain.clone());
        let built = Built {
            scene: project.scene.clone(),
            ground: Ground::bare(project.terrain.clone()).solved(&mut solver, &project.scene),
        };
        let shapes = built.ground.surfaces.shapes_near(project.terrain.extent());
        let grid = project.terrain.grid;
        for (index, _) in
            (0..).zip(heights(&built).iter().zip(&natural)).filter(|(_, (built, natural))| built != natural)
        {
            let at = grid.position(UVec2::new(index % grid.nodes.x, index / grid.nodes.x));
            let is_near = |ring: &Vec<DVec2>| {
                hilltown::geom::ring_edges(ring).any(|edge| plane::distance_to_segment(at, edge) <= 30.0)
                    || Outline::from_rings(std::slice::from_ref(ring)).0.contains(at)
            };
            assert!(shapes.iter().flat_map(|shape| &shape.rings).any(is_near), "seed {seed}: the node at {at} moved");
        }
        let emptied = Built { ground: built.ground.solved(&mut solver, &bare), scene: bare };
        assert!(heights(&emptied) == natural && emptied.ground.shaped_tiles().is_empty(), "seed {seed}");
    }
}

fn random_edit(scatter: &mut Scatter, history: &mut History) {
    let mut scene = history.scene().clone();
    let ids: Vec<u32> = scene.features().iter().map(|(id, _)| *id).collect();
    let id = scatter.random.choice(ids).unwrap_or_default();
    let (shift, width) = (scatter.offset(6.0), scatter.between(2.0, 14.0));
    match scatter.random.u8(..14) {
        12 | 13 => {
            let (brush, start) = (
                [Brush::Raise(3.0), Brush::Lower(2.0), Brush::Smooth, Brush::Level(310.0)][scatter.random.usize(..4)],
                scatter.point(None, 0.0),
            );
            scene.add_stroke(Stroke { brush, radius: width * 2.0, points: vec![start, start + shift * 5.0] });
        }
        0 | 1 => return history.undo(),
        2 => return history.redo(),
        3 | 4 => scatter.fill(&mut scene, 1),
        5 => scene.remove(id),
        6 => scene.change(id, |feature| feature.move_points(|point| point + shift)),
        7 => scene.change_road(id, |road| road.width = Some(width)),
        8 if width < 4.0 => scene.earthworks.reach = width * 10.0,
        _ => {
            let from = scene.get(id).and_then(|feature| scatter.random.choice(feature.points().collect::<Vec<_>>()));
            let to = scatter.point(from, 20.0);
            let ids: Vec<u32> = scene.features().iter().map(|(id, _)| *id).collect();
            ids.into_iter().for_each(|id| {
                scene.change(id, |feature| feature.move_points(|point| if Some(point) == from { to } else { point }))
            });
        }
    }
    history.commit("edit", scene);
}

#[test]
fn edits_and_undos_give_exactly_what_a_full_rebuild_on_one_thread_gives() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    // The last ones have features beyond the rim that feel edits on it.
    for seed in seeds(12).chain([19, 43, 79]) {
        let (mut scatter, mut project) = Scatter::new(seed);
        scatter.fill(&mut project.scene, 22);
        let (mut history, mut solver) = (History::new(project.scene.clone()), Solver::new(project.terrain.clone()));
        let mut ground = Ground::bare(project.terrain.clone());
        for step in 0..25 {
            random_edit(&mut scatter, &mut history);
            ground = ground.solved(&mut solver, history.scene());
            let fresh =
                one_thread.install(|| Project { scene: history.scene().clone(), ..project.clone() }.build().ground);
            for (id, feature) in history.scene().features() {
                assert!(
                    ground.surfaces.parts(id) == fresh.surfaces.parts(id),
                    "seed {seed}, step {step}: feature {id} differs: {feature:?}"
                );
            }
            assert_eq!(ground.surfaces.problems(), fresh.surfaces.problems(), "seed {seed}, step {step}");
            assert_eq!(ground.surfaces.junction_count(), fresh.surfaces.junction_count(), "seed {seed}, step {step}");
            // `tile` takes what the cache holds, so this also shows that no stale tile is kept.
            for node in ground.layout().nodes_in(ground.terrain.extent(), 0) {
                assert!(*ground.tile(node) == fresh.fuse(node), "seed {seed}, step {step}: tile {node:?} differs");
            }
        }
    }
}

#[test]
fn an_edit_rebuilds_only_the_tiles_that_it_reaches() {
    let mut project = project(1.0, rolling);
    let moved = project.scene.add(house(20.0, 20.0, 10.0, 8.0, Fit::Flatten));
    project.scene.add(road(&[(10.0, 200.0), (230.0, 190.0)]));
    let mut solver = Solver::new(project.terrain.clone());
    let before = Ground::bare(project.terrain.clone()).solved(&mut solver, &project.scene);
    project.scene.change(moved, |house| house.move_points(|point| point + 1.0));
    let after = before.solved(&mut solver, &project.scene);
    for node in before.layout().nodes_in(before.terrain.extent(), 0) {
        let is_reached = before.layout().rect(node).overlaps(Rect::from_sides([0.0, 0.0, 62.0, 60.0]));
        let (old, new) = (before.tile(node), after.tile(node));
        assert!(std::sync::Arc::ptr_eq(&old, &new) || is_reached, "{node:?} was rebuilt");
        assert!(*new == after.fuse(node), "{node:?} is out of date");
    }
}

#[test]
fn bad_features_are_listed_and_stop_nothing() {
    let mut project = project(2.0, rolling);
    project.scene.add(road(&[(20.0, 120.0), (220.0, 125.0)]));
    project.scene.add(house(60.0, 60.0, 10.0, 8.0, Fit::Flatten));
    let sound = whole_mesh(&project.build().ground);
    let bad: [Feature; 8] = [
        road(&[(f64::NAN, 0.0), (50.0, 50.0)]).into(),
        road(&[(1e300, 0.0), (50.0, 50.0)]).into(),
        road(&[(50.0, 50.0)]).into(),
        road(&[]).into(),
        Road { width: Some(10_000.0), ..road(&[(0.0, 0.0), (50.0, 50.0)]) }.into(),
        house(10.0, 10.0, 0.0, 5.0, Fit::Flatten).into(),
        House::new(Vec::new(), Fit::Flatten).into(),
        house(900.0, 900.0, 5.0, 5.0, Fit::Flatten).into(),
    ];
    let ids = bad.map(|feature| project.scene.add(feature));
    let built = project.build();
    assert_eq!(built.ground.surfaces.problems().iter().map(|problem| problem.feature).collect::<Vec<_>>(), ids);
    assert!(built.ground.surfaces.problems().iter().all(|problem| problem.at.is_finite()));
    assert!(whole_mesh(&built.ground) == sound);
}
