//! Houses that face a street, and their driveways.

use glam::{DVec2, DVec3};

use super::{Estate, LotRules, Sides};
use crate::design::Proposal;
use crate::geom::{Rect, plane};
use crate::ground::Ground;
use crate::scene::{FeatureId, Fit, House, Road, RoadClass, Scene, Structure};
use crate::surfaces::Kind;
use crate::{Progress, Result};

/// How far along the street the next place is tried, where a house does not fit.
const RETRY_M: f64 = 1.5;
const DRIVEWAY_WIDTH_M: f64 = 2.8;
const DRIVEWAY_PERCENT: f64 = 25.0;
/// The most that a driveway's end, or a pad for its sake, leaves the ground.
const DRIVEWAY_CUT_M: f64 = 1.2;

/// A centreline, to be walked by distance.
struct Line<'a> {
    stations: &'a [DVec3],
    alongs: Vec<f64>,
}

impl<'a> Line<'a> {
    fn new(stations: &'a [DVec3]) -> Self {
        let steps = stations.array_windows().scan(0.0, |along, [a, b]| {
            *along += (b - a).truncate().length().max(1e-9);
            Some(*along)
        });
        Self { stations, alongs: [0.0].into_iter().chain(steps).collect() }
    }

    /// `None` past either end.
    fn at(&self, along: f64) -> Option<DVec2> {
        let next = self.alongs.partition_point(|&station| station <= along);
        let (from, to) = (self.alongs[next.checked_sub(1)?], self.alongs.get(next)?);
        Some(self.stations[next - 1].lerp(self.stations[next], (along - from) / (to - from)).truncate())
    }
}

pub fn line_streets(
    scene: &Scene,
    ground: &Ground,
    roads: &[FeatureId],
    rules: &LotRules,
    progress: &Progress,
) -> Result<Proposal> {
    let mut estate = Estate::new(scene, ground, rules)?;
    let sides: &[f64] = match rules.sides {
        Sides::Both => &[1.0, -1.0],
        Sides::Left => &[1.0],
        Sides::Right => &[-1.0],
    };
    for (id, road) in roads.iter().filter_map(|&id| Some((id, scene.road(id).filter(|road| !road.driveway)?))) {
        for line in ground.surfaces.centrelines(id).filter(|line| line.structure == Structure::Ground) {
            let line = Line::new(&line.stations);
            sides.iter().try_for_each(|&side| estate.line_side(&line, road.width_m() / 2.0, side, progress))?;
        }
    }
    estate.finish(scene, rules.driveways, progress)
}

impl Estate<'_> {
    /// `side` is 1 for the left, and -1 for the right.
    fn line_side(&mut self, line: &Line, half_width_m: f64, side: f64, progress: &Progress) -> Result<()> {
        let mut along = 0.0;
        loop {
            progress.advance(0)?;
            let (kind, rules) = (self.next_type(), self.rules);
            let size = kind.size_m();
            let [Some(start), Some(middle), Some(end)] = [0.0, 0.5, 1.0].map(|share| line.at(along + size.x * share))
            else {
                return Ok(());
            };
            let front = (end - start).normalize_or(DVec2::X) * side;
            // On the inside of a bend, the street is nearest to the house's corners.
            let bulge = (start - middle).dot(front.perp()).max(0.0);
            let centre = middle + front.perp() * (half_width_m + bulge + rules.setback_m + size.y / 2.0);
            let house = self
                .survey(kind, centre, front)
                .filter(|_| ![start, middle, end].into_iter().any(|at| self.is_junction(at)));
            let Some(mut house) = house else {
                along += RETRY_M;
                continue;
            };
            let driveway =
                self.driveway(&mut house, middle + front.perp() * (half_width_m - 0.3)).filter(|_| rules.driveways);
            let house = if driveway.is_some() { house } else { House { base: None, ..house } };
            let id = self.settle(house)?;
            self.lots.pop();
            self.lots.push((id, driveway.map(|driveway| self.scene.add(driveway))));
            along += size.x + rules.spacing_m;
        }
    }

    fn is_junction(&self, at: DVec2) -> bool {
        let is_crossroads = |shape: &crate::surfaces::Shape| shape.kind == Kind::Junction && !shape.is_driveway();
        self.ground.surfaces.shapes_in(Rect::at(at)).any(|shape| is_crossroads(shape) && shape.covers(at))
    }

    /// From the street's edge to the middle of the house's front. A pad is moved a little if that brings it within reach.
    fn driveway(&self, house: &mut House, mouth: DVec2) -> Option<Road> {
        let door = house.outline[0][0].midpoint(house.outline[0][1]);
        let (street, terrain) = (self.ground.height(mouth), &self.ground.terrain);
        let reach = (mouth.distance(door) - 0.8) * DRIVEWAY_PERCENT / 100.0 * 0.9;
        let natural = terrain.height(if house.fit == Fit::Flatten {
            Rect::of(house.outline[0].iter().copied()).centre()
        } else {
            door
        });
        let level = (natural.clamp(street - reach.max(0.0), street + reach.max(0.0)) * 100.0).round() / 100.0;
        let mut road = Road {
            name: "Driveway".into(),
            class: RoadClass::Service,
            width: Some(DRIVEWAY_WIDTH_M),
            max_grade: Some(DRIVEWAY_PERCENT),
            surface: Some(crate::scene::Surface::Paving),
            driveway: true,
            ..Road::through([mouth, door].map(plane::to_millimetres))
        };
        let moved = Some(level).filter(|level| (level - natural).abs() > 0.01);
        *if house.fit == Fit::Flatten { &mut house.base } else { &mut road.points[1].pin } = moved;
        (reach > 0.0 && (level - natural).abs() <= DRIVEWAY_CUT_M).then_some(road)
    }
}
