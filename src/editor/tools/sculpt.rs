//! Drags a brush over the ground.

use glam::{DVec2, DVec3};

use super::{Bench, Effect, Input, ToolSettings};
use crate::editor::{Emphasis, Mark};
use crate::geom::plane;
use crate::ground::Ground;
use crate::terrain::{Brush, Stroke};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrushKind {
    Raise,
    Lower,
    Smooth,
    /// To the height where the stroke starts.
    Level,
}

#[derive(Default)]
pub struct Sculpt {
    pub stroke: Option<Stroke>,
    cursor: Option<DVec3>,
}

impl Sculpt {
    pub fn handle(&mut self, input: Input, bench: &Bench) -> Effect {
        self.cursor = bench.ground_point();
        let (settings, at) = (&*bench.settings, self.cursor.map(|point| plane::to_millimetres(point.truncate())));
        match (input, &mut self.stroke, at) {
            (Input::Cancel, None, _) => return Effect::Leave,
            (Input::Cancel, ..) => self.stroke = None,
            (Input::Press { extend }, _, Some(at)) => {
                let brush = match (settings.brush, extend) {
                    (BrushKind::Raise, false) | (BrushKind::Lower, true) => Brush::Raise(settings.brush_depth_m),
                    (BrushKind::Lower, false) | (BrushKind::Raise, true) => Brush::Lower(settings.brush_depth_m),
                    (BrushKind::Smooth, _) => Brush::Smooth,
                    (BrushKind::Level, _) => Brush::Level((bench.ground.terrain.height(at) * 100.0).round() / 100.0),
                };
                self.stroke = Some(Stroke { brush, radius: settings.brush_radius_m, points: vec![at] });
            }
            (_, Some(stroke), Some(at))
                if stroke.points.last().is_some_and(|last| last.distance(at) > stroke.radius / 4.0) =>
            {
                stroke.points.push(at)
            }
            _ => {}
        }
        let Some(stroke) = self.stroke.clone() else { return Effect::Show(None) };
        let mut scene = bench.scene.clone();
        scene.add_stroke(stroke);
        if input == Input::Release {
            Effect::Commit(format!("{:?} ground", settings.brush), scene)
        } else {
            Effect::Show(Some(scene))
        }
    }

    pub fn marks(&self, ground: &Ground, settings: &ToolSettings) -> Vec<Mark> {
        let rim = |centre: DVec3| {
            (0..=48).map(move |i| {
                centre.truncate()
                    + DVec2::from_angle(f64::from(i) / 48.0 * std::f64::consts::TAU) * settings.brush_radius_m
            })
        };
        Vec::from_iter(self.cursor.map(|centre| {
            Mark::Line(rim(centre).map(|at| at.extend(ground.terrain.height(at))).collect(), Emphasis::Active)
        }))
    }
}
