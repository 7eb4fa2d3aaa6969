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

/// The level, to a millimetre, at which a house's or an area's pad needs as much fill as it cuts, slopes included.
pub fn balanced_level(scene: &Scene, ground: &Ground, id: FeatureId, progress: &Progress) -> Result<f64> {
    let pad = ground.surfaces.parts(id).iter().flat_map(|part| &part.shapes).find(|shape| !shape.is_paved());
    let pad = pad.ok_or_else(|| Error::invalid("only a flattened house or an area can be balanced"))?;
    let mut trial = Trial::new(scene, ground, pad.bounds);
    let mut surplus = |level: f64| {
        let mut variation = scene.clone();
        variation.change(id, |feature| feature.set_base(level));
        let volumes = earth_moved_by(&variation, &trial.build(&variation), &[id], progress)?;
        Ok::<_, Error>(volumes.cut_m3 - volumes.fill_m3)
    };
    let mut levels = Range { low: pad.heights.low - pad.lifts.high, high: pad.heights.low - pad.lifts.low }.grown(0.5);
    ensure!(surplus(levels.low)? > 0.0, "other features cover all of its pad, so it moves no earth");
    progress.begin("Balancing", (levels.length() / 0.0005).log2().ceil() as usize);
    while levels.length() > 0.0005 {
        let middle = levels.low.midpoint(levels.high);
        *if surplus(middle)? > 0.0 { &mut levels.low } else { &mut levels.high } = middle;
        progress.advance(1)?;
    }
    Ok((levels.low.midpoint(levels.high) * 1000.0).round() / 1000.0)
}
