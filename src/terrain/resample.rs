//! Turns rasters into a terrain: kept as they are where possible, resampled otherwise.

use glam::{DAffine2, DVec2, UVec2};
use rayon::prelude::*;

use super::{Crs, Grid, Raster, Terrain, Transform};
use crate::error::ensure;
use crate::geom::{Outline, Rect, Ring};
use crate::{Progress, Result};

/// What a user may ask of the terrain. Whatever is left out follows from the rasters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    pub crs: Option<Crs>,
    pub cell_m: Option<f64>,
    pub bounds: Option<Rect>,
    pub bounds_lonlat: Option<Rect>,
}

pub fn regrid(rasters: Vec<Raster>, target: Target, progress: &Progress) -> Result<Terrain> {
    let mut rasters = Raster::join(rasters)?;
    ensure!(!rasters.is_empty(), "a terrain needs at least one DEM file");
    let crs = scene_crs(&rasters[0], target)?;
    let mut bounds = target.bounds;
    if let Some(lonlat) = target.bounds_lonlat {
        ensure!(crs.is_some(), "has no coordinate system, so it cannot be cropped by longitude and latitude");
        let transform = Transform::new(Some(Crs::WGS84), crs)?;
        let asked = Rect::of(lonlat.rim().into_iter().map(|point| transform.apply(point)));
        bounds = Some(bounds.map_or(asked, |bounds| bounds.intersection(asked)));
    }
    match rasters.as_slice() {
        [only]
            if only.is_north_up()
                && only.crs == crs
                && target.cell_m.is_none_or(|m| only.cell_size() == DVec2::splat(m)) =>
        {
            keep(rasters.remove(0), bounds)
        }
        _ => resample(&rasters, crs, target.cell_m, bounds, progress),
    }
}

fn scene_crs(raster: &Raster, target: Target) -> Result<Option<Crs>> {
    if let Some(asked) = target.crs {
        ensure!(
            asked.has_true_metres(),
            "{asked} cannot be the scene's coordinate system: its units are not metres on the ground"
        );
        ensure!(raster.crs.is_some(), "has no coordinate system to convert from; name it with the source CRS");
        return Ok(target.crs);
    }
    if raster.crs.is_none_or(Crs::has_true_metres) {
        return Ok(raster.crs);
    }
    let middle = raster.world_from_sample.transform_point2(raster.size.as_dvec2() / 2.0);
    let lonlat = Transform::new(raster.crs, Some(Crs::WGS84))?.apply(middle);
    ensure!(lonlat.y.abs() <= 90.0, "its coordinates do not fit its coordinate system");
    Ok(Some(Crs::utm_zone(target.bounds_lonlat.map_or(lonlat, Rect::centre))))
}

fn keep(raster: Raster, bounds: Option<Rect>) -> Result<Terrain> {
    let whole = Grid::new(raster.world_from_sample.translation, raster.cell_size(), raster.size.as_dvec2())?;
    let (grid, heights) = match bounds {
        None => (whole, raster.heights),
        Some(bounds) => {
            let (grid, first) = whole.cropped(bounds)?;
            let row = |y| &raster.heights[whole.index(first + UVec2::new(0, y))..][..grid.nodes.x as usize];
            (grid, (0..grid.nodes.y).flat_map(row).copied().collect())
        }
    };
    Ok(Terrain { geo_keys: raster.geo_keys, ..Terrain::new(grid, heights, raster.crs)? })
}

/// One raster as seen from the scene's CRS.
struct Source<'a> {
    raster: &'a Raster,
    file_from_scene: Transform,
    sample_from_file: DAffine2,
    /// A large upright rectangle that the raster covers.
    covered: Rect,
    cell_m: f64,
}

impl<'a> Source<'a> {
    fn new(raster: &'a Raster, crs: Option<Crs>, wanted: Option<Rect>) -> Result<Self> {
        ensure!(raster.crs.is_some() == crs.is_some(), "only some of the DEM files have a coordinate system");
        let scene_from_file = Transform::new(raster.crs, crs)?;
        let place = |sample: DVec2| scene_from_file.apply(raster.world_from_sample.transform_point2(sample));
        let (file_from_scene, sample_from_file) =
            (Transform::new(crs, raster.crs)?, raster.world_from_sample.inverse());
        let mut samples = Rect { min: DVec2::ZERO, max: (raster.size - 1).as_dvec2() };
        if let Some(wanted) = wanted {
            // Only this part has to fit the scene's projection; the file may cover the globe.
            let part = Rect::of(
                wanted.rim().into_iter().map(|at| sample_from_file.transform_point2(file_from_scene.apply(at))),
            );
            samples = Some(samples.intersection(part.grown(2.0))).filter(|part| !part.is_empty()).unwrap_or(samples);
        }
        let edge: Ring = samples.rim().into_iter().map(place).collect();
        ensure!(
            edge.iter().all(|point| point.is_finite()),
            "covers too much of the Earth for one projection; give bounds to crop it to"
        );
        let farthest_m = edge.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
        ensure!(farthest_m <= Grid::MAX_COORDINATE_M, "the terrain lies over 100,000 km from the origin");
        let step = |axis: DVec2| place(samples.centre() + axis).distance(place(samples.centre()));
        Ok(Self {
            raster,
            file_from_scene,
            sample_from_file,
            covered: rectangle_inside(edge, wanted),
            cell_m: step(DVec2::X).min(step(DVec2::Y)),
        })
    }

