//! Finds a road between given places that keeps to its grade limit and turning radius, clear of buildings and water.

mod guide;
mod search;
mod site;

use glam::{DVec2, DVec3};

use super::{Proposal, Trial, junctions};
use crate::error::ensure;
use crate::geom::{Rect, lower_to_cones, plane};
use crate::ground::Ground;
use crate::scene::{FeatureId, Road, RoadPoint, Scene, Structure};
use crate::surfaces::{Kind, Problem, Trouble};
use crate::{Error, Progress, Result};
use search::Limits;
use site::{Cover, Site};

const MOST_STOPS: usize = 50;
const LONGEST_LEG_M: f64 = 10_000.0;
/// Each try's share of the grade limit, which leaves room for smoothing and junctions, and its deepest cut or fill.
const TRIES: [(f64, f64); 10] = [
    (0.9, 5.0),
    (0.88, 8.0),
    (0.88, 8.0),
    (0.86, 8.0),
    (0.86, 8.0),
    (0.82, 8.0),
    (0.82, 8.0),
    (0.76, 8.0),
    (0.7, 8.0),
    (0.62, 8.0),
];

#[derive(Clone, Debug, PartialEq)]
pub struct RouteRules {
    /// The route is this road with other points.
    pub road: Road,
    /// From 0, for the shortest road, to 1, for the least earthwork.
    pub thrift: f64,
}

/// A new road through at least two places, in order.
pub fn find_route(
    scene: &Scene,
    ground: &Ground,
    places: &[DVec2],
    rules: &RouteRules,
    progress: &Progress,
) -> Result<Proposal> {
    let mut with_road = scene.clone();
    let id = with_road.add(rules.road.clone());
    route(scene, &with_road, ground, id, places, rules, progress)
}

/// Replaces the part of a road round a place, from one junction, bridge or tunnel to the next, with a found route.
pub fn reroute(
    scene: &Scene,
    ground: &Ground,
    id: FeatureId,
    near: DVec2,
    thrift: f64,
    progress: &Progress,
) -> Result<Proposal> {
    let road =
        scene.road(id).filter(|road| road.points.len() > 1).ok_or_else(|| Error::invalid("there is no such road"))?;
    let (points, last) = (&road.points, road.points.len() - 1);
    let distances = road.spans().map(|span| plane::distance_to_segment(near, span)).enumerate();
    let span = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(span, _)| span);
    ensure!(points[span].onward == Structure::Ground, "a bridge or a tunnel is not rerouted; pin its ends instead");
    let is_fixed = |&i: &usize| {
        let mut others =
            ground.surfaces.features_near(Rect::at(points[i].at()).grown(2.0)).into_iter().filter(|&other| other != id);
        i % last == 0
            || points[i - 1].onward != points[i].onward
            || others.any(|other| {
                scene.road(other).is_some_and(|other| other.points.iter().any(|point| point.at() == points[i].at()))
            })
    };
    let (first, end) = ((0..=span).rfind(is_fixed).unwrap_or(0), (span + 1..=last).find(is_fixed).unwrap_or(last));
    let mut split = scene.clone();
    for rest in [&points[..=first], &points[end..]].into_iter().filter(|rest| rest.len() > 1) {
        split.add(Road { points: rest.to_vec(), ..road.clone() });
    }
    route(
        scene,
        &split,
        ground,
        id,
        &[points[first].at(), points[end].at()],
        &RouteRules { road: road.clone(), thrift },
        progress,
    )
}

