//! What can be done to the selection with one command.

use glam::{DAffine2, DVec2};

use super::tools::{Tool, describe};
use super::{Editor, Selected, junctions, layers};
use crate::geom::{Range, Rect, plane};
use crate::ground::Ground;
use crate::scene::{Feature, FeatureId, Fit, House, Road, RoadPoint, Scene};

/// Features moved as a whole. Roads that join one of them follow it at the junction.
pub(super) fn transformed(scene: &Scene, ground: &Ground, ids: &[FeatureId], transform: DAffine2) -> Scene {
    let (mut moved, to) = (scene.clone(), |point: DVec2| plane::to_millimetres(transform.transform_point2(point)));
    let moves: Vec<_> = ids
        .iter()
        .filter_map(|&id| scene.road(id))
        .flat_map(|road| &road.points)
        .map(|point| (point.at(), to(point.at())))
        .collect();
    junctions::move_nodes(&mut moved, ground, &moves);
    for (id, mut feature) in ids.iter().filter_map(|&id| Some((id, scene.get(id)?.clone()))) {
        feature.move_points(to);
        moved.put(id, feature);
    }
    // Joining is worth its cost for a few roads, not for a whole district.
    ids.iter()
        .filter(|_| moves.len() <= 200)
        .for_each(|&id| junctions::connect(&mut moved, ground, id, ground.terrain.extent()));
    moved
}

/// The same road, drawn from its other end.
pub(super) fn reversed(road: &Road) -> Road {
    let structures = road.points.iter().rev().skip(1).map(|point| point.onward).chain([Default::default()]);
    Road {
        points: road
            .points
            .iter()
            .rev()
            .zip(structures)
            .map(|(point, onward)| RoadPoint { onward, ..*point })
            .collect(),
        ..road.clone()
    }
}

impl Editor {
    pub fn select(&mut self, mut features: Vec<FeatureId>) {
        self.commit_staged();
        features.retain(|&id| layers::is_selectable(&self.layers, self.history.scene().get(id)));
        (self.tool, self.draft, self.selected) =
            (Tool::new(super::ToolKind::Select), None, Selected { features, point: None });
    }

    fn selected_features(&self) -> Vec<Feature> {
        self.selected.features.iter().filter_map(|&id| self.scene().get(id)).cloned().collect()
    }

    /// Deletes the selected point if its feature can spare it, and otherwise the selected features.
    pub fn delete_selected(&mut self) {
        let Selected { features, point } = std::mem::take(&mut self.selected);
        let trimmed = features
            .first()
            .zip(point)
            .and_then(|(&id, point)| Some((id, self.scene().get(id)?.without_point(point)?)));
        if let Some((id, feature)) = trimmed {
            self.selected.features = features;
            return self.edit("Delete point", |scene| scene.put(id, feature));
        }
        self.edit(format!("Delete {}", describe(self.scene(), &features)), |scene| {
            features.iter().for_each(|&id| scene.remove(id))
        });
    }

    /// The selection as text for the clipboard.
    pub fn copy(&self) -> String {
        ron::to_string(&self.selected_features()).unwrap_or_default()
    }

    /// Adds copied features under the pointer, or else in the middle of the view. Other text is ignored.
    pub fn paste(&mut self, text: &str) {
        let features: Vec<Feature> = ron::from_str(text).unwrap_or_default();
        let middle = features.iter().fold(Rect::EMPTY, |all, feature| all.union(feature.bounds())).centre();
        let under_pointer = self.pointer_px.and_then(|pixel| self.ground_under(pixel));
        let target =
            under_pointer.or_else(|| self.ground_under(self.camera.size_px / 2.0)).map_or(middle, |at| at.truncate());
        self.add_copies("Paste", features, target - middle);
    }

    /// Puts copies beside the originals, to the right on screen.
    pub fn duplicate(&mut self) {
        let (features, right) = (self.selected_features(), self.camera.view().right.truncate());
        let width = Range::of(features.iter().flat_map(Feature::points).map(|point| point.dot(right))).length();
        self.add_copies("Duplicate", features, right * (width + 3.0));
    }

    fn add_copies(&mut self, name: &str, mut features: Vec<Feature>, shift: DVec2) {
        features.iter_mut().for_each(|feature| feature.move_points(|point| plane::to_millimetres(point + shift)));
        features.retain(|feature| feature.check().is_ok());
        if !features.is_empty() {
            let mut ids = Vec::new();
            self.edit(name, |scene| ids.extend(features.into_iter().map(|feature| scene.add(feature))));
            self.select(ids);
        }
    }

