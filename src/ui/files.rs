//! Opening, saving, importing and exporting, each as a job that leaves the window alive.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui;

use super::App;
use super::dialogs::Dialog;
use super::path_dialog::{PathDialog, Purpose};
use super::terrain_dialog::TerrainDialog;
use crate::editor::Editor;
use crate::formats;
use crate::project::{self, ExportFormat, Exported, Imported, Job, Needs, Project, Recovery};
use crate::scene::{Dem, ExportSettings, Scene, TerrainSource};
use crate::{Error, Progress, Result};

/// Something that replaces the open scene.
#[derive(Clone)]
pub enum Action {
    New,
    Open,
    OpenFiles(Vec<PathBuf>),
    OpenSample(usize),
    Quit,
}

/// What a job comes back with.
pub enum Finished {
    Opened(Project, Option<PathBuf>),
    /// Opened, but not as its file has it: on another terrain, or from a copy left by a crash.
    Altered(Project, Option<PathBuf>, Option<Arc<Recovery>>),
    /// A scene, its path, and a file of its terrain that is gone.
    LacksTerrain(Scene, PathBuf, PathBuf),
    Previewed(Project, Needs),
    Saved(Scene, PathBuf),
    /// The scene with the features added, the step's name, and the report.
    Imported(Scene, String, String),
    /// A heading, and what was written.
    Written(&'static str, String),
    /// What to do with the result, on the UI's thread.
    Then(Box<dyn FnOnce(&mut App) + Send>),
}

fn open(paths: Vec<PathBuf>, progress: &Progress) -> Result<Finished> {
    match paths.iter().find(|path| formats::extension(path) == "ron") {
        Some(path) => {
            let (scene, path) = (project::read_scene(path)?, std::path::absolute(path)?);
            match scene.terrain.files().iter().find(|file| !file.exists()).cloned() {
                Some(missing) => Ok(Finished::LacksTerrain(scene, path, missing)),
                None => Ok(Finished::Opened(
                    Project::load(scene, progress).map_err(|error| error.in_file(&path))?,
                    Some(path),
                )),
            }
        }
        None => Project::preview(paths, progress).map(|(project, needs)| Finished::Previewed(project, needs)),
    }
}

/// Points a scene at other files. One file stands for all of a terrain's tiles that lie beside it.
fn relocated(mut scene: Scene, paths: Vec<PathBuf>) -> Scene {
    if let TerrainSource::Dem(dem) = &mut scene.terrain {
        let beside: Vec<PathBuf> =
            dem.files.iter().map(|file| paths[0].with_file_name(file.file_name().unwrap_or_default())).collect();
        dem.files = if paths.len() == 1 && beside.contains(&paths[0]) && beside.iter().all(|file| file.exists()) {
            beside
        } else {
            paths
        };
    }
    scene
}

impl App {
    pub(super) fn start(&mut self, work: impl FnOnce(&Progress) -> Result<Finished> + Send + 'static) {
        self.job = Some(Job::start(work, self.waker()));
    }

    pub(super) fn open_first_scene(&mut self) {
        let abandoned = self.recovery_folder().and_then(|folder| Recovery::abandoned(&folder));
        let welcome = self.launch.file.is_none().then(|| Dialog::Start(self.preferences.recent.clone()));
        self.queued = abandoned.map(|copy| Dialog::Recover(Arc::new(copy))).or(welcome);
        match self.launch.file.as_ref().or(self.preferences.recent.first()).cloned() {
            Some(path) => self.start(|progress| match open(vec![path], progress)? {
                Finished::Previewed(project, needs) if !needs.has_open_questions() => {
                    Ok(Finished::Opened(project, None))
                }
                other => Ok(other),
            }),
            None => self.perform(Action::OpenSample(0)),
        }
    }

