//! Keeps roads a graph while they are edited: snapping to them, joining them, and moving their nodes together.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::Rect;
use crate::geom::plane::{self, Segment};
use crate::ground::Ground;
use crate::scene::{FeatureId, Road, Scene, Structure};
use crate::surfaces::trace_span;

/// A crossing this near a road's point uses that point, so that no stub is left between them.
const MERGE_M: f64 = 1.5;
/// A snapped point lies this near its road, once rounded.
const TOUCH_M: f64 = 0.005;

fn roads_near<'a>(
    scene: &'a Scene,
    ground: &Ground,
    rect: Rect,
) -> impl Iterator<Item = (FeatureId, &'a Road)> + use<'a> {
    // A rounded bend passes a metre from its point.
    ground
        .surfaces
        .features_near(rect.grown(1.5))
        .into_iter()
        .filter_map(|id| Some((id, scene.road(id).filter(|road| !road.driveway)?)))
}

/// A road whose centreline passes near a point.
pub fn road_near(scene: &Scene, ground: &Ground, at: DVec2, radius_m: f64) -> Option<FeatureId> {
    let around = Rect::at(at).grown(radius_m);
    roads_near(scene, ground, around)
        .find(|(_, road)| {
            pieces(road, around).iter().any(|&(_, piece)| plane::distance_to_segment(at, piece) < radius_m)
        })
        .map(|(id, _)| id)
}

/// The straight pieces of a road's path on the ground that may come into a rectangle, each with its span.
fn pieces(road: &Road, rect: Rect) -> Vec<(usize, Segment)> {
    let bulge = |[a, b]: Segment| if road.curved { a.distance(b) / 2.0 } else { 0.0 };
    let spans = road.spans().enumerate().filter(|&(i, span)| {
        road.points[i].onward == Structure::Ground && Rect::of(span).grown(bulge(span)).overlaps(rect)
    });
    spans
        .flat_map(|(i, _)| trace_span(road, i).windows(2).map(|pair| (i, [pair[0], pair[1]])).collect::<Vec<_>>())
        .collect()
}

pub fn nearest(points: impl Iterator<Item = DVec2>, to: DVec2, radius_m: f64) -> Option<DVec2> {
    points.filter(|point| point.distance(to) <= radius_m).min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}

/// A road's point near `at`, or else the nearest place on its centreline. What touches `avoid` is passed over.
pub fn snap(scene: &Scene, ground: &Ground, at: DVec2, radius_m: f64, avoid: Option<DVec2>) -> Option<DVec2> {
    let roads: Vec<&Road> = roads_near(scene, ground, Rect::at(at).grown(radius_m)).map(|(_, road)| road).collect();
    let radius = |road: &Road| radius_m.max(road.width_m() / 2.0);
    let is_free = |road: &Road, first: usize, last: usize| {
        road.points[first..=last.min(road.points.len() - 1)].iter().all(|point| Some(point.at()) != avoid)
    };
    let points = roads.iter().filter_map(|road| {
        let free = (0..road.points.len()).filter(|&i| is_free(road, i.saturating_sub(1), i + 1));
        nearest(free.map(|i| road.points[i].at()), at, radius(road))
    });
    nearest(points, at, f64::INFINITY).or_else(|| {
        let places = roads.iter().filter_map(|road| {
            let free = pieces(road, Rect::at(at).grown(radius(road)))
                .into_iter()
                .filter(|&(span, _)| is_free(road, span, span + 1));
            nearest(free.map(|(_, piece)| piece[0].lerp(piece[1], plane::project(at, piece))), at, radius(road))
        });
        nearest(places, at, f64::INFINITY).map(plane::to_millimetres)
    })
}

/// The direction of the nearest road within `radius_m`, turned so that the road lies to its right, and the distance to its edge.
pub fn frontage(scene: &Scene, ground: &Ground, at: DVec2, radius_m: f64) -> Option<(DVec2, f64)> {
    let around = Rect::at(at).grown(radius_m);
    let gaps = roads_near(scene, ground, around).flat_map(|(_, road)| {
        pieces(road, around)
            .into_iter()
            .map(|(_, piece)| (plane::distance_to_segment(at, piece) - road.width_m() / 2.0, piece))
    });
    let (gap_m, [a, b]) = gaps.filter(|(gap_m, _)| *gap_m < radius_m).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((((b - a) * (b - a).perp_dot(at - a).signum()).try_normalize()?, gap_m))
}

/// Gives road `id` a shared point with every road on the ground that it touches or crosses inside `rect`.
pub fn connect(scene: &mut Scene, ground: &Ground, id: FeatureId, rect: Rect) {
    let is_sound = scene.get(id).is_some_and(|feature| feature.check().is_ok());
    let Some(mut road) = scene.road(id).filter(|road| is_sound && !road.driveway).cloned() else { return };
    let (ours, mut our_new) = (pieces(&road, rect), Vec::new());
    let mut others: Vec<FeatureId> =
        ours.iter().flat_map(|(_, piece)| roads_near(scene, ground, Rect::of(*piece))).map(|(id, _)| id).collect();
    others.sort_unstable();
    others.dedup();
    for other_id in others.into_iter().filter(|&other| other != id) {
        let Some(mut other) = scene.road(other_id).cloned() else { continue };
        let mut their_new = Vec::new();
        for (their_span, theirs) in pieces(&other, rect) {
            for &(our_span, piece) in
                ours.iter().filter(|(_, piece)| Rect::of(*piece).grown(TOUCH_M).overlaps(Rect::of(theirs)))
            {
                let (our_ends, their_ends) = (span_ends(&road, our_span), span_ends(&other, their_span));
                let touch = our_ends.into_iter().find(|&end| plane::distance_to_segment(end, theirs) < TOUCH_M);
                let Some(at) = touch.or_else(|| Some(piece[0].lerp(piece[1], plane::crossing(piece, theirs)?.0)))
                else {
                    continue;
                };
                let at = nearest(our_ends.into_iter(), at, MERGE_M)
                    .or(nearest(their_ends.into_iter(), at, MERGE_M))
                    .unwrap_or(plane::to_millimetres(at));
                our_new.push((our_span, at));
                their_new.push((their_span, at));
            }
        }
        insert_all(&mut other, their_new);
        scene.put(other_id, other.into());
    }
    insert_all(&mut road, our_new);
    scene.put(id, road.into());
}

fn span_ends(road: &Road, span: usize) -> Segment {
    [road.points[span].at(), road.points[span + 1].at()]
}

/// Inserts from the road's end backward, so that the spans still to come keep their numbers.
fn insert_all(road: &mut Road, mut points: Vec<(usize, DVec2)>) {
    let place = |&(span, at): &(usize, DVec2)| (span, road.points[span].at().distance(at).to_bits());
    points.sort_by_key(|point| std::cmp::Reverse(place(point)));
    for (span, at) in points {
        let known = &road.points[span.saturating_sub(1)..(span + 3).min(road.points.len())];
        if known.iter().all(|point| point.at() != at) {
            road.insert_point(span, at);
        }
    }
}

/// Splits the span of road `id` that passes nearest to `at`, and returns the new point's index.
pub fn split(scene: &mut Scene, id: FeatureId, at: DVec2) -> Option<usize> {
    let road = scene.road(id)?;
    let places = (0..road.points.len() - 1).flat_map(|span| {
        let path = trace_span(road, span);
        (1..path.len()).map(move |i| (span, path[i - 1].lerp(path[i], plane::project(at, [path[i - 1], path[i]]))))
    });
    let (span, place) = places.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)))?;
    nearest(span_ends(road, span).into_iter(), place, 0.5).is_none().then(|| {
        scene.change_road(id, |road| road.insert_point(span, plane::to_millimetres(place)));
        span + 1
    })
}

/// Moves some places in every road that has a point there, so that junctions stay whole. Returns those roads.
pub fn move_nodes(scene: &mut Scene, ground: &Ground, moves: &[(DVec2, DVec2)]) -> Vec<FeatureId> {
    let key = |point: DVec2| point.to_array().map(f64::to_bits);
    let targets: FxHashMap<_, _> = moves.iter().map(|&(from, to)| (key(from), to)).collect();
    let mut ids: Vec<FeatureId> =
        moves.iter().flat_map(|(from, _)| roads_near(scene, ground, Rect::at(*from))).map(|(id, _)| id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids.retain(|&id| scene.get(id).is_some_and(|road| road.points().any(|point| targets.contains_key(&key(point)))));
    ids.iter().for_each(|&id| {
        scene.change(id, |road| road.move_points(|point| targets.get(&key(point)).copied().unwrap_or(point)))
    });
    ids
}
