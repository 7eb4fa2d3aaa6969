//! Generates the scenes in `scenes/` with the design tools: `cargo run --release --example samples`.

use std::path::Path;

use glam::{DVec2, DVec3, dvec2};
use hilltown::design::{self, LotRules, Proposal, RouteRules, Sides, junctions};
use hilltown::editor::Camera;
use hilltown::ground::Ground;
use hilltown::models::HouseType;
use hilltown::project::{self, Project};
use hilltown::scene::{FeatureId, Road, RoadClass, Scene, Structure, TerrainSource, Viewpoint, Wood};
use hilltown::{Progress, Result};

type Points<'a> = &'a [(f64, f64)];

fn points(list: Points) -> Vec<DVec2> {
    list.iter().copied().map(DVec2::from).collect()
}

fn rules(types: &[&str]) -> LotRules {
    let types = HouseType::built_in().iter().filter(|kind| types.contains(&&*kind.style.kind)).cloned().collect();
    LotRules { types, ..LotRules::default() }
}

struct Town(Project);

impl Town {
    fn on_hills(side_m: f64, cell_size: f64, relief: f64, seed: i32) -> Result<Self> {
        Project::new(TerrainSource::Hills { size: (side_m, side_m), cell_size, relief, seed }, &Progress::default())
            .map(Self)
    }

    fn accept(&mut self, propose: impl FnOnce(&Scene, &Ground, &Progress) -> Result<Proposal>) -> Result<FeatureId> {
        let proposal = propose(&self.0.scene, &self.0.build().ground, &Progress::default())?;
        println!("  {}", proposal.summary);
        self.0.scene = proposal.scene;
        Ok(self.0.scene.newest().unwrap_or_default())
    }

    fn draw(&mut self, name: &str, class: RoadClass, line: Vec<DVec2>) -> FeatureId {
        let ground = self.0.build().ground;
        let id = self.0.scene.add(Road { name: name.into(), class, curved: true, ..Road::through(line) });
        junctions::connect(&mut self.0.scene, &ground, id, ground.terrain.extent());
        id
    }

    fn route(&mut self, road: Road, places: Vec<DVec2>) -> Result<FeatureId> {
        self.accept(|scene, ground, progress| {
            design::find_route(scene, ground, &places, &RouteRules { road, thrift: 0.3 }, progress)
        })
    }

    fn line(&mut self, roads: &[FeatureId], rules: LotRules) -> Result<FeatureId> {
        self.accept(|scene, ground, progress| design::line_streets(scene, ground, roads, &rules, progress))
    }

    fn plant(&mut self, name: &str, spacing: f64, conifers: f64, outline: Points) {
        self.0.scene.add(Wood { name: name.into(), spacing, conifers, outline: vec![points(outline)] });
    }

    /// Points 40 m apart along a contour, from near a place, with the higher ground on their left.
    fn contour(&self, level: f64, mut at: DVec2, count: usize) -> Vec<DVec2> {
        let terrain = &self.0.terrain;
        let slope = |at: DVec2| terrain.gradient(terrain.layout.in_cells(at), 20);
        let next = |_| {
            (0..40).for_each(|_| at += slope(at).normalize() * ((level - terrain.height(at)) * 2.0).clamp(-8.0, 8.0));
            let point = at.round();
            at -= slope(at).normalize().perp() * 40.0;
            point
        };
        (0..count).map(next).collect()
    }

    /// The heights are above the ground.
    fn look(&mut self, name: &str, eye: (f64, f64, f64), target: (f64, f64, f64)) {
        let ground = self.0.build().ground;
        let [eye, target] = [eye, target].map(DVec3::from).map(|at| at + DVec3::Z * ground.height(at.truncate()));
        let (way, camera) = ((target - eye).normalize(), Camera::over_town(&self.0.scene, &self.0.terrain, DVec2::ONE));
        let viewpoint: Viewpoint =
            Camera { eye, yaw: DVec2::Y.angle_to(way.truncate()), pitch: way.z.asin(), ..camera }
                .viewpoint(name.into());
        self.0.scene.viewpoints.push(viewpoint);
    }
}

