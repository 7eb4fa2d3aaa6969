//! The modal dialogs, one at a time.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, Ui};

use super::App;
use super::export_dialog::ExportDialog;
use super::guide_dialogs::{self, Palette, Start};
use super::import_dialog::ImportDialog;
use super::opening::Action;
use super::path_dialog::{PathDialog, Purpose};
use super::terrain_dialog::TerrainDialog;
use super::widgets::{self, Answer};
use crate::editor::Editor;
use crate::project::{Project, Recovery};
use crate::scene::{Dem, TerrainSource};

pub enum Dialog {
    Message(&'static str, String),
    Unsaved(Action),
    NewScene(NewScene),
    Terrain(Box<TerrainDialog>),
    Import(ImportDialog),
    Export(Box<ExportDialog>),
    Path(PathDialog),
    /// With the recent scenes.
    Start(Vec<PathBuf>),
    Palette(Palette),
    Help,
    /// The copy to ask about, and older ones.
    Recover(Arc<Recovery>, Vec<Arc<Recovery>>),
    /// How to locate it, and the file that is gone.
    LacksTerrain(Purpose, PathBuf),
}

pub struct NewScene {
    is_hilly: bool,
    size_m: [f64; 2],
    cell_m: f64,
    relief_m: f64,
    seed: i32,
}

impl Dialog {
    pub fn new_scene() -> Self {
        Self::NewScene(NewScene { is_hilly: true, size_m: [1024.0; 2], cell_m: 1.0, relief_m: 150.0, seed: 1 })
    }

    pub fn recover(mut copies: Vec<Arc<Recovery>>) -> Option<Self> {
        Some(Self::Recover(copies.pop()?, copies))
    }

    pub fn import(editor: &Editor) -> Self {
        Self::Import(ImportDialog::new(editor.settings.fit))
    }

