//! Putting another DEM under a scene.

use glam::DVec2;

use super::{Needs, Project};
use crate::error::ensure;
use crate::geom::Rect;
use crate::scene::Dem;
use crate::{Progress, Result, terrain};

impl Project {
    /// The same features, refitted to another DEM. It is brought into the scene's CRS, and one that does not say
    /// where it lies goes where the last heightmap was exported from, or else where the old terrain began.
    pub fn with_terrain(&self, mut dem: Dem, progress: &Progress) -> Result<(Self, Needs)> {
        let (old, (alone, needs)) = (&self.terrain, Self::on_dem(dem.clone(), false, progress)?);
        if needs.cell_size {
            let last = self.scene.export.as_ref().and_then(|export| export.heightmaps.last());
            let exported = last.and_then(|last| old.grid.part(last.bounds.map(Rect::from_sides), last.cell_size).ok());
            let origin = *dem.origin.get_or_insert(exported.unwrap_or(old.grid).origin.into());
            // A crop was chosen while the picture still lay at zero.
            let shift = DVec2::from(origin)
                - DVec2::from(alone.scene.terrain.dem().and_then(|dem| dem.origin).unwrap_or_default());
            dem.bounds = dem
                .bounds
                .map(Rect::from_sides)
                .map(|rect| Rect { min: rect.min + shift, max: rect.max + shift }.sides());
        }
        match (old.crs, alone.terrain.crs) {
            (Some(_), None) => dem.source_crs = old.crs,
            (Some(_), Some(_)) if old.crs != alone.terrain.crs => {
                let old_from_new = terrain::Transform::new(alone.terrain.crs, old.crs)?;
                let moved = |sides| {
                    Rect::of(Rect::from_sides(sides).rim().into_iter().map(|at| old_from_new.apply(at))).sides()
                };
                (dem.crs, dem.bounds) = (old.crs, dem.bounds.map(moved));
            }
            _ => {}
        }
        let is_same = alone
            .scene
            .terrain
            .dem()
            .is_some_and(|own| (own.crs, own.source_crs, own.origin) == (dem.crs, dem.source_crs, dem.origin));
        let mut project = if is_same { alone } else { Self::on_dem(dem, false, progress)?.0 };
        let (extent, features) = (project.terrain.extent(), self.scene.features());
        let missed = features.iter().filter(|(_, feature)| !feature.bounds().overlaps(extent)).count();
        ensure!(
            missed == 0 || missed < features.len(),
            "the new terrain misses every feature: it lies at {:.0?} and the old one at {:.0?} (west, south, east, north)",
            extent.sides(),
            old.extent().sides()
        );
        project.warnings.extend(
            (missed > 0)
                .then(|| format!("{missed} features lie outside the new terrain; they are kept, but not built")),
        );
        let source = std::mem::replace(&mut project.scene, self.scene.clone()).terrain;
        project.scene.terrain = source;
        Ok((project, needs))
    }
}
