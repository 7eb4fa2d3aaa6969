//! Writing a built scene to any number of files. What several of them need is made once.

mod format;
mod heightmaps;
mod outputs;
mod paints;
mod stage;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::DVec2;

pub use format::ExportFormat;
pub use heightmaps::heightmap_grid;

use super::{Assets, Built};
use crate::error::ensure;
use crate::formats::model_out::{Stage, glb, obj};
use crate::formats::{StagedFile, cad, earthworks_csv, geojson_out, ply, stl, tables};
use crate::ground::{Ledger, Mesh, Survey};
use crate::scene::{ExportOptions, ExportSettings, Look, MeshLayer};
use crate::terrain::Grid;
use crate::{Progress, Result};
use ExportFormat::*;
pub(super) use outputs::Outputs;

#[derive(Debug)]
pub struct Exported {
    /// What each file holds, and the numbers to type for it.
    pub lines: Vec<String>,
    pub warnings: Vec<String>,
    /// With the origin and the height range that were chosen, to repeat the export without a shift.
    pub settings: ExportSettings,
}

struct Exporter<'a> {
    built: &'a Built,
    options: ExportOptions,
    progress: &'a Progress,
    assets: Assets,
    outputs: Outputs,
    grid: Grid,
    origin: DVec2,
    survey: Survey<'a>,
    warnings: Vec<String>,
    heightmaps: heightmaps::Shared,
    simplified: Option<Rc<Mesh>>,
}

fn check(format: ExportFormat, options: &ExportOptions) -> Result<()> {
    let Some(preset) = options.preset else {
        ensure!(format != Level, "has no extension; a folder of files for an engine needs a preset (--preset)");
        ensure!(
            format.is_heightmap() || options.cell_size.is_none() && options.bounds.is_none(),
            "always covers the whole scene; a cell size and bounds apply only to heightmaps"
        );
        return Ok(());
    };
    ensure!(
        format.suits(preset),
        "is not for {}, whose heightmap is .{}",
        preset.name(),
        preset.heightmap_extensions().join(" or .")
    );
    Ok(())
}

impl Built {
    /// Writes all the files or none.
    pub fn export(&self, paths: &[PathBuf], options: ExportOptions, progress: &Progress) -> Result<Exported> {
        ensure!(!paths.is_empty(), "there is nothing to export to");
        ensure!(options.max_error.is_none_or(|error| error >= 0.0), "the largest error must be zero or more");
        ensure!(
            options.contour_interval.is_none_or(|interval| interval >= 0.01),
            "contours must be at least 0.01 m apart"
        );
        ensure!(
            options.origin.iter().flatten().all(|at| at.abs() <= Grid::MAX_COORDINATE_M),
            "the origin must lie within 100,000 km of zero"
        );
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for path in paths {
            let format = ExportFormat::of(path)?;
            check(format, &options).map_err(|error| error.in_file(path))?;
            match options.preset.filter(|_| format == Level) {
                None => files.push((format, path.clone(), false)),
                Some(preset) => {
                    folders.push(path);
                    for path in format::level_files(path, preset) {
                        files.push((ExportFormat::of(&path)?, path, true));
                    }
                }
            }
        }
        files.sort_by_key(|(format, ..)| *format);
        let count =
            |is_wanted: fn(ExportFormat) -> bool| files.iter().filter(|(format, ..)| is_wanted(*format)).count();
        ensure!(
            count(ExportFormat::is_heightmap) > 0 || !(options.masks || options.lowered),
            "masks and lowering apply only to heightmaps"
        );

        let (terrain, look) = (&self.ground.terrain, &self.scene.look);
        let models_only = Look { models: look.models.clone(), ..Look::default() };
        let assets =
            Assets::load(if count(|format| matches!(format, Glb | Obj)) > 0 { look } else { &models_only }, terrain);
        let mut outputs = Outputs::new(&self.scene, &assets.companions);
        folders.into_iter().try_for_each(|folder| outputs.make_folder(folder))?;
        let grid = heightmap_grid(&self.scene, &terrain.grid, &options).map_err(|error| error.in_file(&paths[0]))?;
        let anchor = options.preset.map(|preset| (preset.anchor(grid.extent()) * 1e6).round() / 1e6);
        let usual_origin = anchor.unwrap_or(terrain.extent().min.floor());
        let has_sidecar = count(ExportFormat::has_sidecar) > 0;
        let readings = count(|format| matches!(format, GeoTiff | AsciiGrid)) + usize::from(has_sidecar);
        let mut exporter = Exporter {
            built: self,
            progress,
            grid,
            origin: options.origin.map_or(usual_origin, DVec2::from),
            survey: Survey::new(&self.ground, grid, readings, count(|format| format == GeoJson) > 0),
            warnings: assets.warnings.clone(),
            heightmaps: Default::default(),
            simplified: None,
            outputs,
            assets,
            options,
        };
        // A name that cannot be written is found before any long work.
        let staged: Vec<StagedFile> =
            files.iter().map(|(_, path, _)| exporter.outputs.create(path)).collect::<Result<_>>()?;
        let mut lines = Vec::new();
        for ((format, path, is_of_level), staged) in files.iter().zip(staged) {
            let text = exporter.write(*format, path, &staged, *is_of_level).map_err(|error| error.in_file(path))?;
            exporter.outputs.keep(staged)?;
            lines.push(format!("{}: {text}", path.display()));
        }
        let Exporter { outputs, options, origin, warnings, .. } = exporter;
        let files = paths.iter().map(std::path::absolute).collect::<std::io::Result<_>>()?;
        outputs.commit()?;
        let options = ExportOptions { origin: Some(origin.into()), ..options };
        let mut heightmaps = self.scene.export.clone().unwrap_or_default().heightmaps;
        if has_sidecar {
            heightmaps.retain(|earlier| earlier.preset != options.preset);
            heightmaps.push(options.clone());
        }
        Ok(Exported { lines, warnings, settings: ExportSettings { files, options, heightmaps } })
    }
}

