//! Chooses what to export, and shows the size that a heightmap will have.

use eframe::egui::{self, Ui};

use super::path_dialog::Purpose;
use super::widgets::{self, Answer};
use crate::editor::Editor;
use crate::project::ExportFormat::{self, *};
use crate::project::{heightmap_grid, usual_contour_interval};
use crate::scene::{ExportOptions, Feature, MeshLayer, Preset, Scene};
use crate::terrain::Grid;

const GROUPS: [(&str, &[(ExportFormat, &str)]); 4] = [
    ("For an engine", &[(Level, "Whole level")]),
    (
        "Heightmap",
        &[(GeoTiff, "GeoTIFF"), (AsciiGrid, "ASCII grid"), (Png, "PNG"), (R16, "R16"), (Raw, "RAW"), (Exr, "EXR")],
    ),
    ("Mesh", &[(Glb, "GLB"), (Obj, "OBJ"), (Stl, "STL"), (Ply, "PLY")]),
    ("Map and CAD", &[(GeoJson, "GeoJSON"), (Csv, "CSV"), (Dxf, "DXF"), (LandXml, "LandXML")]),
];

pub struct ExportDialog {
    format: ExportFormat,
    options: ExportOptions,
    scene: Scene,
    terrain: Grid,
    usual_interval_m: f64,
}

fn description(format: ExportFormat) -> &'static str {
    match format {
        Level => {
            "A folder with the heightmap, the meshes of roads, walls and foundations, the centrelines and the houses' placements, all lined up."
        }
        GeoTiff => "32-bit heights that say where they lie.",
        AsciiGrid => "ESRI's text grid, with a .prj file.",
        Png | R16 | Raw => "16-bit shades. A .json file beside it gives their scale.",
        Exr => "32-bit heights in metres. A .json file beside it gives their place.",
        Glb | Obj => "Named objects with their materials and textures.",
        Stl => "The ground as a closed solid, for CFD and 3D printing.",
        Ply => "The ground alone, in full detail.",
        GeoJson => "Roads, buildings and pads as built.",
        Csv => "The table of earthworks, unless the name ends in placements.csv or centrelines.csv.",
        Dxf => "Contours, outlines and centrelines.",
        LandXml => "The ground as a TIN surface.",
    }
}

pub fn preset_choice(ui: &mut Ui, preset: &mut Option<Preset>, may_be_none: bool) {
    let named = Preset::ALL.map(|preset| (Some(preset), preset.name()));
    let options: Vec<_> = may_be_none.then_some((None, "None")).into_iter().chain(named).collect();
    widgets::choice(ui, "Engine", preset, &options);
}

impl ExportDialog {
    pub fn new(editor: &Editor) -> Self {
        let saved = editor.scene().export.clone().unwrap_or_default();
        Self {
            format: saved.files.first().and_then(|path| ExportFormat::of(path).ok()).unwrap_or(GeoTiff),
            options: saved.options,
            scene: editor.scene().clone(),
            terrain: editor.terrain().grid,
            usual_interval_m: usual_contour_interval(&editor.frame().settled),
        }
    }

    fn has_heightmap(&self) -> bool {
        self.format.is_heightmap() || self.format == Level
    }

    fn takes_preset(&self) -> bool {
        self.format.has_sidecar() || matches!(self.format, Level | Glb | Obj | Csv)
    }