    /// Asks about unsaved work first, if there is any.
    pub(super) fn ask_then(&mut self, action: Action) {
        if self.job.is_some() {
            self.notice = "Wait for the work in progress, or cancel it.".into();
        } else if self.editor.as_ref().is_some_and(Editor::has_unsaved_work) {
            self.dialog = Some(Dialog::Unsaved(action));
        } else {
            self.perform(action);
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::New => self.dialog = Some(Dialog::new_scene()),
            Action::Open => self.choose_path(Purpose::Open),
            Action::OpenFiles(paths) => self.use_paths(Purpose::Open, paths),
            Action::OpenSample(index) => {
                self.start(move |progress| Ok(Finished::Opened(Project::sample(index, progress)?, None)))
            }
            Action::Quit => {
                self.is_closing = true;
                self.autosave.discard();
                self.context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    pub(super) fn save(&mut self) {
        match self.editor.as_ref().and_then(Editor::path) {
            Some(path) => self.use_paths(Purpose::Save, vec![path.clone()]),
            None => self.choose_path(Purpose::Save),
        }
    }

    pub(super) fn export_again(&mut self) {
        let saved = self.editor.as_ref().and_then(|editor| editor.scene().export.clone());
        match saved.and_then(|saved| Some((ExportFormat::of(saved.files.first()?).ok()?, saved))) {
            Some((format, ExportSettings { files, options })) => {
                self.use_paths(Purpose::Export(format, options), files)
            }
            None => self.dialog = self.editor.as_ref().map(Dialog::export),
        }
    }

    pub(super) fn replace_terrain(&mut self) {
        self.choose_path(Purpose::Replace);
    }

    /// Puts another DEM under the open scene, whose file stays as it is until it is saved.
    pub(super) fn refit_to(&mut self, dem: Dem) {
        let Some(editor) = &self.editor else { return };
        let (old, path) = (
            Project { scene: editor.scene().clone(), terrain: editor.terrain().clone(), warnings: Vec::new() },
            editor.path().cloned(),
        );
        self.start(move |progress| {
            Ok(Finished::Altered(old.with_terrain(Dem { checksum: None, ..dem }, progress)?.0, path, None))
        });
    }

    fn ask_about_terrain(&mut self, project: Project, needs: Needs, replaces: bool) {
        self.dialog = Some(Dialog::Terrain(Box::new(TerrainDialog::new(&self.context, project, needs, replaces))));
    }

    fn report_export(&mut self, Exported { lines, warnings, settings }: Exported) {
        self.editor.iter_mut().for_each(|editor| editor.amend(|scene| scene.export = Some(settings.clone())));
        let warnings = warnings.iter().map(|warning| format!("Warning: {warning}"));
        self.dialog = Some(Dialog::Message("Exported", warnings.chain(lines).collect::<Vec<_>>().join("\n")));
    }

    pub(super) fn choose_path(&mut self, purpose: Purpose) {
        let known = self.editor.as_ref().and_then(|editor| editor.path().or(editor.scene().terrain.files().first()));
        let folder = known
            .and_then(|path| path.parent())
            .map(Path::to_owned)
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        self.dialog = Some(Dialog::Path(PathDialog::new(
            purpose,
            folder,
            &self.scene_name(),
            self.launch.system_dialogs,
            self.waker(),
        )));
    }

    /// `paths` holds at least one.
    pub(super) fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        if let Purpose::Other(request) = purpose {
            return (request.then)(self, paths[0].clone());
        }
        if let Purpose::Replace = purpose {
            return self.start(|progress| {
                let (project, needs) = Project::preview(paths, progress)?;
                Ok(Finished::Then(Box::new(|app| app.ask_about_terrain(project, needs, true))))
            });
        }
        if let Purpose::Locate(scene, path) = purpose {
            return self.start(|progress| {
                Ok(Finished::Altered(Project::load(relocated(*scene, paths), progress)?, path, None))
            });
        }
        let Some(editor) = self.editor.as_mut().filter(|_| !matches!(purpose, Purpose::Open)) else {
            return self.start(|progress| open(paths, progress));
        };
        editor.commit_staged();
        let (mut scene, terrain, settled) =
            (editor.scene().clone(), editor.terrain().clone(), editor.frame().settled.clone());
        self.start(move |progress| match purpose {
            Purpose::Pack => {
                progress.begin("Packing", 0);
                project::pack(&scene, &paths[0]).map(|()| {
                    Finished::Written("Packed", format!("{} and its terrain are in one folder.", paths[0].display()))
                })
            }
            Purpose::Open | Purpose::Locate(..) | Purpose::Replace | Purpose::Other(_) | Purpose::Save => {
                progress.begin("Saving", 0);
                project::save(&scene, &paths[0]).map(|()| Finished::Saved(scene, paths[0].clone()))
            }
            Purpose::Import(options) => {
                let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
                let report = |path| {
                    Ok(format!(
                        "{}: {}",
                        name(path),
                        Imported::read(path, &terrain, options.clone(), progress)?.add_to(&mut scene)
                    ))
                };
                let reports: Vec<String> = paths.iter().map(report).collect::<Result<_>>()?;
                Ok(Finished::Imported(scene, format!("Import {}", name(&paths[0])), reports.join("\n\n")))
            }
            Purpose::Export(_, options) => {
                let built = settled.or_rebuilt(&scene);
                built
                    .export(&paths, options, progress)
                    .map(|exported| Finished::Then(Box::new(|app| app.report_export(exported))))
            }
        });
    }

    pub(super) fn collect_job(&mut self) {
        let Some(result) = self.job.as_ref().and_then(Job::take_result) else { return };
        self.job = None;
        let after_saving = self.after_saving.take();
        match (result, &mut self.editor) {
            (Err(Error::Cancelled), _) => self.notice = "Cancelled.".into(),
            (Err(error), _) => self.dialog = Some(Dialog::Message("That did not work", error.to_string())),
            (Ok(Finished::Opened(project, path)), _) => self.adopt(project, path),
            (Ok(Finished::Previewed(project, needs)), _) => self.ask_about_terrain(project, needs, false),
            (Ok(Finished::Saved(scene, path)), Some(editor)) => {
                self.notice = format!("Saved {}", path.display());
                editor.mark_saved(scene, path);
                self.remember_scene();
                after_saving.into_iter().for_each(|action| self.perform(action));
            }
            (Ok(Finished::Imported(imported, name, report)), Some(editor)) => {
                editor.edit(name, |scene| *scene = imported);
                self.dialog = Some(Dialog::Message("Imported", report));
            }
            (Ok(Finished::Written(heading, text)), _) => self.dialog = Some(Dialog::Message(heading, text)),
            (Ok(Finished::LacksTerrain(scene, path, missing)), _) => {
                self.dialog = Some(Dialog::LacksTerrain(Purpose::Locate(Box::new(scene), Some(path)), missing))
            }
            (Ok(Finished::Altered(project, path, copy)), _) => {
                self.adopt(project, path);
                self.editor.iter_mut().for_each(Editor::mark_unsaved);
                copy.into_iter().for_each(|copy| self.autosave.adopt(copy));
            }
            (Ok(Finished::Then(step)), _) => step(self),
            (Ok(_), None) => {}
        }
    }

    pub(super) fn adopt(&mut self, project: Project, path: Option<PathBuf>) {
        self.dialog =
            (!project.warnings.is_empty()).then(|| Dialog::Message("Check the terrain", project.warnings.join("\n")));
        let mut editor = Editor::new(project, path, self.viewport.size(), self.waker());
        editor.settings = self.editor.take().map(|old| old.settings).unwrap_or_default();
        self.editor = Some(editor);
        self.outliner = Default::default();
        self.notice.clear();
        self.remember_scene();
    }

    fn remember_scene(&mut self) {
        if let Some(path) = self.editor.as_ref().and_then(Editor::path).cloned() {
            self.change_preferences(|preferences| preferences.note_scene(&path));
        }
    }
}
