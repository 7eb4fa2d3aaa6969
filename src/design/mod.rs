//! Lets the terrain help with the design: routes, houses along streets and in areas, and pads that balance their earth.
//!
//! Each function takes a scene with its ground, and proposes another scene of ordinary roads and houses. It builds its
//! proposal before it returns it, so what it promises holds on the finished ground.

mod earthworks;
pub mod junctions;
mod lots;
mod route;

use glam::DVec3;

pub use earthworks::{FitCost, balance, both_fits, earth_moved_by};
pub use lots::{LotRules, Sides, fill_area, line_streets};
pub use route::{RouteRules, find_route, reroute};

use crate::geom::Rect;
use crate::ground::Ground;
use crate::scene::{Earthworks, Scene};
use crate::surfaces::Solver;

#[derive(Clone, Debug)]
pub struct Proposal {
    pub scene: Scene,
    /// One line, for the user.
    pub summary: String,
    /// Notes to show in the view.
    pub labels: Vec<(DVec3, String)>,
}

/// Builds variations of a scene in one neighbourhood, at a cost that does not grow with the town.
struct Trial<'a> {
    original: &'a Scene,
    /// The original's features in the neighbourhood.
    nearby: Scene,
    bare: Ground,
    solver: Solver,
}

impl<'a> Trial<'a> {
    fn new(original: &'a Scene, ground: &Ground, rect: Rect) -> Self {
        let mut nearby = Scene::new(original.terrain.clone());
        (nearby.earthworks, nearby.strokes, nearby.look) =
            (original.earthworks, original.strokes.clone(), original.look.clone());
        let ids =
            ground.surfaces.features_near(rect.grown(original.earthworks.reach.max(Earthworks::default().reach) * 3.0));
        ids.into_iter()
            .filter_map(|id| Some((id, original.get(id)?)))
            .for_each(|(id, feature)| nearby.put(id, feature.clone()));
        Self { original, nearby, bare: ground.natural(), solver: Solver::new(ground.terrain.clone()) }
    }

    fn build(&mut self, variation: &Scene) -> Ground {
        let mut local = self.nearby.clone();
        for id in variation.differences(self.original) {
            match variation.get(id) {
                Some(feature) => local.put(id, feature.clone()),
                None => local.remove(id),
            }
        }
        self.bare.solved(&mut self.solver, &local)
    }
}
