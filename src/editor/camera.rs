//! A camera that turns and zooms about the ground under the cursor, which stays where it is on screen.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};

use crate::geom::{Range, Rect};
use crate::ground::Ground;
use crate::lod::View;
use crate::scene::Scene;
use crate::terrain::Terrain;

const RADIANS_PER_PIXEL: f64 = 0.005;
const NEAREST_M: f64 = 2.0;
const FARTHEST_M: f64 = 5e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// Anticlockwise from north.
    pub yaw: f64,
    /// Upward from level.
    pub pitch: f64,
    pub size_px: DVec2,
}

/// Where the features are, or the whole terrain if there are none.
pub(super) fn town_bounds(scene: &Scene, terrain: &Terrain) -> Rect {
    let parts = scene.features().into_iter().map(|(_, feature)| feature.bounds().intersection(terrain.extent()));
    parts.filter(|rect| !rect.is_empty()).reduce(Rect::union).unwrap_or(terrain.extent())
}

impl Camera {
    pub fn over_town(scene: &Scene, terrain: &Terrain, size_px: DVec2) -> Self {
        let mut camera = Self { eye: DVec3::ZERO, yaw: 0.0, pitch: -0.7, size_px };
        camera.frame(town_bounds(scene, terrain), terrain);
        camera
    }

    fn orientation(&self) -> DQuat {
        DQuat::from_rotation_z(self.yaw) * DQuat::from_rotation_x(self.pitch)
    }

    pub fn view(&self) -> View {
        View {
            eye: self.eye,
            forward: self.orientation() * DVec3::Y,
            right: self.orientation() * DVec3::X,
            size_px: self.size_px,
        }
    }

    /// Moves, without turning, until a rectangle of ground fills the view.
    pub fn frame(&mut self, rect: Rect, terrain: &Terrain) {
        let rect = rect.grown(15.0);
        let points: Vec<DVec3> =
            rect.rim().into_iter().chain([rect.centre()]).map(|at| at.extend(terrain.height(at))).collect();
        let (view, heights) = (self.view(), Range::of(points.iter().map(|point| point.z)));
        let (middle, half) = (rect.with_heights(heights).centre(), self.size_px / 2.0 / view.focal_px());
        // For each axis, the two sides of the view are pushed in until each touches a point; the eye is where they meet.
        let fit = |axis: DVec3, half: f64| {
            let reach = |sign: f64| {
                Range::of(points.iter().map(|&point| (point - middle).dot(axis * sign - view.forward * half))).high
            };
            (axis * (reach(1.0) - reach(-1.0)) / 2.0, (reach(1.0) + reach(-1.0)) / 2.0 / half)
        };
        let (across, upright) = (fit(view.right, half.x), fit(view.up(), half.y));
        self.eye = middle + across.0 + upright.0 - view.forward * across.1.max(upright.1) * 1.03;
    }

    /// What to turn about for a pixel: the ground there, or else a point as far away as the terrain is.
    pub fn pivot(&self, ground: &Ground, pixel: DVec2) -> DVec3 {
        let ray = self.view().ray(pixel);
        ground
            .hit(&ray)
            .unwrap_or_else(|| ray.at(ground.bounds(ground.layout().root()).centre().distance(self.eye).max(50.0)))
    }

    pub fn orbit(&mut self, pivot: DVec3, drag_px: DVec2) {
        let turn = -drag_px * RADIANS_PER_PIXEL;
        self.turn_to(pivot, self.yaw + turn.x, (self.pitch + turn.y).clamp(-FRAC_PI_2, 0.6));
    }

    /// Straight down, with north at the top.
    pub fn look_from_top(&mut self, pivot: DVec3) {
        self.turn_to(pivot, 0.0, -FRAC_PI_2);
    }

    fn turn_to(&mut self, pivot: DVec3, yaw: f64, pitch: f64) {
        let seen_at = self.orientation().inverse() * (pivot - self.eye);
        (self.yaw, self.pitch) = (yaw, pitch);
        self.eye = pivot - self.orientation() * seen_at;
    }

    /// Slides until the grabbed point is under `pixel`: level if the view looks down on it, and else sideways and up.
    pub fn pan(&mut self, grabbed: DVec3, pixel: DVec2) {
        let view = self.view();
        let ray = view.ray(pixel);
        let is_steep = ray.direction.z.max((grabbed - self.eye).normalize().z) < -0.1;
        let upright = ray.at(view.depth(grabbed) / ray.direction.dot(view.forward));
        self.eye += grabbed - ray.hits_level(grabbed.z).filter(|_| is_steep).unwrap_or(upright);
    }

    /// Multiplies the distance to the pivot.
    pub fn zoom(&mut self, pivot: DVec3, factor: f64) {
        let distance = pivot.distance(self.eye);
        self.eye = pivot
            + (self.eye - pivot).normalize_or(DVec3::Z)
                * (distance * factor).clamp(NEAREST_M.min(distance), FARTHEST_M);
    }

    pub fn stay_above(&mut self, ground: &Ground) {
        if ground.terrain.extent().contains(self.eye.truncate()) {
            self.eye.z = self.eye.z.max(ground.height(self.eye.truncate()) + 1.0);
        }
    }
}
