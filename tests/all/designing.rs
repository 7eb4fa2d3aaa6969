//! Routes, lots, driveways and volumes, measured on what is built.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, dvec2};
use hilltown::Progress;
use hilltown::design::{self, LotRules, RouteRules, Sides};
use hilltown::geom::{Outline, Rect};
use hilltown::ground::Volumes;
use hilltown::project::{Built, Project};
use hilltown::scene::{Area, Feature, Fit, House, Overrides, Road, RoadClass, Scene, TerrainSource};
use hilltown::terrain::{Grid, Terrain};

use crate::support::*;

fn wide(side_m: f64, height: impl Fn(DVec2) -> f64 + Sync) -> Project {
    let grid = Grid::within(Rect { min: DVec2::ZERO, max: DVec2::splat(side_m) }, DVec2::splat(2.0)).unwrap();
    Project { terrain: Terrain::from_fn(grid, height).unwrap().into(), ..project(2.0, |_| 0.0) }
}

fn with_scene(project: &Project, scene: Scene) -> Built {
    Project { scene, ..project.clone() }.build()
}

fn routed(project: &Project, places: &[(f64, f64)], road: Road, thrift: f64) -> hilltown::Result<(Built, Vec<DVec3>)> {
    let places: Vec<DVec2> = places.iter().copied().map(DVec2::from).collect();
    let rules = RouteRules { road, thrift };
    let built = with_scene(
        project,
        design::find_route(&project.scene, &project.build().ground, &places, &rules, &Progress::default())?.scene,
    );
    let mut line = stations(&built, built.scene.newest().unwrap());
    line.dedup();
    assert_eq!([line[0], line[line.len() - 1]].map(DVec3::truncate), [places[0], places[places.len() - 1]]);
    assert_keeps_limits(&built, &line, &rules.road);
    Ok((built, line))
}

/// The grade is read off the fused ground, and the radius from circles through the stations.
#[track_caller]
fn assert_keeps_limits(built: &Built, line: &[DVec3], road: &Road) {
    let plan: Vec<DVec2> = line.iter().map(|station| station.truncate()).collect();
    for &[a, b, c] in plan.array_windows() {
        let rise = (built.ground.height(c) - built.ground.height(a)).abs();
        assert!(rise <= (a.distance(b) + b.distance(c)) * road.max_grade_percent() / 100.0 + 0.01, "too steep at {b}");
        let radius = a.distance(c) / (2.0 * (b - a).angle_to(c - b).sin().abs());
        assert!(radius >= road.class.turning_radius_m() * 0.98, "a bend of {radius} m at {b}");
    }
}

fn length(line: &[DVec3]) -> f64 {
    line.array_windows().map(|[a, b]| (b - a).truncate().length()).sum()
}

fn volumes(built: &Built) -> Volumes {
    built.ground.volumes(&Progress::default()).unwrap()
}

#[test]
fn a_route_winds_up_a_uniform_slope_within_a_quarter_of_the_least_length() {
    for (side_m, angle) in [(900.0, 0.0), (420.0, 0.0), (700.0, 0.7)] {
        let (uphill, middle) = (DVec2::from_angle(angle).perp(), DVec2::splat(side_m / 2.0));
        let ends = [-150.0, 150.0].map(|along| (middle + uphill * along).round().into());
        let road = Road { max_grade: Some(8.0), ..Road::default() };
        let (built, line) = routed(&wide(side_m, |at| 0.3 * at.dot(uphill)), &ends, road, 0.4).unwrap();
        let least = (line[line.len() - 1].z - line[0].z) / 0.08;
        assert!(least > 1100.0 && length(&line) <= 1.25 * least, "{} m against {least} m", length(&line));
        assert_eq!(problem_codes(&built), [""; 0]);
    }
}