impl Exporter<'_> {
    fn max_error_m(&self) -> f64 {
        self.options.max_error.unwrap_or(ExportOptions::DEFAULT_MAX_ERROR_M)
    }

    fn simplified(&mut self) -> Result<Rc<Mesh>> {
        if self.simplified.is_none() {
            self.simplified = Some(Rc::new(self.built.ground.simplified(self.max_error_m(), self.progress)?));
        }
        Ok(self.simplified.clone().expect("just made"))
    }

    fn write(&mut self, format: ExportFormat, path: &Path, staged: &StagedFile, is_of_level: bool) -> Result<String> {
        let (Built { scene, ground }, file, progress, preset) =
            (self.built, staged.file(), self.progress, self.options.preset);
        let (from_origin, within) =
            (format!("measured from {}, {}", self.origin.x, self.origin.y), format!("within {} m", self.max_error_m()));
        let name = path.to_string_lossy().to_lowercase();
        Ok(match format {
            GeoTiff | AsciiGrid | Png | R16 | Raw | Exr => self.write_heightmap(format, path, staged)?,
            Ply => ply::write(file, staged.folder(), ground, |tile| self.survey.inspect(tile), progress)
                .map(|()| "the ground")?
                .into(),
            GeoJson => geojson_out::write(file, scene, ground, &self.survey, progress).map(|()| "the features")?.into(),
            Glb | Obj => {
                let usual: &[MeshLayer] = if is_of_level { &MeshLayer::FOR_ENGINES } else { &MeshLayer::ALL };
                let stage = self.stage(&self.options.layers.clone().unwrap_or(usual.to_vec()), format == Obj)?;
                if format == Glb {
                    glb::write(file, staged.folder(), &stage, preset)?
                } else {
                    self.write_obj(path, staged, &stage)?
                }
                format!("{} objects, {} triangles, {from_origin}", stage.objects.len(), stage.triangles())
            }
            Stl => {
                let (bottom, triangles) = stl::write(file, &*self.simplified()?, self.origin)?;
                format!("a solid of {triangles} triangles down to {bottom} m, {within} of the ground, {from_origin}")
            }
            Dxf => {
                let interval_m = self.options.contour_interval.unwrap_or(usual_contour_interval(self.built));
                cad::write_dxf(file, scene, ground, &*self.simplified()?, interval_m, progress)?;
                format!("outlines, centrelines, and contours every {interval_m} m")
            }
            LandXml => {
                let mesh = self.simplified()?;
                cad::write_landxml(file, &mesh, ground.terrain.crs)?;
                format!("a surface of {} triangles, {within} of the ground", mesh.faces.len())
            }
            Csv if name.ends_with("centrelines.csv") || name.ends_with("centerlines.csv") => {
                tables::write_centrelines(file, scene, ground, preset, self.origin)?;
                format!("the centrelines, {from_origin}")
            }
            Csv if name.ends_with("placements.csv") => {
                let sites = stage::sites(self.built, &self.assets);
                tables::write_placements(file, &sites, preset, self.origin)?;
                format!("the placements of {} houses, {from_origin}", sites.len())
            }
            Csv => {
                let volumes = Ledger::default().update(ground, true, progress)?;
                staged.file().write_all(&earthworks_csv::table(scene, &volumes)?)?;
                format!("the earthworks of {} features", volumes.len())
            }
            Level => unreachable!("a folder is written as its files"),
        })
    }

    fn write_obj(&mut self, path: &Path, staged: &StagedFile, stage: &Stage) -> Result<()> {
        let stem = obj::word(&path.file_stem().unwrap_or_default().to_string_lossy());
        let twin = path.with_file_name(format!("{stem}.obj"));
        ensure!(
            twin.file_stem() == path.file_stem() || !twin.exists(),
            "would share its .mtl with {}; choose another name",
            twin.display()
        );
        let (materials, folder) = (format!("{stem}.mtl"), format!("{stem}-textures"));
        self.outputs.write(&path.with_file_name(&materials), obj::materials(stage, &folder).as_bytes())?;
        for texture in &stage.textures {
            self.outputs.make_folder(&path.with_file_name(&folder))?;
            self.outputs.write(&path.with_file_name(&folder).join(obj::word(&texture.name)), &texture.bytes)?;
        }
        obj::write(staged.file(), stage, &materials, self.options.preset, self.progress)
    }
}

/// The finest usual interval that gives no more than about a hundred levels.
pub fn usual_contour_interval(built: &Built) -> f64 {
    let relief_m = built.ground.terrain.relief(built.ground.layout().root()).heights.length();
    [0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0]
        .into_iter()
        .find(|interval| relief_m / interval <= 100.0)
        .unwrap_or(100.0)
}
