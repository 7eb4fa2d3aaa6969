//! A view: where it looks, what it sees, and how large things appear.

use glam::dcamera::rh::proj::directx;
use glam::{DMat4, DVec2, DVec3};

use crate::geom::{Aabb, Ray};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub forward: DVec3,
    pub right: DVec3,
    pub size_px: DVec2,
    /// Set for an orthographic view: the metres that a pixel covers.
    pub plan_scale: Option<f64>,
}

impl View {
    /// From the top of the picture to the bottom.
    pub const FIELD_OF_VIEW: f64 = std::f64::consts::FRAC_PI_4;
    pub const NEAR_M: f64 = 0.1;
    /// An orthographic view sees this far in front of the eye, and behind it.
    const PLAN_DEPTH_M: f64 = 20_000.0;

    /// With the horizon level; looking straight up or down, north is at the top or bottom.
    pub fn looking(eye: DVec3, target: DVec3, size_px: DVec2) -> Self {
        let forward = (target - eye).normalize_or(DVec3::Y);
        Self { eye, forward, right: forward.cross(DVec3::Z).normalize_or(DVec3::X), size_px, plan_scale: None }
    }

    pub fn up(&self) -> DVec3 {
        self.right.cross(self.forward)
    }

    /// The pixels that one metre covers at a depth of one metre.
    pub fn focal_px(&self) -> f64 {
        self.size_px.y / 2.0 / (Self::FIELD_OF_VIEW / 2.0).tan()
    }

    /// The same view in a picture with `factor` times as many pixels a side.
    pub fn magnified(self, factor: f64) -> Self {
        Self {
            size_px: (self.size_px * factor).round(),
            plan_scale: self.plan_scale.map(|scale| scale / factor),
            ..self
        }
    }

    /// For positions relative to the eye, with reversed depth.
    pub fn clip_from_relative(&self) -> DMat4 {
        let projection = match self.plan_scale.map(|scale| self.size_px / 2.0 * scale) {
            Some(half) => {
                directx::orthographic(-half.x, half.x, -half.y, half.y, Self::PLAN_DEPTH_M, -Self::PLAN_DEPTH_M)
            }
            None => directx::perspective_infinite_reverse(
                Self::FIELD_OF_VIEW,
                self.size_px.x / self.size_px.y,
                Self::NEAR_M,
            ),
        };
        projection * glam::dcamera::rh::view::look_to_mat4(DVec3::ZERO, self.forward, self.up())
    }

    /// Pixels count right and down from the top left corner.
    pub fn ray(&self, pixel: DVec2) -> Ray {
        let offset = pixel - self.size_px / 2.0;
        let aside = self.right * offset.x - self.up() * offset.y;
        match self.plan_scale {
            Some(scale) => {
                Ray { origin: self.eye + aside * scale - self.forward * Self::PLAN_DEPTH_M, direction: self.forward }
            }
            None => Ray { origin: self.eye, direction: (self.forward * self.focal_px() + aside).normalize() },
        }
    }

    /// In an orthographic view, the depth at which a perspective one would have the same scale.
    pub fn depth(&self, point: DVec3) -> f64 {
        self.plan_scale.map_or((point - self.eye).dot(self.forward), |scale| scale * self.focal_px())
    }

    /// `None` behind the camera.
    pub fn pixel(&self, point: DVec3) -> Option<DVec2> {
        let (relative, depth) = (point - self.eye, self.depth(point));
        (depth >= Self::NEAR_M).then(|| {
            self.size_px / 2.0
                + DVec2::new(relative.dot(self.right), -relative.dot(self.up())) * self.focal_px() / depth
        })
    }

    pub fn metres_per_pixel(&self, point: DVec3) -> f64 {
        self.depth(point).max(Self::NEAR_M) / self.focal_px()
    }

    /// May be true of a box just outside, never false of one inside.
    pub fn sees(&self, bounds: Aabb) -> bool {
        if let Some(half) = self.plan_scale.map(|scale| self.size_px / 2.0 * scale) {
            let sides = [(self.right, half.x), (-self.right, half.x), (self.up(), half.y), (-self.up(), half.y)];
            return sides.iter().all(|&(normal, reach)| (bounds.farthest(normal) - self.eye).dot(normal) >= -reach);
        }
        let half = self.size_px / 2.0 / self.focal_px();
        let (across, upright) = (self.forward * half.x, self.forward * half.y);
        let inward = [across + self.right, across - self.right, upright + self.up(), upright - self.up(), self.forward];
        inward.iter().all(|&normal| (bounds.farthest(normal) - self.eye).dot(normal) >= 0.0)
    }

    /// The most pixels that one metre covers anywhere in the visible part of a box.
    pub fn pixels_per_metre(&self, bounds: Aabb) -> f64 {
        if let Some(scale) = self.plan_scale {
            return scale.recip();
        }
        let corner_cosine = self.focal_px() / self.size_px.extend(2.0 * self.focal_px()).length() * 2.0;
        self.focal_px()
            / self
                .depth(bounds.farthest(-self.forward))
                .max(bounds.distance(self.eye) * corner_cosine)
                .max(Self::NEAR_M)
    }
}
