//! The earthworks of a whole scene by feature, kept up to date by measuring only the tiles that changed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Ground, Revision, Volumes};
use crate::geom::Node;
use crate::scene::FeatureId;
use crate::{Progress, Result};

#[derive(Default)]
pub struct Ledger(FxHashMap<Node, (Revision, Vec<(FeatureId, Volumes)>)>);

impl Ledger {
    /// What it measured before being cancelled is kept. Unless `is_urgent`, it leaves the other cores to the editor.
    pub fn update(
        &mut self,
        ground: &Ground,
        is_urgent: bool,
        progress: &Progress,
    ) -> Result<BTreeMap<FeatureId, Volumes>> {
        let tiles = ground.shaped_tiles();
        let revision = |tile: Node| ground.revision(tile, |summary| summary.ground_revision);
        let stale: Vec<Node> = tiles
            .iter()
            .copied()
            .filter(|tile| self.0.get(tile).is_none_or(|known| known.0 != revision(*tile)))
            .collect();
        progress.begin("Measuring the earthworks", stale.len());
        let measure = |&tile: &Node| (tile, (revision(tile), ground.fuse(tile).volumes()));
        for batch in stale.chunks(if is_urgent { 512 } else { 16 }) {
            if is_urgent {
                self.0.par_extend(batch.par_iter().map(measure));
            } else {
                self.0.extend(batch.iter().map(measure));
            }
            progress.advance(batch.len())?;
        }
        let mut totals = BTreeMap::<FeatureId, Volumes>::new();
        tiles
            .iter()
            .flat_map(|tile| &self.0[tile].1)
            .for_each(|&(id, volumes)| *totals.entry(id).or_default() += volumes);
        Ok(totals)
    }
}