/// Gives road `id` of `changed` its points. `ground` is that of `scene`.
fn route(
    scene: &Scene,
    changed: &Scene,
    ground: &Ground,
    id: FeatureId,
    places: &[DVec2],
    rules: &RouteRules,
    progress: &Progress,
) -> Result<Proposal> {
    let (road, terrain) = (&rules.road, &ground.terrain);
    let (grade, radius_m) = (road.max_grade_percent() / 100.0, road.class.turning_radius_m());
    let limits = Limits {
        grade,
        radius_m,
        width_m: road.width_m(),
        depth_m: 0.0,
        earth_price: 0.002 * 200f64.powf(rules.thrift),
    };
    let is_paved = |at: DVec2| matches!(ground.face_at(at).kind, Kind::Road | Kind::Junction | Kind::Pad);
    let stops: Vec<DVec3> =
        places.iter().map(|&at| at.extend(if is_paved(at) { ground.height(at) } else { terrain.height(at) })).collect();
    let reach_m =
        stops.array_windows().map(|[a, b]| a.distance(*b).max((a.z - b.z).abs() / grade / 3.0)).fold(0.0, f64::max);
    let rect = Rect::of(places.iter().copied())
        .grown((reach_m * 0.5).max(200.0))
        .intersection(terrain.extent().grown(-limits.width_m / 2.0));
    check_stops(&stops, ground, limits.turn_and_step().1)?;
    ensure!(!rect.is_empty(), "the terrain is narrower than the road");
    let mut site = Site::new(ground, rect, limits.width_m / 2.0, Some(id));
    let mut failure = String::new();
    for (share, depth_m) in TRIES {
        let limits = Limits { grade: grade * share, depth_m, ..limits };
        let mut line = match search::find(&stops, &site, limits, progress)? {
            Ok(line) => line,
            // A deeper cut may find a way, but after that a gentler grade will not.
            Err(_) if !failure.is_empty() => break,
            Err(stop) if share < TRIES[0].0 => {
                return Err(why_not(&stops, stop, &site, &limits, grade));
            }
            Err(_) => continue,
        };
        level(&mut line, &site, limits.grade);
        let mut trial = Trial::new(scene, ground, Rect::of(line.iter().map(|point| point.truncate())));
        // Without pins it is easier to edit, so it gets as few as it needs.
        for pin_spacing in [None, Some(3), Some(1)] {
            let mut scene = changed.clone();
            scene.put(
                id,
                Road { points: points_of(&line, pin_spacing), curved: false, existing: false, ..road.clone() }.into(),
            );
            // A road that is rerouted keeps the pins at its ends.
            scene.change_road(id, |new| {
                new.points.iter_mut().for_each(|point| {
                    point.pin =
                        road.points.iter().find(|old| old.at() == point.at()).and_then(|old| old.pin).or(point.pin)
                })
            });
            let own: Vec<DVec2> = scene.get(id).into_iter().flat_map(|road| road.points()).collect();
            junctions::connect(&mut scene, ground, id, rect);
            // Where it crosses a road, it keeps to that one's level.
            scene.change_road(id, |road| {
                let crossings =
                    road.points.iter_mut().filter(|point| pin_spacing.is_some() && !own.contains(&point.at()));
                crossings.for_each(|point| point.pin = Some(centimetres(ground.height(point.at()))))
            });
            let built = trial.build(&scene);
            let crossed = scene.differences(changed).into_iter().filter(|&other| other != id);
            let is_new = |problem: &&Problem| too_steep(ground, problem.feature).next().is_none();
            let steep =
                too_steep(&built, id).chain(crossed.flat_map(|other| too_steep(&built, other)).filter(is_new)).next();
            match steep {
                Some(_) if pin_spacing != Some(1) => {}
                Some(problem) => {
                    if places.iter().all(|place| place.distance(problem.at) > 30.0) {
                        site.close(problem.at, 14.0);
                    }
                    failure = format!(
                        "no route keeps to {:.0}%: near {:.0}, {:.0} the best one, or a road that it joins, is {}",
                        grade * 100.0,
                        problem.at.x,
                        problem.at.y,
                        problem.trouble
                    )
                }
                None if pin_spacing.is_some() || built.surfaces.problems_of(id).next().is_none() => {
                    return finish(scene, built, &mut trial, id, progress);
                }
                None => {}
            }
        }
    }
    Err(Error::Invalid(failure))
}

fn too_steep(ground: &Ground, id: FeatureId) -> impl Iterator<Item = &Problem> {
    ground.surfaces.problems_of(id).filter(|problem| matches!(problem.trouble, Trouble::TooSteep { .. }))
}

fn check_stops(stops: &[DVec3], ground: &Ground, step_m: f64) -> Result<()> {
    ensure!(
        (2..=MOST_STOPS).contains(&stops.len()),
        "a route needs a start, an end, and at most {MOST_STOPS} points in all"
    );
    for (number, stop) in (1..).zip(stops) {
        let (at, surfaces) = (stop.truncate(), &ground.surfaces);
        let mut buildings = surfaces.models_in(Rect::at(at)).into_iter().filter_map(|model| model.as_building());
        ensure!(ground.terrain.extent().contains(at), "point {number} is outside the terrain");
        ensure!(surfaces.water_level.is_none_or(|level| stop.z > level), "point {number} is under water");
        ensure!(!buildings.any(|building| building.outline.contains(at)), "point {number} is inside a building");
    }
    for length in stops.array_windows().map(|[a, b]| (b - a).truncate().length()) {
        ensure!(length >= step_m, "its points must be at least {step_m:.0} m apart, for the road to turn between them");
        ensure!(
            length <= LONGEST_LEG_M,
            "its points must be at most {} km apart; add one between them",
            LONGEST_LEG_M / 1000.0
        );
    }
    Ok(())
}

/// `stop` is the first that cannot be reached.
fn why_not(stops: &[DVec3], stop: usize, site: &Site, limits: &Limits, grade: f64) -> Error {
    let (from, to) = (stops[stop - 1], stops[stop]);
    let leg = if stops.len() > 2 { format!(" from point {stop} to point {}", stop + 1) } else { String::new() };
    let covers: Vec<Cover> = (0..=400).map(|i| site.at(from.lerp(to, f64::from(i) / 400.0).truncate()).0).collect();
    let climb = (to.z - from.z).abs();
    Error::invalid(match () {
        _ if covers.contains(&Cover::Water) => {
            format!("no route{leg}: water lies between the points, with no way round nearby; draw a bridge")
        }
        _ if covers.contains(&Cover::Building) => format!(
            "no route{leg}: the buildings leave no room for a road {} m wide with bends of {} m",
            limits.width_m, limits.radius_m
        ),
        _ => format!(
            "no route{leg}: the ground is too steep or too tight to climb {climb:.0} m at {:.0}% with bends of {} m and cuts of up to {} m; raise the grade limit, or choose a smaller class",
            grade * 100.0,
            limits.radius_m,
            limits.depth_m
        ),
    })
}

