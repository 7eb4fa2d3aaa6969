//! What the shaders know about a frame. `Frame` in `common.wgsl` has the same layout, and says what each field is.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, Mat4, Vec3, Vec4};

use super::daylight::Daylight;
use super::shadows::ShadowMap;
use super::{Mode, Style};
use crate::geom::Rect;
use crate::lod::View;

const NOISE_PERIOD_M: f64 = 4096.0;
/// The ground's textures, turned and scaled, all repeat after this many.
const TEXTURE_PERIOD: f64 = 64.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniform {
    clip_from_relative: Mat4,
    shadow_from_relative: [Mat4; 5],
    shadow_texels: [f32; 4],
    forward: Vec3,
    mode: u32,
    right: Vec3,
    haze_per_metre: f32,
    up: Vec3,
    contour_step: f32,
    eye: Vec3,
    cascades: u32,
    sun: Vec3,
    water_level: f32,
    sunlight: Vec3,
    rock_line: f32,
    zenith: Vec3,
    is_sea: u32,
    horizon: Vec3,
    ambient_taps: u32,
    ground_uv: Vec4,
    photo_uv: Vec4,
    ramp: [Vec4; 5],
}

impl FrameUniform {
    /// `part` is the rectangle of the view's pixels that is drawn, and `nearest_m` the distance to the ground in view.
    pub fn new(
        view: &View,
        part: Rect,
        style: &Style,
        maps: &[ShadowMap],
        nearest_m: f64,
        photo: Option<Rect>,
    ) -> Self {
        let (setting, legend, eye) = (style.setting, style.legend(), view.eye.truncate());
        let Daylight { sun, sunlight, zenith, horizon } = Daylight::of(&setting);
        let (half, zoom) = (view.size_px / 2.0 / view.focal_px(), view.size_px / part.size());
        let middle = (part.centre() / view.size_px * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let crop = DMat4::from_scale(zoom.extend(1.0)) * DMat4::from_translation(-middle.extend(0.0));
        let (right, up) = (view.right * half.x, view.up() * half.y);
        let pair = |a: DVec2, b: DVec2| Vec4::from((a.as_vec2(), b.as_vec2()));
        let stop = |i: usize| {
            legend.as_ref().map_or(Vec4::ZERO, |legend| {
                (Vec3::from(legend.stops[i].1.map(f32::from)) / 255.0).extend(legend.stops[i].0 as f32)
            })
        };
        let water_level = setting.water_level.filter(|_| style.mode == Mode::Shaded);
        Self {
            clip_from_relative: (crop * view.clip_from_relative()).as_mat4(),
            shadow_from_relative: std::array::from_fn(|i| {
                maps.get(i).map_or(Mat4::ZERO, |map| map.clip_from_relative.as_mat4())
            }),
            shadow_texels: std::array::from_fn(|i| maps.get(i + 1).map_or(0.0, |map| map.texel_m as f32)),
            forward: (view.forward + right * middle.x + up * middle.y).as_vec3(),
            mode: style.mode as u32,
            right: (right / zoom.x).as_vec3(),
            // Haze thins as the eye draws back, so that a whole terrain can be seen from above.
            haze_per_metre: (1.0 / (22_000.0 + 30.0 * nearest_m)) as f32,
            up: (up / zoom.y).as_vec3(),
            contour_step: style
                .contours
                .then_some(1.0)
                .or(legend.as_ref().and_then(|legend| legend.contour_step_m))
                .unwrap_or(0.0) as f32,
            eye: DVec3::from((eye % NOISE_PERIOD_M, view.eye.z)).as_vec3(),
            cascades: maps.len().saturating_sub(1) as u32,
            sun: sun.as_vec3(),
            water_level: water_level.unwrap_or(-1e6) as f32,
            sunlight: sunlight.as_vec3(),
            rock_line: setting.rock_line as f32,
            zenith: zenith.as_vec3(),
            is_sea: setting.is_sea.into(),
            horizon: horizon.as_vec3(),
            ambient_taps: style.quality.effort().ambient_taps,
            ground_uv: pair(eye / setting.texture_m % TEXTURE_PERIOD, DVec2::splat(setting.texture_m.recip())),
            photo_uv: photo.map_or(Vec4::ZERO, |rect| {
                let per_metre = DVec2::new(1.0, -1.0) / rect.size();
                pair((eye - rect.min.with_y(rect.max.y)) * per_metre, per_metre)
            }),
            ramp: std::array::from_fn(stop),
        }
    }
}
