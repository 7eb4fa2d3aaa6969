//! Points, segments and triangles in the plane, in floating point.

use glam::{DVec2, DVec3};

use super::{Range, Rect};

pub type Segment = [DVec2; 2];

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
pub fn project(point: DVec2, [a, b]: Segment) -> f64 {
    let length_squared = a.distance_squared(b);
    if length_squared > 0.0 { ((point - a).dot(b - a) / length_squared).clamp(0.0, 1.0) } else { 0.0 }
}

pub fn distance_to_segment(point: DVec2, segment: Segment) -> f64 {
    segment[0].lerp(segment[1], project(point, segment)).distance(point)
}

/// How far along each segment they meet. Parallel segments never do.
pub fn crossing([a, b]: Segment, [c, d]: Segment) -> Option<(f64, f64)> {
    let turn = (b - a).perp_dot(d - c);
    let (t, u) = ((c - a).perp_dot(d - c) / turn, (c - a).perp_dot(b - a) / turn);
    ((0.0..=1.0).contains(&t) && (0.0..=1.0).contains(&u)).then_some((t, u))
}

/// Whether two segments come closer than `distance`.
pub fn segments_within(one: Segment, other: Segment, distance: f64) -> bool {
    Rect::of(one).grown(distance).overlaps(Rect::of(other))
        && (one.iter().any(|&end| distance_to_segment(end, other) < distance)
            || other.iter().any(|&end| distance_to_segment(end, one) < distance)
            || crossing(one, other).is_some())
}

/// The part of a segment inside an anticlockwise convex polygon, as fractions of its length.
pub fn clip_to_convex([a, b]: Segment, corners: &[DVec2]) -> Option<Range> {
    let mut part = Range { low: 0.0, high: 1.0 };
    for [from, to] in super::ring_edges(corners) {
        let (start, end) = ((to - from).perp_dot(a - from), (to - from).perp_dot(b - from));
        match (start < 0.0, end < 0.0) {
            (true, true) => return None,
            (true, false) => part.low = part.low.max(start / (start - end)),
            (false, true) => part.high = part.high.min(start / (start - end)),
            (false, false) => {}
        }
    }
    (!part.is_empty()).then_some(part)
}

pub fn segment_touches(segment: Segment, rect: Rect) -> bool {
    clip_to_convex(segment, &rect.corners()).is_some()
}

/// Whether some rings go round a point more often one way than the other.
pub fn winds_round(rings: &[super::Ring], point: DVec2) -> bool {
    let crossing =
        rings.iter().flat_map(|ring| super::ring_edges(ring)).filter(|[a, b]| (a.y > point.y) != (b.y > point.y));
    crossing
        .map(|[a, b]| if ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y) { (b.y - a.y).signum() as i32 } else { 0 })
        .sum::<i32>()
        != 0
}

/// The weights of a triangle's corners at a point; all are positive inside it.
pub fn barycentric(triangle: [DVec3; 3], point: DVec2) -> DVec3 {
    let [a, b, c] = triangle.map(|corner| corner.truncate() - point);
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    areas / areas.element_sum()
}

/// The height of a triangle over a point in it. Clamping keeps slivers from magnifying rounding.
pub fn height_on(triangle: [DVec3; 3], point: DVec2) -> f64 {
    let weights = barycentric(triangle, point).max(DVec3::splat(1e-300));
    let [a, b, c] = triangle.map(|corner| corner.z);
    a + (weights.y * (b - a) + weights.z * (c - a)) / weights.element_sum()
}

/// The surface of one grid cell: two triangles that meet along the south-west to north-east diagonal.
/// `corners` are south-west, south-east, north-west and north-east; `at` runs from 0 to 1.
#[inline]
pub fn cell_surface([sw, se, nw, ne]: [f64; 4], at: DVec2) -> f64 {
    let (side, more, less) = if at.x >= at.y { (se, at.x, at.y) } else { (nw, at.y, at.x) };
    sw * (1.0 - more) + side * (more - less) + ne * less
}

/// Rises smoothly from 0 to 1 as `t` does.
pub fn ease(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rounds to a millimetre, which keeps scene files short.
pub fn to_millimetres(point: DVec2) -> DVec2 {
    (point * 1000.0).round() / 1000.0
}
