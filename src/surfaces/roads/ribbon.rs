//! The shapes and models of a solved stretch.

use std::sync::Arc;

use glam::DVec2;

use super::corners::Corner;
use super::field::{Field, Pavement, Section};
use super::stretch::{PASSES, Stretch, StretchId};
use super::{Network, checks, corners, decks};
use crate::geom::{Rect, Ring, plane};
use crate::scene::Structure;
use crate::surfaces::shape::{Draft, Rank, Top};
use crate::surfaces::{Centreline, DeckPoint, Kind, Model, Part, Span};
use crate::terrain::Terrain;

/// A long road is cut where it crosses this grid. Unlike a count of stations, that stays put under edits.
const PIECE_M: f64 = 64.0;
const PIER_SPACING_M: f64 = 24.0;

pub fn build(network: &Network, id: StretchId, terrain: &Terrain) -> Part {
    let stretch = &network.stretches[&id];
    let stations =
        stretch.stations.iter().zip(stretch.heights()).map(|(station, height)| station.at.extend(*height)).collect();
    let mut part =
        Part { centreline: Some(Centreline { structure: stretch.structure(), stations }), ..Part::default() };
    let kind_of = |segment: usize| match stretch.meeting.blend.get(segment..segment + 2) {
        Some([0.0, 0.0]) | None => Kind::Road,
        Some(_) => Kind::Junction,
    };
    let key = |segment: usize| (kind_of(segment), (stretch.stations[segment].at / PIECE_M).floor());
    let segments: Vec<usize> = (0..stretch.last()).collect();
    let pieces = segments.chunk_by(|a, b| key(*a) == key(*b)).map(|run| (run[0], run[run.len() - 1] + 1));
    let margin =
        stretch.half_width() + if stretch.is_on_ground() { stretch.plan.standard.earthworks.reach } else { 0.0 };
    let pieces =
        pieces.filter(|&(first, last)| stretch.bounds_of(first, last).grown(margin).overlaps(terrain.extent()));
    if stretch.is_on_ground() {
        let pieces = pieces.map(|(first, last)| pave(network, stretch, first, last, kind_of(first), terrain));
        let corners = corners::find(network, id).into_iter().map(|Corner { ring, open, station }| {
            let field = Field::gather(network, stretch.cluster_at(station), Rect::of(ring.iter().copied()), PASSES - 2);
            draft(
                stretch,
                Kind::Junction,
                Pavement { sections: Vec::new(), field, crossings: Vec::new() },
                ring,
                vec![open],
            )
        });
        let shapes = pieces.chain(corners).map(|draft| draft.finish(terrain));
        part.shapes = shapes.filter(|shape| shape.influence().overlaps(terrain.extent())).map(Arc::new).collect();
    } else {
        part.models = pieces.map(|(first, last)| Arc::new(Model::Span(span(network, stretch, first, last)))).collect();
    }
    part.problems = checks::problems(network, stretch, &part.shapes, terrain);
    part
}

fn draft(stretch: &Stretch, kind: Kind, pavement: Pavement, ring: Ring, open_edges: Vec<Vec<DVec2>>) -> Draft {
    let (rank, top) = match kind {
        _ if stretch.is_existing() => (Rank::Existing, Top::Natural(Pavement { field: Field::default(), ..pavement })),
        Kind::Junction => (Rank::Junction, Top::Paved(pavement)),
        _ => (Rank::Road, Top::Paved(pavement)),
    };
    Draft {
        feature: stretch.plan.road,
        kind,
        rank,
        top,
        rings: vec![ring],
        open_edges,
        earthworks: stretch.plan.standard.earthworks,
        finish: Some(stretch.plan.standard.finish),
    }
}

/// One edge from station `first` to `last`. Where it would fold, it runs in to the bend's pivot and out again.
fn edge(stretch: &Stretch, first: usize, last: usize, side: f64) -> Vec<DVec2> {
    let mut points = Vec::with_capacity(last - first + 1);
    for segment in first..last {
        let ends = [segment, segment + 1].map(|station| stretch.edge(station, side));
        let [from, to] = stretch.segment(segment);
        if stretch.folds(segment, side) {
            points.push(
                plane::crossing([from, ends[0]], [to, ends[1]])
                    .map_or(from.midpoint(to), |(t, _)| from.lerp(ends[0], t)),
            );
        } else {
            points.extend(ends);
        }
    }
    points.dedup();
    points
}