fn hill_village() -> Result<Town> {
    let mut town = Town::on_hills(1024.0, 1.0, 150.0, 5)?;
    town.0.scene.look.hour = 16.0;
    let high_street = [
        (150.0, 440.0),
        (177.1, 475.8),
        (211.8, 504.2),
        (251.9, 524.6),
        (293.5, 541.5),
        (338.2, 544.8),
        (383.1, 545.6),
        (422.3, 566.7),
        (459.0, 592.5),
        (498.7, 613.8),
        (529.8, 645.5),
        (554.3, 682.1),
    ];
    let high_street = town.draw("High Street", RoadClass::Secondary, points(&high_street));
    let upper = [
        (459.0, 592.5),
        (414.6, 599.8),
        (369.8, 603.9),
        (326.3, 615.0),
        (286.0, 634.9),
        (255.0, 665.8),
        (282.3, 696.3),
        (326.8, 691.2),
        (355.9, 687.6),
    ];
    let upper = town.draw("Upper Lane", RoadClass::Street, points(&upper));
    let mill = town.draw(
        "Mill Lane",
        RoadClass::Street,
        points(&[
            (251.9, 524.6),
            (296.0, 517.0),
            (339.7, 505.0),
            (378.0, 488.0),
            (419.4, 473.8),
            (462.3, 460.5),
            (500.1, 436.9),
            (514.9, 395.3),
        ]),
    );
    town.draw(
        "Farm Track",
        RoadClass::Track,
        points(&[(355.9, 687.6), (395.0, 695.0), (425.0, 725.0), (430.0, 770.0)]),
    );
    let homes = ["House", "Cottage", "Villa", "Farmhouse", "Bungalow", "Chalet", "Studio"];
    // The two fits face each other across the High Street.
    town.line(
        &[high_street],
        LotRules {
            sides: Sides::Left,
            flatten_below: 0.0,
            setback_m: 3.0,
            spacing_m: 3.0,
            ..rules(&["Townhouse", "House", "Villa"])
        },
    )?;
    town.line(&[high_street], LotRules { sides: Sides::Right, flatten_below: 45.0, driveways: true, ..rules(&homes) })?;
    town.line(&[upper, mill], LotRules { driveways: true, seed: 2, spacing_m: 6.0, ..rules(&homes) })?;
    let terraces = points(&[(300.0, 640.0), (420.0, 622.0), (440.0, 660.0), (300.0, 675.0)]);
    town.accept(|scene, ground, progress| {
        design::fill_area(
            scene,
            ground,
            &terraces,
            &LotRules { terraces: true, ..rules(&["Cottage", "House"]) },
            progress,
        )
    })?;
    town.plant(
        "Gardens",
        17.0,
        15.0,
        &[
            (120.0, 430.0),
            (330.0, 465.0),
            (480.0, 380.0),
            (550.0, 420.0),
            (600.0, 680.0),
            (420.0, 740.0),
            (220.0, 720.0),
        ],
    );
    town.plant(
        "Hanger Wood",
        8.0,
        40.0,
        &[
            (40.0, 520.0),
            (150.0, 560.0),
            (200.0, 740.0),
            (390.0, 770.0),
            (480.0, 760.0),
            (640.0, 740.0),
            (800.0, 860.0),
            (700.0, 1000.0),
            (30.0, 990.0),
        ],
    );
    town.plant(
        "Mill Copse",
        9.0,
        10.0,
        &[(540.0, 440.0), (640.0, 380.0), (800.0, 450.0), (790.0, 600.0), (660.0, 640.0), (580.0, 550.0)],
    );
    town.look("Hillside", (425.0, 440.0, 62.0), (365.0, 575.0, 0.0));
    town.look("Street", (338.2, 543.0, 1.7), (383.0, 546.0, 3.5));
    town.look("Air", (480.0, 190.0, 270.0), (355.0, 580.0, 0.0));
    Ok(town)
}

