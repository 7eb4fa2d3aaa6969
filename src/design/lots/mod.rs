//! Sets out houses by rules: along streets, or in rows inside an area.

mod area;
mod street;

use glam::{DVec2, IVec2};

pub use area::fill_area;
pub use street::line_streets;

use super::{Proposal, Trial};
use crate::error::ensure;
use crate::geom::{Outline, Rect, SpatialIndex};
use crate::ground::Ground;
use crate::models::{HouseType, chance};
use crate::scene::{Feature, FeatureId, Fit, House, Scene};
use crate::{Progress, Result};

const MOST_HOUSES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    Both,
    /// As seen along the road, from its first point.
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LotRules {
    /// Each is as likely as the others.
    pub types: Vec<HouseType>,
    pub sides: Sides,
    /// From a road's edge to a house's front.
    pub setback_m: f64,
    /// From wall to wall.
    pub spacing_m: f64,
    /// In per cent. A house on gentler ground is flattened, and one on steeper is raised.
    pub flatten_below: f64,
    /// In per cent. Steeper ground stays empty.
    pub steepest: f64,
    pub driveways: bool,
    /// Whether an area's rows stand on stepped pads.
    pub terraces: bool,
    pub seed: u32,
}

impl Default for LotRules {
    fn default() -> Self {
        let types = HouseType::built_in().iter().filter(|kind| kind.height < 9.0).cloned().collect();
        Self {
            types,
            sides: Sides::Both,
            setback_m: 5.0,
            spacing_m: 5.0,
            flatten_below: 15.0,
            steepest: 45.0,
            driveways: false,
            terraces: false,
            seed: 1,
        }
    }
}

/// The lots set out so far.
struct Estate<'a> {
    scene: Scene,
    ground: &'a Ground,
    rules: &'a LotRules,
    taken: SpatialIndex<Outline>,
    /// Each house, and its driveway.
    lots: Vec<(FeatureId, Option<FeatureId>)>,
    /// Each stepped pad, and the houses on it.
    terraces: Vec<(FeatureId, Vec<FeatureId>)>,
    bounds: Rect,
}

impl<'a> Estate<'a> {
    fn new(scene: &Scene, ground: &'a Ground, rules: &'a LotRules) -> Result<Self> {
        ensure!(!rules.types.is_empty(), "choose at least one house type");
        Ok(Self {
            scene: scene.clone(),
            ground,
            rules,
            taken: SpatialIndex::default(),
            lots: Vec::new(),
            terraces: Vec::new(),
            bounds: Rect::EMPTY,
        })
    }

    fn next_type(&self) -> &'a HouseType {
        &self.rules.types
            [(chance(IVec2::new(self.lots.len() as i32, 0), self.rules.seed) * self.rules.types.len() as f32) as usize]
    }

    /// The house that would stand at a place, unless something is in the way or the ground is too steep.
    fn survey(&self, kind: &HouseType, middle: DVec2, front: DVec2) -> Option<House> {
        let (terrain, surfaces, rules) = (&self.ground.terrain, &self.ground.surfaces, self.rules);
        let house = kind.placed(middle, front, Fit::Raise);
        let outline = Outline::of(vec![house.outline.clone()]);
        let slope_to = |corner: &DVec2| {
            (terrain.height(*corner) - terrain.height(middle)).abs() / corner.distance(middle).max(1.0)
        };
        let slope = 100.0
            * house.outline[0]
                .iter()
                .map(slope_to)
                .fold(terrain.gradient(terrain.layout.in_cells(middle), 2).length(), f64::max);
        let is_on_land = |&corner: &DVec2| {
            terrain.extent().contains(corner)
                && surfaces.water_level.is_none_or(|level| terrain.height(corner) > level + 0.5)
        };
        let neighbours = self.taken.query(outline.bounds.grown(rules.spacing_m));
        let has_room = slope <= rules.steepest
            && house.outline[0].iter().all(is_on_land)
            && !neighbours.iter().any(|other| outline.is_within(rules.spacing_m * 0.95, &other.polygons[0]))
            && surfaces.is_clear(&outline, rules.setback_m * 0.8, rules.spacing_m * 0.95);
        has_room.then_some(House { fit: if slope < rules.flatten_below { Fit::Flatten } else { Fit::Raise }, ..house })
    }

    fn settle(&mut self, house: House) -> Result<FeatureId> {
        ensure!(self.lots.len() < MOST_HOUSES, "that would be over {MOST_HOUSES} houses; choose less at a time");
        let outline = Outline::of(vec![house.outline.clone()]);
        self.bounds = self.bounds.union(outline.bounds);
        self.taken.insert(outline.bounds, outline);
        let id = self.scene.add(house);
        self.lots.push((id, None));
        Ok(id)
    }

    /// Builds the lots, and gives up those that turn out to have problems.
    fn finish(mut self, original: &Scene, wants_driveways: bool, progress: &Progress) -> Result<Proposal> {
        const NO_ROOM: &str = "no house fits: the ground is too steep, under water, or taken";
        ensure!(!self.lots.is_empty(), "{NO_ROOM}");
        let mut trial = Trial::new(original, self.ground, self.bounds);
        let built = loop {
            progress.advance(0)?;
            let (built, before) = (trial.build(&self.scene), self.scene.len());
            let is_troubled = |id: &FeatureId| built.surfaces.problems_of(*id).next().is_some();
            let pads = self
                .terraces
                .iter()
                .filter(|(pad, _)| is_troubled(pad))
                .flat_map(|(pad, houses)| houses.iter().chain([pad]));
            let houses = self
                .lots
                .iter()
                .filter(|(house, _)| is_troubled(house))
                .flat_map(|(house, driveway)| driveway.iter().chain([house]));
            let driveways = self.lots.iter().filter_map(|(_, driveway)| driveway.as_ref().filter(|id| is_troubled(id)));
            pads.chain(houses).chain(driveways).for_each(|&id| self.scene.remove(id));
            if self.scene.len() == before {
                break built;
            }
        };
        let fits: Vec<Fit> = self
            .lots
            .iter()
            .filter_map(|(id, _)| if let Feature::House(house) = self.scene.get(*id)? { Some(house.fit) } else { None })
            .collect();
        ensure!(!fits.is_empty(), "{NO_ROOM}");
        let grade = |id: FeatureId| {
            Some((
                *built.surfaces.centrelines(id).next()?.stations.first()?,
                format!("{:.0}%", built.surfaces.steepest_grade(id) * 100.0),
            ))
        };
        let labels: Vec<_> = self.lots.iter().filter_map(|(_, driveway)| grade((*driveway)?)).collect();
        let raised = fits.iter().filter(|&&fit| fit == Fit::Raise).count();
        let mut summary = format!("{} houses: {} flattened and {raised} raised", fits.len(), fits.len() - raised);
        if wants_driveways && labels.len() < fits.len() {
            summary += &format!("; {} lie too far above or below the street for a driveway", fits.len() - labels.len());
        }
        Ok(Proposal { scene: self.scene, summary, labels })
    }
}
