//! Selects features, and moves, turns and reshapes them by dragging.

use glam::{DAffine2, DVec2, DVec3};

use super::{Bench, Effect, Input, describe};
use crate::editor::{Selected, junctions, marks, picking};
use crate::geom::{Rect, plane};
use crate::scene::{FeatureId, Scene};

/// A press that moves less than this is a click.
const CLICK_PX: f64 = 4.0;

pub enum Select {
    Idle,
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
        match (std::mem::replace(self, Self::Idle), input) {
            (Self::Holding(hold), Input::Release) => {
                return hold.edit.map_or(Effect::Show(None), |(name, scene)| Effect::Commit(name, scene));
            }
            (Self::Holding(_), Input::Cancel) => {}
            (Self::Holding(mut hold), _) => {
                if hold.edit.is_some() || bench.pixel.is_some_and(|pixel| pixel.distance(hold.pressed_px) >= CLICK_PX) {
                    hold.edit = hold.drag(bench).or(hold.edit.take());
                }
                let preview = hold.edit.as_ref().map(|(_, scene)| scene.clone());
                *self = Self::Holding(hold);
                return Effect::Show(preview);
            }
            (Self::Idle, Input::Press { extend }) => {
                *self = press(bench, extend).map(Box::new).map_or(Self::Idle, Self::Holding)
            }
            (Self::Idle, Input::DoubleClick) => {
                return add_point(bench).map_or(Effect::Show(None), |scene| Effect::Commit("Add point".into(), scene));
            }
            (Self::Idle, Input::Turn(degrees)) => {
                if let Some((middle, _)) = marks::turn_handle(bench.scene, bench.ground, &bench.view, bench.selected) {
                    let (name, scene) = turned(bench, middle, degrees.to_radians());
                    return Effect::Commit(name, scene);
                }
            }
            (Self::Idle, Input::Cancel) if bench.selected.point.is_some() => bench.selected.point = None,
            (Self::Idle, Input::Cancel) => *bench.selected = Selected::default(),
            (Self::Idle, _) => {}
        }
        Effect::Show(None)
    }
}

/// Updates the selection, and takes hold of whatever is under the pointer.
fn press(bench: &mut Bench, extend: bool) -> Option<Hold> {
    let pressed_px = bench.pixel?;
    let hold = |grip, start| Some(Hold { grip, pressed_px, start, edit: None });
    if let Some((middle, handle)) = marks::turn_handle(bench.scene, bench.ground, &bench.view, bench.selected) {
        if bench.reaches(handle).is_some() {
            return hold(Grip::Turn { middle }, handle);
        }
        let feature = bench.selected.features[0];
        let points = marks::handles(bench.scene, bench.ground, feature);
        let reached = points.iter().enumerate().filter_map(|(index, &point)| Some((bench.reaches(point)?, index)));
        let nearest = reached
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|_| marks::has_point_handles(&bench.view, &points, bench.selected));
        bench.selected.point = nearest.map(|(_, index)| index);
        if let Some(index) = bench.selected.point {
            return hold(
                Grip::Point { feature, at: points[index].truncate() },
                bench.ground_point().unwrap_or(points[index]),
            );
        }
    }
    let picked =
        picking::pick(bench.ground, &bench.view.ray(pressed_px)).filter(|(id, _)| bench.scene.get(*id).is_some());
    let features = &mut bench.selected.features;
    match (picked, extend) {
        (Some((id, _)), true) if features.contains(&id) => features.retain(|&other| other != id),
        (Some((id, _)), true) => features.push(id),
        (Some((id, _)), false) if !features.contains(&id) => *features = vec![id],
        (None, false) => features.clear(),
        _ => {}
    }
    hold(Grip::Body, bench.ground_point().or(picked.map(|(_, at)| at)).filter(|_| picked.is_some() && !extend)?)
}

fn add_point(bench: &mut Bench) -> Option<Scene> {
    let (id, at) = picking::pick(bench.ground, &bench.view.ray(bench.pixel?))?;
    let mut scene = bench.scene.clone();
    *bench.selected = Selected { features: vec![id], point: Some(junctions::split(&mut scene, id, at.truncate())?) };
    Some(scene)
}

impl Hold {
    fn drag(&self, bench: &Bench) -> Option<(String, Scene)> {
        let ray = bench.view.ray(bench.pixel?);
        let aim = || {
            bench.ground.hit(&ray).or_else(|| {
                ray.hits_level(self.start.z)
                    .filter(|at| bench.ground.terrain.extent().grown(1000.0).contains(at.truncate()))
            })
        };
        match self.grip {
            Grip::Body => {
                let shift = plane::to_millimetres((aim()? - self.start).truncate());
                Some((
                    format!("Move {}", describe(bench.scene, &bench.selected.features)),
                    transformed(bench, DAffine2::from_translation(shift)),
                ))
            }
            Grip::Turn { middle } => {
                let toward = (ray.hits_level(middle.z)? - middle).truncate().try_normalize()?;
                Some(turned(bench, middle, (self.start - middle).truncate().angle_to(toward)))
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
    let to = is_road.then(|| bench.snap(to, Some(from))).flatten().unwrap_or(plane::to_millimetres(to.truncate()));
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
    let turn =
        DAffine2::from_angle_translation(angle, middle.truncate()) * DAffine2::from_translation(-middle.truncate());
    (format!("Turn {}", describe(bench.scene, &bench.selected.features)), transformed(bench, turn))
}

/// The selection moved as a whole. Roads that join a selected one follow it at the junction.
fn transformed(bench: &Bench, transform: DAffine2) -> Scene {
    let (mut scene, to) =
        (bench.scene.clone(), |point: DVec2| plane::to_millimetres(transform.transform_point2(point)));
    let roads = bench.selected.features.iter().filter_map(|&id| bench.scene.road(id));
    let moves: Vec<_> = roads.flat_map(|road| &road.points).map(|point| (point.at(), to(point.at()))).collect();
    junctions::move_nodes(&mut scene, bench.ground, &moves);
    for (id, mut feature) in bench.selected.features.iter().filter_map(|&id| Some((id, bench.scene.get(id)?.clone()))) {
        feature.move_points(to);
        scene.put(id, feature);
    }
    // Joining is worth its cost for a few roads, not for a whole district.
    for &id in bench.selected.features.iter().filter(|_| moves.len() <= 200) {
        junctions::connect(&mut scene, bench.ground, id, bench.ground.terrain.extent());
    }
    scene
}
