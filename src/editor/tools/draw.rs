//! Clicks out a footprint, an area or a road, point by point.

use glam::{DVec2, DVec3};

use super::{Bench, Effect, Input, ToolKind};
use crate::editor::{Emphasis, Mark, junctions};
use crate::geom::{Outline, plane};
use crate::ground::Ground;
use crate::scene::{Area, Feature, House, Road, Scene};

pub struct Draw {
    pub kind: ToolKind,
    points: Vec<DVec3>,
    /// Where a click would put the next point, and whether that is on a road.
    next: Option<(DVec3, bool)>,
}

impl Draw {
    pub fn new(kind: ToolKind) -> Self {
        Self { kind, points: Vec::new(), next: None }
    }

    pub fn has_started(&self) -> bool {
        !self.points.is_empty()
    }

    pub fn handle(&mut self, input: Input, bench: &Bench) -> Effect {
        let is_road = self.kind == ToolKind::Road;
        let on_first = self.points.len() > 2 && bench.reaches(self.points[0]).is_some();
        // The second click of a double-click lands here, and must not add a point.
        let on_last = self.points.last().is_some_and(|&last| {
            bench.reaches(last).is_some() || self.aim(bench).is_some_and(|(next, _)| next.distance(last) < 0.1)
        });
        self.next = if on_first {
            Some((self.points[0], true)).filter(|_| is_road)
        } else {
            self.aim(bench).filter(|_| !on_last)
        };
        match input {
            Input::Cancel if !self.has_started() => return Effect::Leave,
            Input::Cancel => self.points.clear(),
            Input::Back => _ = self.points.pop(),
            Input::Press { .. } => self.points.extend(self.next.take().map(|(point, _)| point)),
            _ => {}
        }
        let finishes = input == Input::Confirm || matches!(input, Input::Press { .. }) && (on_first || on_last);
        let points = self.points.iter().chain(self.next.iter().map(|(point, _)| point).filter(|_| !finishes));
        match self.scene_with(points.map(|point| point.truncate()).collect(), bench) {
            Some((noun, scene)) if finishes => Effect::Commit(format!("Draw {noun}"), scene),
            preview => Effect::Show(preview.map(|(_, scene)| scene)),
        }
    }

    fn aim(&self, bench: &Bench) -> Option<(DVec3, bool)> {
        let point = bench.ground_point()?;
        let snapped = (self.kind == ToolKind::Road).then(|| bench.snap(point, None)).flatten();
        Some((snapped.unwrap_or(plane::to_millimetres(point.truncate())).extend(point.z), snapped.is_some()))
    }

    /// `None` while the points make nothing that can be built.
    fn scene_with(&self, points: Vec<DVec2>, bench: &Bench) -> Option<(&'static str, Scene)> {
        let settings = &*bench.settings;
        let feature: Feature = match self.kind {
            ToolKind::Road => Road { points: Road::through(points).points, ..settings.road.clone() }.into(),
            _ if Outline::from_rings(std::slice::from_ref(&points)).0.area() < 0.01 => return None,
            ToolKind::Area => Area { outline: vec![points], ..Area::default() }.into(),
            _ => House { height: settings.house_height_m, ..House::new(vec![points], settings.fit) }.into(),
        };
        feature.check().ok()?;
        let (noun, bounds, mut scene) = (feature.noun(), feature.bounds(), bench.scene.clone());
        let id = scene.add(feature);
        junctions::connect(&mut scene, bench.ground, id, bounds.grown(bounds.size().length() / 2.0));
        Some((noun, scene))
    }

    pub fn marks(&self, ground: &Ground) -> Vec<Mark> {
        let settle = |point: DVec3| point.with_z(ground.height(point.truncate()));
        let mut marks: Vec<Mark> = self.points.iter().map(|&point| Mark::Point(point, Emphasis::Plain)).collect();
        marks.extend(
            self.next.map(|(point, joins)| Mark::Point(point, if joins { Emphasis::Active } else { Emphasis::Plain })),
        );
        if self.kind != ToolKind::Road {
            let corners = self
                .points
                .iter()
                .copied()
                .chain(self.next.map(|(point, _)| point))
                .chain(self.points.first().copied());
            marks.insert(0, Mark::Line(corners.map(settle).collect()));
        }
        marks
    }
}
