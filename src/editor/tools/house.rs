//! Places a house with one click.

use glam::DVec2;

use super::{Bench, Effect, Input};
use crate::geom::{Rect, plane};
use crate::scene::House;

pub fn handle(input: Input, bench: &mut Bench) -> Effect {
    if let Input::Turn(degrees) = input {
        bench.settings.house_turn_degrees = (bench.settings.house_turn_degrees + degrees).rem_euclid(360.0);
    }
    let settings = &*bench.settings;
    let with_house = bench.ground_point().map(|point| {
        let (half, turn) = (settings.house_size_m / 2.0, DVec2::from_angle(settings.house_turn_degrees.to_radians()));
        let ring = Rect { min: -half, max: half }
            .corners()
            .map(|corner| plane::to_millimetres(point.truncate() + turn.rotate(corner)));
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