    /// Fills the nodes of a row that are still void.
    fn fill_row(&self, grid: &Grid, y: usize, row: &mut [f32]) {
        // A projection is straight to within millimetres over this distance, and slow to evaluate.
        const STRAIGHT_M: f64 = 200.0;
        let run = (STRAIGHT_M / grid.cell_m.x).clamp(1.0, 64.0) as usize;
        let locate = |x: usize, y: usize| {
            let scene = grid.position(UVec2::new(x as u32, y as u32));
            self.sample_from_file.transform_point2(self.file_from_scene.apply(scene))
        };
        // Cells wider than the source's take the mean of several samples, so that they do not alias.
        let taps = (grid.cell_m.x / self.cell_m).round().clamp(1.0, 8.0);
        let offsets: Vec<f64> = (0..taps as u32).map(|tap| (f64::from(tap) + 0.5) / taps - 0.5).collect();
        let mut start = locate(0, y);
        for (index, nodes) in row.chunks_mut(run).enumerate() {
            let end = locate((index + 1) * run, y);
            let east = (end - start) / run as f64;
            let north = if taps > 1.0 { locate(index * run, y + 1) - start } else { DVec2::ZERO };
            for (i, z) in nodes.iter_mut().enumerate().filter(|(_, z)| z.is_nan()) {
                let places = offsets
                    .iter()
                    .flat_map(|v| offsets.iter().map(move |u| start + east * (i as f64 + u) + north * *v));
                let known = places.map(|at| self.raster.sample(at)).filter(|z| !z.is_nan());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, count), z| (sum + z, count + 1.0));
                *z = (sum / count) as f32;
            }
            start = end;
        }
    }
}

/// Grows a rectangle, within `wanted`, until it meets a nearly convex ring on all four sides.
fn rectangle_inside(ring: Ring, wanted: Option<Rect>) -> Rect {
    let outline = Outline::from_rings(&[ring]).0;
    let limit = wanted.map_or(outline.bounds, |wanted| wanted.intersection(outline.bounds));
    if limit.is_empty() {
        return Rect::EMPTY;
    }
    let fits = |rect: Rect| {
        let inner = rect.grown(-1e-6);
        inner.corners().iter().all(|&corner| outline.contains(corner))
            && !outline.edges().any(|[point, _]| inner.contains(point))
    };
    let mut sides = Rect::at(limit.centre()).sides();
    let mut step = limit.size() / 64.0;
    while step.max_element() > 1e-8 {
        let before = sides;
        for (side, outward) in [-step.x, -step.y, step.x, step.y].into_iter().enumerate() {
            let mut trial = sides;
            trial[side] += outward;
            let trial = Rect::from_sides(trial).intersection(limit);
            if fits(trial) {
                sides = trial.sides();
            }
        }
        if sides == before {
            step /= 2.0;
        }
    }
    Rect::from_sides(sides)
}

fn resample(
    rasters: &[Raster],
    crs: Option<Crs>,
    cell_m: Option<f64>,
    bounds: Option<Rect>,
    progress: &Progress,
) -> Result<Terrain> {
    let sources: Vec<Source> = rasters.iter().map(|raster| Source::new(raster, crs, bounds)).collect::<Result<_>>()?;
    let area = sources.iter().fold(Rect::EMPTY, |area, source| area.union(source.covered));
    ensure!(area.size().min_element() > 0.0, "the bounds lie outside the DEM");
    let cell_m = cell_m.unwrap_or_else(|| {
        let finest = sources.iter().map(|source| source.cell_m).fold(f64::INFINITY, f64::min);
        format!("{finest:.1e}").parse().expect("a number, rounded to two digits")
    });
    let origin = (area.min * 100.0 - 1e-3).ceil() / 100.0;
    let grid = Grid::within(Rect { min: origin, max: area.max }, DVec2::splat(cell_m))?;
    progress.begin("Resampling the terrain", grid.nodes.y as usize);
    let mut heights = crate::memory::filled(grid.count(), f32::NAN)?;
    heights.par_chunks_mut(grid.nodes.x as usize).enumerate().try_for_each(|(y, row)| {
        sources.iter().for_each(|source| source.fill_row(&grid, y, row));
        progress.advance(1)
    })?;
    Terrain::new(grid, heights, crs)
}