    pub fn export(editor: &Editor) -> Self {
        Self::Export(Box::new(ExportDialog::new(editor)))
    }
}

impl NewScene {
    fn show(&mut self, ui: &mut Ui) -> Answer<TerrainSource> {
        ui.heading("New scene");
        widgets::form(ui, "new scene", |ui| {
            widgets::choice(ui, "Ground", &mut self.is_hilly, &[(true, "Hills"), (false, "Flat")]);
            widgets::number(ui, "West to east", &mut self.size_m[0], 10.0..=1e6, " m");
            widgets::number(ui, "South to north", &mut self.size_m[1], 10.0..=1e6, " m");
            widgets::number(ui, "Cell size", &mut self.cell_m, 0.1..=100.0, " m");
            if self.is_hilly {
                widgets::number(ui, "Relief", &mut self.relief_m, 0.0..=3000.0, " m");
                widgets::row(ui, "Seed", |ui, label| {
                    _ = ui.add(egui::DragValue::new(&mut self.seed)).labelled_by(label)
                });
            }
        });
        ui.weak("To start from a DEM, open it instead.");
        let (size, cell_size) = (self.size_m.into(), self.cell_m);
        widgets::buttons(ui, "Create", true).map(|()| match self.is_hilly {
            true => TerrainSource::Hills { size, cell_size, relief: self.relief_m, seed: self.seed },
            false => TerrainSource::Flat { size, cell_size, height: 0.0 },
        })
    }
}

/// What a dialog that was answered does next.
type Next = Box<dyn FnOnce(&mut App)>;

fn next(step: impl FnOnce(&mut App) + 'static) -> Next {
    Box::new(step)
}

fn load(source: TerrainSource) -> Next {
    next(|app| app.start(|progress| Project::new(source, progress), |app, project| app.adopt(project, None)))
}

impl Dialog {
    fn show(&mut self, ui: &mut Ui, scene_name: &str) -> Answer<Next> {
        let choose = |purpose: Purpose| next(move |app| app.choose_path(purpose));
        match self {
            Self::Message(title, text) => {
                ui.heading(*title);
                egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| ui.label(&*text));
                let is_read = widgets::button_row(ui, |ui| ui.button("OK").clicked())
                    || ui.input(|input| input.key_pressed(egui::Key::Enter));
                if is_read { Answer::No } else { Answer::Open }
            }
            Self::Start(recent) => guide_dialogs::start_screen(ui, recent).map(|start| match start {
                Start::Run(command) => next(move |app| app.run(command)),
                Start::Open(path) => next(|app| app.ask_then(Action::OpenFiles(vec![path]))),
            }),
            Self::Palette(palette) => palette.show(ui).map(|command| next(move |app| app.run(command))),
            Self::Help => guide_dialogs::help_sheet(ui).map(|()| next(|_| {})),
            Self::LacksTerrain(purpose, missing) => {
                ui.heading("The scene's terrain has moved");
                ui.label(format!("{} is not there any more.", missing.display()));
                widgets::buttons(ui, "Locate…", true).map(|()| choose(purpose.clone()))
            }
            Self::Recover(copy, older) => {
                ui.heading("Recover unsaved work?");
                let (name, minutes) = (
                    copy.origin().map_or("an untitled scene".into(), |path| path.display().to_string()),
                    copy.age().unwrap_or_default().as_secs() / 60,
                );
                let age = if minutes < 120 {
                    widgets::count(minutes as usize, "minute")
                } else {
                    widgets::count(minutes as usize / 60, "hour")
                };
                ui.label(format!(
                    "Hilltown stopped {age} ago with unsaved changes to {name}. No file of yours was touched."
                ));
                let (copy, older) = (copy.clone(), older.clone());
                widgets::button_row(ui, |ui| {
                    match ["Recover", "Discard", "Later"].map(|label| ui.button(label).clicked()) {
                        [true, ..] => Answer::Yes(next(|app| app.recover(copy))),
                        [_, false, false] => Answer::Open,
                        [_, discards, _] => Answer::Yes(next(move |app| {
                            if discards {
                                copy.discard();
                            }
                            app.dialog = Self::recover(older);
                        })),
                    }
                })
            }
            Self::Unsaved(action) => {
                let action = action.clone();
                ui.heading(format!("Save the changes to {scene_name}?"));
                ui.label("They will be lost otherwise.");
                widgets::button_row(ui, |ui| {
                    match ["Save", "Don't Save", "Cancel"].map(|label| ui.button(label).clicked()) {
                        [true, ..] => Answer::Yes(next(move |app| {
                            app.after_saving = Some(action);
                            app.save();
                        })),
                        [_, true, _] => Answer::Yes(next(move |app| app.perform(action))),
                        [.., true] => Answer::No,
                        _ => Answer::Open,
                    }
                })
            }
            Self::NewScene(form) => form.show(ui).map(load),
            Self::Terrain(form) => form.show(ui).map(|dem| match form.project.clone() {
                _ if form.replaces => next(|app| app.refit_to(dem)),
                project if project.scene.terrain.dem() == Some(&dem) => next(|app| app.adopt(project, None)),
                _ => load(TerrainSource::Dem(Dem { checksum: None, ..dem })),
            }),
            Self::Import(form) => form.show(ui).map(choose),
            Self::Export(form) => form.show(ui).map(choose),
            Self::Path(form) => {
                let purpose = form.purpose.clone();
                form.show(ui).map(|paths| next(move |app| app.use_paths(purpose, paths)))
            }
        }
    }
}

impl App {
    pub(super) fn show_dialog(&mut self) {
        if self.dialog.is_none() && self.job.is_none() {
            self.dialog = self.queued.take();
        }
        let scene_name = self.scene_name();
        let Some(dialog) = &mut self.dialog else { return };
        let modal = egui::Modal::new(egui::Id::unique(std::mem::discriminant(dialog)))
            .frame(egui::Frame::popup(&self.context.global_style()).inner_margin(14.0));
        let response = modal.show(&self.context, |ui| {
            ui.set_width(match dialog {
                Dialog::Help => 780.0,
                Dialog::Terrain(_) | Dialog::Export(_) => 700.0,
                Dialog::Path(_)
                | Dialog::Message(..)
                | Dialog::Import(_)
                | Dialog::LacksTerrain(..)
                | Dialog::Start(_) => 560.0,
                _ => 340.0,
            });
            dialog.show(ui, &scene_name)
        });
        // A stray click beside a form must not throw it away, so only Escape closes it.
        let is_form = !matches!(dialog, Dialog::Start(_) | Dialog::Palette(_) | Dialog::Help);
        let is_dismissed = !(is_form && response.backdrop_response.clicked()) && response.should_close();
        match response.inner {
            Answer::Open if !is_dismissed => return,
            Answer::Open | Answer::No => (self.dialog, self.after_saving) = (None, None),
            Answer::Yes(step) => {
                self.dialog = None;
                step(self);
            }
        }
        self.context.request_repaint();
    }
}
