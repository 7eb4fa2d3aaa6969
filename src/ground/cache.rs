//! Keeps the tiles used most recently, within a memory budget.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Revision, Tile};
use crate::geom::Node;

const BUDGET_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct TileCache(Mutex<State>);

#[derive(Default)]
struct State {
    /// The revisions of each node.
    tiles: FxHashMap<Node, Vec<Entry>>,
    clock: u64,
    bytes: usize,
}

struct Entry {
    revision: Revision,
    tile: Arc<Tile>,
    used: u64,
}

impl TileCache {
    pub fn get_or_build(&self, node: Node, revision: Revision, build: impl FnOnce() -> Tile) -> Arc<Tile> {
        let lock = || self.0.lock().expect("nothing panics while it is held");
        if let Some(tile) = lock().touch(node, revision) {
            return tile;
        }
        let tile = Arc::new(build());
        lock().insert(revision, tile.clone());
        tile
    }
}

impl State {
    fn touch(&mut self, node: Node, revision: Revision) -> Option<Arc<Tile>> {
        let entry = self.tiles.get_mut(&node)?.iter_mut().find(|entry| entry.revision == revision)?;
        self.clock += 1;
        entry.used = self.clock;
        Some(entry.tile.clone())
    }

    fn insert(&mut self, revision: Revision, tile: Arc<Tile>) {
        self.clock += 1;
        self.bytes += tile.bytes();
        let entries = self.tiles.entry(tile.node).or_default();
        // Two are enough: the scene's and a drag's. The drag's earlier steps never come back.
        if entries.len() == 2 {
            self.bytes -= entries.swap_remove(usize::from(entries[1].used < entries[0].used)).tile.bytes();
        }
        entries.push(Entry { revision, tile, used: self.clock });
        if self.bytes > BUDGET_BYTES {
            let mut uses: Vec<u64> = self.tiles.values().flatten().map(|entry| entry.used).collect();
            let eighth = uses.len() / 8;
            let oldest_kept = *uses.select_nth_unstable(eighth).1;
            self.tiles.retain(|_, entries| {
                self.bytes -=
                    entries.extract_if(.., |entry| entry.used < oldest_kept).map(|old| old.tile.bytes()).sum::<usize>();
                !entries.is_empty()
            });
        }
    }
}
