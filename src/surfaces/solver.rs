//! Brings the surfaces up to date with a scene, rebuilding only what its differences reach.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::roads::Network;
use super::sculptor::Sculptor;
use super::summary::Touched;
use super::{Model, Part, Problem, Shape, Surfaces, Trouble, footprints};
use crate::geom::Rect;
use crate::scene::{Feature, FeatureId, Scene};
use crate::terrain::{Sculpt, Terrain};

pub struct Solver {
    terrain: Arc<Terrain>,
    scene: Option<Scene>,
    sculptor: Sculptor,
    network: Network,
    surfaces: Surfaces,
}

impl Solver {
    pub fn new(terrain: Arc<Terrain>) -> Self {
        Self {
            terrain: Arc::new(terrain.with_sculpt(Sculpt::default()).0),
            sculptor: Sculptor::default(),
            scene: None,
            network: Network::default(),
            surfaces: Surfaces::default(),
        }
    }

    /// With the strokes of the scene last solved.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    pub fn solve(&mut self, scene: &Scene) -> Surfaces {
        let old = self.scene.replace(scene.clone()).unwrap_or_else(|| Scene::new(scene.terrain.clone()));
        let mut changed = scene.differences(&old);
        if old.earthworks != scene.earthworks {
            changed.extend(scene.features().iter().map(|(id, _)| id));
        }
        let mut touched = Touched::default();
        if std::mem::replace(&mut self.surfaces.water_level, scene.look.water_level) != scene.look.water_level {
            let groves = self
                .surfaces
                .models_in(self.terrain.extent())
                .into_iter()
                .filter(|model| matches!(***model, Model::Grove(_)));
            touched.models.extend(groves.map(|grove| self.terrain.layout.tile_at(grove.bounds().centre())));
        }
        let reshaped = if scene.has_strokes_of(&old) {
            Vec::new()
        } else {
            self.sculptor.update(&mut self.terrain, &scene.strokes)
        };
        for &rect in &reshaped {
            touched.ground.extend(self.terrain.layout.nodes_in(rect, 0));
            let shapes = self.surfaces.shapes.query(rect).into_iter().map(|shape| shape.feature);
            let features = shapes.chain(self.surfaces.models_in(rect).into_iter().map(|model| model.feature()));
            changed.extend(features.filter(|&id| scene.road(id).is_none_or(|road| road.driveway)));
        }
        changed.sort_unstable();
        changed.dedup();

        let mut driveways = Vec::new();
        let (mut roads, mut areas, mut standing) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &changed {
            for area in
                [old.get(id), scene.get(id)].into_iter().flatten().filter(|feature| matches!(feature, Feature::Area(_)))
            {
                standing.extend(self.houses_in(area.bounds(), scene));
            }
            let feature = scene.get(id).map(|feature| feature.check().map(|()| feature));
            match feature {
                Some(Ok(Feature::Road(road))) if !road.driveway => roads.push((id, Some(road))),
                _ if old.road(id).is_some() => roads.push((id, None)),
                _ => {}
            }
            match feature {
                Some(Ok(Feature::Road(road))) => driveways.extend(road.driveway.then_some(id)),
                Some(Ok(Feature::Area(_))) => areas.push(id),
                Some(Ok(Feature::House(_) | Feature::Guide(_) | Feature::Wood(_))) => standing.push(id),
                Some(Err(cause)) => {
                    let at = scene.get(id).map_or(DVec2::ZERO, |feature| Problem::place_of(feature, &self.terrain));
                    let problems = vec![Problem { feature: id, at, trouble: Trouble::LeftOut(cause) }];
                    self.replace(id, vec![Arc::new(Part { problems, ..Part::default() })], &mut touched);
                }
                None => self.replace(id, Vec::new(), &mut touched),
            }
        }

