//! A hash map whose clones share whatever neither has changed.
//!
//! A clone costs one pointer, a write copies about 1/4096 of the entries, and two relatives are
//! compared in the time it takes to read what differs. Undo and background work rest on this.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

const FAN: usize = 64;
type Branch<T> = Arc<[T; FAN]>;
type Shard<K, V> = Arc<FxHashMap<K, V>>;

#[derive(Clone, Debug)]
pub struct SharedMap<K, V> {
    root: Branch<Branch<Shard<K, V>>>,
    len: usize,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        fn branch<T: Clone>(child: T) -> Branch<T> {
            Arc::new(std::array::from_fn(|_| child.clone()))
        }
        Self { root: branch(branch(Shard::default())), len: 0 }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> SharedMap<K, V> {
    fn address(key: &K) -> (usize, usize) {
        // A second mix keeps the address apart from the bits that the shard's own table uses.
        let bits = FxBuildHasher.hash_one(key).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 52;
        (bits as usize / FAN, bits as usize % FAN)
    }

    fn shard_mut(&mut self, key: &K) -> &mut FxHashMap<K, V> {
        let (branch, shard) = Self::address(key);
        Arc::make_mut(&mut Arc::make_mut(&mut Arc::make_mut(&mut self.root)[branch])[shard])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let (branch, shard) = Self::address(key);
        self.root[branch][shard].get(key)
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.len += usize::from(self.get(&key).is_none());
        self.shard_mut(&key).entry(key).or_default()
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let old = self.shard_mut(&key).insert(key, value);
        self.len += usize::from(old.is_none());
        old
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.get(key)?;
        self.len -= 1;
        self.shard_mut(key).remove(key)
    }

    /// The entries, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.root.iter().flat_map(|branch| branch.iter()).flat_map(|shard| shard.iter())
    }

    /// The keys that only one map holds, or whose values differ, in no particular order.
    pub fn differences(&self, other: &Self) -> Vec<K>
    where
        V: PartialEq,
    {
        fn unshared<'a, T>(
            a: &'a Branch<Arc<T>>,
            b: &'a Branch<Arc<T>>,
        ) -> impl Iterator<Item = (&'a Arc<T>, &'a Arc<T>)> {
            a.iter().zip(b.iter()).filter(|(a, b)| !Arc::ptr_eq(a, b))
        }
        let mut keys = Vec::new();
        for (ours, theirs) in unshared(&self.root, &other.root).flat_map(|(a, b)| unshared(a, b)) {
            keys.extend(ours.iter().filter(|(key, value)| theirs.get(key) != Some(value)).map(|(key, _)| key));
            keys.extend(theirs.keys().filter(|key| !ours.contains_key(key)));
        }
        keys
    }
}
