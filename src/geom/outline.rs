//! Sound polygons, made from whatever rings a user or a file gives.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle};

use super::Rect;
use super::plane::{self, Segment};

/// A closed path. The first point is not repeated at the end.
pub type Ring = Vec<DVec2>;

pub fn ring_edges(ring: &[DVec2]) -> impl Iterator<Item = Segment> + '_ {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// Positive for an anticlockwise ring.
fn signed_area(ring: &[DVec2]) -> f64 {
    ring_edges(ring).map(|[a, b]| (a - ring[0]).perp_dot(b - ring[0])).sum::<f64>() / 2.0
}

/// Polygons whose edges do not cross: each an anticlockwise ring followed by its clockwise holes.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub polygons: Vec<Vec<Ring>>,
    pub bounds: Rect,
}

impl Outline {
    /// The area inside an odd number of the rings, and whether their edges crossed.
    pub fn from_rings(rings: &[Ring]) -> (Self, bool) {
        // The overlay panics on what it cannot scale to integers.
        let is_somewhere = |point: &DVec2| point.length() < 1e12;
        let mut rings: Vec<Ring> = rings
            .iter()
            .map(|ring| without_repeats(ring))
            .filter(|ring| ring.len() >= 3 && ring.iter().all(is_somewhere))
            .collect();
        let crossed = has_crossing(&rings);
        let polygons = match rings.as_mut_slice() {
            [] => Vec::new(),
            [ring] if !crossed && signed_area(ring) != 0.0 => {
                if signed_area(ring) < 0.0 {
                    // The first side stays first, as it is a house's front.
                    ring.reverse();
                    ring.rotate_right(2);
                }
                vec![rings]
            }
            _ => self::polygons(paths(&rings).simplify_shape(FillRule::EvenOdd)),
        };
        (Self::of(polygons), crossed)
    }

    pub fn rings(&self) -> impl Iterator<Item = &Ring> {
        self.polygons.iter().flatten()
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> + '_ {
        self.rings().flat_map(|ring| ring_edges(ring))
    }

    pub fn area(&self) -> f64 {
        self.rings().map(|ring| signed_area(ring)).sum()
    }

    /// Where the outline crosses the line at `y`, in no particular order.
    pub fn crossings_at(&self, y: f64) -> impl Iterator<Item = f64> + '_ {
        self.edges()
            .filter(move |[a, b]| (a.y > y) != (b.y > y))
            .map(move |[a, b]| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
    }

    pub fn contains(&self, point: DVec2) -> bool {
        self.bounds.contains(point) && self.crossings_at(point.y).filter(|&x| x > point.x).count() % 2 == 1
    }

    pub fn touches(&self, rect: Rect) -> bool {
        self.bounds.overlaps(rect)
            && (self.edges().any(|edge| plane::segment_touches(edge, rect)) || self.contains(rect.min))
    }

    /// Whether one reaches more than `depth_m` into the other. With a negative depth, whether they come that near.
    pub fn overlaps(&self, other: &Self, depth_m: f64) -> bool {
        other.polygons.iter().any(|rings| self.overlaps_polygon(rings, depth_m))
    }

    pub fn overlaps_polygon(&self, rings: &[Ring], depth_m: f64) -> bool {
        let enters = |one: &[Ring], other: &[Ring]| {
            let bounds = Rect::of(other.iter().flatten().copied());
            one.iter().flat_map(|ring| ring_edges(ring)).any(|[a, b]| {
                let (along, inward) = ((b - a).normalize() * depth_m.abs() * 2.0, (b - a).normalize().perp() * depth_m);
                let inner = [a + along + inward, b - along + inward];
                let crosses = |ring: &Ring| ring_edges(ring).any(|edge| plane::crossing(inner, edge).is_some());
                Rect::of(inner).overlaps(bounds) && (plane::winds_round(other, inner[0]) || other.iter().any(crosses))
            })
        };
        self.polygons.iter().any(|own| enters(own, rings) || enters(rings, own))
    }

