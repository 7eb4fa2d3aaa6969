//! Previews DEMs before they are opened, crops them, and asks for what their files do not say.

use eframe::egui::{self, Color32, Ui};
use glam::{DVec2, DVec3};

use super::widgets::{self, Answer};
use crate::geom::Rect;
use crate::project::{Needs, Project};
use crate::scene::{Dem, Feature, HeightUnit, TerrainSource};
use crate::terrain::Terrain;

const PICTURE_POINTS: f64 = 300.0;

pub struct TerrainDialog {
    pub project: Project,
    needs: Needs,
    dem: Dem,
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
    pub fn new(context: &egui::Context, project: Project, needs: Needs) -> Self {
        let dem = if let TerrainSource::Dem(dem) = &project.scene.terrain { dem.clone() } else { Dem::default() };
        let picture =
            context.load_texture("terrain preview", shaded_relief(&project.terrain), egui::TextureOptions::LINEAR);
        Self { project, needs, dem, picture, crop: None }
    }

    /// The area that would be opened, and its cell size.
    fn area(&self) -> (Rect, DVec2) {
        let grid = self.project.terrain.grid;
        let cell_m = self.dem.cell_size.map_or(grid.cell_m, DVec2::splat);
        let size = if self.needs.cell_size { (grid.nodes - 1).as_dvec2() * cell_m } else { grid.extent().size() };
        let crop = self.crop.unwrap_or(Rect { min: DVec2::ZERO, max: DVec2::ONE });
        (Rect { min: grid.origin + crop.min * size, max: grid.origin + crop.max * size }, cell_m)
    }

    pub fn show(&mut self, ui: &mut Ui) -> Answer<TerrainSource> {
        ui.heading("Open terrain");
        ui.horizontal_top(|ui| {
            self.show_picture(ui);
            ui.vertical(|ui| self.show_form(ui));
        });
        self.project.warnings.iter().for_each(|warning| _ = ui.colored_label(ui.visuals().warn_fg_color, warning));
        let (area, cell_m) = self.area();
        let is_ready = self.dem.height_range.is_none_or(|[low, high]| low < high)
            && area.size().cmpge(cell_m * if self.crop.is_some() { 2.0 } else { 1.0 }).all();
        let bounds = self.crop.map(|_| area.sides().map(|side| (side * 100.0).round() / 100.0));
        widgets::buttons(ui, "Open", is_ready).map(|()| TerrainSource::Dem(Dem { bounds, ..self.dem.clone() }))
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
        let (terrain, (area, cell_m)) = (&self.project.terrain, self.area());
        let (heights, nodes) =
            (terrain.relief(terrain.layout.root()).heights, (area.size() / cell_m + 1e-6).floor() + 1.0);
        widgets::form(ui, "terrain", |ui| {
            widgets::fact(ui, "Coordinates", terrain.crs.map_or("none given".into(), String::from));
            widgets::fact(ui, "Size", format!("{:.0} x {:.0} m", area.size().x, area.size().y));
            widgets::fact(ui, "Samples", format!("{} x {}", nodes.x, nodes.y));
            match &mut self.dem.cell_size {
                Some(cell_m) if self.needs.cell_size => widgets::number(ui, "Cell size", cell_m, 0.01..=1e4, " m"),
                optional => {
                    widgets::optional_number(ui, "Cell size", optional, terrain.grid.cell_m.x, 0.01..=1e4, " m")
                }
            }
            match &mut self.dem.height_range {
                Some([low, high]) => {
                    widgets::number(ui, "Black is at", low, Feature::LEVELS_M, " m");
                    widgets::number(ui, "White is at", high, Feature::LEVELS_M, " m");
                }
                None => {
                    widgets::fact(ui, "Heights", format!("{:.0} to {:.0} m", heights.low, heights.high));
                    let units = [(None, "Auto"), (Some(HeightUnit::Metre), "m"), (Some(HeightUnit::Foot), "ft")];
                    widgets::choice(ui, "Stored in", &mut self.dem.height_unit, &units);
                }
            }
        });
        if self.needs != Needs::default() {
            ui.colored_label(ui.visuals().warn_fg_color, "The file does not give its scale. Set it above.");
        }
        ui.weak("Drag on the picture to crop.");
        if self.crop.is_some() && ui.button("Whole Terrain").clicked() {
            self.crop = None;
        }
    }
}
