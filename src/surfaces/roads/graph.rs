//! Splits roads into stretches at their ends, at shared points and where their structure changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::stretch::{Plan, Standard, Stretch, StretchId};
use super::{Dirty, Network};
use crate::scene::{Earthworks, FeatureId, Road, RoadPoint, Structure};
use crate::surfaces::Finish;
use crate::terrain::Terrain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PointKey([u64; 2]);

impl PointKey {
    pub fn of(point: DVec2) -> Self {
        // Adding zero turns -0 into 0.
        Self((point + 0.0).to_array().map(f64::to_bits))
    }

    pub fn at(self) -> DVec2 {
        DVec2::from(self.0.map(f64::from_bits))
    }
}

/// What a point is to its road. A bridge that shares a point with a road below does not join it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    End,
    Within(Structure),
}

/// A stretch seen from a node: `end` is 0 if it starts there and 1 if it ends there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arm {
    pub stretch: StretchId,
    pub end: usize,
}

#[derive(Default)]
pub struct Node {
    pub arms: Vec<Arm>,
    /// `None` inside a bridge or a tunnel.
    pub height: Option<f64>,
}

/// A road as the network knows it.
pub struct Member {
    points: Vec<RoadPoint>,
    standard: Standard,
    pub stretches: Vec<StretchId>,
}

impl Member {
    fn new(road: &Road, defaults: Earthworks) -> Self {
        let mut points = road.points.clone();
        points.dedup_by(|later, kept| {
            let same = later.at() == kept.at();
            if same {
                *kept = RoadPoint { pin: kept.pin.or(later.pin), ..*later };
            }
            same
        });
        let standard = Standard {
            finish: Finish::of(road),
            max_grade: road.max_grade_percent() / 100.0,
            smoothing_m: road.smoothing_m(),
            curved: road.curved,
            existing: road.existing,
            layer: road.layer,
            earthworks: defaults.with(road.earthworks),
        };
        Self { points, standard, stretches: Vec::new() }
    }

    fn role(&self, index: usize) -> Role {
        let onward = self.points[index].onward;
        let inner = index > 0 && index + 1 < self.points.len() && self.points[index - 1].onward == onward;
        if inner { Role::Within(onward) } else { Role::End }
    }

    fn uses(&self) -> Vec<(PointKey, Role)> {
        self.points.iter().enumerate().map(|(index, point)| (PointKey::of(point.at()), self.role(index))).collect()
    }
}

impl Network {
    /// Brings the stretches and nodes in line with the changed roads.
    pub(super) fn rewire(
        &mut self,
        changed: &[(FeatureId, Option<&Road>)],
        defaults: Earthworks,
        terrain: &Terrain,
    ) -> Dirty {
        let mut dirty = Dirty::default();
        for &(id, road) in changed {
            let (old, mut new) = (self.roads.remove(&id), road.map(|road| Member::new(road, defaults)));
            self.register(id, [&old, &new].map(|member| member.as_ref().map_or(Vec::new(), Member::uses)), &mut dirty);
            let stretches = old.map_or(Vec::new(), |old| old.stretches);
            match &mut new {
                Some(new) => new.stretches = stretches,
                None => stretches.into_iter().for_each(|stretch| self.detach(stretch, &mut dirty)),
            }
            self.roads.extend(new.map(|new| (id, new)));
            dirty.roads.insert(id);
        }
        let mut roads: Vec<FeatureId> = dirty.roads.iter().copied().filter(|id| self.roads.contains_key(id)).collect();
        roads.sort_unstable();
        let resplit: Vec<_> = roads.par_iter().with_min_len(8).map(|&id| self.resplit(id, terrain)).collect();
        for (road, (stretches, gone)) in roads.into_iter().zip(resplit) {
            gone.into_iter().for_each(|id| self.detach(id, &mut dirty));
            let ids =
                stretches.into_iter().map(|kept| kept.unwrap_or_else(|new| self.attach(*new, &mut dirty))).collect();
            self.roads.entry(road).and_modify(|member| member.stretches = ids);
        }
        dirty
    }

    /// Swaps a road's points in the table of uses, and marks the roads that share any that changed.
    fn register(&mut self, id: FeatureId, [old, new]: [Vec<(PointKey, Role)>; 2], dirty: &mut Dirty) {
        // A curve that carries on from an end follows the points before it.
        let ends = [new.first(), new.last()]
            .into_iter()
            .flatten()
            .filter_map(|(key, _)| self.uses.get(key))
            .filter(|users| users.len() == 2);
        dirty.roads.extend(ends.flatten().map(|(road, _)| road));
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        for &(key, role) in &old[head..old.len() - tail] {
            let users = self.uses.entry(key).or_default();
            users.iter().position(|&user| user == (id, role)).map(|index| users.swap_remove(index));
            dirty.roads.extend(users.iter().map(|(road, _)| road));
            if users.is_empty() {
                self.uses.remove(&key);
            }
        }
        for &(key, role) in &new[head..new.len() - tail] {
            let users = self.uses.entry(key).or_default();
            dirty.roads.extend(users.iter().map(|(road, _)| road));
            users.push((id, role));
        }
    }

