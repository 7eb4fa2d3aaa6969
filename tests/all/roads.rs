//! Profiles, junctions, bridges and tunnels.

use glam::{DVec2, DVec3, dvec2};
use hilltown::scene::{Road, RoadClass, Structure};
use hilltown::surfaces::{Kind, Trouble};

use crate::support::*;

fn grades(stations: &[DVec3]) -> impl Iterator<Item = (DVec3, f64)> {
    let steps = stations.windows(2).map(|step| (step[0], step[1] - step[0]));
    steps
        .filter(|(_, step)| step.truncate().length() > 1.0)
        .map(|(at, step)| (at, step.z.abs() / step.truncate().length()))
}

fn spanning(points: &[(f64, f64)], span: usize, structure: Structure) -> Road {
    let mut road = road(points);
    road.points[span].onward = structure;
    road
}

#[test]
fn a_grade_limit_is_met_where_little_earth_allows() {
    let mut project = project(1.0, |at| ((at.x - 110.0) * 0.3).clamp(0.0, 6.0));
    let id = project.scene.add(Road { max_grade: Some(8.0), ..road(&[(10.0, 120.0), (230.0, 120.0)]) });
    let built = project.build();
    assert!(grades(&stations(&built, id)).all(|(_, grade)| grade <= 0.08));
    assert_eq!(problem_codes(&built), [""; 0]);
}

#[test]
fn every_stretch_over_its_limit_is_built_and_listed() {
    let mut project = project(2.0, |at| 0.25 * at.x.min(140.0));
    let id = project.scene.add(Road { class: RoadClass::Primary, ..road(&[(10.0, 120.0), (230.0, 120.0)]) });
    let built = project.build();
    let listed = |at: DVec3| {
        let covers = |trouble: &Trouble| matches!(trouble, Trouble::TooSteep { ends, .. } if (ends[0].x..ends[1].x).contains(&at.x));
        built.ground.surfaces.problems_of(id).any(|problem| covers(&problem.trouble))
    };
    let steep: Vec<DVec3> =
        grades(&stations(&built, id)).filter(|(_, grade)| *grade > 0.101).map(|(at, _)| at).collect();
    assert!(!steep.is_empty() && steep.into_iter().all(listed));
    assert_eq!(built.ground.face_at(dvec2(70.0, 120.0)).kind, Kind::Road);
}

#[test]
fn pins_hold_in_the_open_at_an_end_and_in_a_junction() {
    let mut project = project(1.0, rolling);
    let mut main = road(&[(20.0, 120.0), (70.0, 120.0), (150.0, 120.0), (220.0, 120.0)]);
    main.points.iter_mut().take(3).for_each(|point| point.pin = Some(rolling(point.at()) + 2.5));
    project.scene.add(main.clone());
    project.scene.add(road(&[(150.0, 120.0), (150.0, 200.0)]));
    let ground = project.build().ground;
    main.points
        .iter()
        .take(3)
        .for_each(|point| assert_near(ground.height(point.at() + dvec2(0.01, 0.0)), point.pin.unwrap(), 0.01));
}

#[test]
fn an_existing_road_moves_no_earth_and_sets_the_height_of_one_that_joins_it() {
    let mut project = project(1.0, rolling);
    project.scene.add(Road { existing: true, ..road(&[(20.0, 120.0), (120.0, 120.0), (220.0, 120.0)]) });
    assert_eq!(project.build().ground.volumes(&Default::default()).unwrap(), Default::default());
    let new = project.scene.add(road(&[(120.0, 120.0), (125.0, 220.0)]));
    let built = project.build();
    for at in [dvec2(120.0, 120.0), dvec2(120.0, 122.9), dvec2(112.0, 122.0)] {
        assert_near(built.ground.height(at), project.terrain.height(at), 0.01);
    }
    assert_near(stations(&built, new)[0].z, rolling(DVec2::splat(120.0)), 0.001);
}

