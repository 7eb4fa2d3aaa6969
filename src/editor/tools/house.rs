//! Places a house with one click.

use glam::DVec2;

use super::{Bench, Effect, Input};
use crate::editor::junctions;
use crate::geom::{Rect, plane};
use crate::scene::House;

/// A house this near a road turns its long side to it.
const FRONTAGE_M: f64 = 22.0;

pub fn handle(input: Input, bench: &mut Bench) -> Effect {
    if let Input::Turn(degrees) = input {
        bench.settings.house_turn_degrees = (bench.settings.house_turn_degrees + degrees).rem_euclid(360.0);
    }
    let settings = &*bench.settings;
    let with_house = bench.ground_point().map(|point| {
        let (middle, half) = (settings.snaps.on_grid(point.truncate()), settings.house_size_m / 2.0);
        let along = junctions::frontage(bench.scene, bench.ground, middle, half.y + FRONTAGE_M)
            .filter(|_| settings.house_faces_road);
        let turn = along.unwrap_or(DVec2::X).rotate(DVec2::from_angle(settings.house_turn_degrees.to_radians()));
        let ring =
            Rect { min: -half, max: half }.corners().map(|corner| plane::to_millimetres(middle + turn.rotate(corner)));
        let mut scene = bench.scene.clone();
        scene.add(House { height: settings.house_height_m, ..House::new(vec![ring.to_vec()], settings.fit) });
        scene
    });
    match (input, with_house) {
        (Input::Cancel, _) => Effect::Leave,
        (Input::Press { .. }, Some(scene)) => Effect::Commit("Place house".into(), scene),
        (_, preview) => Effect::Show(preview),
    }
}
