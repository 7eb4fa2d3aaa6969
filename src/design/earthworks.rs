//! What features cost in earth, and what they would cost otherwise.

use rustc_hash::FxHashSet;

use super::Trial;
use crate::error::ensure;
use crate::geom::{Node, Range};
use crate::ground::{Ground, Volumes};
use crate::scene::{Feature, FeatureId, Fit, Scene};
use crate::{Error, Progress, Result};

/// The features, and the flattened houses that take their level from an area among them.
fn with_tenants(scene: &Scene, ground: &Ground, ids: &[FeatureId]) -> FxHashSet<FeatureId> {
    let surfaces = &ground.surfaces;
    let tenants = ids.iter().filter_map(|&id| surfaces.terrace(id)).flat_map(|(outline, level)| {
        let buildings = surfaces.models_in(outline.bounds).into_iter().filter_map(|model| model.as_building());
        buildings
            .filter(move |building| building.pad_level == Some(*level) && building.outline.overlaps(outline, 0.002))
    });
    let follows = |id: &FeatureId| matches!(scene.get(*id), Some(Feature::House(house)) if house.base.is_none());
    tenants.map(|building| building.feature).filter(follows).chain(ids.iter().copied()).collect()
}

/// Their share of the scene's earthworks: the ground that they cover, and the slopes and walls that start from them.
pub fn earth_moved_by(scene: &Scene, ground: &Ground, ids: &[FeatureId], progress: &Progress) -> Result<Volumes> {
    let ids = with_tenants(scene, ground, ids);
    let shapes = ids.iter().flat_map(|&id| ground.surfaces.parts(id)).flat_map(|part| &part.shapes);
    let mut tiles: Vec<Node> = shapes.flat_map(|shape| ground.layout().nodes_in(shape.influence(), 0)).collect();
    tiles.sort_unstable();
    tiles.dedup();
    let own = |tile: Node| {
        ground.fuse(tile).volumes().into_iter().filter(|(id, _)| ids.contains(id)).map(|(_, volumes)| volumes).sum()
    };
    tiles.into_iter().map(|tile| progress.advance(0).map(|()| -> Volumes { own(tile) })).sum()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FitCost {
    pub floor_m: f64,
    pub foundation_m: f64,
    pub volumes: Volumes,
}

/// A house raised, and flattened.
pub fn both_fits(scene: &Scene, ground: &Ground, id: FeatureId, progress: &Progress) -> Result<Option<[FitCost; 2]>> {
    let Some((Feature::House(house), building)) = scene.get(id).zip(ground.surfaces.building(id)) else {
        return Ok(None);
    };
    let mut trial = Trial::new(scene, ground, building.outline.bounds);
    let mut cost = |fit: Fit| {
        let mut variation = scene.clone();
        variation.put(id, crate::scene::House { fit, ..house.clone() }.into());
        let ground = trial.build(&variation);
        let stance = ground.stance(ground.surfaces.building(id).unwrap_or(building));
        let volumes = earth_moved_by(&variation, &ground, &[id], progress)?;
        Ok::<_, Error>(FitCost { floor_m: stance.base, foundation_m: stance.base - stance.foundation, volumes })
    };
    Ok(Some([cost(Fit::Raise)?, cost(Fit::Flatten)?]))
}

/// Gives each pad the level, to a millimetre, at which it needs as much fill as it cuts, slopes included.
pub fn balance(scene: &Scene, ground: &Ground, ids: &[FeatureId], progress: &Progress) -> Result<Scene> {
    let pads: Vec<_> = ids
        .iter()
        .filter_map(|&id| ground.surfaces.parts(id).first()?.shapes.first().filter(|shape| !shape.is_paved()))
        .collect();
    ensure!(!pads.is_empty(), "only a flattened house or an area can be balanced");
    // Neighbours change each other's slopes, so several are gone over again.
    let (mut balanced, passes) = (scene.clone(), pads.len().min(3));
    progress.begin("Balancing", pads.len() * passes);
    for pad in pads.iter().cycle().take(pads.len() * passes) {
        let (before, id) = (balanced.clone(), pad.feature);
        let mut trial = Trial::new(&before, ground, pad.bounds);
        let mut surplus = |level: f64| {
            let mut variation = before.clone();
            variation.change(id, |feature| feature.set_base(level));
            earth_moved_by(&variation, &trial.build(&variation), &[id], progress)
                .map(|volumes| volumes.cut_m3 - volumes.fill_m3)
        };
        let mut levels =
            Range { low: pad.heights.low - pad.lifts.high, high: pad.heights.low - pad.lifts.low }.grown(0.5);
        // One that others cover moves no earth at any level.
        if surplus(levels.low)? > 0.0 {
            while levels.length() > 0.0005 {
                let middle = levels.low.midpoint(levels.high);
                *if surplus(middle)? > 0.0 { &mut levels.low } else { &mut levels.high } = middle;
            }
            balanced
                .change(id, |feature| feature.set_base((levels.low.midpoint(levels.high) * 1000.0).round() / 1000.0));
        }
        progress.advance(1)?;
    }
    Ok(balanced)
}