#[test]
fn a_crossroads_has_rounded_corners_and_one_smooth_surface() {
    let mut project = project(1.0, |at| 0.15 * at.x + 0.04 * at.y);
    project.scene.add(road(&[(20.0, 120.0), (120.0, 120.0), (220.0, 120.0)]));
    project.scene.add(road(&[(120.0, 20.0), (120.0, 120.0), (120.0, 220.0)]));
    let ground = project.build().ground;
    assert_eq!(ground.surfaces.junction_count(), 1);
    for corner in [dvec2(1.0, 1.0), dvec2(-1.0, 1.0), dvec2(1.0, -1.0), dvec2(-1.0, -1.0)] {
        assert_eq!([3.5, 4.6].map(|out| ground.face_at(corner * out + 120.0).kind), [Kind::Junction, Kind::Terrain]);
    }
    let mesh = whole_mesh(&ground);
    for [a, b, c] in mesh.faces.iter().filter(|face| face.kind == Kind::Junction).map(|face| mesh.triangle(face)) {
        let normal = (b - a).cross(c - a);
        assert!(normal.z < 0.05 || normal.truncate().length() / normal.z < 0.25, "a face at {a} faces {normal}");
    }
}

#[test]
fn hairpins_tighter_than_the_road_and_roads_that_double_back_stay_paved() {
    for gap in [0.0, 1.0, 4.0] {
        let mut project = project(1.0, |at| 0.1 * at.y);
        project.scene.add(Road {
            width: Some(8.0),
            ..road(&[(20.0, 110.0), (150.0, 120.0), (150.0, 120.0 + gap), (20.0, 135.0)])
        });
        let ground = project.build().ground;
        for angle in (0..36).map(|i| f64::from(i) * 10f64.to_radians()) {
            assert_eq!(
                ground.face_at(dvec2(148.7, 120.0 + gap / 2.0) + DVec2::from_angle(angle) * 3.2).kind,
                Kind::Junction,
                "gap {gap}"
            );
        }
    }
}

#[test]
fn streets_side_by_side_at_different_levels_do_not_tilt_each_other() {
    let mut project = project(1.0, |at| if at.y > 123.5 { 9.0 } else { 0.0 });
    for (y, away) in [(119.0, 60.0), (128.0, 190.0)] {
        project.scene.add(road(&[(20.0, y), (120.0, y), (220.0, y)]));
        project.scene.add(road(&[(120.0, y), (120.0, away)]));
    }
    let ground = project.build().ground;
    assert_near(ground.height(dvec2(120.0, 121.5)), 0.0, 0.01);
    assert_near(ground.height(dvec2(120.0, 126.0)), 9.0, 0.01);
}

#[test]
fn a_bridge_or_a_tunnel_clears_the_road_it_crosses_and_leaves_it_alone() {
    for (structure, sign) in [(Structure::Bridge, 1.0), (Structure::Tunnel, -1.0)] {
        let mut project = project(1.0, |_| 50.0);
        let crossed = project.scene.add(road(&[(120.0, 10.0), (120.0, 120.0), (120.0, 230.0)]));
        let mut span =
            spanning(&[(5.0, 120.0), (95.0, 120.0), (120.0, 120.0), (145.0, 120.0), (235.0, 120.0)], 1, structure);
        span.points[2].onward = structure;
        let span = project.scene.add(span);
        let built = project.build();
        let middle = stations(&built, span).into_iter().find(|station| station.x == 120.0).unwrap();
        assert!((middle.z - 50.0) * sign >= 5.0, "{middle}");
        assert!(stations(&built, crossed).iter().all(|station| station.z == 50.0));
        assert_eq!((built.ground.surfaces.junction_count(), problem_codes(&built)), (0, vec![]));
        assert_eq!(
            (built.ground.face_at(dvec2(110.0, 120.0)).kind, built.ground.height(dvec2(110.0, 120.0))),
            (Kind::Terrain, 50.0)
        );
    }
}

#[test]
fn a_bridge_that_cannot_clear_a_road_is_listed() {
    let mut project = project(1.0, |_| 50.0);
    project.scene.add(road(&[(120.0, 10.0), (120.0, 230.0)]));
    let mut bridge = spanning(&[(105.0, 120.0), (135.0, 120.0)], 0, Structure::Bridge);
    bridge.points.iter_mut().for_each(|point| point.pin = Some(50.0));
    project.scene.add(bridge);
    assert!(problem_codes(&project.build()).contains(&"low-clearance"));
}

#[test]
fn a_node_inside_a_bridge_does_not_drop_into_the_valley() {
    let mut project = project(2.0, |at| (at.x - 120.0).abs().min(60.0) * 0.5);
    let first = project.scene.add(spanning(&[(10.0, 120.0), (50.0, 120.0), (120.0, 120.0)], 1, Structure::Bridge));
    project.scene.add(spanning(&[(120.0, 120.0), (190.0, 120.0), (230.0, 120.0)], 0, Structure::Bridge));
    assert_near(stations(&project.build(), first).last().unwrap().z, 30.0, 0.4);
}
