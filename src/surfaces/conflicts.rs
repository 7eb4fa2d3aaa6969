//! Problems of a house that lie in its surroundings. They change nothing that is built, so they are found last.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Building, Problem, Shape, Surfaces, Trouble};
use crate::geom::Rect;
use crate::scene::FeatureId;

/// A foundation or a retaining wall above this height needs an engineer.
pub const TALL_M: f64 = 6.0;
/// Mapped outlines that are meant to touch often overlap by this much.
const TOLERANCE_M: f64 = 0.2;

impl Surfaces {
    /// Checks the houses in `places` again, and forgets the conflicts of those among `changed` that are gone.
    pub(super) fn find_conflicts(&mut self, changed: &[FeatureId], places: Vec<Rect>) {
        let near = places
            .par_iter()
            .with_min_len(64)
            .flat_map_iter(|place| self.models_in(place.grown(TOLERANCE_M)))
            .map(|model| model.feature());
        let mut ids: Vec<FeatureId> = near.chain(changed.par_iter().copied()).collect();
        ids.par_sort_unstable();
        ids.dedup();
        let conflicts = |&id: &FeatureId| self.building(id).map_or(Vec::new(), |building| self.conflicts_of(building));
        for (id, problems) in ids.iter().zip(ids.par_iter().with_min_len(64).map(conflicts).collect::<Vec<_>>()) {
            if problems.is_empty() {
                self.conflicts.remove(id);
            } else {
                self.conflicts.insert(*id, problems.into());
            }
            self.note_trouble(*id);
        }
    }

    fn conflicts_of(&self, building: &Building) -> Vec<Problem> {
        let (outline, rect) = (&building.outline, building.outline.bounds);
        let others = self.models_in(rect).into_iter().filter_map(|model| model.as_building());
        // A pair is listed once, under the newer house.
        let overlapped =
            others.filter(|other| other.feature < building.feature && outline.overlaps(&other.outline, TOLERANCE_M));
        let shapes: Vec<&Arc<Shape>> =
            self.shapes_in(rect.grown(TOLERANCE_M)).filter(|shape| shape.feature != building.feature).collect();
        let covers = |shape: &Shape| outline.overlaps_polygon(&shape.rings, TOLERANCE_M);
        let road = shapes.iter().filter(|shape| shape.is_paved() && covers(shape)).map(|shape| shape.feature).min();
        let pads = shapes.iter().filter(|shape| !shape.is_paved());
        let height = match building.pad_level {
            None if pads.clone().any(|pad| covers(pad)) => None,
            None => Some(building.natural.length())
                .filter(|&height_m| height_m > TALL_M)
                .map(|height_m| Trouble::TallFoundation { height_m }),
            Some(level) => {
                let touching = pads.filter(|pad| {
                    level - pad.heights.low > TALL_M && outline.overlaps_polygon(&pad.rings, -TOLERANCE_M)
                });
                touching
                    .map(|pad| level - pad.heights.low)
                    .reduce(f64::max)
                    .map(|height_m| Trouble::TallWall { height_m })
            }
        };
        let troubles = [
            overlapped.map(|other| other.feature).min().map(|other| Trouble::Overlaps { other }),
            road.map(|road| Trouble::OnRoad { road }),
            height,
        ];
        troubles
            .into_iter()
            .flatten()
            .map(|trouble| Problem { feature: building.feature, at: rect.centre(), trouble })
            .collect()
    }
}
