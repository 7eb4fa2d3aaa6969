//! Places a house with one click.

use glam::DVec2;

use super::{Bench, Effect, Input};
use crate::editor::junctions;
use crate::geom::Rect;
use crate::scene::Feature;

/// A house this near a road turns its long side to it.
const FRONTAGE_M: f64 = 22.0;

/// And keeps at least this far from its edge.
const SETBACK_M: f64 = 1.5;

pub fn handle(input: Input, bench: &mut Bench) -> Effect {
    if let Input::Turn(degrees) = input {
        bench.settings.house_turn_degrees = (bench.settings.house_turn_degrees + degrees).rem_euclid(360.0);
    }
    let settings = &*bench.settings;
    let with_house = bench.ground_point().and_then(|point| {
        let (middle, half) = (settings.snaps.on_grid(point.truncate()), settings.house.size_m() / 2.0);
        let frontage = junctions::frontage(bench.scene, bench.ground, middle, half.y + FRONTAGE_M)
            .filter(|_| settings.house_faces_road);
        let ((along, gap_m), own_turn) = (
            frontage.unwrap_or((DVec2::X, f64::INFINITY)),
            DVec2::from_angle(settings.house_turn_degrees.to_radians()),
        );
        let (turn, front_m) = (along.rotate(own_turn), half.dot(own_turn.perp().abs()));
        let middle = middle + along.perp() * (front_m + SETBACK_M - gap_m).max(0.0);
        // The pointer is still on the house that it has just placed, or this is a double-click.
        let mut near = bench.ground.surfaces.features_near(Rect::at(middle)).into_iter().chain(bench.scene.newest());
        if near.any(|id| {
            bench.scene.get(id).is_some_and(|other| {
                other.bounds().centre().distance(middle) < half.min_element() / 2.0
                    && matches!(other, Feature::House(_))
            })
        }) {
            return None;
        }
        let mut scene = bench.scene.clone();
        scene.add(settings.house.placed(middle, turn, settings.fit));
        Some(scene)
    });
    match (input, with_house) {
        (Input::Cancel, _) => Effect::Leave,
        (Input::Press { .. }, Some(scene)) => Effect::Commit("Place house".into(), scene),
        (_, preview) => Effect::Show(preview),
    }
}
