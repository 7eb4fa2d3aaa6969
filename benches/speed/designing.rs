//! The design tools, on seeded hills with 1 m cells.

use glam::DVec2;
use hilltown::Progress;
use hilltown::design::{self, LotRules, RouteRules};
use hilltown::project::Project;
use hilltown::scene::{Road, TerrainSource};

use crate::{Row, percentile, timed};

pub fn measure(seed: u64) -> Vec<Row> {
    let (progress, mut random) = (Progress::default(), fastrand::Rng::with_seed(seed));
    let hills = TerrainSource::Hills { size: (2560.0, 2560.0), cell_size: 1.0, relief: 280.0, seed: seed as i32 };
    let project = Project::new(hills, &progress).expect("the hills are made");
    let (bare, rules) =
        (project.build(), RouteRules { road: Road { max_grade: Some(10.0), ..Road::default() }, thrift: 0.4 });
    let (mut routes, mut lots): (Vec<f64>, Vec<f64>) = (0..20)
        .map(|_| {
            let half = DVec2::from_angle(random.f64() * std::f64::consts::TAU) * 950.0;
            let (route, route_ms) = timed(|| {
                design::find_route(&bare.scene, &bare.ground, &[1280.0 - half, 1280.0 + half], &rules, &progress)
            });
            let built = Project { scene: route.expect("there is a route").scene, ..project.clone() }.build();
            let rules = LotRules { driveways: true, ..LotRules::default() };
            (route_ms, timed(|| design::line_streets(&built.scene, &built.ground, &[1], &rules, &progress)).1)
        })
        .unzip();
    let row = |what: &str, times: &mut [f64]| {
        (
            what.into(),
            format!("median {:.0} ms, slowest of 20 {:.0} ms", percentile(times, 0.5), percentile(times, 1.0)),
        )
    };
    vec![row("find a route of about 2 km", &mut routes), row("line it with houses and driveways", &mut lots)]
}