fn pave(network: &Network, stretch: &Stretch, first: usize, last: usize, kind: Kind, terrain: &Terrain) -> Draft {
    let (right, mut left) = (edge(stretch, first, last, -1.0), edge(stretch, first, last, 1.0));
    left.reverse();
    // The centre points let a wedge at a node share an edge with the ribbon exactly.
    let caps = [
        vec![right[right.len() - 1], stretch.stations[last].at, left[0]],
        vec![left[left.len() - 1], stretch.stations[first].at, right[0]],
    ];
    let ring = [&right, &caps[0][1..2], &left, &caps[1][1..2]].concat();
    let mut open_edges = vec![right, left];
    for (cap, (station, end)) in caps.into_iter().zip([(last, 1), (first, 0)]) {
        // A dead end and an abutment need a slope; at a portal it would bury the mouth.
        let mut arms =
            network.arms(stretch.plan.ends()[end]).map(|(_, arm)| arm.structure()).filter(|&s| s != Structure::Bridge);
        if station == end * stretch.last() && arms.nth(1).is_none() {
            open_edges.push(cap);
        }
    }
    let field = match kind {
        Kind::Junction => Field::gather(
            network,
            stretch.cluster_at(first).or(stretch.cluster_at(first + 1)),
            Rect::of(ring.iter().copied()).grown(0.01),
            PASSES - 2,
        ),
        _ => Field::default(),
    };
    let section = |i: usize| {
        let (station, height, blend) = (stretch.stations[i], stretch.heights()[i], stretch.meeting.blend[i]);
        let in_apron = kind == Kind::Junction && blend < 1.0;
        let field_height = if in_apron { field.height(station.at, terrain.height(station.at)) } else { height };
        Section { at: station.at, forward: station.forward, height, blend, field_height }
    };
    let sections = (first..=last).map(section).collect();
    let zone = stretch
        .meeting
        .zone_at(first)
        .or(stretch.meeting.zone_at(first + 1))
        .filter(|_| kind == Kind::Junction)
        .map(|zone| &stretch.meeting.zones[zone]);
    // The ends of the stretch that lie in this junction, each as its arms.
    let nodes = || {
        [0, 1]
            .into_iter()
            .filter(|end| zone.is_some_and(|zone| zone.contains(&(end * stretch.last()))))
            .map(|end| network.arms(stretch.plan.ends()[end]))
    };
    let is_crossroads = nodes().any(|arms| arms.filter(|(_, arm)| arm.plan.standard.finish.has_lines).count() > 2);
    let blend = &stretch.meeting.blend;
    let leaves_core = |i: usize| (blend[i] == 1.0) != (blend[i + 1] == 1.0);
    let crossings = (first..last)
        .filter(|&i| is_crossroads && leaves_core(i))
        .map(|i| i - first + usize::from(blend[i] < 1.0))
        .collect();
    let mut draft = draft(stretch, kind, Pavement { sections, field, crossings }, ring, open_edges);
    // Lines carry on round a tight bend, into the next road and past a driveway.
    let is_neighbour = |other: StretchId| !is_crossroads && nodes().flatten().any(|(arm, _)| arm.stretch == other);
    let mut links = stretch.meeting.links.iter().filter(|link| zone.is_some_and(|zone| zone.contains(&link.station)));
    if links.any(|link| network.stretches[&link.other].plan.standard.finish.has_lines && !is_neighbour(link.other)) {
        draft.finish.iter_mut().for_each(|finish| finish.has_lines = false);
    }
    draft
}

fn span(network: &Network, stretch: &Stretch, first: usize, last: usize) -> Span {
    let bay_m = stretch.length() / (stretch.length() / PIER_SPACING_M).ceil();
    let bay = |i: usize| (stretch.stations[i].along / bay_m) as u32;
    let over_road = |i: usize| {
        stretch.meeting.crossings.iter().any(|crossing| {
            let room = decks::crossing_half_length(&network.stretches[&crossing.other]) + stretch.half_width();
            stretch.stations[i].at.distance(stretch.stations[crossing.station].at) < room
        })
    };
    let ends = [0, 1].map(|end| {
        let arms = || network.arms(stretch.plan.ends()[end]);
        let stops = arms().count() == 1 || arms().any(|(_, arm)| arm.structure() != stretch.structure());
        stops && [first, last][end] == end * stretch.last()
    });
    let neighbours: Vec<_> = network
        .near(stretch.bounds_of(first, last).grown(stretch.half_width()))
        .filter(|(_, other)| !std::ptr::eq(*other, stretch))
        .collect();
    let merges = |i: usize, side: f64| {
        let edge = stretch.edge(i, side);
        neighbours.iter().any(|(run, other)| {
            (run.first..run.last).any(|j| {
                // Past a segment's ends lies the next span of the same bridge, whose parapet carries on from this one.
                let is_beside =
                    (0.01..0.99).contains(&plane::project(edge, other.segment(j))) || j > 0 && j + 1 < other.last();
                is_beside
                    && plane::distance_to_segment(edge, other.segment(j)) < other.half_width() - 0.2
                    && (other.heights()[j] - stretch.heights()[i]).abs() < 2.0
            })
        })
    };
    let point = |i: usize| DeckPoint {
        parapets: [-1.0, 1.0].map(|side| !merges(i, side)),
        at: stretch.stations[i].at.extend(stretch.heights()[i]),
        forward: stretch.stations[i].forward,
        natural: stretch.ground[i],
        pier: i < last && (if i == 0 { !ends[0] } else { bay(i) != bay(i - 1) }) && !over_road(i),
    };
    let points = (first..=last).map(point).collect();
    Span {
        feature: stretch.plan.road,
        structure: stretch.structure(),
        half_width_m: stretch.half_width(),
        finish: stretch.plan.standard.finish,
        points,
        ends,
    }
}
