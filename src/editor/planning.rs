//! Runs the design tools in the background: the tool says what it wants, and the newest proposal is its preview.

use glam::DVec2;

use super::{Editor, Mark};
use crate::design::{self, LotRules, Proposal, RouteRules};
use crate::geom::Ring;
use crate::ground::Ground;
use crate::project::Latest;
use crate::scene::{FeatureId, Scene};
use crate::{Progress, Result};

/// From farther away, labels would hide what they describe.
const LABELLED_M_PER_PX: f64 = 0.25;

#[derive(Clone, PartialEq)]
pub enum Brief {
    Route(Vec<DVec2>, RouteRules),
    /// A road, the place where it is too steep, and the thrift.
    Reroute(FeatureId, DVec2, f64),
    Streets(Vec<FeatureId>, LotRules),
    Area(Ring, LotRules),
}

pub type Planner = Latest<(Brief, Scene), Proposal>;

impl Brief {
    fn step_name(&self) -> &'static str {
        match self {
            Self::Route(..) => "Find route",
            Self::Reroute(..) => "Reroute",
            Self::Streets(..) => "Line streets",
            Self::Area(..) => "Fill area",
        }
    }

    fn answer(&self, scene: &Scene, ground: &Ground, progress: &Progress) -> Result<Proposal> {
        match self {
            Self::Route(places, rules) => design::find_route(scene, ground, places, rules, progress),
            &Self::Reroute(road, near, thrift) => design::reroute(scene, ground, road, near, thrift, progress),
            Self::Streets(roads, rules) => design::line_streets(scene, ground, roads, rules, progress),
            Self::Area(ring, rules) => design::fill_area(scene, ground, ring, rules, progress),
        }
    }
}

impl Editor {
    /// Asks for what the tool wants now, shows what has arrived, and makes it a step once the user has confirmed it.
    pub(super) fn plan(&mut self) {
        let Some((brief, is_confirmed)) = self.tool.brief(&self.settings) else {
            self.draft.take_if(|_| self.planner.is_some());
            return self.planner = None;
        };
        let (name, (scene, settled)) = (brief.step_name(), self.with_all_layers(&self.frame.settled));
        // The last edit is still being built, and a design must start from it.
        if scene != *self.scene() {
            return;
        }
        let planner = self.planner.get_or_insert_default();
        planner.ask((brief, scene), &self.waker, move |(brief, scene), progress| {
            brief.answer(&scene, &settled.or_rebuilt(&scene).ground, progress)
        });
        self.draft = planner.answer().and_then(|answer| Some(answer.as_ref().ok()?.scene.clone()));
        if is_confirmed && !planner.is_working() {
            match self.draft.take() {
                Some(scene) => self.travel(|history| history.commit(name, scene)),
                None => self.tool.reopen(),
            }
        }
    }

    pub fn is_rerouting(&self) -> bool {
        matches!(self.tool, super::Tool::Reroute(..))
    }

    pub fn is_planning(&self) -> bool {
        self.planner.as_ref().is_some_and(Latest::is_working)
    }

    /// What the design tool has found, or why it has found nothing.
    pub fn proposal(&self) -> Option<&Result<Proposal>> {
        self.planner.as_ref()?.answer()
    }

    pub(super) fn proposal_marks(&self) -> impl Iterator<Item = Mark> {
        let labels = self.proposal().into_iter().flatten().flat_map(|proposal| &proposal.labels);
        let view = self.camera.view();
        labels
            .filter(move |(at, _)| view.depth(*at) > 0.0 && view.metres_per_pixel(*at) < LABELLED_M_PER_PX)
            .map(|(at, text)| Mark::Label(*at, text.clone()))
    }
}