    /// Without the settings that the form does not show for this format.
    fn chosen(&self) -> ExportOptions {
        let (all, has_heightmap) = (self.options.clone(), self.has_heightmap());
        ExportOptions {
            preset: all.preset.filter(|_| self.takes_preset()),
            origin: all.origin.filter(|_| self.takes_preset() || all.preset.is_none()),
            cell_size: all.cell_size.filter(|_| has_heightmap),
            bounds: all.bounds.filter(|_| has_heightmap),
            masks: all.masks && has_heightmap,
            lowered: all.lowered && has_heightmap,
            ..all
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Answer<Purpose> {
        ui.heading("Export");
        let (format, preset) = (self.format, self.options.preset);
        widgets::form(ui, "export format", |ui| {
            GROUPS.iter().for_each(|(name, formats)| _ = widgets::choice(ui, name, &mut self.format, formats));
        });
        if self.format != format {
            // The roads' mesh is laid on the level's heightmap, and nothing is laid on any other.
            (self.options.lowered, self.options.layers) = (self.format == Level, None);
            let last_engine =
                self.scene.export.iter().flat_map(|saved| &saved.heightmaps).rev().find_map(|last| last.preset);
            self.options.preset = preset.or((self.format == Level).then_some(last_engine.unwrap_or(Preset::Unreal)));
        }
        ui.weak(description(self.format));
        ui.separator();
        egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 310.0).show(ui, |ui| {
            widgets::form(ui, "export", |ui| {
                if self.takes_preset() {
                    preset_choice(ui, &mut self.options.preset, self.format != Level);
                }
                if self.has_heightmap() {
                    self.heightmap_rows(ui);
                }
                self.mesh_rows(ui);
            });
        });
        // Another engine has its origin elsewhere, and its own use for a range.
        if self.options.preset != preset {
            let last = self.scene.export.as_ref().and_then(|saved| saved.last_for(self.options.preset));
            let ExportOptions { origin, height_range, cell_size, bounds, .. } =
                last.cloned().unwrap_or(ExportOptions { origin: None, height_range: None, ..self.options.clone() });
            self.options = ExportOptions { origin, height_range, cell_size, bounds, ..self.options.clone() };
        }
        let options = self.chosen();
        let fault = match (
            options.preset.filter(|&preset| !self.format.suits(preset)),
            heightmap_grid(&self.scene, &self.terrain, &options),
        ) {
            (Some(preset), _) => {
                Some(format!("{} takes .{}", preset.name(), preset.heightmap_extensions().join(" or .")))
            }
            (_, Err(error)) => Some(widgets::sentence(&error)),
            _ if options.height_range.is_some_and(|[low, high]| low >= high) => {
                Some("The range of heights must rise".into())
            }
            (_, Ok(Grid { nodes, cell_m, .. })) => {
                if self.has_heightmap() {
                    ui.label(format!("{} x {} samples, {:.3} x {:.3} m apart", nodes.x, nodes.y, cell_m.x, cell_m.y));
                }
                None
            }
        };
        fault.iter().for_each(|fault| _ = ui.colored_label(ui.visuals().warn_fg_color, fault));
        let verb = if self.format == Level { "Choose Folder…" } else { "Choose File…" };
        widgets::buttons(ui, verb, fault.is_none()).map(|()| Purpose::Export(self.format, options))
    }

    fn heightmap_rows(&mut self, ui: &mut Ui) {
        let options = &mut self.options;
        widgets::optional_number(ui, "Cell size", &mut options.cell_size, self.terrain.cell_m.x, 0.01..=1e4, " m");
        let mut is_cropped = options.bounds.is_some();
        widgets::flag(
            ui,
            "Only a region",
            &mut is_cropped,
            "Export the heightmap between four sides, in the scene's coordinates",
        );
        options.bounds = is_cropped.then(|| options.bounds.unwrap_or(self.terrain.extent().sides()));
        for (label, side) in ["West", "South", "East", "North"].into_iter().zip(options.bounds.iter_mut().flatten()) {
            widgets::number(ui, label, side, -1e8..=1e8, "");
        }
        if self.format.is_16_bit() || self.format == Level && options.preset != Some(Preset::Godot) {
            let mut is_fixed = options.height_range.is_some();
            widgets::flag(
                ui,
                "Fixed heights",
                &mut is_fixed,
                "Keep one range of heights, so that the engine's numbers stay as they are",
            );
            options.height_range = is_fixed.then(|| options.height_range.unwrap_or([0.0, 1000.0]));
            for (label, level) in ["Lowest", "Highest"].into_iter().zip(options.height_range.iter_mut().flatten()) {
                widgets::number(ui, label, level, Feature::LEVELS_M, " m");
            }
        }
        widgets::flag(
            ui,
            "Under the roads",
            &mut options.lowered,
            "Lower the heightmap so that it never rises through the mesh of the roads",
        );
        widgets::flag(ui, "Masks", &mut options.masks, "Write pictures of where roads, pads and slopes are");
    }

    fn mesh_rows(&mut self, ui: &mut Ui) {
        let options = &mut self.options;
        if matches!(self.format, Level | Glb | Obj) {
            let usual: &[MeshLayer] = if self.format == Level { &MeshLayer::FOR_ENGINES } else { &MeshLayer::ALL };
            let chosen = options.layers.clone().unwrap_or(usual.to_vec());
            widgets::row(ui, "Meshes", |ui, _| {
                let layers = MeshLayer::ALL.into_iter().filter(|layer| {
                    let mut is_chosen = chosen.contains(layer);
                    ui.add(egui::Checkbox::new(&mut is_chosen, format!("{layer:?}")));
                    is_chosen
                });
                options.layers = Some(layers.collect()).filter(|layers: &Vec<_>| layers != usual);
            });
        }
        if matches!(self.format, Glb | Obj | Stl | Dxf | LandXml) {
            widgets::optional_number(
                ui,
                "Largest error",
                &mut options.max_error,
                ExportOptions::DEFAULT_MAX_ERROR_M,
                0.0..=100.0,
                " m",
            );
        }
        if self.format == Dxf {
            widgets::optional_number(
                ui,
                "Contours every",
                &mut options.contour_interval,
                self.usual_interval_m,
                0.01..=1000.0,
                " m",
            );
        }
    }
}
