//! Finds where a stretch meets other pavement, and where it passes over or under some.

use super::Network;
use super::field::FIELD_MARGIN_M;
use super::stretch::{Stretch, StretchId};
use crate::geom::{Rect, plane};

/// Roads with less than this between them share one surface, as there is no room for a slope or a wall.
const GAP_M: f64 = 1.0;

#[derive(Debug, Default, PartialEq)]
pub struct Meeting {
    /// For each station: 1 in a junction, falling to 0 across its apron.
    pub blend: Vec<f64>,
    /// For each station: whether it is near enough to a junction to shape its field.
    pub sampled: Vec<bool>,
    /// Only a bridge or a tunnel has any.
    pub crossings: Vec<Crossing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub station: usize,
    pub other: StretchId,
    pub other_station: usize,
}

pub fn find(network: &Network, id: StretchId) -> Meeting {
    let stretch = &network.stretches[&id];
    if !stretch.is_on_ground() {
        return Meeting { crossings: crossings(network, id), ..Meeting::default() };
    }
    let mut distances: Vec<f64> = vec![f64::INFINITY; stretch.stations.len()];
    let mut mark = |segment: usize| distances[segment..segment + 2].fill(0.0);
    (0..stretch.last()).filter(|&segment| bends_tightly(stretch, segment)).for_each(&mut mark);
    for (_, run) in stretch.runs(id) {
        let bounds = stretch.bounds_of(run.first, run.last);
        for (theirs, other) in network.near(bounds.grown(stretch.half_width())).filter(|(_, other)| other.is_on_ground()) {
            let apart = stretch.half_width() + other.half_width() + GAP_M;
            for j in (theirs.first..theirs.last).filter(|&j| Rect::of(other.segment(j)).grown(apart).overlaps(bounds)) {
                // A road meets itself only where it has come back round, not just gone on.
                let gone_on = |i: usize| {
                    theirs.stretch == id && stretch.stations[i.max(j)].along - stretch.stations[i.min(j) + 1].along < 1.6 * apart
                };
                let meets = |&i: &usize| !gone_on(i) && plane::segments_within(stretch.segment(i), other.segment(j), apart);
                (run.first..run.last).filter(meets).for_each(&mut mark);
            }
        }
    }
    super::profile::lower_to_cones(&mut distances, &stretch.stations, 1.0);
    let apron = (2.0 * stretch.half_width()).clamp(3.0, 8.0);
    Meeting {
        blend: distances.iter().map(|distance| plane::ease(((1.0 - distance / apron) * 4096.0).round() / 4096.0)).collect(),
        sampled: distances.iter().map(|&distance| distance < apron + stretch.half_width() + FIELD_MARGIN_M).collect(),
        crossings: Vec::new(),
    }
}

/// Level cross sections would fold or climb steeply along the inner edge.
fn bends_tightly(stretch: &Stretch, segment: usize) -> bool {
    let [from, to] = [segment, segment + 1].map(|index| stretch.stations[index]);
    from.forward.distance(to.forward) * stretch.half_width() * 1.5 > to.along - from.along
}

fn crossings(network: &Network, id: StretchId) -> Vec<Crossing> {
    let stretch = &network.stretches[&id];
    let mut found = Vec::new();
    for (rect, run) in stretch.runs(id) {
        for (theirs, other) in network.near(rect).filter(|(theirs, _)| theirs.stretch != id) {
            // Roads that leave one node side by side may cross there without one passing over the other.
            let shared: Vec<_> = stretch.plan.ends().into_iter().filter(|end| other.plan.ends().contains(end)).collect();
            for i in run.first..run.last {
                let by_node = shared.iter().any(|node| node.at().distance(stretch.stations[i].at) < 2.0 * stretch.half_width() + 3.0);
                let crossed = (theirs.first..theirs.last).filter(|&j| !by_node && plane::crossing(stretch.segment(i), other.segment(j)).is_some());
                found.extend(crossed.map(|j| Crossing { station: i, other: theirs.stretch, other_station: j }));
            }
        }
    }
    found.sort_unstable_by_key(|crossing| (crossing.station, network.stretches[&crossing.other].plan.road, crossing.other_station));
    found
}
