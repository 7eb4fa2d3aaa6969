//! Roads and buildings from OpenStreetMap extracts.
//!
//! The file is scanned a few times and never held: only elements near the terrain are kept, so
//! memory follows the size of the town, not of the extract. Elements may come in any order.

mod multipolygons;
mod pbf;
mod shapes;
mod xml;

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Import;
use super::import::Outcome;
use super::tags::Tags;
use crate::error::ensure;
use crate::geom::Rect;
use crate::terrain::{Crs, Transform};
use crate::{Error, Progress, Result};

/// A way that crosses the terrain is found if one of its nodes is this near.
const MARGIN_M: f64 = 500.0;

/// A city of 100,000 buildings has about a million nodes.
fn check_kept(count: usize) -> Result<()> {
    ensure!(count <= 30_000_000, "has over 30 million nodes or ways on the terrain; crop the terrain (--bounds)");
    Ok(())
}

type Id = i64;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Node,
    Way,
    Relation,
}

struct Element<'a> {
    id: Id,
    lonlat: DVec2,
    /// A way's nodes, or a relation's ways.
    members: &'a [Id],
    /// Made only for the elements that are kept.
    tags: &'a dyn Fn() -> Tags,
}

enum Extract<'a> {
    Pbf(pbf::Extract<'a>),
    Xml(&'a Path),
}

impl Extract<'_> {
    fn scan<T: Send>(
        &mut self,
        kind: Kind,
        progress: &Progress,
        pick: impl Fn(Element) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        match self {
            Self::Pbf(extract) => extract.scan(kind, progress, pick),
            Self::Xml(path) => xml::scan(path, kind, progress, pick),
        }
    }
}

struct Group {
    id: Id,
    members: Vec<Id>,
    tags: Tags,
}

pub fn read(path: &Path, import: &mut Import, progress: &Progress) -> Result<()> {
    ensure!(import.crs.is_some(), "cannot be placed, because the terrain has no coordinate system");
    let to_lonlat = Transform::new(import.crs, Some(Crs::WGS84))?;
    let lonlat_of = |rect: Rect| Rect::of(rect.rim().into_iter().map(|point| to_lonlat.apply(point)));
    let window = lonlat_of(import.extent.grown(MARGIN_M));
    let mut extract =
        if super::extension(path) == "pbf" { Extract::Pbf(pbf::Extract::new(path)) } else { Extract::Xml(path) };
    let group = |element: Element| Group { id: element.id, members: element.members.to_vec(), tags: (element.tags)() };

    let near =
        extract.scan(Kind::Node, progress, |node| window.contains(node.lonlat).then_some((node.id, node.lonlat)))?;
    let mut nodes: FxHashMap<Id, DVec2> = near.into_iter().collect();
    if nodes.is_empty() {
        let all = Mutex::new(Rect::EMPTY);
        extract.scan(Kind::Node, progress, |node| {
            let mut all = all.lock().ok()?;
            *all = all.union(Rect::at(node.lonlat));
            None::<()>
        })?;
        let all = all.into_inner().map_err(Error::invalid)?;
        ensure!(!all.is_empty(), "holds no nodes");
        let [file, terrain] = [all, lonlat_of(import.extent)].map(Rect::sides);
        return Err(Error::invalid(format!(
            "misses the terrain: it lies at {file:.4?} and the terrain at {terrain:.4?} (west, south, east, north, in degrees)"
        )));
    }
    let far_ways = AtomicUsize::new(0);
    let mut ways = extract.scan(Kind::Way, progress, |way| {
        let is_near = way.members.iter().any(|id| nodes.contains_key(id));
        far_ways.fetch_add(usize::from(!is_near), Relaxed);
        is_near.then(|| group(way))
    })?;
    import.report.far_ways = far_ways.into_inner();
    // Overpass can list a way twice, once without its tags.
    ways.sort_by_key(|way| (way.id, way.tags.0.is_empty()));
    ways.dedup_by_key(|way| way.id);
    let near: FxHashSet<Id> = ways.iter().map(|way| way.id).collect();
    let mut relations = extract.scan(Kind::Relation, progress, |relation| {
        let relation = relation.members.iter().any(|id| near.contains(id)).then(|| group(relation))?;
        multipolygons::may_be_building(&relation.tags).then_some(relation)
    })?;

    // A bare relation matters only if one of its ways is a building.
    let is_building =
        |id: &Id| ways.binary_search_by_key(id, |way| way.id).is_ok_and(|at| ways[at].tags.word("building").is_some());
    relations.retain(|relation| relation.tags.word("building").is_some() || relation.members.iter().any(is_building));
    let parts: FxHashSet<Id> = relations.iter().flat_map(|relation| &relation.members).copied().collect();
    let mut outlines: FxHashMap<Id, Vec<Id>> =
        ways.iter().filter(|way| parts.contains(&way.id)).map(|way| (way.id, way.members.clone())).collect();
    if outlines.len() < parts.len() {
        outlines.extend(
            extract.scan(Kind::Way, progress, |way| parts.contains(&way.id).then(|| (way.id, way.members.to_vec())))?,
        );
    }
    ways.retain(|way| way.tags.word("building").is_some() || way.tags.word("highway").is_some());
    let needed = ways.iter().flat_map(|way| &way.members).chain(outlines.values().flatten());
    let far: FxHashSet<Id> = needed.filter(|id| !nodes.contains_key(id)).copied().collect();
    if !far.is_empty() {
        nodes.extend(
            extract.scan(Kind::Node, progress, |node| far.contains(&node.id).then_some((node.id, node.lonlat)))?,
        );
    }

    let repeats = multipolygons::settle(&mut relations, &ways, &outlines, &nodes);
    let builder = shapes::Builder { import, nodes, transform: Transform::new(Some(Crs::WGS84), import.crs)? };
    let outcomes = |way: &Group| {
        if repeats.contains(&way.id) {
            vec![Outcome::LeftOut("building: its multipolygon is taken instead".into())]
        } else {
            builder.way(way)
        }
    };
    let from_ways =
        ways.par_iter().flat_map_iter(|way| outcomes(way).into_iter().map(|outcome| ("way", way.id, outcome)));
    let from_relations = relations.par_iter().map(|relation| {
        let ways: Option<Vec<&Vec<Id>>> = relation.members.iter().map(|id| outlines.get(id)).collect();
        ("relation", relation.id, builder.building(&relation.tags, ways.as_deref()))
    });
    for (kind, id, outcome) in from_ways.chain(from_relations).collect::<Vec<_>>() {
        import.record(outcome, || format!("{kind} {id}"));
    }
    Ok(())
}
