//! Finds items by their rectangles. Clones share what neither has changed.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::Rect;
use crate::SharedMap;

const BUCKET_M: f64 = 64.0;
type Bucket<T> = Arc<Vec<(Rect, T)>>;

#[derive(Clone)]
pub struct SpatialIndex<T> {
    buckets: SharedMap<IVec2, Bucket<T>>,
}

impl<T> Default for SpatialIndex<T> {
    fn default() -> Self {
        Self { buckets: SharedMap::default() }
    }
}

fn bucket_at(point: DVec2) -> IVec2 {
    (point / BUCKET_M).floor().as_ivec2()
}

fn buckets_in(rect: Rect) -> impl Iterator<Item = IVec2> {
    let (first, last) = (bucket_at(rect.min), bucket_at(rect.max));
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

impl<T: Clone> SpatialIndex<T> {
    pub fn insert(&mut self, rect: Rect, item: T) {
        for key in buckets_in(rect) {
            Arc::make_mut(self.buckets.get_or_default(key)).push((rect, item.clone()));
        }
    }

    /// Removes one matching item that was inserted with this rectangle.
    pub fn remove(&mut self, rect: Rect, matches: impl Fn(&T) -> bool) {
        for key in buckets_in(rect) {
            let bucket = Arc::make_mut(self.buckets.get_or_default(key));
            if let Some(index) = bucket.iter().position(|(at, item)| *at == rect && matches(item)) {
                bucket.swap_remove(index);
            }
            if bucket.is_empty() {
                self.buckets.remove(&key);
            }
        }
    }

    /// Every item that overlaps the rectangle, once, in no particular order.
    pub fn query(&self, rect: Rect) -> Vec<&T> {
        let mut found = Vec::new();
        let first = bucket_at(rect.min);
        let mut visit = |key: IVec2, bucket| {
            let corner = key.as_dvec2() * BUCKET_M;
            for (at, item) in <Bucket<T> as AsRef<Vec<_>>>::as_ref(bucket) {
                // An item in several buckets is reported by the first one that the query shares with it.
                if (key.cmpeq(first) | at.min.cmpge(corner)).all() && at.overlaps(rect) {
                    found.push(item);
                }
            }
        };
        if (rect.size() / BUCKET_M + 1.0).element_product() > self.buckets.len().max(4096) as f64 {
            self.buckets.iter().filter(|(key, _)| key.cmpge(first).all()).for_each(|(key, bucket)| visit(*key, bucket));
        } else {
            buckets_in(rect)
                .filter_map(|key| Some((key, self.buckets.get(&key)?)))
                .for_each(|(key, bucket)| visit(key, bucket));
        }
        found
    }
}
