//! Asks for a file, and saves, packs, imports or exports the open scene with it.

use std::path::{Path, PathBuf};

use super::App;
use super::dialogs::Dialog;
use super::path_dialog::{PathDialog, Purpose};
use crate::editor::Editor;
use crate::formats::ImportOptions;
use crate::project::{self, ExportFormat, ExportOptions, Exported, Imported};
use crate::scene::{ExportSettings, Scene};
use crate::{Progress, Result};

impl App {
    pub(super) fn choose_path(&mut self, purpose: Purpose) {
        let known = self.editor.as_ref().and_then(|editor| editor.path().or(editor.scene().terrain.files().first()));
        let folder = known.and_then(|path| path.parent()).map(Path::to_owned).or_else(|| std::env::current_dir().ok());
        let (folder, name) = (folder.unwrap_or_default(), self.scene_name());
        self.dialog =
            Some(Dialog::Path(PathDialog::new(purpose, folder, &name, self.launch.system_dialogs, self.waker())));
    }

    /// `paths` holds at least one.
    pub(super) fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        self.editor.iter_mut().for_each(Editor::commit_staged);
        let first = paths[0].clone();
        match purpose {
            Purpose::Open => self.open(paths),
            Purpose::Replace => self.preview_terrain(paths, true),
            Purpose::Locate(opening) => self.locate(*opening, paths),
            Purpose::Save => self.save_as(first),
            Purpose::Pack => self.pack(first),
            Purpose::Import(options) => self.import(paths, options),
            Purpose::Export(_, options) => self.export(paths, options),
            Purpose::Other(request) => (request.then)(self, first),
        }
    }

    pub(super) fn save(&mut self) {
        match self.editor.as_ref().and_then(Editor::path) {
            Some(path) => self.use_paths(Purpose::Save, vec![path.clone()]),
            None => self.choose_path(Purpose::Save),
        }
    }

    fn save_as(&mut self, path: PathBuf) {
        let Some(editor) = &self.editor else { return };
        let (scene, has_rival) = (editor.scene().clone(), editor.has_rival(&path));
        let save = move |progress: &Progress| {
            progress.begin("Saving", 0);
            let backup = match has_rival {
                true => project::save_with_backup(&scene, &path)?,
                false => project::save(&scene, &path).map(|()| None)?,
            };
            Ok((scene, path, backup))
        };
        self.start(save, |app, (scene, path, backup)| app.report_saved(scene, path, backup));
    }

    /// `backup` holds what someone else had saved there.
    fn report_saved(&mut self, scene: Scene, path: PathBuf, backup: Option<PathBuf>) {
        self.notice = format!("Saved {}", path.display());
        self.editor.iter_mut().for_each(|editor| editor.mark_saved(scene.clone(), path.clone()));
        self.remember_scene();
        if let Some(backup) = backup {
            let cause = "Your scene is saved. Another program or editor had changed the file since you opened it";
            self.tell("The file had changed", format!("{cause}; that version is kept as {}.", backup.display()));
        } else if let Some(action) = self.after_saving.take() {
            self.perform(action);
        }
    }

    fn pack(&mut self, path: PathBuf) {
        let Some(scene) = self.editor.as_ref().map(|editor| editor.scene().clone()) else { return };
        let pack = move |progress: &Progress| {
            progress.begin("Packing", 0);
            project::pack(&scene, &path).map(|()| format!("{} and its files are in one folder.", path.display()))
        };
        self.start(pack, |app, text| app.tell("Packed", text));
    }

    fn import(&mut self, paths: Vec<PathBuf>, options: ImportOptions) {
        let Some(editor) = &self.editor else { return };
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let (mut scene, terrain, step) = (editor.scene().clone(), editor.terrain().clone(), name(&paths[0]));
        let read = move |progress: &Progress| {
            let report = |path: &PathBuf| {
                let report = Imported::read(path, &terrain, options.clone(), progress)?.add_to(&mut scene);
                Ok(format!("{}: {report}", name(path)))
            };
            let reports: Vec<String> = paths.iter().map(report).collect::<Result<_>>()?;
            Ok((scene, reports))
        };
        self.start(read, move |app, (scene, reports)| {
            app.commit(format!("Import {step}"), scene);
            app.tell("Imported", reports.join("\n\n"));
        });
    }

    pub(super) fn export_again(&mut self) {
        let saved = self.editor.as_ref().and_then(|editor| editor.scene().export.clone());
        match saved.and_then(|saved| Some((ExportFormat::of(saved.files.first()?).ok()?, saved))) {
            Some((format, ExportSettings { files, options, .. })) => {
                self.use_paths(Purpose::Export(format, options), files)
            }
            None => self.dialog = self.editor.as_ref().map(Dialog::export),
        }
    }

    fn export(&mut self, paths: Vec<PathBuf>, options: ExportOptions) {
        let Some(editor) = &self.editor else { return };
        let (scene, settled) = (editor.scene().clone(), editor.frame().settled.clone());
        self.start(
            move |progress| settled.or_rebuilt(&scene).export(&paths, options, progress),
            |app, Exported { lines, warnings, settings }| {
                app.editor.iter_mut().for_each(|editor| editor.amend(|scene| scene.export = Some(settings.clone())));
                let warnings = warnings.iter().map(|warning| format!("Warning: {warning}"));
                app.tell("Exported", warnings.chain(lines).collect::<Vec<_>>().join("\n"));
            },
        );
    }
}
