//! Keeps the natural ground in step with a scene's strokes.

use std::sync::Arc;

use glam::DVec2;

use crate::geom::Rect;
use crate::terrain::{Grid, Sculpt, Stroke, Terrain};

/// The terrain and a feature may lie at opposite limits.
const FARTHEST_FEATURE_M: f64 = 2.0 * Grid::MAX_COORDINATE_M;

/// Remembers the ground before the last stroke, so that drawing one does not replay them all.
#[derive(Default)]
pub struct Sculptor {
    earlier: Vec<Arc<Stroke>>,
    after_earlier: Sculpt,
}

impl Sculptor {
    /// Gives `terrain` these strokes instead of its own, and returns where its heights changed.
    pub fn update(&mut self, terrain: &mut Arc<Terrain>, strokes: &[Arc<Stroke>]) -> Vec<Rect> {
        let (earlier, last) = strokes.split_at(strokes.len().saturating_sub(1));
        if !earlier.starts_with(&self.earlier) {
            *self = Self::default();
        }
        earlier[self.earlier.len()..].iter().for_each(|stroke| self.after_earlier.apply(stroke, terrain));
        self.earlier = earlier.to_vec();
        let mut sculpt = self.after_earlier.clone();
        last.iter().for_each(|stroke| sculpt.apply(stroke, terrain));
        let (sculpted, changed) = terrain.with_sculpt(sculpt);
        *terrain = Arc::new(sculpted);
        // What lies beyond the rim takes its height from the rim, however far out it is.
        let (extent, far) = (terrain.extent(), terrain.extent().grown(FARTHEST_FEATURE_M));
        let outward = |rect: Rect| Rect {
            min: DVec2::select(rect.min.cmple(extent.min), far.min, rect.min),
            max: DVec2::select(rect.max.cmpge(extent.max), far.max, rect.max),
        };
        changed.into_iter().map(outward).collect()
    }
}