    /// Whether it comes within some distance of what rings wind round.
    pub fn is_within(&self, distance_m: f64, rings: &[Ring]) -> bool {
        let mut near = rings
            .iter()
            .flat_map(|ring| ring_edges(ring))
            .filter(|&edge| Rect::of(edge).grown(distance_m).overlaps(self.bounds));
        near.any(|edge| self.contains(edge[0]) || self.edges().any(|own| plane::segments_within(own, edge, distance_m)))
            || self.edges().next().is_some_and(|[corner, _]| plane::winds_round(rings, corner))
    }

    /// Its edges moved outward, with square corners kept square.
    pub fn grown(&self, margin_m: f64) -> Self {
        let shapes: Vec<Vec<Path>> = self.polygons.iter().map(|polygon| paths(polygon)).collect();
        Self::of(polygons(shapes.outline(&OutlineStyle::new(margin_m).line_join(LineJoin::Miter(1.0)))))
    }

    pub fn of(polygons: Vec<Vec<Ring>>) -> Self {
        Self { bounds: Rect::of(polygons.iter().flatten().flatten().copied()), polygons }
    }

    /// Anticlockwise triangles, as indices into the points of [`Self::rings`].
    pub fn triangulate(&self) -> Vec<u32> {
        let (mut cutter, mut all, mut part) = (earcut::Earcut::new(), Vec::new(), Vec::<u32>::new());
        let mut first = 0;
        for polygon in &self.polygons {
            let mut ends: Vec<u32> = polygon.iter().map(|ring| ring.len() as u32).collect();
            (1..ends.len()).for_each(|i| ends[i] += ends[i - 1]);
            let count = ends.pop().unwrap_or(0);
            cutter.earcut(
                polygon.iter().flatten().map(|&point| (point - self.bounds.min).to_array()),
                &ends,
                &mut part,
            );
            all.extend(part.iter().map(|index| index + first));
            first += count;
        }
        all
    }
}

/// The polygons that some rings wind round anticlockwise.
pub(super) fn positive_part(rings: &[Ring]) -> Vec<Vec<Ring>> {
    if rings.is_empty() { Vec::new() } else { polygons(paths(rings).simplify_shape(FillRule::Positive)) }
}

/// Anticlockwise, without the corners that hardly show.
pub fn convex_hull(mut points: Vec<DVec2>) -> Ring {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Ring::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    let negligible = signed_area(&hull) / 2000.0;
    let adds = |hull: &Ring, i: usize| signed_area(&[hull.len() - 1, 0, 1].map(|step| hull[(i + step) % hull.len()]));
    while let Some(corner) = (0..hull.len()).find(|&i| adds(&hull, i) < negligible) {
        hull.remove(corner);
    }
    hull
}

fn without_repeats(ring: &[DVec2]) -> Ring {
    ring_edges(ring).filter(|[a, b]| a != b).map(|[a, _]| a).collect()
}

/// Whether any two edges meet away from the ends of both.
fn has_crossing(rings: &[Ring]) -> bool {
    let mut edges: Vec<Segment> = rings.iter().flat_map(|ring| ring_edges(ring)).collect();
    let west = |edge: &Segment| edge[0].x.min(edge[1].x);
    edges.sort_unstable_by(|a, b| west(a).total_cmp(&west(b)));
    let inner = |t: f64| t > 1e-9 && t < 1.0 - 1e-9;
    edges.iter().enumerate().any(|(i, &edge)| {
        let east = edge[0].x.max(edge[1].x);
        let mut rivals = edges[i + 1..].iter().take_while(|other| west(other) <= east);
        rivals.any(|&other| plane::crossing(edge, other).is_some_and(|(t, u)| inner(t) && inner(u)))
    })
}

type Path = Vec<[f64; 2]>;

fn paths(rings: &[Ring]) -> Vec<Path> {
    rings.iter().map(|ring| ring.iter().map(DVec2::to_array).collect()).collect()
}

fn polygons(shapes: Vec<Vec<Path>>) -> Vec<Vec<Ring>> {
    // The overlay rounds to its own fine lattice; rounding to micrometres gives the users' corners back.
    let ring = |path: Vec<[f64; 2]>| {
        without_repeats(&path.into_iter().map(|p| (DVec2::from(p) * 1e6).round() / 1e6).collect::<Ring>())
    };
    let polygons = shapes.into_iter().map(|shape| shape.into_iter().map(ring).collect::<Vec<_>>());
    polygons.filter(|rings| rings.iter().all(|ring| ring.len() >= 3)).collect()
}
