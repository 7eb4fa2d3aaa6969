//! Lines, handles and labels that are drawn over the picture, in world coordinates.

use glam::{DVec2, DVec3};

use super::Selected;
use crate::geom::Rect;
use crate::ground::Ground;
use crate::lod::View;
use crate::scene::{Feature, FeatureId, Scene};
use crate::terrain::Terrain;

/// More outlines than this cost more than they tell.
pub const MAX_OUTLINED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emphasis {
    Plain,
    Active,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Line(Vec<DVec3>, Emphasis),
    Point(DVec3, Emphasis),
    /// The handles that move the selection and turn it.
    Move(DVec3),
    Turn(DVec3),
    Label(DVec3, String),
    /// A box being dragged, in pixels.
    Box(Rect),
}

/// For each of a road's points in turn, the index of the next station that is nearest to it.
pub fn nearest_stations(
    points: impl Iterator<Item = DVec2>,
    stations: impl Iterator<Item = DVec2>,
) -> impl Iterator<Item = usize> {
    let (mut stations, mut current) = (stations.enumerate().peekable(), (0, DVec2::INFINITY));
    points.map(move |point| {
        // A rounded bend passes within a metre or so of its point.
        while let Some(next) = stations
            .next_if(|(_, next)| current.1.distance(point) > 1.5 || next.distance(point) < current.1.distance(point))
        {
            current = next;
        }
        current.0
    })
}

/// Each of a feature's points, at the height where it was built.
pub fn handles(scene: &Scene, ground: &Ground, id: FeatureId) -> Vec<DVec3> {
    let Some(feature) = scene.get(id) else { return Vec::new() };
    let level = ground
        .surfaces
        .building(id)
        .map(|building| ground.stance(building).base)
        .or(ground.surfaces.terrace(id).map(|(_, level)| *level));
    let stations: Vec<DVec3> = ground.surfaces.centrelines(id).flat_map(|line| &line.stations).copied().collect();
    let on_road = nearest_stations(feature.points(), stations.iter().map(|station| station.truncate()))
        .map(|index| stations.get(index).map(|station| station.z));
    feature
        .points()
        .zip(on_road)
        .map(|(at, on_road)| at.extend(level.or(on_road).unwrap_or_else(|| ground.terrain.height(at))))
        .collect()
}

/// The middle of the selection, which is the handle that moves it, and the handle that turns it about that.
pub fn selection_handles(scene: &Scene, ground: &Ground, view: &View, selected: &Selected) -> Option<(DVec3, DVec3)> {
    let points =
        || selected.features.iter().take(MAX_OUTLINED).filter_map(|&id| scene.get(id)).flat_map(Feature::points);
    let first = *handles(scene, ground, *selected.features.first()?).first()?;
    let middle =
        points().map(|point| point - first.truncate()).sum::<DVec2>() / points().count() as f64 + first.truncate();
    let is_one_outline = matches!(selected.features.as_slice(), &[id] if scene.road(id).is_none());
    let middle = middle.extend(if is_one_outline { first.z } else { ground.terrain.height(middle) });
    // Past the first edge's middle, so that it turns with the selection and keeps off the corners.
    let toward = (points().nth(1)?.midpoint(first.truncate()) - middle.truncate()).normalize_or(DVec2::Y);
    let (reach_m, scale) = (
        points().map(|point| (point - middle.truncate()).dot(toward)).fold(0.0, f64::max),
        view.metres_per_pixel(middle),
    );
    Some((middle, middle + (toward * (reach_m.min(80.0 * scale) + 36.0 * scale)).extend(0.0)))
}

pub fn outline(scene: &Scene, ground: &Ground, id: FeatureId, emphasis: Emphasis) -> Vec<Mark> {
    let mut lines: Vec<Vec<DVec3>> = ground.surfaces.centrelines(id).map(|line| line.stations.clone()).collect();
    if let Some(feature) = scene.get(id).filter(|_| lines.is_empty()) {
        let points = handles(scene, ground, id);
        let (mut rest, closes) = (points.as_slice(), !matches!(feature, Feature::Guide(_)));
        let rings = feature.rings().iter().filter_map(|ring| rest.split_off(..ring.len()));
        lines.extend(rings.map(|ring| ring.iter().chain(ring.first().filter(|_| closes)).copied().collect()));
    }
    lines.into_iter().map(|line| Mark::Line(line, emphasis)).collect()
}

pub fn of_selection(scene: &Scene, ground: &Ground, view: &View, selected: &Selected) -> Vec<Mark> {
    let mut marks: Vec<Mark> = selected
        .features
        .iter()
        .take(MAX_OUTLINED)
        .flat_map(|&id| outline(scene, ground, id, Emphasis::Active))
        .collect();
    marks.extend(
        selection_handles(scene, ground, view, selected)
            .into_iter()
            .flat_map(|(middle, turn)| [Mark::Move(middle), Mark::Turn(turn)]),
    );
    let emphasis = |index| if selected.point == Some(index) { Emphasis::Active } else { Emphasis::Plain };
    marks.extend(
        point_handles(scene, ground, view, selected)
            .into_iter()
            .enumerate()
            .map(|(index, point)| Mark::Point(point, emphasis(index))),
    );
    marks
}

/// The only selected feature's points; none if it is so small on screen that they would hide it.
pub fn point_handles(scene: &Scene, ground: &Ground, view: &View, selected: &Selected) -> Vec<DVec3> {
    let &[id] = selected.features.as_slice() else { return Vec::new() };
    let points = handles(scene, ground, id);
    let size_m = Rect::of(points.iter().map(|point| point.truncate())).size().max_element();
    if points.first().is_some_and(|&first| size_m > 45.0 * view.metres_per_pixel(first)) { points } else { Vec::new() }
}

/// The drawn lines of features whose ground is not built yet.
pub fn sketch(wanted: &Scene, built: &Scene, terrain: &Terrain) -> Vec<Mark> {
    // Before the first frame everything is waiting, and listing it would hold up the window.
    let waiting =
        if wanted.len().abs_diff(built.len()) > MAX_OUTLINED { Vec::new() } else { wanted.differences(built) };
    let paths = waiting.into_iter().take(MAX_OUTLINED).filter_map(|id| wanted.get(id)).flat_map(Feature::paths);
    paths
        .map(|path| Mark::Line(path.into_iter().map(|at| at.extend(terrain.height(at))).collect(), Emphasis::Plain))
        .collect()
}