        for (id, parts) in self.network.update(&roads, &reshaped, scene.earthworks, &self.terrain) {
            self.replace(id, parts, &mut touched);
        }
        self.surfaces.junctions = self.network.junction_count();
        self.rebuild(areas, scene, &mut touched);
        self.rebuild(standing, scene, &mut touched);
        // A driveway follows whatever its ends stand on.
        let near = touched
            .places
            .par_iter()
            .with_min_len(64)
            .flat_map_iter(|place| self.surfaces.shapes_in(place.grown(super::driveways::REACH_M)));
        let is_sound = |id: &FeatureId| {
            scene.get(*id).is_some_and(|feature| feature.check().is_ok())
                && scene.road(*id).is_some_and(|road| road.driveway)
        };
        driveways.par_extend(near.filter(|shape| shape.is_driveway()).map(|shape| shape.feature).filter(is_sound));
        self.rebuild(driveways, scene, &mut touched);
        // Trees make room for whatever comes near.
        let near = touched.places.par_iter().with_min_len(64).flat_map_iter(|&place| self.surfaces.models_in(place));
        let groves = near
            .filter(|model| matches!(***model, Model::Grove(_)))
            .map(|grove| self.terrain.layout.tile_at(grove.bounds().centre()));
        touched.models.extend(groves.collect::<Vec<_>>());
        self.surfaces.find_conflicts(&changed, std::mem::take(&mut touched.places));
        self.surfaces.summarise(&self.terrain.layout, touched);
        self.surfaces.clone()
    }

    /// Builds features that are no part of the road network, and do not depend on each other.
    fn rebuild(&mut self, mut ids: Vec<FeatureId>, scene: &Scene, touched: &mut Touched) {
        ids.sort_unstable();
        ids.dedup();
        let build = |&id: &FeatureId| {
            Some((id, Arc::new(footprints::build(id, scene.get(id)?, scene.earthworks, &self.terrain, &self.surfaces))))
        };
        for (id, part) in ids.par_iter().with_min_len(16).filter_map(build).collect::<Vec<_>>() {
            self.replace(id, vec![part], touched);
        }
    }

    /// The sound houses that may stand on an area.
    fn houses_in(&self, rect: Rect, scene: &Scene) -> Vec<FeatureId> {
        let ids = self.surfaces.models_in(rect).into_iter().map(|model| model.feature());
        ids.filter(|&id| {
            scene.get(id).is_some_and(|feature| matches!(feature, Feature::House(_)) && feature.check().is_ok())
        })
        .collect()
    }

    /// Swaps a feature's parts, touching only the tiles of shapes and models that really differ.
    fn replace(&mut self, id: FeatureId, parts: Vec<Arc<Part>>, touched: &mut Touched) {
        let Self { terrain, surfaces, .. } = self;
        let (layout, extent) = (&terrain.layout, terrain.extent());
        let old = if parts.is_empty() {
            surfaces.parts.remove(&id)
        } else {
            surfaces.parts.insert(id, parts.as_slice().into())
        };
        let old = old.unwrap_or_default();
        surfaces.note_trouble(id);
        let (gone, come) = (only_in(&old, &parts), only_in(&parts, &old));

        // What juts over the rim is filed under the nearest ground, where its neighbours will look for it.
        let clamped = |rect: Rect| Rect { min: extent.clamp(rect.min), max: extent.clamp(rect.max) };
        let reach = |shape: &Shape| shape.influence().intersection(extent);
        for (shape, added) in changes(&gone, &come, |part| &part.shapes, |shape| shape.bounds) {
            if added {
                surfaces.shapes.insert(reach(shape), shape.clone());
            } else {
                surfaces.shapes.remove(reach(shape), |held| held == shape);
            }
            touched.places.push(clamped(shape.bounds));
            for tile in layout.nodes_in(reach(shape).grown(1e-6), 0) {
                if !touched.ground.contains(&tile) {
                    if surfaces.feels(terrain, tile, shape) { &mut touched.ground } else { &mut touched.near }
                        .insert(tile);
                }
            }
        }
        let place = |model: &Model| clamped(model.bounds());
        for (model, added) in changes(&gone, &come, |part| &part.models, Model::bounds) {
            if added {
                surfaces.models.insert(place(model), model.clone());
            } else {
                surfaces.models.remove(place(model), |held| held == model);
            }
            touched.places.extend((!matches!(**model, Model::Grove(_))).then(|| place(model)));
            touched.models.insert(layout.tile_at(model.bounds().centre()));
        }
    }
}

fn only_in<'a>(parts: &'a [Arc<Part>], others: &[Arc<Part>]) -> Vec<&'a Part> {
    let others: FxHashSet<*const Part> = others.iter().map(Arc::as_ptr).collect();
    parts.iter().filter(|part| !others.contains(&Arc::as_ptr(part))).map(|part| &**part).collect()
}

/// The items that were removed (`false`) or added (`true`), less those that came back equal.
fn changes<'a, T: PartialEq>(
    gone: &[&'a Part],
    come: &[&'a Part],
    items: impl Fn(&'a Part) -> &'a Vec<Arc<T>>,
    bounds: impl Fn(&T) -> Rect,
) -> Vec<(&'a Arc<T>, bool)> {
    let key = |item: &T| bounds(item).sides().map(f64::to_bits);
    let mut removed: FxHashMap<[u64; 4], Vec<&Arc<T>>> = FxHashMap::default();
    gone.iter().flat_map(|part| items(part)).for_each(|item| removed.entry(key(item)).or_default().push(item));
    let mut is_new = |item: &&Arc<T>| {
        let twins = removed.get_mut(&key(item));
        twins.and_then(|twins| Some(twins.swap_remove(twins.iter().position(|twin| twin == item)?))).is_none()
    };
    let added: Vec<_> = come.iter().flat_map(|part| items(part)).filter(&mut is_new).map(|item| (item, true)).collect();
    removed.into_values().flatten().map(|item| (item, false)).chain(added).collect()
}
