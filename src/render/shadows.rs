//! Where the shadow maps look.
//!
//! Each covers a sphere whose radius changes only in steps, and moves by whole texels in the world, so shadows hold
//! still as the camera turns and travels.

use glam::dcamera::rh::{proj::directx, view::look_to_mat4};
use glam::{DMat4, DVec3};

use super::style::Effort;
use crate::geom::Aabb;
use crate::lod::View;

/// A mountain this far toward the sun still casts its shadow.
const CASTER_REACH_M: f64 = 4000.0;

pub struct ShadowMap {
    pub clip_from_relative: DMat4,
    pub texel_m: f64,
    /// Set if it is too coarse to show anything.
    is_blank: bool,
}

impl ShadowMap {
    fn new(view: &View, (centre, radius): (DVec3, f64), toward_light: DVec3, side_px: u32) -> Self {
        let up = if toward_light.z > 0.99 { DVec3::Y } else { DVec3::Z };
        let (turn, texel_m) = (look_to_mat4(DVec3::ZERO, -toward_light, up), 2.0 * radius / f64::from(side_px));
        let snapped = (turn.transform_point3(centre) / texel_m).round() * texel_m;
        let reach = radius + CASTER_REACH_M;
        let projection = directx::orthographic(-radius, radius, -radius, radius, reach, -reach);
        let shift = DMat4::from_translation(turn.transform_point3(view.eye) - snapped);
        Self {
            clip_from_relative: projection * shift * turn,
            texel_m,
            is_blank: toward_light == DVec3::Z && texel_m > 1.2,
        }
    }

    /// Whether something in a box can cast a shadow in it.
    pub fn sees(&self, bounds: Aabb, eye: DVec3) -> bool {
        let (middle, half) =
            (self.clip_from_relative.transform_point3(bounds.centre() - eye), (bounds.max - bounds.min) / 2.0);
        let spread = |axis: usize| self.clip_from_relative.row(axis).truncate().abs().dot(half);
        !self.is_blank
            && middle.x.abs() - spread(0) < 1.0
            && middle.y.abs() - spread(1) < 1.0
            && middle.z + spread(2) > 0.45
    }
}

/// The map from above, then the sun's cascades. `nearest` is the closest box in view.
pub fn maps(view: &View, nearest: Aabb, sun: DVec3, effort: &Effort) -> Vec<ShadowMap> {
    let in_steps = |metres: f64| 1.25f64.powf(metres.max(1.0).log(1.25).ceil());
    let spheres: Vec<(DVec3, f64)> = match view.plan_scale {
        Some(scale) => vec![(view.eye.with_z(nearest.centre().z), in_steps(view.size_px.length() * scale * 0.7))],
        None => {
            let (spread, clear_m) =
                (view.size_px.length() / 2.0 / view.focal_px(), in_steps(nearest.distance(view.eye)) / 1.25);
            let (start, end) = (clear_m + 9.0, clear_m * (2.0 + effort.cascades as f64) + effort.shadow_m);
            // From the air, all that is in view is about equally far.
            let count = ((end / start).log(3.5).ceil() as usize).clamp(1, effort.cascades);
            let split = |i: usize| {
                if i == 0 { clear_m * 0.7 } else { start * (end / start).powf(i as f64 / count as f64) }
            };
            let sphere = |i: usize| {
                let (near, far) = (split(i), split(i + 1));
                let middle = (near.midpoint(far) * (1.0 + spread * spread)).min(far * 0.8);
                (view.eye + view.forward * middle, (middle - near).hypot(near * spread).max(far * spread) * 1.03)
            };
            (0..count).map(sphere).collect()
        }
    };
    // Ambient shade is a few metres wide, so its map should be about that fine, and reach as far as it shows.
    let overhead = spheres.iter().find(|(_, radius)| *radius > 100.0).unwrap_or(&spheres[spheres.len() - 1]);
    let cascades = spheres.iter().map(|&sphere| ShadowMap::new(view, sphere, sun, effort.shadow_px));
    [ShadowMap::new(view, *overhead, DVec3::Z, effort.shadow_px)].into_iter().chain(cascades).collect()
}
