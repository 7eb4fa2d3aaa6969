//! Finds where a stretch meets other pavement, and where it passes over or under some.

use std::ops::RangeInclusive;

use glam::DVec2;

use super::Network;

use super::stretch::{Stretch, StretchId};
use crate::geom::{Rect, plane, ring_edges};

/// Roads with less than this between them share one surface, as there is no room for a slope or a wall.
const GAP_M: f64 = 0.25;

#[derive(Debug, Default, PartialEq)]
pub struct Meeting {
    /// For each station: 1 in a junction, falling to 0 across its apron.
    pub blend: Vec<f64>,
    /// The runs of stations in which the blend is above zero.
    pub zones: Vec<RangeInclusive<usize>>,
    /// Where its pavement joins another stretch's, or its own.
    pub links: Vec<Contact>,
    /// Only a bridge or a tunnel has any.
    pub crossings: Vec<Contact>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub station: usize,
    pub other: StretchId,
    pub other_station: usize,
}

impl Meeting {
    pub fn zone_at(&self, station: usize) -> Option<usize> {
        self.zones.iter().position(|zone| zone.contains(&station))
    }
}

pub fn find(network: &Network, id: StretchId) -> Meeting {
    let stretch = &network.stretches[&id];
    if !stretch.is_on_ground() {
        return Meeting { crossings: crossings(network, id), ..Meeting::default() };
    }
    let mut links = links(network, id);
    let mut distances = vec![f64::INFINITY; stretch.stations.len()];
    let tight = (0..stretch.last()).filter(|&segment| bends_tightly(stretch, segment));
    tight.chain(links.iter().map(|link| link.station)).for_each(|segment| distances[segment..segment + 2].fill(0.0));
    super::profile::lower_to_cones(&mut distances, &stretch.stations, 1.0);
    let apron = (2.0 * stretch.half_width()).clamp(3.0, 8.0);
    let blend: Vec<f64> =
        distances.iter().map(|distance| plane::ease(((1.0 - distance / apron) * 4096.0).round() / 4096.0)).collect();
    let blended: Vec<usize> = (0..blend.len()).filter(|&station| blend[station] > 0.0).collect();
    // Zones with one plain station between them would share a piece of pavement, so they are one.
    let zones = blended.chunk_by(|a, b| b - a <= 2).map(|run| run[0]..=run[run.len() - 1]).collect();
    // Links this close join the same two zones.
    links.sort_unstable_by_key(|link| (link.other, link.station, link.other_station));
    let mut kept: Vec<Contact> = Vec::new();
    for link in links {
        let is_same = |old: &Contact| {
            old.other == link.other
                && link.station - old.station <= 2
                && link.other_station.abs_diff(old.other_station) <= 2
        };
        if !kept.iter().rev().take(8).any(is_same) {
            kept.push(link);
        }
    }
    Meeting { blend, zones, links: kept, crossings: Vec::new() }
}

/// Every pair of segments whose pavement joins.
fn links(network: &Network, id: StretchId) -> Vec<Contact> {
    let (stretch, mut links) = (&network.stretches[&id], Vec::new());
    for (_, run) in stretch.runs(id) {
        let bounds = stretch.bounds_of(run.first, run.last);
        for (theirs, other) in
            network.near(bounds.grown(stretch.half_width())).filter(|(_, other)| other.is_on_ground())
        {
            let apart = stretch.half_width() + other.half_width() + GAP_M;
            for j in (theirs.first..theirs.last).filter(|&j| Rect::of(other.segment(j)).grown(apart).overlaps(bounds)) {
                // A road meets itself only where it has come back round, not just gone on.
                let gone_on = |i: usize| {
                    theirs.stretch == id
                        && stretch.stations[i.max(j)].along - stretch.stations[i.min(j) + 1].along < 1.6 * apart
                };
                let meets = |&i: &usize| {
                    !gone_on(i)
                        && plane::segments_within(stretch.segment(i), other.segment(j), apart)
                        && !stops_short(network, [(stretch, i), (other, j)], apart)
                        && !stops_short(network, [(other, j), (stretch, i)], apart)
                };
                links.extend((run.first..run.last).filter(meets).map(|station| Contact {
                    station,
                    other: theirs.stretch,
                    other_station: j,
                }));
            }
        }
    }
    links
}

/// Whether the first stretch ends square near its segment, without touching the second. The road under a
/// short bridge is as close to the abutments as a junction's arms are to each other, but does not meet them.
fn stops_short(network: &Network, [(stretch, segment), (other, theirs)]: [(&Stretch, usize); 2], apart: f64) -> bool {
    let around = |stretch: &Stretch, station: usize, reach: f64| {
        let along = stretch.stations[station].along;
        let [first, end] = [along - reach, along + reach]
            .map(|limit| stretch.stations.partition_point(|station| station.along < limit));
        first.saturating_sub(1)..end.min(stretch.last())
    };
    [0, 1].into_iter().any(|end| {
        let (station, last) = (stretch.stations[end * stretch.last()], around(stretch, end * stretch.last(), apart));
        let outward = station.forward * (2.0 * end as f64 - 1.0);
        last.contains(&segment)
            && other.segment(theirs).iter().any(|&at| (at - station.at).dot(outward) > 0.0)
            && network.arms(stretch.plan.ends()[end]).filter(|(_, arm)| arm.is_on_ground()).count() == 1
            && !last
                .into_iter()
                .any(|i| around(other, theirs, 2.0 * apart).any(|j| overlap([stretch.quad(i), other.quad(j)])))
    })
}

/// Whether two pieces of pavement touch, or nearly.
fn overlap([one, other]: [[DVec2; 4]; 2]) -> bool {
    ring_edges(&one).any(|edge| {
        plane::clip_to_convex(edge, &other).is_some()
            || ring_edges(&other).any(|theirs| plane::segments_within(edge, theirs, 0.1))
    }) || plane::clip_to_convex([other[0], other[2]], &one).is_some()
}

/// Level cross sections would fold or climb steeply along the inner edge.
fn bends_tightly(stretch: &Stretch, segment: usize) -> bool {
    let [from, to] = [segment, segment + 1].map(|index| stretch.stations[index]);
    from.forward.distance(to.forward) * stretch.half_width() * 2.2 > to.along - from.along
}

fn crossings(network: &Network, id: StretchId) -> Vec<Contact> {
    let stretch = &network.stretches[&id];
    let mut found = Vec::new();
    for (rect, run) in stretch.runs(id) {
        for (theirs, other) in network.near(rect).filter(|(theirs, _)| theirs.stretch != id) {
            // Roads that leave one node side by side may cross there without one passing over the other.
            let shared: Vec<_> =
                stretch.plan.ends().into_iter().filter(|end| other.plan.ends().contains(end)).collect();
            for i in run.first..run.last {
                let by_node = shared
                    .iter()
                    .any(|node| node.at().distance(stretch.stations[i].at) < 2.0 * stretch.half_width() + 3.0);
                let crossed = (theirs.first..theirs.last)
                    .filter(|&j| !by_node && plane::crossing(stretch.segment(i), other.segment(j)).is_some());
                found.extend(crossed.map(|j| Contact { station: i, other: theirs.stretch, other_station: j }));
            }
        }
    }
    found.sort_unstable_by_key(|crossing| {
        (crossing.station, network.stretches[&crossing.other].plan.road, crossing.other_station)
    });
    found
}
