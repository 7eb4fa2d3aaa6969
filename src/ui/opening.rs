//! The ways in which another scene or another terrain takes the place of the open one.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui;

use super::App;
use super::dialogs::Dialog;
use super::path_dialog::Purpose;
use super::terrain_dialog::TerrainDialog;
use crate::editor::Editor;
use crate::project::{self, Needs, Project, Recovery, Stamp};
use crate::scene::{Dem, Scene, TerrainSource};
use crate::{Progress, formats};

/// Something that ends the open scene.
#[derive(Clone)]
pub enum Action {
    New,
    Open,
    OpenFiles(Vec<PathBuf>),
    OpenSample(usize),
    Quit,
}

/// A scene that waits for its terrain.
#[derive(Clone)]
pub struct Opening {
    scene: Scene,
    path: Option<PathBuf>,
    /// The state of that file that the scene comes from.
    stamp: Option<Stamp>,
    /// Whether it differs from that file.
    is_altered: bool,
    /// The copy that it is recovered from.
    copy: Option<Arc<Recovery>>,
}

impl Opening {
    /// The open scene, to be given other terrain files.
    pub fn again(editor: &Editor) -> Self {
        Self {
            scene: editor.scene().clone(),
            path: editor.path().cloned(),
            stamp: editor.stamp,
            is_altered: true,
            copy: None,
        }
    }
}

/// Points a scene at other files. One file stands for all of a terrain's tiles that lie beside it.
fn relocated(mut scene: Scene, paths: Vec<PathBuf>) -> Scene {
    if let TerrainSource::Dem(dem) = &mut scene.terrain {
        let beside: Vec<PathBuf> =
            dem.files.iter().map(|file| paths[0].with_file_name(file.file_name().unwrap_or_default())).collect();
        let stands_for_all = paths.len() == 1 && beside.contains(&paths[0]) && beside.iter().all(|file| file.exists());
        dem.files = if stands_for_all { beside } else { paths };
    }
    scene
}

impl App {
    pub(super) fn open_first_scene(&mut self) {
        let abandoned =
            self.recovery_folder().iter().flat_map(|folder| Recovery::abandoned(folder)).map(Arc::new).collect();
        let welcome = self.launch.file.is_none().then(|| Dialog::Start(self.preferences.recent.clone()));
        self.queued = Dialog::recover(abandoned).or(welcome);
        match self.launch.file.as_ref().or(self.preferences.recent.first()).cloned() {
            Some(path) if formats::extension(&path) == "ron" => self.open_scene(path),
            Some(path) => self.start(
                |progress| Project::preview(vec![path], progress),
                |app, (project, needs)| match needs.has_open_questions() {
                    true => app.ask_about_terrain(project, needs, false),
                    false => app.adopt(project, None),
                },
            ),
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
            Action::OpenFiles(paths) => self.open(paths),
            Action::OpenSample(index) => self.start(
                move |progress| Project::sample(index, progress),
                |app, project| {
                    let viewpoint = project.scene.viewpoints.first().cloned();
                    app.adopt(project, None);
                    app.editor
                        .iter_mut()
                        .zip(&viewpoint)
                        .for_each(|(editor, viewpoint)| editor.camera.go_to(viewpoint));
                },
            ),
            Action::Quit => {
                self.is_closing = true;
                self.autosave.discard();
                self.context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    /// A scene, or the tiles of a DEM.
    pub(super) fn open(&mut self, paths: Vec<PathBuf>) {
        match paths.iter().find(|path| formats::extension(path) == "ron") {
            Some(path) => self.open_scene(path.clone()),
            None => self.preview_terrain(paths, false),
        }
    }

    fn open_scene(&mut self, path: PathBuf) {
        let read = move |_: &Progress| Ok((Stamp::of(&path), project::read_scene(&path)?, std::path::absolute(&path)?));
        self.start(read, |app, (stamp, scene, path)| {
            app.load(Opening { scene, path: Some(path), stamp, is_altered: false, copy: None })
        });
    }

    pub(super) fn recover(&mut self, copy: Arc<Recovery>) {
        let file = copy.path();
        self.start(
            move |_| project::read_scene(&file),
            |app, scene| {
                app.load(Opening {
                    scene,
                    path: copy.origin(),
                    stamp: copy.stamp(),
                    is_altered: true,
                    copy: Some(copy),
                })
            },
        );
    }

    pub(super) fn locate(&mut self, opening: Opening, terrain_files: Vec<PathBuf>) {
        self.load(Opening { scene: relocated(opening.scene, terrain_files), is_altered: true, ..opening });
    }

    /// Loads its terrain, or else asks where that has gone.
    fn load(&mut self, opening: Opening) {
        if let Some(missing) = opening.scene.terrain.files().iter().find(|file| !file.exists()).cloned() {
            return self.dialog = Some(Dialog::LacksTerrain(Purpose::Locate(Box::new(opening)), missing));
        }
        let (scene, name) = (opening.scene.clone(), opening.path.clone().unwrap_or("the scene".into()));
        self.start(
            move |progress| Project::load(scene, progress).map_err(|error| error.in_file(&name)),
            |app, project| app.finish_opening(opening, project),
        );
    }

    fn finish_opening(&mut self, Opening { path, stamp, is_altered, copy, .. }: Opening, project: Project) {
        self.adopt(project, path);
        self.editor.iter_mut().for_each(|editor| editor.stamp = stamp);
        self.editor.iter_mut().filter(|_| is_altered).for_each(Editor::mark_unsaved);
        copy.into_iter().for_each(|copy| self.autosave.adopt(copy));
    }

    /// If `replaces` is set, the DEM is to go under the open scene.
    pub(super) fn preview_terrain(&mut self, paths: Vec<PathBuf>, replaces: bool) {
        self.start(
            |progress| Project::preview(paths, progress),
            move |app, (project, needs)| app.ask_about_terrain(project, needs, replaces),
        );
    }

    fn ask_about_terrain(&mut self, project: Project, needs: Needs, replaces: bool) {
        self.dialog = Some(Dialog::Terrain(Box::new(TerrainDialog::new(&self.context, project, needs, replaces))));
    }

    /// Puts another DEM under the open scene, whose file stays as it is until it is saved.
    pub(super) fn refit_to(&mut self, dem: Dem) {
        let Some(editor) = &self.editor else { return };
        let old = Project { scene: editor.scene().clone(), terrain: editor.terrain().clone(), warnings: Vec::new() };
        let opening = Opening::again(editor);
        self.start(
            move |progress| old.with_terrain(Dem { checksum: None, ..dem }, progress),
            |app, (project, _)| app.finish_opening(opening, project),
        );
    }

    pub(super) fn adopt(&mut self, project: Project, path: Option<PathBuf>) {
        self.dialog =
            (!project.warnings.is_empty()).then(|| Dialog::Message("Check the terrain", project.warnings.join("\n")));
        let mut editor = Editor::new(project, path, self.viewport.size(), self.waker());
        editor.settings = self.editor.take().map(|old| old.settings).unwrap_or_default();
        self.editor = Some(editor);
        self.outliner = Default::default();
        self.earthworks = Default::default();
        self.asset_loader = Default::default();
        self.notice.clear();
        self.remember_scene();
    }

    pub(super) fn remember_scene(&mut self) {
        if let Some(path) = self.editor.as_ref().and_then(Editor::path).cloned() {
            self.change_preferences(|preferences| preferences.note_scene(&path));
        }
    }
}