/// The search's heights lag behind the ground. These share the difference between cut and fill, and ease the crests.
fn level(line: &mut [DVec3], site: &Site, grade: f64) {
    let rises: Vec<f64> = line
        .array_windows()
        .map(|[a, b]| (b - a).truncate().length() * grade * site.at(a.midpoint(*b).truncate()).0.share_of_grade())
        .collect();
    let bound = |sign: f64, mut heights: Vec<f64>| {
        heights.iter_mut().for_each(|z| *z *= sign);
        lower_to_cones(&mut heights, |segment| rises[segment]);
        heights.into_iter().map(move |z| z * sign)
    };
    let (covers, natural): (Vec<Cover>, Vec<f64>) = line
        .iter()
        .map(|point| site.at(point.truncate()))
        .map(|(cover, natural)| (cover, if let Cover::Road(level) = cover { level.into() } else { natural }))
        .unzip();
    let is_end = |i: usize| i == 0 || i + 1 == line.len();
    // It keeps its ends, and comes no farther from a road that it meets than the search did.
    let held = |free: f64, outer: fn(f64, f64) -> f64| {
        let limit = |i: usize| match covers[i] {
            _ if is_end(i) => line[i].z,
            Cover::Road(level) => outer(line[i].z, level.into()),
            _ => free,
        };
        (0..line.len()).map(limit).collect()
    };
    let room: Vec<(f64, f64)> =
        bound(-1.0, held(f64::NEG_INFINITY, f64::min)).zip(bound(1.0, held(f64::INFINITY, f64::max))).collect();
    let mut heights: Vec<f64> =
        bound(1.0, natural.clone()).zip(bound(-1.0, natural)).map(|(under, over)| under.midpoint(over)).collect();
    for _ in 0..8 {
        let mean = |i: usize| match is_end(i) {
            true => heights[i],
            false => {
                let [before, after] = [i - 1, i + 1].map(|other| (line[other] - line[i]).truncate().length());
                heights[i].midpoint((heights[i - 1] * after + heights[i + 1] * before) / (before + after))
            }
        };
        heights = room.iter().enumerate().map(|(i, (low, high))| mean(i).max(*low).min(*high)).collect();
    }
    line.iter_mut().zip(heights).for_each(|(point, height)| point.z = height);
}

fn centimetres(height: f64) -> f64 {
    (height * 100.0).round() / 100.0
}

/// The corners of a line and, if it is pinned, enough other points to hold its profile.
fn points_of(line: &[DVec3], pin_spacing: Option<usize>) -> Vec<RoadPoint> {
    let is_end = |i: usize| i == 0 || i + 1 == line.len();
    let has_pin = |i: usize| pin_spacing.is_some_and(|spacing| is_end(i) || i.is_multiple_of(spacing));
    let turns = |i: usize| (line[i] - line[i - 1]).truncate().angle_to((line[i + 1] - line[i]).truncate()).abs() > 1e-3;
    let point = |i: usize| RoadPoint {
        pin: has_pin(i).then(|| centimetres(line[i].z)),
        ..RoadPoint::new(if is_end(i) { line[i].truncate() } else { plane::to_millimetres(line[i].truncate()) })
    };
    (0..line.len()).filter(|&i| is_end(i) || has_pin(i) || turns(i)).map(point).collect()
}

/// Gives the road steeper embankments if the usual ones would not meet the hillside, and measures it.
fn finish(
    mut scene: Scene,
    mut built: Ground,
    trial: &mut Trial,
    id: FeatureId,
    progress: &Progress,
) -> Result<Proposal> {
    let falls_short =
        built.surfaces.problems_of(id).any(|problem| matches!(problem.trouble, Trouble::SlopeFallsShort { .. }));
    if falls_short {
        let usual = scene.earthworks;
        scene
            .change_road(id, |road| road.earthworks.fill_slope = Some(usual.with(road.earthworks).fill_slope.min(1.0)));
        built = trial.build(&scene);
    }
    let volumes = super::earth_moved_by(&scene, &built, &[id], progress)?;
    let length_m: f64 = built.surfaces.centrelines(id).map(|line| line.length_m()).sum();
    let steepest = built.surfaces.steepest_grade(id) * 100.0;
    let summary = format!(
        "{length_m:.0} m at up to {steepest:.1}%; {:.0} m³ of cut and {:.0} m³ of fill",
        volumes.cut_m3, volumes.fill_m3
    );
    let summary =
        if falls_short { summary + "; its embankments are as steep as 1 : 1, to meet the hillside" } else { summary };
    Ok(Proposal { scene, summary, labels: Vec::new() })
}
