//! Lines and handles that are drawn over the picture, in world coordinates.

use glam::{DVec2, DVec3};

use super::Selected;
use crate::geom::Rect;
use crate::ground::Ground;
use crate::lod::View;
use crate::scene::{Feature, FeatureId, Scene};
use crate::terrain::Terrain;

/// More outlines than this cost more than they tell.
const MAX_OUTLINED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emphasis {
    Plain,
    Active,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Line(Vec<DVec3>),
    Point(DVec3, Emphasis),
    /// The handle that turns the selection.
    Turn(DVec3),
}

/// Each of a feature's points, at the height where it was built.
pub fn handles(scene: &Scene, ground: &Ground, id: FeatureId) -> Vec<DVec3> {
    let Some(feature) = scene.get(id) else { return Vec::new() };
    let terrace = || Some(ground.surfaces.terrace(id)?.1);
    let level = ground.surfaces.building(id).map(|building| ground.stance(building).base).or_else(terrace);
    let mut stations = ground.surfaces.centrelines(id).flat_map(|line| &line.stations).peekable();
    let mut on_road = |at: DVec2| {
        while stations.next_if(|station| station.truncate().distance_squared(at) > 2.0).is_some() {}
        stations.peek().map(|station| station.z)
    };
    feature
        .points()
        .map(|at| at.extend(level.or_else(|| on_road(at)).unwrap_or_else(|| ground.terrain.height(at))))
        .collect()
}

/// The middle of the selection, and the handle that turns it about that.
pub fn turn_handle(scene: &Scene, ground: &Ground, view: &View, selected: &Selected) -> Option<(DVec3, DVec3)> {
    let points = || selected.features.iter().filter_map(|&id| scene.get(id)).flat_map(Feature::points);
    let first = *handles(scene, ground, *selected.features.first()?).first()?;
    let middle =
        points().map(|point| point - first.truncate()).sum::<DVec2>() / points().count() as f64 + first.truncate();
    let middle = middle.extend(first.z);
    // Past the first edge's middle, so that it turns with the selection and keeps off the corners.
    let toward = (points().nth(1)?.midpoint(first.truncate()) - middle.truncate()).normalize_or(DVec2::Y);
    let reach = points().map(|point| (point - middle.truncate()).dot(toward)).fold(0.0, f64::max)
        + 36.0 * view.metres_per_pixel(middle);
    Some((middle, middle + (toward * reach).extend(0.0)))
}

pub fn of_selection(scene: &Scene, ground: &Ground, view: &View, selected: &Selected) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (id, feature) in selected.features.iter().take(MAX_OUTLINED).filter_map(|&id| Some((id, scene.get(id)?))) {
        let points = handles(scene, ground, id);
        marks.extend(ground.surfaces.centrelines(id).map(|line| Mark::Line(line.stations.clone())));
        let mut rest = points.as_slice();
        for ring in feature.rings().iter().filter_map(|ring| rest.split_off(..ring.len())) {
            marks.push(Mark::Line(ring.iter().chain(ring.first()).copied().collect()));
        }
        if has_point_handles(view, &points, selected) {
            let emphasis = |index| if selected.point == Some(index) { Emphasis::Active } else { Emphasis::Plain };
            marks.extend(points.iter().enumerate().map(|(index, &point)| Mark::Point(point, emphasis(index))));
        }
    }
    marks.extend(turn_handle(scene, ground, view, selected).map(|(_, handle)| Mark::Turn(handle)));
    marks
}

/// Handles would hide a feature that is small on screen, and leave nothing to drag it by.
pub fn has_point_handles(view: &View, points: &[DVec3], selected: &Selected) -> bool {
    let size_m = Rect::of(points.iter().map(|point| point.truncate())).size().max_element();
    selected.features.len() == 1 && points.first().is_some_and(|&first| size_m > 45.0 * view.metres_per_pixel(first))
}

/// The drawn lines of features whose ground is not built yet.
pub fn sketch(wanted: &Scene, built: &Scene, terrain: &Terrain) -> Vec<Mark> {
    // Before the first frame everything is waiting, and listing it would hold up the window.
    let waiting =
        if wanted.len().abs_diff(built.len()) > MAX_OUTLINED { Vec::new() } else { wanted.differences(built) };
    let features = waiting.into_iter().take(MAX_OUTLINED).filter_map(|id| wanted.get(id));
    let paths = features.flat_map(|feature| match feature {
        Feature::Road(_) => vec![feature.points().collect()],
        _ => feature.rings().iter().map(|ring| ring.iter().chain(ring.first()).copied().collect::<Vec<_>>()).collect(),
    });
    paths.map(|path| Mark::Line(path.into_iter().map(|at: DVec2| at.extend(terrain.height(at))).collect())).collect()
}
