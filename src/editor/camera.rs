//! A camera that turns and zooms about the ground under the cursor, which stays where it is on screen.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};

use crate::geom::{Range, Rect};
use crate::ground::Ground;
use crate::lod::View;
use crate::scene::{Scene, Viewpoint};
use crate::terrain::Terrain;

const RADIANS_PER_PIXEL: f64 = 0.005;
const OVERVIEW_PITCH: f64 = -0.7;
const EYE_HEIGHT_M: f64 = 1.7;
const WALKING_M_S: f64 = 5.0;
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
    pub mount: Mount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mount {
    Free,
    /// At eye height over the ground.
    Walking,
    /// Orthographic from above, at the scale that a perspective view would have at this level.
    Plan {
        level: f64,
    },
}

/// Where the features are, or the whole terrain if there are none.
pub(super) fn town_bounds(scene: &Scene, terrain: &Terrain) -> Rect {
    let parts = scene.features().into_iter().map(|(_, feature)| feature.bounds().intersection(terrain.extent()));
    parts.filter(|rect| !rect.is_empty()).reduce(Rect::union).unwrap_or(terrain.extent())
}

impl Camera {
    pub fn over_town(scene: &Scene, terrain: &Terrain, size_px: DVec2) -> Self {
        let mut camera = Self { eye: DVec3::ZERO, yaw: 0.0, pitch: OVERVIEW_PITCH, size_px, mount: Mount::Free };
        camera.frame(town_bounds(scene, terrain), terrain);
        camera
    }

    fn orientation(&self) -> DQuat {
        DQuat::from_rotation_z(self.yaw) * DQuat::from_rotation_x(self.pitch)
    }

    pub fn view(&self) -> View {
        let (forward, right) = (self.orientation() * DVec3::Y, self.orientation() * DVec3::X);
        let view = View { eye: self.eye, forward, right, size_px: self.size_px, plan_scale: None };
        match self.mount {
            Mount::Plan { level } => {
                View { plan_scale: Some((self.eye.z - level).max(NEAREST_M) / view.focal_px()), ..view }
            }
            _ => view,
        }
    }

    /// Moves, without turning, until a rectangle of ground fills the view.
    pub fn frame(&mut self, rect: Rect, terrain: &Terrain) {
        // A feature that cannot be built may lie anywhere.
        let around = terrain.extent().grown(terrain.extent().size().max_element());
        let rect = Rect { min: around.clamp(rect.min), max: around.clamp(rect.max) }.grown(15.0);
        // From a level view, the only place that shows it all is under the ground.
        self.pitch = if self.pitch > -0.25 { OVERVIEW_PITCH } else { self.pitch };
        self.mount = if self.is_plan() { Mount::Plan { level: terrain.height(rect.centre()) } } else { Mount::Free };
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
        if let Mount::Plan { level } = self.mount {
            return ray.origin.with_z(level);
        }
        ground
            .hit(&ray)
            .unwrap_or_else(|| ray.at(ground.bounds(ground.layout().root()).centre().distance(self.eye).max(50.0)))
    }

    pub fn orbit(&mut self, pivot: DVec3, drag_px: DVec2) {
        if self.is_plan() {
            self.mount = Mount::Free;
        }
        let turn = -drag_px * RADIANS_PER_PIXEL;
        self.turn_to(pivot, self.yaw + turn.x, (self.pitch + turn.y).clamp(-FRAC_PI_2, 0.6));
    }

    pub fn is_plan(&self) -> bool {
        matches!(self.mount, Mount::Plan { .. })
    }

    /// Orthographic and straight down, with north at the top.
    pub fn look_from_top(&mut self, pivot: DVec3) {
        self.turn_to(pivot, 0.0, -FRAC_PI_2);
        self.mount = Mount::Plan { level: pivot.z };
    }

    pub fn face_north(&mut self, pivot: DVec3) {
        self.turn_to(pivot, 0.0, self.pitch);
    }

    pub fn walk_from(&mut self, place: DVec3) {
        (self.eye, self.pitch, self.mount) = (place + DVec3::Z * EYE_HEIGHT_M, 0.0, Mount::Walking);
    }

    /// Moves for some seconds, to the right, ahead and up as `way` says. Flying is faster the higher it is.
    pub fn travel(&mut self, way: DVec3, seconds: f64, ground: &Ground) {
        let level = DQuat::from_rotation_z(self.yaw) * way.with_z(0.0);
        let flying_m_s = (self.eye.z - ground.terrain.height(self.eye.truncate())).max(15.0);
        self.eye += seconds
            * match self.mount {
                Mount::Walking => level * WALKING_M_S,
                Mount::Plan { .. } => level * flying_m_s,
                Mount::Free => (self.orientation() * way.with_z(0.0) + DVec3::Z * way.z) * flying_m_s,
            };
    }

    pub fn viewpoint(&self, name: String) -> Viewpoint {
        let rounded = |value: f64| (value * 100.0).round() / 100.0;
        Viewpoint {
            name,
            eye: self.eye.map(rounded),
            yaw: rounded(self.yaw.to_degrees()),
            pitch: rounded(self.pitch.to_degrees()),
        }
    }

    pub fn go_to(&mut self, Viewpoint { eye, yaw, pitch, .. }: &Viewpoint) {
        if eye.is_finite() && (yaw + pitch).is_finite() {
            *self = Self { eye: *eye, yaw: yaw.to_radians(), pitch: pitch.to_radians(), mount: Mount::Free, ..*self };
        }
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
        if self.mount == Mount::Walking {
            self.mount = Mount::Free;
        }
        let distance = pivot.distance(self.eye);
        self.eye = pivot
            + (self.eye - pivot).normalize_or(DVec3::Z)
                * (distance * factor).clamp(NEAREST_M.min(distance), FARTHEST_M);
    }

    pub fn stay_above(&mut self, ground: &Ground) {
        let floor = ground.height(self.eye.truncate());
        match self.mount {
            Mount::Walking => self.eye.z = floor + EYE_HEIGHT_M,
            Mount::Free if ground.terrain.extent().contains(self.eye.truncate()) => {
                self.eye.z = self.eye.z.max(floor + 1.0)
            }
            _ => {}
        }
    }
}
