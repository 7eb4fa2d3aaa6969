//! Axis-aligned bounds in one, two and three dimensions. All are closed: touching is overlapping.

use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::EMPTY, Self::with)
    }

    pub fn with(self, value: f64) -> Self {
        self.union(Self { low: value, high: value })
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn length(self) -> f64 {
        self.high - self.low
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rect {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    pub fn at(point: DVec2) -> Self {
        Self { min: point, max: point }
    }

    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        points.into_iter().map(Self::at).fold(Self::EMPTY, Self::union)
    }

    /// From west, south, east and north.
    pub fn from_sides([west, south, east, north]: [f64; 4]) -> Self {
        Self { min: DVec2::new(west, south), max: DVec2::new(east, north) }
    }

    pub fn sides(self) -> [f64; 4] {
        [self.min.x, self.min.y, self.max.x, self.max.y]
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn contains(self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn clamp(self, point: DVec2) -> DVec2 {
        point.max(self.min).min(self.max)
    }

    pub fn distance(self, other: Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec2::ZERO).length()
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Anticlockwise from the south-west.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    /// Points all along its edge, which a projection bends.
    pub fn rim(self) -> Vec<DVec2> {
        super::ring_edges(&self.corners())
            .flat_map(|[a, b]| (0..32).map(move |i| a.lerp(b, f64::from(i) / 32.0)))
            .collect()
    }

    pub fn with_heights(self, heights: Range) -> Aabb {
        Aabb { min: self.min.extend(heights.low), max: self.max.extend(heights.high) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn plan(self) -> Rect {
        Rect { min: self.min.truncate(), max: self.max.truncate() }
    }

    pub fn heights(self) -> Range {
        Range { low: self.min.z, high: self.max.z }
    }

    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn distance(self, point: DVec3) -> f64 {
        point.max(self.min).min(self.max).distance(point)
    }

    /// The corner that lies farthest in a direction.
    pub fn farthest(self, direction: DVec3) -> DVec3 {
        DVec3::select(direction.cmpge(DVec3::ZERO), self.max, self.min)
    }
}

/// The largest of 1, 2, 5, 10 and so on that is at most `limit`.
pub fn round_length(limit: f64) -> f64 {
    let power = 10f64.powf(limit.log10().floor());
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&length| length <= limit).unwrap_or(power)
}

/// Lowers each value until none is above its neighbour by more than the `rise` of the step between them.
pub fn lower_to_cones(values: &mut [f64], rise: impl Fn(usize) -> f64) {
    (1..values.len()).for_each(|i| values[i] = values[i].min(values[i - 1] + rise(i - 1)));
    (0..values.len() - 1).rev().for_each(|i| values[i] = values[i].min(values[i + 1] + rise(i)));
}
