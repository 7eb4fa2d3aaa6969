//! The house types and the scene's own models, as pictures to choose from.

use std::sync::Arc;

use eframe::egui::{self, TextureHandle, Ui};
use glam::{DVec2, DVec3};

use crate::editor::Editor;
use crate::lod::View;
use crate::models::HouseType;
use crate::project::{Assets, Project};
use crate::render::{Quality, Renderer, Shot, Style};
use crate::scene::{Fit, TerrainSource};
use crate::{Progress, Result};

const PICTURE_POINTS: egui::Vec2 = egui::vec2(56.0, 44.0);
const COLUMNS: usize = 4;

#[derive(Default)]
pub struct Palette {
    /// The assets that the entries were listed for.
    listed: Option<Arc<Assets>>,
    entries: Vec<(HouseType, Option<TextureHandle>)>,
    is_shown: bool,
}

impl Palette {
    /// Returns the type that was clicked.
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, is_chosen: impl Fn(&HouseType) -> bool) -> Option<HouseType> {
        if !self.listed.as_ref().is_some_and(|listed| Arc::ptr_eq(listed, &editor.assets)) {
            let models = editor.assets.models.iter().map(|(name, prop)| HouseType::of_model(name, prop));
            self.entries = HouseType::built_in().iter().cloned().chain(models).map(|kind| (kind, None)).collect();
            self.listed = Some(editor.assets.clone());
        }
        self.is_shown = true;
        let mut clicked = None;
        egui::Grid::new("palette").spacing([2.0, 2.0]).max_col_width(PICTURE_POINTS.x + 6.0).show(ui, |ui| {
            ui.spacing_mut().button_padding = egui::vec2(2.0, 2.0);
            for row in self.entries.chunks(COLUMNS) {
                for (kind, picture) in row {
                    ui.vertical_centered(|ui| {
                        ui.spacing_mut().item_spacing.y = 0.0;
                        let button = match picture {
                            Some(picture) => egui::Button::image((picture.id(), PICTURE_POINTS)),
                            None => egui::Button::new("").min_size(PICTURE_POINTS + egui::vec2(4.0, 4.0)),
                        };
                        let (response, name) = (ui.add(button.selected(is_chosen(kind))), &kind.style.kind);
                        response.widget_info(|| {
                            egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{name} type"))
                        });
                        if response.clicked() {
                            clicked = Some(kind.clone());
                        }
                        ui.add(egui::Label::new(egui::RichText::new(format!("{name} ")).size(10.0)).truncate());
                    });
                }
                ui.end_row();
            }
        });
        clicked
    }

    /// Draws one missing picture a frame, while the palette is on show. Returns whether it used the renderer.
    pub fn draw_next(&mut self, context: &egui::Context, renderer: &mut Renderer) -> bool {
        let is_shown = std::mem::take(&mut self.is_shown);
        let Some((kind, picture)) = self.entries.iter_mut().find(|(_, picture)| is_shown && picture.is_none()) else {
            return false;
        };
        let image = portrait(kind, renderer).unwrap_or_else(|_| egui::ColorImage::filled([1, 1], egui::Color32::GRAY));
        *picture = Some(context.load_texture("house type", image, egui::TextureOptions::LINEAR));
        context.request_repaint();
        true
    }
}

fn portrait(kind: &HouseType, renderer: &mut Renderer) -> Result<egui::ColorImage> {
    let (progress, reach) = (Progress::default(), kind.size_m().extend(kind.height).length());
    let mut project =
        Project::new(TerrainSource::Flat { size: (reach * 8.0, reach * 8.0), cell_size: 2.0, height: 0.0 }, &progress)?;
    let middle = project.terrain.extent().centre();
    project.scene.add(kind.placed(middle, DVec2::X, Fit::Raise));
    let (target, size) =
        (middle.extend(kind.height * 0.42), DVec2::new(PICTURE_POINTS.x.into(), PICTURE_POINTS.y.into()) * 2.0);
    let view = View::looking(target + DVec3::new(-0.55, -0.9, 0.42) * reach, target, size);
    let shot = Shot { view, style: Style { quality: Quality::Low, ..Style::default() }, max_error_px: 0.2 };
    let (pixels, _) = shot.draw(&shot.select(&project.build().ground, &progress)?, renderer, &progress)?;
    Ok(egui::ColorImage::from_rgba_unmultiplied(size.as_usizevec2().to_array(), &pixels))
}