#[test]
fn routes_on_seeded_hills_keep_to_their_limits() {
    for seed in seeds(8) {
        let hills = TerrainSource::Hills { size: (900.0, 900.0), cell_size: 2.0, relief: 220.0, seed: seed as i32 };
        let (project, mut random) =
            (Project::new(hills, &Progress::default()).unwrap(), fastrand::Rng::with_seed(seed));
        let class = [RoadClass::Street, RoadClass::Secondary, RoadClass::Track, RoadClass::Primary][seed as usize % 4];
        let places = [100.0, 450.0, 800.0].map(|x| (x, f64::from(random.u32(150..750))));
        let (built, line) = routed(&project, &places, Road { class, ..Road::default() }, random.f64())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(
            line.array_windows()
                .any(|step| hilltown::geom::plane::distance_to_segment(places[1].into(), step.map(DVec3::truncate))
                    < 1.01)
        );
        assert_closed(&whole_mesh(&built.ground), built.ground.terrain.extent(), "a route");
    }
}

#[test]
fn thrift_trades_length_for_earth() {
    let project = wide(600.0, |at| 9.0 * (-(at - 300.0).length_squared() / 3000.0).exp());
    let [short, thrifty] = [0.0, 1.0].map(|thrift| {
        routed(&project, &[(100.0, 300.0), (500.0, 310.0)], Road { max_grade: Some(6.0), ..Road::default() }, thrift)
            .unwrap()
    });
    let earth = |built: &Built| volumes(built).cut_m3 + volumes(built).fill_m3;
    assert!(length(&short.1) < length(&thrifty.1) && earth(&thrifty.0) < earth(&short.0) / 2.0);
}

#[test]
fn a_route_goes_round_houses_and_water_or_says_why_it_cannot() {
    let mut project = wide(500.0, |at| ((at - dvec2(330.0, 250.0)).length() / 50.0).min(2.0));
    let wall = project.scene.add(house(140.0, 170.0, 12.0, 160.0, Fit::Raise));
    project.scene.look.water_level = Some(1.0);
    let (built, line) = routed(&project, &[(50.0, 250.0), (470.0, 250.0)], Road::default(), 0.3).unwrap();
    assert!(line.iter().all(|station| built.ground.terrain.height(station.truncate()) > 1.0));
    assert!(built.ground.surfaces.problems_of(wall).next().is_none());

    let refusal = |project: &Project, end| {
        routed(project, &[(50.0, 250.0), end], Road::default(), 0.3).err().unwrap().to_string()
    };
    assert_eq!(refusal(&project, (330.0, 250.0)), "point 2 is under water");
    assert_eq!(refusal(&project, (146.0, 250.0)), "point 2 is inside a building");
    let cliff = wide(300.0, |at| (at.x - 150.0).clamp(0.0, 10.0) * 8.0);
    assert!(refusal(&cliff, (250.0, 250.0)).contains("too steep or too tight to climb 80 m"));
    let mut river = wide(300.0, |at| ((at.x - 150.0).abs() / 20.0).min(2.0));
    river.scene.look.water_level = Some(1.0);
    assert!(refusal(&river, (250.0, 250.0)).contains("water lies between"));
}

#[test]
fn rerouting_mends_the_steep_part_and_keeps_the_junctions() {
    let mut project = wide(600.0, |at| 0.25 * (at.y - 200.0).clamp(0.0, 200.0));
    let steep = project.scene.add(road(&[(300.0, 80.0), (300.0, 150.0), (300.0, 480.0)]));
    project.scene.add(road(&[(300.0, 150.0), (420.0, 150.0)]));
    let before = project.build();
    assert!(problem_codes(&before).contains(&"too-steep"));
    let proposal =
        design::reroute(&project.scene, &before.ground, steep, dvec2(300.0, 300.0), 0.4, &Progress::default()).unwrap();
    let after = with_scene(&project, proposal.scene);
    assert_eq!((problem_codes(&after), after.ground.surfaces.junction_count()), (vec![], 1));
}

fn houses(scene: &Scene) -> Vec<&House> {
    scene
        .features()
        .into_iter()
        .filter_map(|(_, feature)| if let Feature::House(house) = feature { Some(house) } else { None })
        .collect()
}

