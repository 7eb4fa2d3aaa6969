//! Selects features by click or box, and moves, turns and reshapes them by dragging.

use glam::{DAffine2, DVec2, DVec3};

use super::{Bench, Effect, Input, describe};
use crate::editor::snapping::Aim;
use crate::editor::{Emphasis, Mark, Selected, actions, junctions, layers, marks};
use crate::geom::{Rect, plane, ring_edges};
use crate::ground::Ground;
use crate::scene::{Feature, FeatureId, Scene};

/// A press that moves less than this is a click.
const CLICK_PX: f64 = 4.0;

pub enum Select {
    /// With what is under the pointer.
    Idle(Option<FeatureId>),
    /// The box's two corners, in pixels.
    Boxing([DVec2; 2]),
    Holding(Box<Hold>),
}

pub struct Hold {
    grip: Grip,
    pressed_px: DVec2,
    /// What the pointer aimed at when it was pressed.
    start: DVec3,
    /// The edit so far; `None` until the pointer has really moved.
    edit: Option<(String, Scene)>,
}

#[derive(Clone, Copy)]
enum Grip {
    Body,
    Point { feature: FeatureId, at: DVec2 },
    Turn { middle: DVec3 },
}

impl Select {
    pub fn handle(&mut self, input: Input, bench: &mut Bench) -> Effect {
        match (std::mem::replace(self, Self::Idle(None)), input) {
            (Self::Holding(_) | Self::Boxing(_), Input::Cancel) => {}
            (Self::Holding(hold), Input::Release) => {
                return hold.edit.map_or(Effect::Show(None), |(name, scene)| Effect::Commit(name, scene));
            }
            (Self::Holding(mut hold), _) => {
                if hold.edit.is_some() || bench.pixel.is_some_and(|pixel| pixel.distance(hold.pressed_px) >= CLICK_PX) {
                    hold.edit = hold.drag(bench).or(hold.edit.take());
                }
                let preview = hold.edit.as_ref().map(|(_, scene)| scene.clone());
                *self = Self::Holding(hold);
                return Effect::Show(preview);
            }
            (Self::Boxing([from, to]), Input::Release) if from.distance(to) >= CLICK_PX => {
                select_in(bench, Rect::of([from, to]))
            }
            (Self::Boxing(_), Input::Release) => {}
            (Self::Boxing([from, to]), _) => *self = Self::Boxing([from, bench.pixel.unwrap_or(to)]),
            (Self::Idle(_), Input::Press { extend }) => *self = press(bench, extend).unwrap_or(Self::Idle(None)),
            (Self::Idle(_), Input::DoubleClick) => {
                return add_point(bench).map_or(Effect::Show(None), |scene| Effect::Commit("Add point".into(), scene));
            }
            (Self::Idle(_), Input::Turn(degrees)) => {
                if let Some((middle, _)) =
                    marks::selection_handles(bench.scene, bench.ground, &bench.view, bench.selected)
                {
                    let (name, scene) = turned(bench, middle, degrees.to_radians());
                    return Effect::Commit(name, scene);
                }
            }
            (Self::Idle(_), Input::Cancel) if bench.selected.point.is_some() => bench.selected.point = None,
            (Self::Idle(_), Input::Cancel) => *bench.selected = Selected::default(),
            (Self::Idle(_), _) => *self = Self::Idle(bench.pick().map(|(id, _)| id)),
        }
        Effect::Show(None)
    }

    pub fn marks(&self, scene: &Scene, ground: &Ground) -> Vec<Mark> {
        match *self {
            Self::Idle(Some(id)) => marks::outline(scene, ground, id, Emphasis::Plain),
            Self::Boxing(corners) => vec![Mark::Box(Rect::of(corners))],
            _ => Vec::new(),
        }
    }
}

/// Updates the selection, and takes hold of whatever is under the pointer.
fn press(bench: &mut Bench, extend: bool) -> Option<Select> {
    let pressed_px = bench.pixel?;
    let hold = |grip, start| Some(Select::Holding(Box::new(Hold { grip, pressed_px, start, edit: None })));
    let points = marks::point_handles(bench.scene, bench.ground, &bench.view, bench.selected);
    let reached = points.iter().enumerate().filter_map(|(index, &point)| Some((bench.reaches(point)?, index)));
    bench.selected.point = reached.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index).filter(|_| !extend);
    if let Some(point) = bench.selected.point.map(|index| points[index]) {
        return hold(
            Grip::Point { feature: bench.selected.features[0], at: point.truncate() },
            bench.ground_point().unwrap_or(point),
        );
    }
    match marks::selection_handles(bench.scene, bench.ground, &bench.view, bench.selected).filter(|_| !extend) {
        Some((middle, turn)) if bench.reaches(turn).is_some() => return hold(Grip::Turn { middle }, turn),
        Some((middle, _)) if bench.reaches(middle).is_some() => {
            return hold(Grip::Body, bench.ground_point().unwrap_or(middle));
        }
        _ => {}
    }
    let (picked, features) = (bench.pick(), &mut bench.selected.features);
    match (picked, extend) {
        (Some((id, _)), true) if features.contains(&id) => features.retain(|&other| other != id),
        (Some((id, _)), true) => features.push(id),
        (Some((id, _)), false) if !features.contains(&id) => *features = vec![id],
        (None, false) => features.clear(),
        _ => {}
    }
    match picked {
        None => Some(Select::Boxing([pressed_px; 2])),
        Some((_, at)) => hold(Grip::Body, bench.ground_point().unwrap_or(at)).filter(|_| !extend),
    }
}