fn mountain_pass() -> Result<Town> {
    let mut town = Town::on_hills(2048.0, 2.0, 400.0, 2)?;
    (town.0.scene.look.hour, town.0.scene.look.rock_line, town.0.scene.look.water_level) = (9.0, 170.0, Some(101.0));
    (town.0.scene.earthworks.cut_slope, town.0.scene.earthworks.fill_slope) = (0.6, 1.1);
    let pass = |name: &str| Road {
        name: name.into(),
        class: RoadClass::Street,
        max_grade: Some(10.0),
        width: Some(7.0),
        sidewalks: Some(false),
        ..Road::default()
    };
    let [east, west] = [dvec2(1250.0, 830.0), dvec2(930.0, 800.0)].map(|near| town.contour(112.0, near, 1)[0]);
    let [south, north] = [dvec2(1080.0, 1120.0), dvec2(1050.0, 1620.0)].map(|near| town.contour(180.0, near, 1)[0]);
    let approach = town.route(pass("Lake Road"), vec![dvec2(1330.0, 560.0), east])?;
    let hairpins = points(&[
        (885.0, 812.0),
        (1060.0, 895.0),
        (935.0, 925.0),
        (1060.0, 990.0),
        (930.0, 1010.0),
        (1090.0, 1070.0),
        (985.0, 1095.0),
        (south.x - 28.0, south.y - 8.0),
    ]);
    let climb = town.route(pass("Pass Road"), [&[west][..], &hairpins, &[south]].concat())?;
    town.route(pass("North Side"), vec![north, dvec2(650.0, 1720.0)])?;
    for (name, ends, structure) in
        [("Viaduct", [east, west], Structure::Bridge), ("Summit Tunnel", [south, north], Structure::Tunnel)]
    {
        let mut road = Road { points: Road::through(ends).points, ..pass(name) };
        road.set_structure(structure);
        town.0.scene.add(road);
    }
    town.line(
        &[approach, climb],
        LotRules { steepest: 20.0, spacing_m: 14.0, driveways: true, ..rules(&["Chalet", "Cottage"]) },
    )?;
    town.plant(
        "Forest",
        11.0,
        90.0,
        &[
            (480.0, 560.0),
            (620.0, 200.0),
            (950.0, 150.0),
            (960.0, 640.0),
            (700.0, 800.0),
            (740.0, 1060.0),
            (500.0, 980.0),
        ],
    );
    town.plant(
        "East Forest",
        11.0,
        80.0,
        &[
            (1270.0, 250.0),
            (1500.0, 420.0),
            (1560.0, 800.0),
            (1700.0, 1150.0),
            (1350.0, 1230.0),
            (1090.0, 1150.0),
            (1060.0, 940.0),
            (1310.0, 860.0),
        ],
    );
    town.plant("Scattered Pines", 30.0, 100.0, &[(740.0, 820.0), (1060.0, 820.0), (1080.0, 1180.0), (760.0, 1130.0)]);
    town.look("Hillside", (1130.0, 610.0, 215.0), (1040.0, 930.0, 0.0));
    let stations =
        town.0.build().ground.surfaces.centrelines(climb).last().map_or(Vec::new(), |line| line.stations.clone());
    let before = stations.into_iter().rfind(|station| station.truncate().distance(south) > 45.0).unwrap_or_default();
    town.look("Street", (before.x, before.y, 1.7), (south.x, south.y, 2.0));
    town.look("Air", (900.0, 620.0, 330.0), (1040.0, 950.0, 0.0));
    Ok(town)
}

fn coastal_town() -> Result<Town> {
    const SEA: f64 = 52.0;
    let mut town = Town::on_hills(2048.0, 2.0, 140.0, 6)?;
    (town.0.scene.look.hour, town.0.scene.look.water_level) = (8.5, Some(SEA));
    let lines =
        [(3.5, 17), (14.0, 15), (26.0, 14)].map(|(rise, count)| town.contour(SEA + rise, dvec2(1380.0, 280.0), count));
    let names =
        [("Promenade", RoadClass::Primary), ("Middle Street", RoadClass::Street), ("Belvedere", RoadClass::Street)];
    let streets: Vec<FeatureId> =
        names.into_iter().zip(&lines).map(|((name, class), line)| town.draw(name, class, line.clone())).collect();
    let mut lanes = Vec::new();
    for (lower, from, to) in [(0, 1, 2), (0, 6, 7), (0, 12, 11), (1, 4, 6), (1, 13, 11)] {
        lanes.push(town.route(Road::default(), vec![lines[lower][from], lines[lower + 1][to]])?);
    }
    town.line(
        &streets[..1],
        LotRules {
            sides: Sides::Left,
            flatten_below: 30.0,
            setback_m: 2.5,
            spacing_m: 0.6,
            ..rules(&["Townhouse", "Apartments"])
        },
    )?;
    town.line(
        &streets[1..2],
        LotRules { setback_m: 2.0, spacing_m: 2.0, seed: 3, ..rules(&["Townhouse", "House", "Villa"]) },
    )?;
    lanes.push(streets[2]);
    town.line(
        &lanes,
        LotRules { driveways: true, seed: 4, ..rules(&["Villa", "Bungalow", "Farmhouse", "House", "Studio"]) },
    )?;
    town.plant("Gardens", 16.0, 20.0, &[(1200.0, 200.0), (1500.0, 200.0), (1600.0, 900.0), (1200.0, 900.0)]);
    town.plant(
        "Headland",
        10.0,
        55.0,
        &[(850.0, 100.0), (1180.0, 120.0), (1210.0, 600.0), (1170.0, 1000.0), (900.0, 1050.0), (780.0, 600.0)],
    );
    let (quay, ahead) = (lines[0][4], lines[0][5]);
    town.look("Hillside", (quay.x + 170.0, quay.y - 110.0, 85.0), (quay.x - 40.0, quay.y + 90.0, 0.0));
    town.look("Street", (quay.x, quay.y, 1.7), (ahead.x, ahead.y, 4.0));
    town.look("Air", (quay.x + 520.0, quay.y + 100.0, 330.0), (quay.x - 40.0, quay.y + 120.0, 0.0));
    Ok(town)
}

fn main() -> Result<()> {
    for (name, town) in
        [("hill-village", hill_village()?), ("mountain-pass", mountain_pass()?), ("coastal-town", coastal_town()?)]
    {
        project::save(&town.0.scene, &Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scenes/{name}.ron")))?;
        town.0.build().ground.surfaces.problems().iter().for_each(|problem| println!("{name}: {problem:?}"));
    }
    Ok(())
}
