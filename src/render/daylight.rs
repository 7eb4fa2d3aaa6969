//! Where the sun stands, and the colours that it gives the sky. Colours are linear.

use glam::{DVec3, dvec3};

use super::Setting;
use crate::geom::plane::ease;

/// That of early May in the north, and of early November in the south.
const DECLINATION_DEGREES: f64 = 16.0;

pub struct Daylight {
    /// Toward the sun.
    pub sun: DVec3,
    pub sunlight: DVec3,
    pub zenith: DVec3,
    pub horizon: DVec3,
}

impl Daylight {
    pub fn of(Setting { hour, latitude, .. }: &Setting) -> Self {
        let (tilt, turn) = (DECLINATION_DEGREES.copysign(*latitude).to_radians(), ((hour - 12.0) * 15.0).to_radians());
        let (sine, cosine) = latitude.to_radians().sin_cos();
        let noonward = tilt.cos() * turn.cos();
        let sun = dvec3(
            -tilt.cos() * turn.sin(),
            cosine * tilt.sin() - sine * noonward,
            sine * tilt.sin() + cosine * noonward,
        );
        // A low sun shines through more air, which takes the blue out first.
        let through_air = (-dvec3(0.035, 0.075, 0.15) / (sun.z.max(0.0) + 0.06)).exp();
        let (dusk, day) = (ease((sun.z + 0.16) / 0.2), ease(sun.z / 0.35));
        let blend = |night: DVec3, evening: DVec3, noon: DVec3| night.lerp(evening, dusk).lerp(noon, day);
        Self {
            sun,
            sunlight: through_air * 1.52 * ease(sun.z / 0.04),
            zenith: blend(dvec3(0.02, 0.03, 0.07), dvec3(0.14, 0.21, 0.42), dvec3(0.15, 0.33, 0.74)),
            horizon: blend(dvec3(0.05, 0.06, 0.10), dvec3(0.78, 0.56, 0.44), dvec3(0.62, 0.73, 0.86)),
        }
    }
}