    /// Moves the selection by some steps of the grid, along the compass direction nearest to one on screen.
    pub fn nudge(&mut self, on_screen: DVec2) {
        let quarter = std::f64::consts::FRAC_PI_2;
        let shift = DVec2::from_angle((self.camera.yaw / quarter).round() * quarter).rotate(on_screen)
            * self.settings.snaps.grid_m;
        let moved = transformed(
            self.scene(),
            &self.frame.settled.ground,
            &self.selected.features,
            DAffine2::from_translation(shift),
        );
        self.edit(format!("Nudge {}", describe(self.scene(), &self.selected.features)), |scene| *scene = moved);
    }

    /// The selected areas and flattened houses.
    pub fn selected_pads(&self) -> Vec<FeatureId> {
        let is_pad = |id: &FeatureId| {
            matches!(self.scene().get(*id), Some(Feature::Area(_) | Feature::House(House { fit: Fit::Flatten, .. })))
        };
        self.selected.features.iter().copied().filter(is_pad).collect()
    }

    /// The only selected road, and its selected point.
    pub fn selected_road(&self) -> Option<(FeatureId, &Road, Option<usize>)> {
        let &[id] = self.selected.features.as_slice() else { return None };
        Some((id, self.scene().road(id)?, self.selected.point))
    }

    /// The two roads that splitting at the selected point would give.
    pub fn halves(&self) -> Option<(FeatureId, [Road; 2])> {
        let (id, road, point) = self.selected_road()?;
        let point = point.filter(|&point| point > 0 && point + 1 < road.points.len())?;
        Some((
            id,
            [&road.points[..=point], &road.points[point..]]
                .map(|points| Road { points: points.to_vec(), ..road.clone() }),
        ))
    }

    pub fn split_road(&mut self) {
        if let Some((id, [first, second])) = self.halves() {
            self.selected.point = None;
            self.edit("Split road", |scene| {
                scene.put(id, first.into());
                scene.add(second);
            });
        }
    }

    /// The road that joining two selected ones at their nearest ends would give. It has the first one's settings.
    pub fn joined(&self) -> Option<Road> {
        let &[first, second] = self.selected.features.as_slice() else { return None };
        let [firsts, seconds] =
            [self.scene().road(first)?, self.scene().road(second)?].map(|road| [road.clone(), reversed(road)]);
        let gap = |a: &Road, b: &Road| Some(a.points.last()?.at().distance(b.points.first()?.at()));
        let pairs = firsts.iter().flat_map(|a| seconds.iter().filter_map(move |b| Some((gap(a, b)?, a, b))));
        let (gap, first, second) = pairs.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let kept = &first.points[..first.points.len() - usize::from(gap == 0.0)];
        Some(Road { points: [kept, &second.points].concat(), ..first.clone() })
    }

    pub fn join_roads(&mut self) {
        if let (Some(road), &[first, second]) = (self.joined(), self.selected.features.as_slice()) {
            self.edit("Join roads", |scene| {
                scene.put(first, road.into());
                scene.remove(second);
            });
        }
    }

    /// Starts drawing on from the selected road's first point if that is selected, and else from its last.
    pub fn extend_road(&mut self) {
        let Some((id, road, point)) = self.selected_road() else { return };
        let is_from_start = point == Some(0);
        let Some(end) = if is_from_start { road.points.first() } else { road.points.last() }.map(RoadPoint::at) else {
            return;
        };
        self.tool = Tool::extending(id, is_from_start, end.extend(self.frame.settled.ground.height(end)));
        self.selected = Selected::default();
    }

    /// Stages a height for the selected road at a place along it, on the point there or on a new one.
    pub fn pin_height(&mut self, at: DVec2, height: f64) {
        let Some((id, ..)) = self.selected_road() else { return };
        let mut scene = self.scene().clone();
        let existing = scene.road(id).and_then(|road| road.points.iter().position(|point| point.at() == at));
        self.selected.point = existing.or_else(|| junctions::split(&mut scene, id, at)).or(self.selected.point);
        if let Some(point) = self.selected.point {
            scene.change_road(id, |road| road.points[point].pin = Some((height * 100.0).round() / 100.0));
            self.stage("Pin height", |staged| *staged = scene);
        }
    }
}