#[test]
fn houses_face_the_street_keep_clear_and_take_their_fit_from_the_slope() {
    let mut project = wide(500.0, |at| (at.y - 250.0) * (at.x / 800.0));
    let street = project.scene.add(road(&[(20.0, 250.0), (120.0, 250.0), (480.0, 250.0)]));
    project.scene.add(road(&[(120.0, 250.0), (120.0, 290.0)]));
    project.scene.add(house(60.0, 258.0, 10.0, 10.0, Fit::Raise));
    let rules = LotRules { sides: Sides::Left, flatten_below: 20.0, steepest: 40.0, ..LotRules::default() };
    let built = with_scene(
        &project,
        design::line_streets(&project.scene, &project.build().ground, &[street], &rules, &Progress::default())
            .unwrap()
            .scene,
    );
    let all = houses(&built.scene);
    assert!(all.len() > 12 && problem_codes(&built).is_empty());
    for (index, house) in all.iter().enumerate().skip(1) {
        let (ring, bounds) = (&house.outline[0], Rect::of(house.outline[0].iter().copied()));
        assert_eq!([ring[0].y, ring[1].y], [258.0; 2], "its front is 5 m from the street's edge");
        assert!(bounds.centre().x < 330.0 && (bounds.max.x < 113.0 || bounds.min.x > 127.0));
        assert!((bounds.centre().x - 160.0).abs() < 15.0 || (house.fit == Fit::Flatten) == (bounds.centre().x < 160.0));
        assert!(
            all[..index].iter().all(|other| !Outline::of(vec![house.outline.clone()]).is_within(4.7, &other.outline))
        );
    }
}

#[test]
fn driveways_meet_the_street_and_the_pad_without_changing_either() {
    let mut project = project(1.0, |at| 0.08 * at.x + 0.1 * at.y);
    let street = project.scene.add(Road { curved: true, ..road(&[(10.0, 100.0), (120.0, 130.0), (230.0, 110.0)]) });
    let (before, rules) = (project.build(), LotRules { driveways: true, ..LotRules::default() });
    let proposal =
        design::line_streets(&project.scene, &before.ground, &[street], &rules, &Progress::default()).unwrap();
    let built = with_scene(&project, proposal.scene);
    assert_eq!(stations(&built, street), stations(&before, street));
    assert_closed(&whole_mesh(&built.ground), built.ground.terrain.extent(), "driveways");
    let driveways: Vec<u32> = built
        .scene
        .features()
        .iter()
        .map(|(id, _)| *id)
        .filter(|&id| built.scene.road(id).is_some_and(|road| road.driveway))
        .collect();
    assert!(driveways.len() > 15 && driveways.len() == proposal.labels.len() && problem_codes(&built).is_empty());
    for id in driveways {
        let (line, pad) = (stations(&built, id), built.ground.surfaces.building(id - 1).unwrap().pad_level);
        assert_near(line[0].z, before.ground.height(line[0].truncate()), 0.01);
        assert_eq!(Some(line[line.len() - 1].z), pad);
        line.iter().for_each(|station| assert_near(built.ground.height(station.truncate()), station.z, 0.05));
    }
}

#[test]
fn an_area_is_filled_and_terraced_in_steps() {
    let (project, ring) = (
        project(1.0, |at| 0.15 * at.y),
        vec![dvec2(30.0, 30.0), dvec2(200.0, 40.0), dvec2(180.0, 190.0), dvec2(50.0, 160.0)],
    );
    let rules = LotRules { terraces: true, ..LotRules::default() };
    let built = with_scene(
        &project,
        design::fill_area(&project.scene, &project.build().ground, &ring, &rules, &Progress::default()).unwrap().scene,
    );
    let (all, outline) = (houses(&built.scene), Outline::of(vec![vec![ring]]));
    assert!(all.len() > 40 && problem_codes(&built).is_empty());
    assert!(all.iter().flat_map(|house| &house.outline[0]).all(|&corner| outline.contains(corner)));
    let mut levels: Vec<i64> = all
        .iter()
        .map(|house| (built.ground.height(house.outline[0][0].midpoint(house.outline[0][2])) * 100.0).round() as i64)
        .collect();
    levels.dedup();
    assert!(levels.len() >= 7 && levels.array_windows().all(|[low, high]| (high - low - 255).abs() <= 1), "{levels:?}");
}

