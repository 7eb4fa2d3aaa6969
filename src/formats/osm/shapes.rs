//! Makes roads and footprints of ways, once their nodes are known.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Group, Id};
use crate::formats::import::{Import, Outcome};
use crate::formats::tags::{Geometry, Tags, road_class};
use crate::scene::RoadClass;
use crate::terrain::Transform;

pub struct Builder<'a> {
    pub import: &'a Import,
    pub nodes: FxHashMap<Id, DVec2>,
    pub transform: Transform,
}

impl Builder<'_> {
    pub fn way(&self, way: &Group) -> Vec<Outcome> {
        let Some(highway) = way.tags.word("highway").filter(|_| way.tags.word("building").is_none()) else {
            return vec![self.building(&way.tags, Some(&[&way.members]))];
        };
        let cause = match road_class(&highway) {
            None => format!("highway={highway} is not a road in use"),
            Some(RoadClass::Path) if !self.import.options.paths => "a path, and paths were not asked for".into(),
            Some(_) if way.tags.word("area").is_some() => "an area, not a centreline".into(),
            Some(_) => {
                // An extract that was cut at its border lacks some nodes; the runs between them are still good.
                let runs = way.members.split(|id| !self.nodes.contains_key(id)).filter(|run| run.len() > 1);
                let outcomes = runs.map(|run| {
                    let mut outcome = self.import.judge(
                        &way.tags,
                        Geometry::Line(run.iter().map(|id| self.nodes[id]).collect()),
                        &self.transform,
                    );
                    if let Outcome::Taken(_, repairs) = &mut outcome {
                        repairs.extend(
                            (run.len() < way.members.len()).then(|| "road: cut where the file lacks its nodes".into()),
                        );
                    }
                    outcome
                });
                let outcomes: Vec<Outcome> = outcomes.collect();
                if !outcomes.is_empty() {
                    return outcomes;
                }
                "the file has fewer than two of its nodes".into()
            }
        };
        vec![Outcome::LeftOut(format!("road: {cause}"))]
    }

    pub fn building(&self, tags: &Tags, ways: Option<&[&Vec<Id>]>) -> Outcome {
        let rings = || {
            if tags.word("location").as_deref() == Some("underground") {
                return Err("it is underground");
            }
            let rings =
                join_rings(ways.ok_or("the file lacks some of its ways")?).ok_or("its outline is not closed")?;
            let placed =
                rings.iter().map(|ring| ring.iter().map(|id| self.nodes.get(id).copied()).collect::<Option<Vec<_>>>());
            placed.collect::<Option<Vec<_>>>().ok_or("the file lacks some of its nodes")
        };
        match rings() {
            Ok(rings) => self.import.judge(tags, Geometry::Rings(rings), &self.transform),
            Err(cause) => Outcome::LeftOut(format!("building: {cause}")),
        }
    }
}

/// Joins ways end to end, in either direction, until each ring closes. Roles are not needed: a ring
/// inside another is a hole.
fn join_rings(ways: &[&Vec<Id>]) -> Option<Vec<Vec<Id>>> {
    let mut open: Vec<&Vec<Id>> = ways.iter().copied().filter(|way| way.len() > 1).collect();
    // A way that is listed twice would cancel itself.
    open.sort_unstable();
    open.dedup();
    let mut rings = Vec::new();
    while let Some(mut ring) = open.pop().cloned() {
        while ring.first() != ring.last() {
            let next =
                open.swap_remove(open.iter().position(|way| way.first() == ring.last() || way.last() == ring.last())?);
            if next.first() == ring.last() { ring.extend(&next[1..]) } else { ring.extend(next.iter().rev().skip(1)) }
        }
        rings.push(ring);
    }
    Some(rings)
}
