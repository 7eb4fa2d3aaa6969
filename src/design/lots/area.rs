//! Rows of houses inside a polygon. They follow the hillside and face down it, or else run along the longest side.

use glam::{DAffine2, DVec2};

use super::{Estate, LotRules};
use crate::design::Proposal;
use crate::error::ensure;
use crate::geom::{Outline, Range, Rect, Ring, plane, ring_edges};
use crate::ground::Ground;
use crate::scene::{Area, FeatureId, Fit, House, Overrides, Scene};
use crate::{Progress, Result};

/// Neighbours whose ground differs by less than this share a pad.
const STEP_M: f64 = 0.8;
const LARGEST_SIDE_M: f64 = 5000.0;

/// A house's plot in a row, in the rows' coordinates.
struct Plot {
    house: FeatureId,
    rect: Rect,
    level: f64,
}

pub fn fill_area(
    scene: &Scene,
    ground: &Ground,
    ring: &Ring,
    rules: &LotRules,
    progress: &Progress,
) -> Result<Proposal> {
    let (mut estate, outline, terrain) =
        (Estate::new(scene, ground, rules)?, Outline::from_rings(std::slice::from_ref(ring)).0, &ground.terrain);
    ensure!(outline.area() > 1.0, "the outline has no area");
    ensure!(
        outline.bounds.size().max_element() <= LARGEST_SIDE_M,
        "an area to fill is at most {LARGEST_SIDE_M} m across"
    );
    // The mean slope over an area follows from the heights round it.
    let round = outline.edges().flat_map(|[a, b]| {
        (0..16).map(move |i| (a - b).perp() / 16.0 * terrain.height(a.lerp(b, (f64::from(i) + 0.5) / 16.0)))
    });
    let uphill = round.sum::<DVec2>() / outline.area();
    let longest =
        outline.edges().map(|[a, b]| b - a).max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(DVec2::X);
    let front = if uphill.length() > 0.04 { -uphill.perp() } else { longest }.normalize();
    let world = DAffine2::from_cols(front, front.perp(), ring[0]);
    let rows = Rect::of(ring.iter().map(|&corner| world.inverse().transform_point2(corner)));
    let pitch_m = Range::of(rules.types.iter().map(|kind| kind.size_m().y)).high + rules.spacing_m.max(rules.setback_m);
    let placed =
        |rect: Rect| rect.corners().map(|corner| plane::to_millimetres(world.transform_point2(corner))).to_vec();
    let spare_m = rows.size().y % pitch_m;
    for south in (0..(rows.size().y / pitch_m) as u32).map(|row| rows.min.y + spare_m / 2.0 + f64::from(row) * pitch_m)
    {
        let (mut west, mut plots) = (rows.min.x + 0.01, Vec::new());
        while west < rows.max.x {
            progress.advance(0)?;
            let kind = estate.next_type();
            let rect = Rect::from_sides([west, south, west + kind.size_m().x + rules.spacing_m, south + pitch_m]);
            let (plot, middle) = (placed(rect.grown(-0.01)), world.transform_point2(rect.centre()));
            let is_inside = outline.contains(middle)
                && !ring_edges(&plot).any(|side| outline.edges().any(|edge| plane::crossing(side, edge).is_some()));
            let is_free =
                || !rules.terraces || ground.surfaces.is_clear(&Outline::of(vec![vec![plot.clone()]]), 1.0, 1.0);
            let Some(house) = (is_inside && is_free()).then(|| estate.survey(kind, middle, front)).flatten() else {
                west += 2.0;
                continue;
            };
            let house = estate.settle(if rules.terraces { House { fit: Fit::Flatten, ..house } } else { house })?;
            plots.push(Plot { house, rect, level: terrain.height(middle) });
            west = rect.max.x;
        }
        let mut rest = plots.as_slice();
        while let Some(first) = rest.first().filter(|_| rules.terraces) {
            let shares = |[before, plot]: &[Plot; 2]| {
                before.rect.max.x == plot.rect.min.x && (plot.level - first.level).abs() < STEP_M
            };
            let (step, others) = rest.split_at(1 + rest.array_windows().take_while(|pair| shares(pair)).count());
            let outline = vec![placed(step.iter().fold(Rect::EMPTY, |all, plot| all.union(plot.rect)))];
            let pad = estate.scene.add(Area {
                outline,
                earthworks: Overrides { walls: Some(true), ..Overrides::default() },
                ..Area::default()
            });
            estate.terraces.push((pad, step.iter().map(|plot| plot.house).collect()));
            rest = others;
        }
    }
    estate.finish(scene, false, progress)
}
