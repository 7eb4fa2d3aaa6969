//! The editor's window: a thin layer of egui over [`Editor`].

mod commands;
mod dialogs;
mod files;
mod inspector;
mod overlay;
mod panels;
mod path_dialog;
mod terrain_dialog;
mod viewport;
mod widgets;

use std::path::PathBuf;

use eframe::egui;

use crate::editor::Editor;
use crate::project::Job;
use crate::render::Gpu;
use crate::{Error, Result};
use dialogs::Dialog;
use files::{Action, Finished};
use viewport::Viewport;

/// How the window starts, and what it may use of the desktop.
#[derive(Default)]
pub struct Launch {
    /// A scene or a DEM.
    pub file: Option<PathBuf>,
    /// Where the last scene's path is remembered.
    pub memory: Option<PathBuf>,
    /// Whether to offer the desktop's own file dialogs, beside typing a path.
    pub system_dialogs: bool,
}

pub struct App {
    launch: Launch,
    context: egui::Context,
    /// `None` until the first scene has loaded.
    editor: Option<Editor>,
    viewport: Viewport,
    dialog: Option<Dialog>,
    job: Option<Job<Finished>>,
    /// What to do once the scene has been saved.
    after_saving: Option<Action>,
    /// The outcome of the last operation, for the status bar.
    notice: String,
    title: String,
    is_closing: bool,
}

pub fn run(file: Option<PathBuf>) -> Result<()> {
    if let Some(path) = &file {
        std::fs::metadata(path).map_err(|cause| Error::file(path, cause))?;
    }
    let launch = Launch {
        file,
        memory: dirs::config_dir().map(|folder| folder.join("hilltown").join("last-scene")),
        system_dialogs: true,
    };
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).map_err(Error::invalid)?;
    let viewport = egui::ViewportBuilder::default()
        .with_icon(icon)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([800.0, 500.0])
        .with_app_id("hilltown");
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Hilltown", options, Box::new(|creation| Ok(Box::new(App::new(creation, launch)?)))).map_err(
        |cause| {
            Error::invalid(format!(
                "cannot open a window; it needs a display, and you may have to {}: {cause}",
                Gpu::ADVICE
            ))
        },
    )
}

impl App {
    pub fn new(creation: &eframe::CreationContext, launch: Launch) -> Result<Self> {
        let state =
            creation.wgpu_render_state.clone().ok_or_else(|| Error::invalid("the window has no graphics device"))?;
        creation.egui_ctx.all_styles_mut(|style| {
            style.spacing.button_padding = egui::vec2(8.0, 3.0);
            style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        });
        let mut app = Self {
            launch,
            context: creation.egui_ctx.clone(),
            editor: None,
            viewport: Viewport::new(state),
            dialog: None,
            job: None,
            after_saving: None,
            notice: String::new(),
            title: String::new(),
            is_closing: false,
        };
        app.open_first_scene();
        Ok(app)
    }

    pub fn editor(&self) -> Option<&Editor> {
        self.editor.as_ref()
    }

    /// Whether a job is running, or detail is still streaming in.
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.editor.as_ref().is_some_and(|editor| !editor.live().is_idle())
    }

    /// Where the 3D view is in the window.
    pub fn viewport_rect(&self) -> egui::Rect {
        self.viewport.rect
    }

    fn waker(&self) -> impl Fn() + Send + 'static {
        let context = self.context.clone();
        move || context.request_repaint()
    }

    fn scene_name(&self) -> String {
        let stem = self.editor.as_ref().and_then(|editor| editor.path()?.file_stem());
        stem.map_or("Untitled".into(), |stem| stem.to_string_lossy().into_owned())
    }

    fn update_window(&mut self) {
        let is_unsaved = self.editor.as_ref().is_some_and(Editor::has_unsaved_work);
        let title = format!("{}{} - Hilltown", self.scene_name(), if is_unsaved { "*" } else { "" });
        if self.title != title {
            self.title.clone_from(&title);
            self.context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }
}

impl eframe::App for App {
    // Unlike `ui`, this also runs while the window is minimised, from where it can be closed too.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.collect_job();
        let would_lose_work = self.job.is_some() || self.editor.as_ref().is_some_and(Editor::has_unsaved_work);
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing && would_lose_work {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            context.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
            self.ask_then(Action::Quit);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let is_blocked = self.dialog.is_some() || self.job.is_some();
        if !is_blocked {
            self.run_shortcuts();
        }
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_bar(ui));
        egui::Panel::right("inspector").resizable(false).exact_size(270.0).show(ui, |ui| {
            let Some(editor) = &mut self.editor else { return };
            // A job works on the scene as it was when the job began.
            if self.job.is_some() {
                ui.disable();
            }
            egui::Panel::bottom("problems").frame(egui::Frame::NONE).show(ui, |ui| panels::problems(ui, editor));
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| inspector::show(ui, editor));
            // One drag of a value, or one typed entry, is one step.
            if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
                editor.commit_staged();
            }
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, self.editor.as_mut(), is_blocked));
        self.show_dialog();
        self.update_window();
    }
}
