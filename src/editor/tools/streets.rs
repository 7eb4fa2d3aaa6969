//! Chooses the roads to line with houses.

use super::{Bench, Effect, Input};
use crate::editor::picking;
use crate::scene::FeatureId;

#[derive(Default)]
pub struct Streets {
    pub roads: Vec<FeatureId>,
    pub hovered: Option<FeatureId>,
    pub is_confirmed: bool,
}

impl Streets {
    pub fn handle(&mut self, input: Input, bench: &Bench) -> Effect {
        let is_street = |id| bench.scene.road(id).is_some_and(|road| !road.driveway);
        self.hovered = bench
            .pixel
            .and_then(|pixel| picking::pick(bench.ground, &bench.view.ray(pixel), is_street))
            .map(|(id, _)| id);
        // From afar a road is only a pixel or two wide.
        self.hovered = self.hovered.or_else(|| {
            let point = bench.ground_point()?;
            crate::design::junctions::road_near(bench.scene, bench.ground, point.truncate(), bench.reach_m(point))
        });
        match (input, self.hovered) {
            (Input::Cancel, _) if self.roads.is_empty() => return Effect::Leave,
            (Input::Cancel, _) => *self = Self::default(),
            (Input::Back, _) if self.is_confirmed => self.is_confirmed = false,
            (Input::Back, _) => _ = self.roads.pop(),
            (Input::Confirm, _) => self.is_confirmed = !self.roads.is_empty(),
            (Input::Press { .. }, Some(id)) if self.roads.contains(&id) => self.roads.retain(|&other| other != id),
            (Input::Press { .. }, Some(id)) => self.roads.push(id),
            _ => {}
        }
        Effect::Show(None)
    }
}
