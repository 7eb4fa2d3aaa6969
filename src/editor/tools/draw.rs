//! Clicks out a footprint, an area, a road or a measuring line, point by point.

use glam::{DVec2, DVec3};

use super::{Bench, Effect, Input, ToolKind};
use crate::editor::snapping::Aim;
use crate::editor::{Emphasis, Mark, Units, actions, junctions};
use crate::geom::{Outline, Rect, plane};
use crate::scene::{Area, Feature, FeatureId, House, Road, Scene, Wood};

pub struct Draw {
    pub kind: ToolKind,
    points: Vec<DVec3>,
    /// Where a click would put the next point, and whether that is on another feature.
    next: Option<(DVec3, bool)>,
    /// The length of the next side, as typed so far.
    typed: String,
    /// The road that is being continued, and whether from its start.
    extends: Option<(FeatureId, bool)>,
    /// A finished measuring line stays until the next one starts, and a design until it is worked out.
    pub is_finished: bool,
}

impl Draw {
    pub fn new(kind: ToolKind) -> Self {
        Self { kind, points: Vec::new(), next: None, typed: String::new(), extends: None, is_finished: false }
    }

    pub fn extending(road: FeatureId, is_from_start: bool, end: DVec3) -> Self {
        Self { points: vec![end], extends: Some((road, is_from_start)), ..Self::new(ToolKind::Road) }
    }

    pub fn has_started(&self) -> bool {
        !(self.points.is_empty() || self.is_finished && self.kind == ToolKind::Measure)
    }

    /// With the point under the pointer.
    pub fn line(&self) -> Vec<DVec3> {
        self.points.iter().copied().chain(self.next.filter(|_| !self.is_finished).map(|(point, _)| point)).collect()
    }

    fn is_outline(&self) -> bool {
        matches!(self.kind, ToolKind::Footprint | ToolKind::Area | ToolKind::Wood | ToolKind::Fill)
    }

    pub fn handle(&mut self, input: Input, bench: &Bench) -> Effect {
        match input {
            Input::Back if self.is_finished && self.kind != ToolKind::Measure => self.is_finished = false,
            Input::Press { .. } if self.is_finished && self.kind != ToolKind::Measure => return Effect::Show(None),
            Input::Press { .. } if self.is_finished => *self = Self::new(self.kind),
            Input::Type(character) if self.has_started() => {
                self.typed.push(if character == ',' { '.' } else { character })
            }
            Input::Cancel if !self.typed.is_empty() => self.typed.clear(),
            Input::Cancel if self.points.is_empty() => return Effect::Leave,
            Input::Cancel => *self = Self::new(self.kind),
            Input::Back if self.typed.pop().is_none() && self.points.len() > usize::from(self.extends.is_some()) => {
                _ = self.points.pop()
            }
            _ => {}
        }
        let (aim, is_typing) = (self.aim(bench), !self.typed.is_empty());
        let on_first = !is_typing && self.points.len() > 2 && bench.reaches(self.points[0]).is_some();
        // The second click of a double-click lands here, and must not add a point.
        let on_last = self.points.last().is_some_and(|&last| {
            !is_typing && bench.reaches(last).is_some() || aim.is_some_and(|(next, _)| next.distance(last) < 0.1)
        });
        self.next = if on_first {
            Some((self.points[0], true)).filter(|_| !self.is_outline())
        } else {
            aim.filter(|_| !on_last)
        };
        let places = matches!(input, Input::Press { .. }) || input == Input::Confirm && is_typing;
        if places {
            self.points.extend(self.next.take().map(|(point, _)| point));
            self.typed.clear();
        }
        let finishes = !is_typing && (input == Input::Confirm || places && (on_first || on_last));
        self.is_finished |= finishes
            && matches!(
                (self.kind, self.points.len()),
                (ToolKind::Measure | ToolKind::Route, 2..) | (ToolKind::Fill, 3..)
            );
        let points = if finishes { self.points.clone() } else { self.line() };
        match self.scene_with(points.into_iter().map(DVec3::truncate).collect(), bench) {
            Some((name, scene)) if finishes => Effect::Commit(name, scene),
            preview => Effect::Show(preview.map(|(_, scene)| scene)),
        }
    }