#[test]
fn volumes_match_closed_forms() {
    let close = |actual: f64, expected: f64| assert_near(actual, expected, expected * 0.005);
    for cell_m in [1.0, 2.0] {
        // A walled pad on a plane cuts one wedge and fills another.
        let mut plane = project(cell_m, |at| 0.2 * at.x);
        let walls = Overrides { walls: Some(true), ..Overrides::default() };
        plane.scene.add(Area {
            outline: vec![rectangle(100.3, 80.7, 40.0, 30.0)],
            earthworks: walls,
            ..Area::default()
        });
        let found = volumes(&plane.build());
        [(found.cut_m3, 1200.0), (found.fill_m3, 1200.0), (found.wall_m2, 2.0 * 30.0 * 4.0 + 4.0 * 40.0)]
            .into_iter()
            .for_each(|(a, b)| close(a, b));

        // On flat ground, a pad and a road each make a prism with sloped sides and conical corners.
        let mound = |length: f64, width: f64, height: f64| {
            length * width * height + (length + width) * 1.5 * height.powi(2) + PI * 2.25 * height.powi(3) / 3.0
        };
        let mut flat = project(cell_m, |_| 10.0);
        let pad = flat.scene.add(Area {
            outline: vec![rectangle(50.3, 150.7, 40.0, 30.0)],
            base: Some(13.0),
            ..Area::default()
        });
        let mut bank = road(&[(20.5, 40.2), (220.5, 70.2)]);
        bank.points.iter_mut().for_each(|point| point.pin = Some(13.0));
        (1..100).rev().for_each(|i| {
            bank.points.insert(
                1,
                hilltown::scene::RoadPoint {
                    pin: Some(13.0),
                    ..hilltown::scene::RoadPoint::new(dvec2(20.5, 40.2) + dvec2(2.0, 0.3) * f64::from(i))
                },
            )
        });
        let bank = flat.scene.add(bank);
        let built = flat.build();
        let fill =
            |id: u32| design::earth_moved_by(&built.scene, &built.ground, &[id], &Progress::default()).unwrap().fill_m3;
        close(fill(pad), mound(40.0, 30.0, 3.0));
        close(fill(bank), mound(200.0f64.hypot(30.0), 6.0, 3.0));
        assert_near(fill(pad) + fill(bank), volumes(&built).fill_m3, 1e-6);
    }
}

#[test]
fn balancing_counts_the_slopes_and_both_fits_are_priced() {
    let mut project = project(1.0, |at| 0.35 * at.x);
    let id = project.scene.add(house(100.0, 100.0, 20.0, 12.0, Fit::Flatten));
    let (built, progress) = (project.build(), Progress::default());
    let [raised, flattened] = design::both_fits(&built.scene, &built.ground, id, &progress).unwrap().unwrap();
    assert_near(raised.foundation_m, 7.0, 0.01);
    assert_eq!((raised.volumes, flattened.volumes), (Volumes::default(), volumes(&built)));
    assert!(flattened.volumes.fill_m3 > 1.2 * flattened.volumes.cut_m3);
    let neighbour = project.scene.add(house(124.0, 104.0, 14.0, 12.0, Fit::Flatten));
    let built = with_scene(
        &project,
        design::balance(&project.scene, &project.build().ground, &[id, neighbour], &progress).unwrap(),
    );
    for id in [id, neighbour] {
        let balanced = design::earth_moved_by(&built.scene, &built.ground, &[id], &progress).unwrap();
        assert_near(balanced.cut_m3, balanced.fill_m3, balanced.fill_m3 * 0.005);
    }
}
