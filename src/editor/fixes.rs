//! The obvious fix for a problem, where there is one.

use glam::DVec2;

use super::Editor;
use super::tools::Tool;
use crate::geom::{Outline, plane};
use crate::scene::{Area, Feature, FeatureId, Fit, House};
use crate::surfaces::{Problem, Trouble};

/// A fix's name, and the feature as it would be afterwards; `None` deletes it.
type Fix = (&'static str, Option<Feature>);

impl Editor {
    fn fix_for(&self, problem: &Problem) -> Option<Fix> {
        let mut feature = self.scene().get(problem.feature)?.clone();
        let name = match (&problem.trouble, &mut feature) {
            (Trouble::OutsideTerrain | Trouble::LeftOut(_), _) => return Some(("Delete", None)),
            (Trouble::Repaired, Feature::House(House { outline, .. }) | Feature::Area(Area { outline, .. })) => {
                *outline = Outline::from_rings(outline).0.rings().cloned().collect();
                "Keep repair"
            }
            (Trouble::TallFoundation { .. }, Feature::House(house)) => {
                house.fit = Fit::Flatten;
                "Flatten"
            }
            (Trouble::SlopeFallsShort { .. }, feature) => {
                feature.earthworks_mut()?.walls = Some(true);
                "Use walls"
            }
            (Trouble::TallWall { .. }, feature) if self.scene().earthworks.with(feature.earthworks()).walls => {
                feature.earthworks_mut()?.walls = Some(false);
                "Use slopes"
            }
            (&Trouble::OnRoad { road: other } | &Trouble::Overlaps { other }, feature) => {
                let shift = self.way_clear(feature, other)?;
                feature.move_points(|point| plane::to_millimetres(point + shift));
                "Move clear"
            }
            _ => return None,
        };
        Some((name, Some(feature)))
    }

    /// The shortest of some moves that takes a house a metre clear of another feature.
    fn way_clear(&self, house: &Feature, other: FeatureId) -> Option<DVec2> {
        let surfaces = &self.frame.settled.ground.surfaces;
        let near = house.bounds().grown(40.0);
        let pavement = surfaces
            .shapes_in(near)
            .filter(|shape| shape.feature == other && shape.is_paved())
            .map(|shape| &shape.rings);
        let walls = surfaces.building(other).into_iter().flat_map(|building| &building.outline.polygons);
        let obstacles: Vec<_> = pavement.chain(walls).collect();
        let outline = Outline::from_rings(house.rings()).0;
        let mut shifts = (1..=30).flat_map(|metres| {
            (0..16).map(move |i| DVec2::from_angle(f64::from(i) * std::f64::consts::FRAC_PI_8) * f64::from(metres))
        });
        shifts.find(|&shift| {
            let moved = Outline::of(vec![
                outline.rings().map(|ring| ring.iter().map(|point| point + shift).collect()).collect(),
            ]);
            obstacles
                .iter()
                .all(|obstacle| [0.01, -1.0].into_iter().all(|depth_m| !moved.overlaps_polygon(obstacle, depth_m)))
        })
    }

    /// The name of a problem's fix. It is cheap enough to ask for every row of a list.
    pub fn fix_name(&self, problem: &Problem) -> Option<&'static str> {
        match problem.trouble {
            Trouble::OnRoad { .. } | Trouble::Overlaps { .. } => Some("Move clear"),
            Trouble::TooSteep { .. } if self.scene().road(problem.feature).is_some_and(|road| !road.driveway) => {
                Some("Reroute")
            }
            _ => self.fix_for(problem).map(|(name, _)| name),
        }
    }

    /// Returns false if it found no way.
    pub fn fix(&mut self, problem: &Problem) -> bool {
        if self.fix_name(problem) == Some("Reroute") {
            self.select(Vec::new());
            self.tool = Tool::Reroute(problem.feature, problem.at);
            return true;
        }
        let Some((name, fixed)) = self.fix_for(problem) else { return false };
        self.edit(name, |scene| match fixed {
            Some(feature) => scene.put(problem.feature, feature),
            None => scene.remove(problem.feature),
        });
        true
    }
}
