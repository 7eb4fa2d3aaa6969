//! Facts about a DEM file or a scene.

use std::fmt;
use std::path::Path;

use glam::DVec2;
use serde::Serialize;

use super::{Built, Project};
use crate::formats;
use crate::scene::{Dem, Feature, FeatureId};
use crate::surfaces::Trouble;
use crate::terrain::Crs;
use crate::{Progress, Result};

#[derive(Debug, Serialize)]
pub struct Info {
    #[serde(flatten)]
    pub dem: DemInfo,
    #[serde(flatten)]
    pub scene: Option<SceneInfo>,
}

#[derive(Debug, Serialize)]
pub struct DemInfo {
    pub width: u32,
    pub height: u32,
    pub cell_size: DVec2,
    pub crs: Option<Crs>,
    pub min: f64,
    pub max: f64,
    pub voids: usize,
}

#[derive(Debug, Serialize)]
pub struct SceneInfo {
    pub buildings: usize,
    pub roads: usize,
    pub areas: usize,
    pub junctions: usize,
    pub road_length_m: f64,
    pub cut_m3: f64,
    pub fill_m3: f64,
    pub problems: Vec<ProblemInfo>,
}

#[derive(Debug, Serialize)]
pub struct ProblemInfo {
    pub feature: FeatureId,
    pub kind: &'static str,
    pub at: DVec2,
    pub message: String,
    /// Where a stretch that is too steep starts and ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends: Option<[DVec2; 2]>,
}

impl Info {
    /// A DEM is described as it is stored; a scene's terrain as it is used.
    pub fn of_file(path: &Path, size: Option<[u32; 2]>, progress: &Progress) -> Result<Self> {
        if formats::extension(path) == "ron" {
            return Project::open(path, progress)?.build().info(progress);
        }
        let mut file = formats::read_dem_as(path, &Dem { size, ..Dem::default() }, progress)?;
        file.shades.map_or(Ok(()), |shades| file.apply_shades(shades)).map_err(|error| error.in_file(path))?;
        let raster = file.raster;
        let (range, voids) = crate::terrain::statistics(&raster.heights, |_| false);
        let (width, height) = raster.size.into();
        Ok(Self {
            dem: DemInfo {
                width,
                height,
                cell_size: raster.cell_size(),
                crs: raster.crs,
                min: range.low,
                max: range.high,
                voids,
            },
            scene: None,
        })
    }
}

impl Built {
    pub fn info(&self, progress: &Progress) -> Result<Info> {
        let (terrain, surfaces, features) = (&self.ground.terrain, &self.ground.surfaces, self.scene.features());
        let ((range, voids), (width, height)) = (terrain.statistics(), terrain.grid.nodes.into());
        let count = |is_kind: fn(&Feature) -> bool| features.iter().filter(|(_, feature)| is_kind(feature)).count();
        let lines = features.iter().flat_map(|(id, _)| surfaces.centrelines(*id));
        let problems = surfaces.problems().into_iter().map(|problem| ProblemInfo {
            feature: problem.feature,
            kind: problem.trouble.code(),
            at: problem.at,
            message: problem.trouble.to_string(),
            ends: if let Trouble::TooSteep { ends, .. } = problem.trouble { Some(ends) } else { None },
        });
        let volumes = self.ground.volumes(progress)?;
        let scene = SceneInfo {
            buildings: count(|feature| matches!(feature, Feature::House(_))),
            roads: count(|feature| matches!(feature, Feature::Road(_))),
            areas: count(|feature| matches!(feature, Feature::Area(_))),
            junctions: surfaces.junction_count(),
            road_length_m: lines.fold(0.0, |sum, line| sum + line.length_m()),
            cut_m3: volumes.cut_m3,
            fill_m3: volumes.fill_m3,
            problems: problems.collect(),
        };
        let dem = DemInfo {
            width,
            height,
            cell_size: terrain.grid.cell_m,
            crs: terrain.crs,
            min: range.low,
            max: range.high,
            voids,
        };
        Ok(Info { dem, scene: Some(scene) })
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DemInfo { width, height, cell_size, crs, min, max, voids } = &self.dem;
        writeln!(f, "samples    {width} x {height}, {voids} voids")?;
        writeln!(f, "cell size  {} x {}", cell_size.x, cell_size.y)?;
        writeln!(f, "crs        {}", crs.map_or("none".into(), String::from))?;
        write!(f, "heights    {min:.2} to {max:.2}")?;
        let Some(scene) = &self.scene else { return Ok(()) };
        writeln!(f, "\nbuildings  {}, and {} areas", scene.buildings, scene.areas)?;
        writeln!(
            f,
            "roads      {}, {:.0} m long, with {} junctions",
            scene.roads, scene.road_length_m, scene.junctions
        )?;
        writeln!(f, "earth      {:.0} m3 cut, {:.0} m3 fill", scene.cut_m3, scene.fill_m3)?;
        write!(f, "problems   {}", scene.problems.len())?;
        scene.problems.iter().try_for_each(|problem| {
            write!(f, "\n  {} at {:.1}, {:.1}: {}", problem.feature, problem.at.x, problem.at.y, problem.message)
        })
    }
}