/// Adds the houses whose middle lies in a box on screen, and other features that lie wholly in it.
fn select_in(bench: &mut Bench, pixels: Rect) {
    let (ground, view) = (bench.ground, bench.view);
    let hits: Option<Vec<DVec2>> =
        pixels.rim().into_iter().step_by(8).map(|pixel| Some(ground.hit(&view.ray(pixel))?.truncate())).collect();
    let area = hits.map(Rect::of).map_or(ground.terrain.extent(), |area| area.grown(area.size().length() / 4.0));
    let is_inside =
        |at: DVec2| view.pixel(at.extend(ground.terrain.height(at))).is_some_and(|pixel| pixels.contains(pixel));
    let is_wanted = |feature: Option<&Feature>| {
        layers::is_selectable(bench.layers, feature)
            && feature.is_some_and(|feature| match feature {
                Feature::House(_) => is_inside(feature.bounds().centre()),
                _ => feature.points().all(is_inside),
            })
    };
    bench
        .selected
        .features
        .extend(ground.surfaces.features_near(area).into_iter().filter(|&id| is_wanted(bench.scene.get(id))));
    bench.selected.features.sort_unstable();
    bench.selected.features.dedup();
}

/// Splits the road, or the outline's side, that is nearest to the pointer.
fn add_point(bench: &mut Bench) -> Option<Scene> {
    let ((id, at), mut scene) = (bench.pick()?, bench.scene.clone());
    let (at, mut feature) = (at.truncate(), scene.get(id)?.clone());
    let point = junctions::split(&mut scene, id, at).or_else(|| {
        let sides = feature
            .rings()
            .iter()
            .enumerate()
            .flat_map(|(ring, points)| ring_edges(points).enumerate().map(move |(side, ends)| (ring, side, ends)));
        let (ring, side, ends) =
            sides.min_by(|a, b| plane::distance_to_segment(at, a.2).total_cmp(&plane::distance_to_segment(at, b.2)))?;
        let place = plane::to_millimetres(ends[0].lerp(ends[1], plane::project(at, ends).clamp(0.05, 0.95)));
        feature.rings_mut()[ring].insert(side + 1, place);
        let index = feature.points().position(|point| point == place);
        scene.put(id, feature);
        index
    })?;
    *bench.selected = Selected { features: vec![id], point: Some(point) };
    Some(scene)
}

impl Hold {
    fn drag(&self, bench: &Bench) -> Option<(String, Scene)> {
        let (ray, ids, near) =
            (bench.view.ray(bench.pixel?), &bench.selected.features, bench.ground.terrain.extent().grown(1000.0));
        let aim = || {
            bench.ground.hit(&ray).or_else(|| ray.hits_level(self.start.z).filter(|at| near.contains(at.truncate())))
        };
        match self.grip {
            Grip::Body => {
                let first = bench.scene.get(*ids.first()?)?.points().next()?;
                let shift = DAffine2::from_translation(
                    bench.settings.snaps.on_grid(first + (aim()? - self.start).truncate()) - first,
                );
                Some((
                    format!("Move {}", describe(bench.scene, ids)),
                    actions::transformed(bench.scene, bench.ground, ids, shift),
                ))
            }
            Grip::Turn { middle } => {
                let toward = (ray.hits_level(middle.z)? - middle).truncate().try_normalize()?;
                Some(turned(
                    bench,
                    middle,
                    bench.settings.snaps.on_angle((self.start - middle).truncate().angle_to(toward)),
                ))
            }
            Grip::Point { feature, at } => {
                let aim = aim()?;
                Some((
                    "Move point".into(),
                    with_point_moved(bench, feature, at, (at + (aim - self.start).truncate()).extend(aim.z)),
                ))
            }
        }
    }
}

fn with_point_moved(bench: &Bench, feature: FeatureId, from: DVec2, to: DVec3) -> Scene {
    let (mut scene, is_road) = (bench.scene.clone(), bench.scene.road(feature).is_some());
    let (to, _) = bench.snap(to, &Aim { is_road, origin: Some(from), ..Aim::default() });
    scene.change(feature, |feature| feature.move_points(|point| if point == from { to } else { point }));
    if is_road {
        for id in junctions::move_nodes(&mut scene, bench.ground, &[(from, to)]).into_iter().chain([feature]) {
            let moved = scene.road(id).into_iter().flat_map(|road| road.spans()).filter(|span| span.contains(&to));
            let rect = Rect::of(moved.flatten());
            junctions::connect(&mut scene, bench.ground, id, rect.grown(-1e-3).union(Rect::at(to)));
        }
    }
    scene
}

fn turned(bench: &Bench, middle: DVec3, angle: f64) -> (String, Scene) {
    let (ids, turn) = (
        &bench.selected.features,
        DAffine2::from_angle_translation(angle, middle.truncate()) * DAffine2::from_translation(-middle.truncate()),
    );
    (format!("Turn {}", describe(bench.scene, ids)), actions::transformed(bench.scene, bench.ground, ids, turn))
}
