//! The editor's window: a thin layer of egui over [`Editor`].

mod autosave;
mod commands;
mod design_forms;
mod dialogs;
mod earthworks;
mod export_dialog;
mod feature_forms;
mod files;
mod guide_dialogs;
mod icons;
mod import_dialog;
mod input;
mod inspector;
mod jobs;
mod look;
mod opening;
mod outliner;
mod overlay;
mod palette;
mod panels;
mod path_dialog;
mod plot;
mod preferences;
mod terrain_dialog;
mod viewport;
mod widgets;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use eframe::egui;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::editor::{Editor, ToolKind};
use crate::project::{Assets, Job, Latest};
use crate::render::Gpu;
use crate::scene::Look;
use crate::{Error, Result};
use dialogs::Dialog;
use opening::Action;
use preferences::Preferences;
use viewport::Viewport;

/// How the window starts, and what it may use of the desktop.
#[derive(Default)]
pub struct Launch {
    /// A scene or a DEM.
    pub file: Option<PathBuf>,
    /// The folder for preferences and for copies of unsaved work.
    pub memory: Option<PathBuf>,
    /// Whether to offer the desktop's own file dialogs, beside typing a path.
    pub system_dialogs: bool,
    /// Set if the window had to close because its graphics device was lost, to the reason.
    pub device_loss: Arc<OnceLock<String>>,
}

pub struct App {
    launch: Launch,
    context: egui::Context,
    /// `None` until the first scene has loaded.
    editor: Option<Editor>,
    viewport: Viewport,
    outliner: outliner::Outliner,
    plot: plot::Plot,
    earthworks: earthworks::Earthworks,
    palette: palette::Palette,
    asset_loader: Latest<Look, Arc<Assets>>,
    preferences: Preferences,
    autosave: autosave::Autosave,
    dialog: Option<Dialog>,
    /// Shown once nothing else is going on.
    queued: Option<Dialog>,
    job: Option<Job<jobs::Sequel>>,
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
    let device_loss = Arc::<OnceLock<String>>::default();
    let launch = Launch {
        device_loss: device_loss.clone(),
        file,
        memory: choose_native_strategy().ok().map(|folders| folders.config_dir().join("hilltown")),
        system_dialogs: true,
    };
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).map_err(Error::invalid)?;
    let viewport = egui::ViewportBuilder::default()
        .with_icon(icon)
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([800.0, 500.0])
        .with_app_id("hilltown");
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    if let eframe::egui_wgpu::WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(Gpu::requirements);
    }
    eframe::run_native("Hilltown", options, Box::new(|creation| Ok(Box::new(App::new(creation, launch)?)))).map_err(
        |cause| {
            Error::invalid(format!(
                "cannot open a window; it needs a display, and you may have to {}: {cause}",
                Gpu::ADVICE
            ))
        },
    )?;
    device_loss.get().map_or(Ok(()), |reason| {
        Err(Error::invalid(format!(
            "the graphics device was lost ({reason}); start Hilltown again, and it will offer any unsaved work back"
        )))
    })
}

impl App {
    pub fn new(creation: &eframe::CreationContext, launch: Launch) -> Result<Self> {
        let state =
            creation.wgpu_render_state.clone().ok_or_else(|| Error::invalid("the window has no graphics device"))?;
        let (loss, context) = (launch.device_loss.clone(), creation.egui_ctx.clone());
        state.device.set_device_lost_callback(move |kind, reason| {
            _ = loss.set(format!("{kind:?}: {reason}"));
            context.request_repaint();
        });
        creation.egui_ctx.all_styles_mut(|style| {
            style.spacing.button_padding = egui::vec2(8.0, 3.0);
            style.spacing.interact_size.y = 21.0;
            style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        });
        // egui's dark theme is too dim to read all day.
        creation.egui_ctx.style_mut_of(egui::Theme::Dark, |style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(185)
        });
        let mut app = Self {
            preferences: launch.memory.as_deref().map(Preferences::load).unwrap_or_default(),
            launch,
            outliner: Default::default(),
            plot: Default::default(),
            earthworks: Default::default(),
            palette: Default::default(),
            asset_loader: Default::default(),
            autosave: Default::default(),
            queued: None,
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
        self.job.is_some()
            || self.autosave.is_writing()
            || self.asset_loader.is_working()
            || self.earthworks.is_measuring
            || self.editor.as_ref().is_some_and(|editor| !editor.live().is_idle() || editor.is_planning())
    }

    pub fn gpu(&self) -> &Gpu {
        self.viewport.gpu()
    }

    /// Where the 3D view is in the window.
    pub fn viewport_rect(&self) -> egui::Rect {
        self.viewport.rect
    }

    /// Where the selected road's points are in the profile plot.
    pub fn profile_handles(&self) -> &[egui::Pos2] {
        &self.plot.handles
    }

