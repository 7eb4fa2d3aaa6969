//! Keeps the natural ground in step with a scene's strokes.

use std::sync::Arc;

use crate::geom::Rect;
use crate::terrain::{Sculpt, Stroke, Terrain};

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
        changed
    }
}
