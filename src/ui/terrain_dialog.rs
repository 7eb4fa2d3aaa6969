//! Previews DEMs before they are opened, crops them, and asks for what their files do not say.

use eframe::egui::{self, Color32, Ui};
use glam::{DVec2, DVec3};

use super::export_dialog::preset_choice;
use super::import_dialog::{HEIGHT_UNITS, typed_crs};
use super::widgets::{self, Answer};
use crate::formats::{self, Shades};
use crate::geom::Rect;
use crate::project::{Job, Needs, Project};
use crate::scene::{Dem, Preset};
use crate::terrain::{Grid, Terrain};

const PICTURE_POINTS: f64 = 300.0;

pub struct TerrainDialog {
    pub project: Project,
    /// Whether the DEM goes under the open scene.
    pub replaces: bool,
    needs: Needs,
    dem: Dem,
    crs: String,
    /// The preview that is being made again, after an answer changed how the file is read.
    job: Option<Job<(Project, Needs)>>,
    fault: Option<String>,
    picture: egui::TextureHandle,
    /// From 0 to 1 across the terrain, so that it survives a change of cell size.
    crop: Option<Rect>,
}

/// Hill shading, tinted by height.
fn shaded_relief(terrain: &Terrain) -> egui::ColorImage {
    let (extent, layout) = (terrain.extent(), &terrain.layout);
    let size = (extent.size() / extent.size().max_element() * PICTURE_POINTS).max(DVec2::splat(8.0)).as_usizevec2();
    let (heights, span) = (terrain.relief(layout.root()).heights, layout.cells.max_element() / PICTURE_POINTS as u32);
    let pixel = |index: usize| {
        let share = DVec2::new((index % size.x) as f64, (size.y - 1 - index / size.x) as f64) / (size - 1).as_dvec2();
        let cells = share * layout.cells.as_dvec2();
        let light =
            (-terrain.gradient(cells, span) * 2.0).extend(1.0).normalize().dot(DVec3::new(-0.5, 0.5, 0.707)).max(0.0);
        let level = (terrain.height_in_cells(cells) - heights.low) / heights.length().max(1e-6);
        let colour =
            DVec3::new(110.0, 160.0, 100.0).lerp(DVec3::new(240.0, 220.0, 190.0), level) * (0.35 + 0.8 * light);
        Color32::from_rgb(colour.x as u8, colour.y as u8, colour.z as u8)
    };
    egui::ColorImage::new(size.to_array(), (0..size.element_product()).map(pixel).collect())
}

impl TerrainDialog {
    pub fn new(context: &egui::Context, project: Project, needs: Needs, replaces: bool) -> Self {
        let dem = project.scene.terrain.dem().cloned().unwrap_or_default();
        let picture =
            context.load_texture("terrain preview", shaded_relief(&project.terrain), egui::TextureOptions::LINEAR);
        let crs = dem.source_crs.map(String::from).unwrap_or_default();
        Self { project, replaces, needs, dem, crs, job: None, fault: None, picture, crop: None }
    }

    /// The whole file's grid, as the answers so far make it.
    fn grid(&self) -> Grid {
        let grid = self.project.terrain.grid;
        let of_engine = self.dem.preset.and_then(|preset| preset.scale_from(&self.dem.engine, grid.nodes).ok()?.0);
        let declared = of_engine.or(self.dem.cell_size.map(DVec2::splat)).filter(|_| self.needs.cell_size);
        Grid { cell_m: declared.unwrap_or(grid.cell_m), ..grid }
    }

    /// The area that would be opened, and its cell size.
    fn area(&self) -> (Rect, DVec2) {
        let (grid, crop) = (self.grid(), self.crop.unwrap_or(Rect { min: DVec2::ZERO, max: DVec2::ONE }));
        let [min, max] = [crop.min, crop.max].map(|share| grid.origin + share * grid.extent().size());
        (Rect { min, max }, self.dem.cell_size.map_or(grid.cell_m, DVec2::splat))
    }

