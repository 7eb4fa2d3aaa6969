//! Keeps the tiles used most recently, within a memory budget.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::Tile;
use crate::geom::Node;

const BUDGET_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct TileCache(Mutex<State>);

#[derive(Default)]
struct State {
    /// By node and revision, with the time of last use.
    tiles: FxHashMap<(Node, u64), (Arc<Tile>, u64)>,
    clock: u64,
    bytes: usize,
}

impl TileCache {
    pub fn get_or_build(&self, node: Node, revision: u64, build: impl FnOnce() -> Tile) -> Arc<Tile> {
        let lock = || self.0.lock().expect("nothing panics while it is held");
        if let Some(tile) = lock().touch((node, revision)) {
            return tile;
        }
        let tile = Arc::new(build());
        lock().insert((node, revision), tile.clone());
        tile
    }
}

impl State {
    fn touch(&mut self, key: (Node, u64)) -> Option<Arc<Tile>> {
        let (tile, used) = self.tiles.get_mut(&key)?;
        self.clock += 1;
        *used = self.clock;
        Some(tile.clone())
    }

    fn insert(&mut self, key: (Node, u64), tile: Arc<Tile>) {
        self.clock += 1;
        self.bytes += tile.bytes();
        self.bytes -= self.tiles.insert(key, (tile, self.clock)).map_or(0, |(old, _)| old.bytes());
        if self.bytes > BUDGET_BYTES {
            let mut uses: Vec<u64> = self.tiles.values().map(|(_, used)| *used).collect();
            let oldest_kept = *uses.select_nth_unstable(self.tiles.len() / 8).1;
            self.bytes -= self
                .tiles
                .extract_if(|_, (_, used)| *used < oldest_kept)
                .map(|(_, (old, _))| old.bytes())
                .sum::<usize>();
        }
    }
}