    /// A road's stretches in order, each kept (`Ok`) or new (`Err`), and those that it no longer has.
    fn resplit(&self, id: FeatureId, terrain: &Terrain) -> (Vec<Result<StretchId, Box<Stretch>>>, Vec<StretchId>) {
        let road = &self.roads[&id];
        let is_node = |index: usize| {
            let (role, users) = (road.role(index), &self.uses[&PointKey::of(road.points[index].at())]);
            role == Role::End || users.iter().filter(|(_, other)| *other == role || *other == Role::End).count() > 1
        };
        let nodes: Vec<usize> = (0..road.points.len()).filter(|&index| is_node(index)).collect();
        let mut old: FxHashMap<PointKey, Vec<StretchId>> = FxHashMap::default();
        road.stretches.iter().for_each(|id| old.entry(self.stretches[id].plan.ends()[0]).or_default().push(*id));
        let stretches = nodes.windows(2).filter_map(|ends| {
            let beyond = [(ends[0], ends[0].wrapping_sub(1)), (ends[1], ends[1] + 1)].map(|(end, next)| {
                road.standard
                    .curved
                    .then(|| {
                        road.points
                            .get(next)
                            .map(RoadPoint::at)
                            .or_else(|| self.continuation(id, road.points[end].at()))
                    })
                    .flatten()
            });
            let points = road.points[ends[0]..=ends[1]].to_vec();
            let plan = Plan { road: id, points, beyond, standard: road.standard };
            let kept = old
                .get_mut(&plan.ends()[0])
                .and_then(|ids| Some(ids.swap_remove(ids.iter().position(|id| self.stretches[id].plan == plan)?)));
            kept.map(Ok).or_else(|| Stretch::new(plan, terrain).map(|new| Err(Box::new(new))))
        });
        (stretches.collect(), old.into_values().flatten().collect())
    }

    /// The next point of the one curved road that carries on from an end of road `id`, so that a split leaves no kink.
    fn continuation(&self, id: FeatureId, end: DVec2) -> Option<DVec2> {
        let &[(first, Role::End), (second, Role::End)] = self.uses[&PointKey::of(end)].as_slice() else { return None };
        let Member { points, standard, .. } = &self.roads[if first == id { &second } else { &first }];
        let ends = [[0, 1], [points.len() - 1, points.len() - 2]].map(|pair| pair.map(|index| points[index].at()));
        ends.into_iter().find(|[own, _]| *own == end && standard.curved && first != second).map(|[_, next]| next)
    }

    fn attach(&mut self, stretch: Stretch, dirty: &mut Dirty) -> StretchId {
        let id = self.next_stretch;
        self.next_stretch += 1;
        for (rect, run) in stretch.runs(id) {
            self.runs.insert(rect, run);
            dirty.places.push(rect);
        }
        for (end, key) in stretch.plan.ends().into_iter().enumerate() {
            let arms = &mut self.nodes.entry(key).or_default().arms;
            arms.push(Arm { stretch: id, end });
            self.junctions += usize::from(arms.len() == 3);
            dirty.nodes.insert(key);
        }
        dirty.stretches.insert(id);
        self.stretches.insert(id, stretch);
        id
    }

    fn detach(&mut self, id: StretchId, dirty: &mut Dirty) {
        let stretch = self.stretches.remove(&id).expect("ids are those of live stretches");
        for (rect, run) in stretch.runs(id) {
            self.runs.remove(rect, |held| *held == run);
            dirty.places.push(rect);
        }
        for (end, key) in stretch.plan.ends().into_iter().enumerate() {
            let arms = &mut self.nodes.entry(key).or_default().arms;
            self.junctions -= usize::from(arms.len() == 3);
            arms.retain(|&arm| arm != Arm { stretch: id, end });
            if arms.is_empty() {
                self.nodes.remove(&key);
            }
            dirty.nodes.insert(key);
        }
    }

    pub(super) fn arms(&self, node: PointKey) -> impl Iterator<Item = (Arm, &Stretch)> {
        self.nodes.get(&node).into_iter().flat_map(|node| &node.arms).map(|arm| (*arm, &self.stretches[&arm.stretch]))
    }

    /// The height that some road pins a node to.
    pub(super) fn pin_at(&self, node: PointKey) -> Option<f64> {
        self.arms(node).filter_map(|(arm, stretch)| stretch.plan.end(arm.end).pin).reduce(f64::max)
    }

    /// The least cost from any seed to each node, where a stretch costs the height that it can climb.
    /// Nodes that cost `limit` or more are reached but not passed, and only `usable` stretches are walked.
    pub(super) fn climbs(
        &self,
        seeds: impl IntoIterator<Item = (PointKey, f64)>,
        limit: f64,
        usable: impl Fn(StretchId) -> bool,
    ) -> FxHashMap<PointKey, f64> {
        // Whole micrometres add up exactly, so the order of the search cannot change a result.
        let whole = |metres: f64| (metres * 1e6) as i64;
        let mut queue: BinaryHeap<_> = seeds.into_iter().map(|(node, cost)| Reverse((whole(cost), node))).collect();
        let mut costs = FxHashMap::default();
        while let Some(Reverse((cost, node))) = queue.pop() {
            if costs.contains_key(&node) {
                continue;
            }
            costs.insert(node, cost as f64 / 1e6);
            for (arm, stretch) in self.arms(node).filter(|(arm, _)| cost < whole(limit) && usable(arm.stretch)) {
                queue.push(Reverse((
                    cost + whole(stretch.length() * stretch.design_grade()),
                    stretch.plan.ends()[1 - arm.end],
                )));
            }
        }
        costs
    }
}
