//! Flat, shed, hipped and gabled roofs on any footprint. Each is hung from the building's top, and says where its eaves are.

use glam::{DVec2, DVec3};

use super::dress::Dress;
use super::{Coat, Detail, DrawMesh, Material};
use crate::geom::plane::Segment;
use crate::geom::skeleton::{Facet, Skeleton, widened};
use crate::geom::{Outline, Range, Rect, Ring, ring_edges};
use crate::scene::Roof;
use crate::surfaces::Building;

const OVERHANG_M: f64 = 0.4;
const THICKNESS: DVec3 = DVec3::new(0.0, 0.0, 0.16);
/// A wider building has a flat top inside its slopes.
const LONGEST_SLOPE_M: f64 = 7.5;
const WIDEST_GABLE_M: f64 = 15.0;
/// The work of finding slopes grows with the cube of the corners.
const MOST_CORNERS: usize = 48;
const BOARDS: Coat = (Material::Plain, [226, 220, 208]);

/// The ends of wings: short sides with two square corners, no two of them neighbours.
fn gable_ends(ring: &[DVec2]) -> Vec<usize> {
    let count = ring.len();
    let side = |i: usize| ring[(i + 1) % count] - ring[i % count];
    let is_square = |i: usize| side(i).normalize().perp_dot(side(i + 1).normalize()) > 0.94;
    let mut candidates: Vec<usize> = (0..count).filter(|&i| is_square(i + count - 1) && is_square(i)).collect();
    candidates.retain(|&i| (2.0..WIDEST_GABLE_M).contains(&side(i).length()));
    candidates.sort_by(|&a, &b| side(a).length().total_cmp(&side(b).length()));
    candidates.into_iter().fold(Vec::new(), |mut ends, i| {
        if !ends.contains(&((i + 1) % count)) && !ends.contains(&((i + count - 1) % count)) {
            ends.push(i);
        }
        ends
    })
}

impl DrawMesh {
    /// Returns the level up to which the walls must reach.
    pub(super) fn add_roof(&mut self, building: &Building, dress: &Dress, top: f64, detail: Detail) -> f64 {
        // A roof leaves room for one storey under it, or for two if it then still has some pitch.
        let (outline, walls_m) = (&*building.outline, if building.height_m >= 6.8 { 4.9 } else { 2.3 });
        let most_rise_m = (building.height_m * 0.45).min(building.height_m - walls_m).max(0.1);
        let corners = outline.rings().map(Vec::len).sum::<usize>();
        match dress.roof {
            Roof::Shed if detail <= Detail::Shapes => self.add_shed_roof(building, dress, top, most_rise_m),
            Roof::Gabled | Roof::Hipped if detail <= Detail::Shapes && corners <= MOST_CORNERS => {
                self.add_pitched_roof(outline, dress, top, most_rise_m, detail)
            }
            _ if detail == Detail::Full && building.height_m > 4.0 => {
                // Inside a parapet.
                self.lid(outline, |_| top - 0.5, dress.roofing);
                for ring in outline.rings() {
                    for ([a, b], [c, d]) in ring_edges(ring).zip(ring_edges(&widened(ring, -0.3))) {
                        self.face(&[a, b, d, c].map(|at| at.extend(top)), (Material::Concrete, super::WHITE));
                        self.wall([d, c], top - 0.5, top, dress.blank);
                    }
                }
                top
            }
            roof => {
                let level = if roof == Roof::Flat { top } else { top - most_rise_m.min(2.5) / 2.0 };
                self.lid(outline, |_| level, dress.roofing);
                level
            }
        }
    }