    fn aim(&self, bench: &Bench) -> Option<(DVec3, bool)> {
        let (mut at, mut joins) =
            bench.snap(bench.ground_point()?, &Aim { is_road: !self.is_outline(), trail: &self.points, origin: None });
        if let (Some(last), Ok(length)) = (self.points.last().map(|last| last.truncate()), self.typed.parse::<f64>()) {
            (at, joins) = (
                plane::to_millimetres(
                    last + (at - last).normalize_or(DVec2::X) * length.min(1e5) * bench.settings.units.metres(),
                ),
                false,
            );
        }
        Some((at.extend(bench.ground.height(at)), joins))
    }

    /// The step's name and its scene; `None` while the points make nothing that can be built.
    fn scene_with(&self, points: Vec<DVec2>, bench: &Bench) -> Option<(String, Scene)> {
        let (settings, bounds, mut scene) = (&*bench.settings, Rect::of(points.iter().copied()), bench.scene.clone());
        let feature: Feature = match (self.kind, self.extends) {
            (ToolKind::Measure | ToolKind::Route | ToolKind::Fill, _) => return None,
            (_, Some((id, is_from_start))) => {
                let turn = |road: Road| if is_from_start { actions::reversed(&road) } else { road };
                let mut road = turn(scene.road(id)?.clone());
                road.points.extend(Road::through(points).points.into_iter().skip(1));
                turn(road).into()
            }
            (ToolKind::Road, _) => Road { points: Road::through(points).points, ..settings.road.clone() }.into(),
            _ if Outline::from_rings(std::slice::from_ref(&points)).0.area() < 0.01 => return None,
            (ToolKind::Wood, _) => Wood { outline: vec![points], ..settings.wood.clone() }.into(),
            (ToolKind::Area, _) => Area { outline: vec![points], ..Area::default() }.into(),
            _ => House { height: settings.house.height, ..House::new(vec![points], settings.fit) }.into(),
        };
        feature.check().ok()?;
        let name = format!("{} {}", if self.extends.is_some() { "Extend" } else { "Draw" }, feature.noun());
        let id = self.extends.map_or_else(|| scene.add(feature.clone()), |(id, _)| id);
        scene.put(id, feature);
        junctions::connect(&mut scene, bench.ground, id, bounds.grown(bounds.size().length() / 2.0));
        Some((name, scene))
    }

    pub fn marks(&self, units: Units) -> Vec<Mark> {
        let (line, mut marks) = (self.line(), Vec::new());
        if !matches!(self.kind, ToolKind::Road | ToolKind::Route) {
            marks.push(Mark::Line(
                line.iter().chain(line.first().filter(|_| self.is_outline())).copied().collect(),
                Emphasis::Active,
            ));
        }
        marks.extend(self.points.iter().map(|&point| Mark::Point(point, Emphasis::Plain)));
        marks.extend(
            self.next.map(|(point, joins)| Mark::Point(point, if joins { Emphasis::Active } else { Emphasis::Plain })),
        );
        marks.extend(line.last().filter(|_| line.len() > 1).map(|&last| Mark::Label(last, self.reading(&line, units))));
        marks
    }

    /// The last side's length and grade, then the whole line's length and the area that it encloses.
    fn reading(&self, line: &[DVec3], units: Units) -> String {
        let run = |[a, b]: &[DVec3; 2]| (b - a).truncate().length();
        let side = [line[line.len() - 2], line[line.len() - 1]];
        let length = if self.typed.is_empty() {
            units.length(run(&side))
        } else {
            format!("{}_ {}", self.typed, units.symbol())
        };
        let mut text = format!("{length}   {:+.1}%", (side[1].z - side[0].z) / run(&side).max(0.01) * 100.0);
        if line.len() > 2 && !self.is_outline() {
            text += &format!("\n{} in all", units.length(line.array_windows().map(run).sum()));
        }
        if line.len() > 2 && !matches!(self.kind, ToolKind::Road | ToolKind::Route) {
            text += &format!(
                "\n{}",
                units.area(Outline::from_rings(&[line.iter().map(|point| point.truncate()).collect()]).0.area())
            );
        }
        text
    }
}
