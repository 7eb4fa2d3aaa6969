//! The bars and lists around the viewport.

use std::time::Duration;

use eframe::egui::{self, Ui};

use super::commands::{MENUS, TOOLBAR};
use super::{App, widgets};
use crate::editor::Editor;
use crate::geom::Rect;

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        if self.job.is_some() {
            ui.disable();
        }
        ui.add_space(2.0);
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
            for (title, groups) in MENUS {
                ui.menu_button(title, |ui| {
                    for (index, group) in groups.iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        group.iter().for_each(|&command| self.menu_item(ui, command));
                    }
                });
            }
            ui.separator();
            TOOLBAR.into_iter().for_each(|(kind, tooltip)| self.tool_button(ui, kind, tooltip));
        });
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.set_min_height(22.0);
            if let Some(job) = &self.job {
                ui.add(
                    egui::ProgressBar::new(job.progress.fraction().unwrap_or(0.0))
                        .desired_width(320.0)
                        .text(job.progress.label()),
                );
                if ui.button("Stop").clicked() || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                    job.progress.cancel();
                }
                ui.ctx().request_repaint_after(Duration::from_millis(100));
            } else if let Some(fault) = self.editor.as_ref().and_then(|editor| editor.live().fault()) {
                ui.colored_label(ui.visuals().error_fg_color, fault);} else if self.viewport.is_travelling(self.editor.as_ref()) {
ui.label("W, A, S and D move, and Shift hurries. Right-drag looks round. In flight, Q and E sink and climb. Esc stops a walk.");
} else { ui.label(self.editor
                        .as_ref()
                        .map_or("Open a scene or a DEM from the File menu, or start a new one.", Editor::hint),
                );
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                // The worker asks for a repaint with each frame, so this needs no animation of its own.
                if self.editor.as_ref().is_some_and(|editor| !editor.live().is_idle()) {
                    ui.weak("Building…");
                }
                if let Some(at) = self.viewport.cursor {
                    ui.monospace(format!("{:.1}, {:.1}   {}", at.x, at.y, self.preferences.units.length(at.z)));
                }
                ui.add(egui::Label::new(egui::RichText::new(&self.notice).weak()).truncate());
            });
        });
    }
}

/// A click on a problem selects its feature and flies there. A button beside it makes the obvious fix.
pub fn problems(ui: &mut Ui, editor: &mut Editor, notice: &mut String) {
    let surfaces = editor.frame().settled.ground.surfaces.clone();
    let title = match surfaces.troubled_count() {
        0 => "No problems".into(),
        1 => "1 object has problems".into(),
        count => format!("{count} objects have problems"),
    };
    egui::CollapsingHeader::new(title).id_salt("problems").show_unindented(ui, |ui| {
        let problems = surfaces.problems();
        egui::ScrollArea::vertical().min_scrolled_height(180.0).max_height(180.0).show_rows(
            ui,
            ui.spacing().interact_size.y,
            problems.len(),
            |ui, rows| {
                for problem in &problems[rows] {
                    let noun = editor.scene().get(problem.feature).map_or("object", |feature| feature.noun());
                    let text = format!("{} {}: {}", widgets::sentence(&noun), problem.feature, problem.trouble);
                    ui.allocate_ui_with_layout(
                        egui::vec2(ui.available_width(), ui.spacing().interact_size.y),
                        egui::Layout::right_to_left(egui::Align::Center),
                        |ui| {
                            if editor.fix_name(problem).is_some_and(|name| ui.small_button(name).clicked())
                                && !editor.fix(problem)
                            {
                                *notice = "There is no room for it within 30 m.".into();
                            }
                            let row = ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                                ui.add(egui::Button::new(&text).frame(false).truncate())
                            });
                            if row.inner.on_hover_text(text).clicked() {
                                editor.select(vec![problem.feature]);
                                editor.frame_rect(Rect::at(problem.at).grown(25.0));
                            }
                        },
                    );
                }
            },
        );
    });
}
