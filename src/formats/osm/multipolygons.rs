//! Which relations are buildings, and which of their ways only repeat them.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Group, Id, Tags};
use crate::geom::Rect;

/// The tags that say what a thing is, in a fixed order.
fn meaning(tags: &Tags) -> Vec<&(String, String)> {
    let is_remark = |key: &str| {
        ["type", "source", "note", "created_by"].contains(&key) || key.contains(':') && !key.starts_with("building")
    };
    let mut meaning: Vec<_> = tags.0.iter().filter(|(key, _)| !is_remark(key)).collect();
    meaning.sort_unstable();
    meaning
}

/// Old maps leave the relation bare, and tag its outer ways.
pub fn may_be_building(tags: &Tags) -> bool {
    matches!(tags.word("type").as_deref(), Some("multipolygon" | "boundary"))
        && (tags.word("building").is_some() || meaning(tags).is_empty())
}

/// Keeps the relations that are buildings, and returns the ways that would repeat one or fill its courtyard.
/// `ways` are sorted by id.
pub fn settle(
    relations: &mut Vec<Group>,
    ways: &[Group],
    outlines: &FxHashMap<Id, Vec<Id>>,
    nodes: &FxHashMap<Id, DVec2>,
) -> FxHashSet<Id> {
    let bounds = |id: &Id| Rect::of(outlines.get(id).into_iter().flatten().filter_map(|node| nodes.get(node)).copied());
    let building = |id: &Id| {
        Some(&ways[ways.binary_search_by_key(id, |way| way.id).ok()?]).filter(|way| way.tags.word("building").is_some())
    };
    let mut repeats = FxHashSet::default();
    relations.retain_mut(|relation| {
        let whole = relation.members.iter().map(bounds).fold(Rect::EMPTY, Rect::union);
        if relation.tags.word("building").is_none() {
            // Roles are often wrong, but a way that reaches the bounds is an outer one.
            let is_outer = |id: &&Id| bounds(id).sides().into_iter().zip(whole.sides()).any(|(own, all)| own == all);
            let outers: Option<Vec<&Group>> = relation.members.iter().filter(is_outer).map(building).collect();
            match outers.as_deref() {
                Some([first, rest @ ..]) if rest.iter().all(|way| meaning(&way.tags) == meaning(&first.tags)) => {
                    relation.tags = first.tags.clone()
                }
                _ => return false,
            }
        }
        let is_repeat = |way: &&Group| {
            way.members.first() != way.members.last()
                || bounds(&way.id) == whole
                || meaning(&way.tags) == meaning(&relation.tags)
        };
        repeats.extend(relation.members.iter().filter_map(building).filter(is_repeat).map(|way| way.id));
        true
    });
    repeats
}