    fn preview_again(&mut self, context: &egui::Context) {
        // A picture's cell size only scales it, but a DEM's would resample it.
        let cell_size = self.dem.cell_size.filter(|_| self.needs.cell_size);
        let (dem, context) = (Dem { checksum: None, cell_size, ..self.dem.clone() }, context.clone());
        let job = Job::start(|progress| Project::on_dem(dem, true, progress), move || context.request_repaint());
        self.job.replace(job).iter().for_each(|earlier| earlier.progress.cancel());
    }

    pub fn show(&mut self, ui: &mut Ui) -> Answer<Dem> {
        match self.job.as_ref().and_then(Job::take_result) {
            Some(Ok((project, needs))) => {
                self.picture.set(shaded_relief(&project.terrain), egui::TextureOptions::LINEAR);
                (self.project, self.needs, self.job, self.fault, self.crop) = (project, needs, None, None, None);
            }
            Some(Err(error)) => (self.job, self.fault) = (None, Some(error.to_string())),
            None => {}
        }
        let reading = |dem: &Dem| (dem.preset, dem.size, dem.source_crs, dem.height_unit);
        let before = reading(&self.dem);
        ui.heading(if self.replaces { "Replace terrain" } else { "Open terrain" });
        ui.horizontal_top(|ui| {
            self.show_picture(ui);
            ui.vertical(|ui| self.show_form(ui));
        });
        let crs = typed_crs(&self.crs);
        self.dem.source_crs = *crs.as_ref().unwrap_or(&self.dem.source_crs);
        if reading(&self.dem) != before {
            self.preview_again(ui.ctx());
        }
        // The form stands in for the command line's options.
        let sentence = |note: &String| widgets::sentence(&note.split(" (--").next().unwrap_or_default()) + ".";
        self.needs.notes.iter().for_each(|note| _ = ui.label(sentence(note)));
        let lacks_crs = (self.needs.is_in_other_units && self.dem.source_crs.is_none())
            .then(|| "its coordinates are not metres; give its EPSG code".into());
        let fault = crs.err().map(|error| error.to_string()).or(self.fault.clone()).or(lacks_crs);
        for warning in self.project.warnings.iter().chain(&fault) {
            ui.colored_label(ui.visuals().warn_fg_color, sentence(warning));
        }
        let (area, cell_m) = self.area();
        let is_ready = fault.is_none()
            && self.dem.height_range.is_none_or(|[low, high]| low < high)
            && cell_m.min_element() > 0.0
            && area.size().cmpge(cell_m * if self.crop.is_some() { 2.0 } else { 1.0 }).all();
        let bounds = self.crop.map(|_| area.sides().map(|side| (side * 100.0).round() / 100.0));
        widgets::buttons(ui, if self.replaces { "Replace" } else { "Open" }, is_ready)
            .map(|()| Dem { bounds, ..self.dem.clone() })
    }

    fn show_picture(&mut self, ui: &mut Ui) {
        let response = ui.add(egui::Image::new(&self.picture).sense(egui::Sense::drag()).alt_text("Terrain preview"));
        let (rect, response) = (response.rect, response.on_hover_cursor(egui::CursorIcon::Crosshair));
        let share = |at: egui::Pos2| {
            DVec2::new(
                f64::from((at.x - rect.left()) / rect.width()),
                f64::from((rect.bottom() - at.y) / rect.height()),
            )
        };
        if let (true, Some(start), Some(end)) =
            (response.dragged(), ui.input(|input| input.pointer.press_origin()), response.interact_pointer_pos())
        {
            self.crop =
                Some(Rect::of([start, end].map(|at| share(rect.clamp(at))))).filter(|_| start.distance(end) > 3.0);
        }
        if let Some(crop) = self.crop {
            let [a, b] = [crop.min, crop.max].map(|at| rect.lerp_inside(egui::vec2(at.x as f32, 1.0 - at.y as f32)));
            let stroke = egui::Stroke::new(2.0, super::overlay::ACCENT);
            ui.painter().rect(
                egui::Rect::from_two_pos(a, b),
                0.0,
                Color32::from_white_alpha(40),
                stroke,
                egui::StrokeKind::Middle,
            );
        }
    }

