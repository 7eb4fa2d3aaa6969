//! Rays, for picking.

use glam::DVec3;

use super::Aabb;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Of unit length.
    pub direction: DVec3,
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The distance at which the ray enters a box, zero if it starts inside.
    pub fn enters(&self, bounds: Aabb) -> Option<f64> {
        // The margin keeps a ray that runs along a face, or meets a flat box, from slipping past.
        let (a, b) =
            ((bounds.min - 1e-6 - self.origin) / self.direction, (bounds.max + 1e-6 - self.origin) / self.direction);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (near <= far && !bounds.is_empty()).then_some(near)
    }

    pub fn hits_level(&self, height: f64) -> Option<DVec3> {
        let distance = (height - self.origin.z) / self.direction.z;
        (distance.is_finite() && distance >= 0.0).then(|| self.at(distance))
    }

    /// The distance to a triangle, from either side.
    pub fn hits_triangle(&self, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        const EDGE: f64 = 1e-7;
        let (ab, ac, offset) = (b - a, c - a, self.origin - a);
        let across = self.direction.cross(ac);
        let scale = ab.dot(across).recip();
        let u = offset.dot(across) * scale;
        if !(-EDGE..=1.0 + EDGE).contains(&u) {
            return None;
        }
        let normal = offset.cross(ab);
        let (v, distance) = (self.direction.dot(normal) * scale, ac.dot(normal) * scale);
        (v >= -EDGE && u + v <= 1.0 + EDGE && distance >= 0.0).then_some(distance)
    }
}
