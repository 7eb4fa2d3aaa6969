//! Pads, slopes and walls.

use glam::dvec2;
use hilltown::scene::{Area, Fit, House, Overrides};
use hilltown::surfaces::Kind;

use crate::support::*;

#[test]
fn slopes_keep_their_angle_and_volume_on_fine_and_coarse_dems() {
    for (cell_m, level, run) in
        [1.0, 30.0, 80.0].into_iter().flat_map(|cell| [(cell, 4.0, 1.5), (cell, -4.0, 1.0), (cell, 1.0, 3.0)])
    {
        let mut project = project(cell_m, |_| 0.0);
        let earthworks = Overrides { fill_slope: Some(run), ..Overrides::default() };
        project.scene.add(House { base: Some(level), earthworks, ..house(100.3, 101.7, 30.0, 20.0, Fit::Flatten) });
        let (ground, depth) = (project.build().ground, f64::abs(level));
        for (edge, outward) in [(dvec2(100.3, 111.0), dvec2(-1.0, 0.0)), (dvec2(117.0, 121.7), dvec2(0.0, 1.0))] {
            let [near, far] = [0.1, 0.9].map(|share| ground.height(edge + outward * share * depth * run));
            assert_near((near - far).abs() / (0.8 * depth * run) * run, 1.0, 0.02);
            assert_near(ground.height(edge + outward * (depth * run + 0.2)), 0.0, 0.05);
        }
        let exact =
            depth * (30.0 * 20.0 + 100.0 * depth * run / 2.0 + std::f64::consts::PI * (depth * run).powi(2) / 3.0);
        assert_near(
            (ground.volumes(&Default::default()).unwrap().fill_m3
                + ground.volumes(&Default::default()).unwrap().cut_m3)
                / exact,
            1.0,
            0.01,
        );
    }
}

#[test]
fn a_pad_balances_cut_and_fill_and_leaves_its_courtyard() {
    let mut project = project(1.0, |at| 100.0 + 0.1 * at.x);
    let id = project
        .scene
        .add(House::new(vec![rectangle(40.0, 40.0, 40.0, 30.0), rectangle(50.0, 50.0, 20.0, 10.0)], Fit::Flatten));
    let ground = project.build().ground;
    assert_eq!(ground.surfaces.building(id).unwrap().pad_level, Some(106.0));
    assert_eq!([dvec2(45.0, 45.0), dvec2(60.0, 55.0)].map(|at| ground.face_at(at).kind), [Kind::Pad, Kind::Terrain]);
}

#[test]
fn houses_on_an_area_share_its_base_with_either_fit() {
    let mut project = project(2.0, rolling);
    let area = project.scene.add(Area { outline: vec![rectangle(60.0, 60.0, 80.0, 50.0)], ..Area::default() });
    let houses =
        [(65.0, Fit::Raise), (120.0, Fit::Flatten)].map(|(x, fit)| project.scene.add(house(x, 70.0, 10.0, 8.0, fit)));
    let ground = project.build().ground;
    let level = ground.surfaces.terrace(area).unwrap().1;
    houses
        .into_iter()
        .for_each(|id| assert_near(ground.stance(ground.surfaces.building(id).unwrap()).base, level, 1e-9));
}

#[test]
fn walls_replace_slopes_on_request_and_where_there_is_no_room() {
    let mut project = project(1.0, |at| 0.3 * at.x);
    project.scene.add(House {
        earthworks: Overrides { walls: Some(true), ..Overrides::default() },
        ..house(20.0, 20.0, 20.0, 10.0, Fit::Flatten)
    });
    [100.0, 110.0].into_iter().for_each(|x| _ = project.scene.add(house(x, 150.0, 10.0, 10.0, Fit::Flatten)));
    let ground = project.build().ground;
    assert_near(ground.height(dvec2(19.9, 25.0)), 0.3 * 19.9, 1e-5);
    assert_near(ground.height(dvec2(20.1, 25.0)), 9.0, 1e-9);
    let mesh = whole_mesh(&ground);
    let walls = mesh.faces.iter().filter(|face| face.kind == Kind::Wall).map(|face| mesh.triangle(face));
    let between_pads = walls.filter(|wall| wall.iter().all(|corner| corner.x == 110.0));
    assert_near(between_pads.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum(), 3.0 * 10.0, 1e-6);
}

#[test]
fn a_pad_never_cuts_into_a_road() {
    let mut project = project(1.0, |at| 0.3 * at.y);
    project.scene.add(road(&[(20.0, 120.0), (220.0, 120.0)]));
    let alone = project.build().ground;
    project.scene.add(house(100.0, 121.0, 20.0, 20.0, Fit::Flatten));
    let ground = project.build().ground;
    for at in [dvec2(110.0, 122.5), dvec2(99.0, 122.9), dvec2(110.0, 117.1)] {
        assert_eq!(ground.face_at(at).kind, Kind::Road);
        assert_near(ground.height(at), alone.height(at), 1e-9);
    }
}

#[test]
fn a_slope_that_cannot_reach_the_ground_is_listed() {
    for (grade, expected) in [(0.3, vec![]), (0.9, vec!["slope-falls-short"])] {
        let mut project = project(1.0, |at| grade * at.x);
        project.scene.add(house(100.0, 100.0, 12.0, 8.0, Fit::Flatten));
        assert_eq!(problem_codes(&project.build()), expected);
    }
}
