//! Houses and areas: their repaired outlines, and the pads of those that flatten the ground.

use std::sync::Arc;

use glam::DVec2;

use super::shape::{Draft, Rank, Top};
use super::{Building, Fence, Grove, Kind, Model, Part, Problem, Surfaces, Trouble};
use crate::geom::{Outline, Range, Rect};
use crate::scene::{Earthworks, Feature, FeatureId, Fit, Guide, Wood};
use crate::terrain::Terrain;

/// Builds a house, an area, a wood, a guide or a driveway. `surfaces` must already hold the areas.
pub fn build(id: FeatureId, feature: &Feature, defaults: Earthworks, terrain: &Terrain, surfaces: &Surfaces) -> Part {
    match feature {
        Feature::Guide(guide) => return fences(id, guide, terrain),
        Feature::Road(road) => return super::driveways::build(id, road, defaults, terrain, surfaces),
        _ => {}
    }
    let (outline, repaired) = Outline::from_rings(feature.rings());
    let problem = |trouble| Problem { feature: id, at: Problem::place_of(feature, terrain), trouble };
    if outline.area() < 1e-4 {
        return Part { problems: vec![problem(Trouble::LeftOut("its outline has no area".into()))], ..Part::default() };
    }
    if !outline.touches(terrain.extent().grown(-1e-3)) {
        return Part { problems: vec![problem(Trouble::OutsideTerrain)], ..Part::default() };
    }
    let outline = Arc::new(outline);
    let (mean, natural) = survey(&outline, terrain);
    let mut part = Part { problems: Vec::from_iter(repaired.then(|| problem(Trouble::Repaired))), ..Part::default() };
    let pad = match feature {
        Feature::House(house) => {
            let level = || house.base.or_else(|| level_of_area_under(&outline, surfaces)).unwrap_or(mean);
            let pad_level = (house.fit == Fit::Flatten).then(level);
            let building = Building {
                feature: id,
                outline: outline.clone(),
                height_m: house.height,
                front: outline.edges().next().map_or(DVec2::X, |[a, b]| (b - a).normalize()),
                style: (*house.style).clone(),
                pad_level,
                natural,
            };
            part.models.push(Arc::new(Model::Building(building)));
            pad_level.map(|level| {
                (level, Rank::House, if house.margin > 0.0 { Arc::new(outline.grown(house.margin)) } else { outline })
            })
        }
        Feature::Area(area) => {
            let level = area.base.unwrap_or(mean);
            part.terrace = Some((outline.clone(), level));
            Some((level, Rank::Area, outline))
        }
        Feature::Wood(wood) => {
            part.models = groves(id, wood, &outline, terrain);
            None
        }
        Feature::Road(_) | Feature::Guide(_) => None,
    };
    if let Some((level, rank, outline)) = pad.filter(|(.., outline)| !outline.polygons.is_empty()) {
        let draft = Draft {
            feature: id,
            kind: Kind::Pad,
            rank,
            top: Top::Level(level),
            rings: outline.rings().cloned().collect(),
            open_edges: outline.rings().map(|ring| [ring, &ring[..1]].concat()).collect(),
            earthworks: defaults.with(feature.earthworks()),
            finish: None,
        };
        let mut shape = draft.finish(terrain);
        shape.lifts = shape.lifts.with(level - natural.low).with(level - natural.high);
        part.problems.extend(shape.edge_problem(terrain));
        part.shapes.push(Arc::new(shape));
    }
    part
}

fn fences(feature: FeatureId, guide: &Guide, terrain: &Terrain) -> Part {
    const PIECE_M: f64 = 32.0;
    let pieces = guide.lines.iter().flat_map(|line| line.array_windows()).flat_map(|&[a, b]| {
        let count = (a.distance(b) / PIECE_M).ceil();
        (0..count as u32).map(move |i| [i, i + 1].map(|end| a.lerp(b, f64::from(end) / count)))
    });
    let fence = |ends: [DVec2; 2]| {
        Arc::new(Model::Fence(Fence { feature, ends: ends.map(|end| end.extend(terrain.height(end))) }))
    };
    Part {
        models: pieces.filter(|&ends| Rect::of(ends).overlaps(terrain.extent())).map(fence).collect(),
        ..Part::default()
    }
}

fn groves(feature: FeatureId, wood: &Wood, outline: &Arc<Outline>, terrain: &Terrain) -> Vec<Arc<Model>> {
    let layout = &terrain.layout;
    let tiles =
        layout.nodes_in(outline.bounds, 0).filter(|&tile| outline.touches(layout.rect(tile).grown(wood.spacing)));
    let grove = |tile| Grove {
        feature,
        outline: outline.clone(),
        rect: layout.rect(tile),
        spacing_m: wood.spacing,
        conifer_share: wood.conifers / 100.0,
        natural: terrain.relief(tile).heights.grown(5.0),
    };
    tiles.map(|tile| Arc::new(Model::Grove(grove(tile)))).collect()
}

fn level_of_area_under(outline: &Outline, surfaces: &Surfaces) -> Option<f64> {
    let areas = surfaces.shapes.query(outline.bounds).into_iter().filter(|shape| shape.rank == Rank::Area);
    let terraces = areas.filter_map(|shape| Some((shape.feature, surfaces.terrace(shape.feature)?)));
    terraces
        .filter(|(_, (area, _))| outline.overlaps(area, 0.002))
        .min_by_key(|(id, _)| *id)
        .map(|(_, (_, level))| *level)
}

/// The mean and the range of the natural ground under the part of an outline that is on the terrain.
/// A pad at the mean balances its cut and fill.
fn survey(outline: &Outline, terrain: &Terrain) -> (f64, Range) {
    let area = outline.bounds.intersection(terrain.extent());
    let step = (terrain.layout.cell_m.min_element().max(1.0)).max(area.size().max_element() / 256.0);
    let rows = (area.size().y / step).ceil().max(8.0);
    let mut range = Range::of(outline.edges().map(|[corner, _]| terrain.height(corner)));
    let (mut sum, mut weight, mut crossings) = (0.0, 0.0, Vec::new());
    for row in 0..rows as u32 {
        let y = area.min.y + (f64::from(row) + 0.5) / rows * area.size().y;
        crossings.clear();
        crossings.extend(outline.crossings_at(y).map(|x| x.clamp(area.min.x, area.max.x)));
        crossings.sort_unstable_by(f64::total_cmp);
        for run in crossings.chunks_exact(2) {
            let count = ((run[1] - run[0]) / step).ceil();
            let width = (run[1] - run[0]) / count;
            for i in 0..count as u32 {
                let height = terrain.height(DVec2::new(run[0] + (f64::from(i) + 0.5) * width, y));
                (sum, weight, range) = (sum + height * width, weight + width, range.with(height));
            }
        }
    }
    let mean = if weight > 0.0 { sum / weight } else { range.low.midpoint(range.high) };
    ((mean * 1000.0).round() / 1000.0, range)
}