    /// One plane that rises from the front.
    fn add_shed_roof(&mut self, building: &Building, dress: &Dress, top: f64, most_rise_m: f64) -> f64 {
        let (outline, back) = (&building.outline, building.front.perp());
        let depth = Range::of(outline.rings().flatten().map(|at| at.dot(back)));
        let pitch = (most_rise_m / depth.length()).min(0.22);
        let height = |at: DVec2| top - (depth.high + OVERHANG_M - at.dot(back)) * pitch;
        let eaves = top - (depth.length() + OVERHANG_M) * pitch;
        let cover = |rings: &Vec<Ring>| rings.iter().map(|ring| widened(ring, OVERHANG_M)).collect();
        let cover = Outline::of(outline.polygons.iter().map(cover).collect());
        self.lid(&cover, height, dress.roofing);
        for (inner, outer) in outline.edges().zip(cover.edges()) {
            let ([a, b], [c, d]) = (inner.map(|at| at.extend(height(at))), outer.map(|at| at.extend(height(at))));
            self.face(&[a.with_z(eaves), b.with_z(eaves), b, a], dress.blank);
            self.fascia([c, d]);
            self.face(&[a, b, d, c].map(|corner| corner - THICKNESS), BOARDS);
        }
        eaves
    }

    fn fascia(&mut self, [a, b]: [DVec3; 2]) {
        self.face(&[a - THICKNESS, b - THICKNESS, b, a], BOARDS);
    }

    fn add_pitched_roof(
        &mut self,
        outline: &Outline,
        dress: &Dress,
        top: f64,
        most_rise_m: f64,
        detail: Detail,
    ) -> f64 {
        let rings: Vec<Ring> = outline.rings().map(|ring| widened(ring, OVERHANG_M)).collect();
        let (mut walls, mut verges): (Vec<Segment>, Vec<Segment>) = Default::default();
        for (ring, wide) in outline.rings().zip(&rings).filter(|_| dress.roof == Roof::Gabled) {
            let side = |ring: &Ring, i: usize| [ring[i], ring[(i + 1) % ring.len()]];
            (walls, verges) = gable_ends(ring)
                .into_iter()
                .map(|i| (side(ring, i), side(wide, i)))
                .chain(walls.into_iter().zip(verges))
                .unzip();
        }
        let Skeleton { facets, tops, run_m } = Skeleton::of(rings, &verges, LONGEST_SLOPE_M);
        let pitch = dress.pitch.min(most_rise_m / (run_m - OVERHANG_M).max(0.1));
        let level = |run: f64| top - (run_m - run) * pitch;
        let eaves = level(OVERHANG_M.min(run_m));
        for Facet { corners, gable } in &facets {
            let [a, b, c, d] = corners.map(|corner| corner.with_z(level(corner.z)));
            if let Some([from, to]) = gable.map(|index| walls[index]) {
                let on_wall = |corner: DVec3| {
                    from.lerp(to, crate::geom::plane::project(corner.truncate(), [from, to]))
                        .extend(corner.z.max(eaves))
                };
                self.face(&[a, b, c, d].map(on_wall), dress.blank);
                [[b, c], [d, a]].into_iter().filter(|_| detail == Detail::Full).for_each(|[a, b]| self.fascia([b, a]));
                continue;
            }
            // Each step laps over the one below, which closes what tidying the ring between them may have opened.
            let lap = |low: DVec3, high: DVec3| low + (low - high).normalize_or_zero() * 0.04;
            self.face(&[lap(a, d), lap(b, c), c, d], dress.roofing);
            if detail == Detail::Full && (corners[0].z < OVERHANG_M || !walls.is_empty()) {
                self.face(&[d, c, b, a].map(|corner| corner - THICKNESS), BOARDS);
            }
            if detail == Detail::Full && corners[0].z == 0.0 {
                self.fascia([a, b]);
            }
        }
        tops.iter().for_each(|(outline, run)| self.lid(outline, |_| level(*run), dress.roofing));
        let slopes = facets.iter().filter(|facet| facet.gable.is_none() && dress.has_chimney && detail == Detail::Full);
        let length = |facet: &&Facet| (facet.corners[2].distance(facet.corners[3]) * 100.0) as u32;
        if let Some(Facet { corners: [a, b, c, d], .. }) = slopes.max_by_key(length) {
            let (at, along) = (d.lerp(*c, 0.3).lerp(a.lerp(*b, 0.3), 0.25), (b - a).truncate().normalize());
            let flue = Rect::at(DVec2::ZERO).grown(0.3).corners().map(|corner| at.truncate() + along.rotate(corner));
            self.block(flue, level(at.z) - 0.4, (level(at.z) + 1.2).min(top + 0.5), (Material::Brick, [160, 104, 84]));
        }
        eaves
    }
}