    fn show_form(&mut self, ui: &mut Ui) {
        let (terrain, (area, cell_m)) = (self.project.terrain.clone(), self.area());
        let (heights, nodes) =
            (terrain.relief(terrain.layout.root()).heights, (area.size() / cell_m + 1e-6).floor() + 1.0);
        widgets::form(ui, "terrain", |ui| {
            widgets::fact(ui, "Coordinates", terrain.crs.map_or("none given".into(), String::from));
            if self.needs.crs {
                widgets::text(ui, "File's EPSG code", &mut self.crs);
            }
            widgets::fact(ui, "Size", format!("{:.0} x {:.0} m", area.size().x, area.size().y));
            widgets::fact(ui, "Samples", format!("{} x {}", nodes.x, nodes.y));
            for (label, count) in ["Columns", "Rows"].into_iter().zip(self.dem.size.iter_mut().flatten()) {
                let field = egui::DragValue::new(count).range(2..=32_769).update_while_editing(false);
                widgets::row(ui, label, |ui, label| _ = ui.add(field).labelled_by(label));
            }
            if self.needs.cell_size {
                self.engine_rows(ui);
            }
            match &mut self.dem.cell_size {
                Some(cell_m) if self.needs.cell_size => widgets::number(ui, "Cell size", cell_m, 0.01..=1e4, " m"),
                None if self.needs.cell_size => {}
                optional => {
                    widgets::optional_number(ui, "Cell size", optional, terrain.grid.cell_m.x, 0.01..=1e4, " m")
                }
            }
            match &mut self.dem.height_range {
                Some([low, high]) => {
                    widgets::number(ui, "Black is at", low, -1e5..=1e5, " m");
                    widgets::number(ui, "White is at", high, -1e5..=1e5, " m");
                }
                None if self.needs.height_range => {}
                None => widgets::fact(ui, "Heights", format!("{:.0} to {:.0} m", heights.low, heights.high)),
            }
            if self.needs.height_unit {
                widgets::choice(
                    ui,
                    "Stored in",
                    &mut self.dem.height_unit,
                    &[&[(None, "Auto")][..], &HEIGHT_UNITS].concat(),
                );
            }
        });
        if self.needs.cell_size || self.needs.height_range {
            ui.colored_label(ui.visuals().warn_fg_color, "The file does not give its scale. Set it above.");
        }
        if self.needs.is_in_other_units && self.dem.source_crs.is_some() {
            ui.colored_label(ui.visuals().warn_fg_color, "The file is not in metres. Check its EPSG code.");
        }
        ui.weak("Drag on the picture to crop.");
        if self.crop.is_some() && ui.button("Whole Terrain").clicked() {
            self.crop = None;
        }
    }

    /// An engine's own numbers take the place of the cell size and the heights of black and white.
    fn engine_rows(&mut self, ui: &mut Ui) {
        let (grid, before) = (self.grid(), self.dem.preset);
        preset_choice(ui, &mut self.dem.preset, true);
        let dem = &mut self.dem;
        if dem.preset != before {
            let of_engine = before.and_then(|preset| preset.scale_from(&dem.engine, grid.nodes).ok()?.1);
            let is_in_metres =
                dem.preset == Some(Preset::Godot) && dem.files.iter().all(|path| formats::extension(path) == "exr");
            let was_shades = self.needs.height_range || self.project.terrain.statistics().0.high <= 1.0;
            let range = (was_shades && !is_in_metres).then(|| dem.height_range.or(of_engine).unwrap_or([0.0, 100.0]));
            let shades = range.and_then(|range| Shades::spanning(range, dem.preset).ok());
            let numbers = dem.preset.map(|preset| preset.numbers_for(grid, shades, DVec2::ZERO)).unwrap_or_default();
            dem.engine = numbers
                .into_iter()
                .filter(|(number, _)| number.is_read())
                .map(|(number, value)| (number.key(), value))
                .collect();
            (dem.cell_size, dem.height_range) =
                if dem.preset.is_some() { (None, None) } else { (Some(grid.cell_m.x), range) };
        }
        for number in dem.preset.iter().flat_map(|preset| preset.numbers()) {
            if let Some(value) = dem.engine.get_mut(&number.key()) {
                let field = egui::DragValue::new(value).max_decimals(6).update_while_editing(false);
                widgets::row(ui, number.label, |ui, label| _ = ui.add(field).labelled_by(label));
            }
        }
    }
}