    fn rescue_work(&mut self) {
        if let Some((editor, folder)) = self.editor.as_ref().zip(self.recovery_folder()).filter(|_| !self.is_closing)
            && let Err(error) = self.autosave.rescue(editor, folder)
        {
            eprintln!("hilltown: unsaved work could not be kept: {error}");
        }
        self.is_closing = true;
    }

    fn recovery_folder(&self) -> Option<PathBuf> {
        Some(self.launch.memory.as_ref()?.join("recovery"))
    }

    fn change_preferences(&mut self, change: impl FnOnce(&mut Preferences)) {
        change(&mut self.preferences);
        if let Some(Err(error)) = self.launch.memory.as_ref().map(|folder| self.preferences.save(folder)) {
            self.notice = format!("This will not be remembered next time: {error}");
        }
    }

    fn side_panels(&mut self, ui: &mut egui::Ui) {
        // A job works on the scene as it was when the job began.
        let is_idle = self.job.is_none();
        egui::Panel::left("outliner").resizable(false).exact_size(200.0).show(ui, |ui| {
            self.editor
                .iter_mut()
                .for_each(|editor| _ = ui.add_enabled_ui(is_idle, |ui| self.outliner.show(ui, editor)));
        });
        egui::Panel::right("inspector").resizable(false).exact_size(276.0).show(ui, |ui| {
            let Some(editor) = &mut self.editor else { return };
            if !is_idle {
                ui.disable();
            }
            egui::Panel::bottom("problems")
                .frame(egui::Frame::NONE)
                .show(ui, |ui| panels::problems(ui, editor, &mut self.notice));
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.inspector(ui));
        });
    }

    /// Over the foot of the viewport, so that the picture does not jump when a road is selected.
    fn plot_panel(&mut self, ui: &egui::Ui) {
        let Some(editor) = self
            .editor
            .as_mut()
            .filter(|editor| self.job.is_none() && !(editor.is_mid_gesture() && editor.tool() == ToolKind::Select))
        else {
            return;
        };
        let Some(profile) = editor.profile() else { return };
        let (view, is_passive) = (self.viewport.rect, editor.is_mid_gesture());
        let size = egui::vec2(view.width(), (view.height() * 0.27).max(150.0));
        egui::Area::new(egui::Id::unique("plot"))
            .interactable(!is_passive)
            .fade_in(false)
            .fixed_pos(view.max - size)
            .show(ui.ctx(), |ui| {
                egui::Frame::NONE.fill(ui.visuals().panel_fill).inner_margin(egui::Margin::symmetric(8, 0)).show(
                    ui,
                    |ui| {
                        ui.set_width(size.x - 16.0);
                        ui.set_height(size.y);
                        self.plot.show(ui, editor, &profile);
                    },
                );
            });
    }

    fn waker(&self) -> impl Fn() + Send + Sync + 'static {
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

impl Drop for App {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.rescue_work();
        }
    }
}

impl eframe::App for App {
    // Cmd+Q on macOS, and logging out, end the program without asking the window.
    fn on_exit(&mut self) {
        self.rescue_work();
    }

    // Unlike `ui`, this also runs while the window is minimised, from where it can be closed too.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if self.launch.device_loss.get().is_some() {
            self.rescue_work();
            return context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        self.collect_job();
        if let Some((editor, folder)) = self.editor.as_ref().zip(self.recovery_folder()).filter(|_| !self.is_closing)
            && let Err(error) = self.autosave.update(context, editor, folder)
        {
            self.notice = format!("Autosave failed: {error}");
        }
        let would_lose_work = self.job.is_some() || self.editor.as_ref().is_some_and(Editor::has_unsaved_work);
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing && would_lose_work {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            context.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
            self.ask_then(Action::Quit);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.launch.device_loss.get().is_some() {
            return;
        }
        let is_blocked = self.dialog.is_some() || self.job.is_some();
        self.context.set_theme(if self.preferences.is_light { egui::Theme::Light } else { egui::Theme::Dark });
        widgets::use_units(&self.context, self.preferences.units);
        self.editor.iter_mut().for_each(|editor| editor.settings.units = self.preferences.units);
        self.handle_dropped_files();
        if !is_blocked {
            self.handle_keys();
        }
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_bar(ui));
        self.side_panels(ui);
        self.plot_panel(ui);
        // One drag of a value, or one typed entry, is one step.
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.editor.iter_mut().for_each(Editor::commit_staged);
        }
        self.update_assets();
        self.viewport.quality = self.preferences.quality;
        egui::CentralPanel::no_frame()
            .show(ui, |ui| self.viewport.show(ui, self.editor.as_mut(), &mut self.palette, is_blocked));
        self.show_dialog();
        self.update_window();
        // `logic` ran before this frame's edits, and must see them to start the autosave's clock.
        if self.editor.as_ref().is_some_and(|editor| self.autosave.has_missed(editor)) {
            self.context.request_repaint();
        }
    }
}
