//! Asks for files through the desktop's dialog, and lets a path be typed where there is none.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui;

use super::widgets::{self, Answer};
use crate::formats::{self, ImportOptions};
use crate::project::{ExportFormat, ExportOptions, Job};

/// rfd gives the same answer for a cancelled dialog and for a desktop without one. Nobody cancels this fast.
const NEVER_SHOWN: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub enum Purpose {
    Open,
    Save,
    Pack,
    /// A scene's terrain.
    Locate(Box<super::opening::Opening>),
    /// The DEM to put under the open scene.
    Replace,
    Import(ImportOptions),
    Export(ExportFormat, ExportOptions),
    Other(FileRequest),
}

/// One file to read or write, and what to do with it.
#[derive(Clone, Copy)]
pub struct FileRequest {
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    pub writes: bool,
    pub then: fn(&mut super::App, PathBuf),
}

impl Purpose {
    fn describe(&self) -> (&'static str, &'static str, Vec<&'static str>) {
        match self {
            Self::Open => ("Open a scene or a DEM", "Open", [&["ron"][..], &formats::DEM_EXTENSIONS].concat()),
            Self::Save => ("Save the scene", "Save", vec!["ron"]),
            Self::Pack => ("Pack the scene and its terrain into a folder", "Pack", vec!["ron"]),
            Self::Locate(..) => ("Locate the scene's terrain", "Locate", formats::DEM_EXTENSIONS.to_vec()),
            Self::Replace => ("Replace the scene's terrain", "Open", formats::DEM_EXTENSIONS.to_vec()),
            Self::Import(_) => ("Import roads and buildings", "Import", formats::FEATURE_EXTENSIONS.to_vec()),
            Self::Other(request) => {
                (request.title, if request.writes { "Save" } else { "Open" }, request.extensions.to_vec())
            }
            Self::Export(ExportFormat::Level, _) => ("Export to a folder", "Export", Vec::new()),
            Self::Export(format, _) => ("Export to a file", "Export", format.extensions().to_vec()),
        }
    }

    fn is_folder(&self) -> bool {
        matches!(self, Self::Export(ExportFormat::Level, _))
    }

    fn writes(&self) -> bool {
        matches!(self, Self::Save | Self::Pack | Self::Export(..) | Self::Other(FileRequest { writes: true, .. }))
    }
}

pub struct PathDialog {
    pub purpose: Purpose,
    folder: PathBuf,
    text: String,
    system: Option<(Job<Vec<PathBuf>>, Instant)>,
    is_new: bool,
}

impl PathDialog {
    pub fn new(
        purpose: Purpose,
        folder: PathBuf,
        scene_name: &str,
        use_system: bool,
        on_answer: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (title, _, extensions) = purpose.describe();
        let name = match extensions.first() {
            _ if !purpose.writes() => String::new(),
            Some(extension) => format!("{scene_name}.{extension}"),
            None => format!("{}-level", scene_name.replace('.', "-")),
        };
        let system = use_system.then(|| {
            let both_cases: Vec<String> =
                extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]).collect();
            let dialog = rfd::AsyncFileDialog::new()
                .set_title(title)
                .set_directory(&folder)
                .add_filter(extensions.join(", "), &both_cases);
            // Some desktops want the dialog made on the UI's thread; only the waiting happens elsewhere.
            let job = if purpose.is_folder() {
                let answer = rfd::AsyncFileDialog::new().set_title(title).set_directory(&folder).pick_folder();
                Job::start(|_| Ok(pollster::block_on(answer).iter().map(PathBuf::from).collect()), on_answer)
            } else if purpose.writes() {
                let answer = dialog.set_file_name(&name).save_file();
                Job::start(|_| Ok(pollster::block_on(answer).iter().map(PathBuf::from).collect()), on_answer)
            } else {
                let answer = dialog.pick_files();
                Job::start(|_| Ok(pollster::block_on(answer).iter().flatten().map(PathBuf::from).collect()), on_answer)
            };
            (job, Instant::now())
        });
        Self { purpose, text: folder.join(name).display().to_string(), folder, system, is_new: true }
    }

    /// A file to write gets its extension if it has another or none.
    fn completed(&self, path: PathBuf) -> PathBuf {
        let extensions = self.purpose.describe().2;
        if self.purpose.writes()
            && !self.purpose.is_folder()
            && !extensions.contains(&formats::extension(&path).as_str())
        {
            path.with_added_extension(extensions[0])
        } else {
            path
        }
    }

    fn would_replace(&self, path: &Path) -> bool {
        self.purpose.writes() && path.read_dir().map_or(path.exists(), |mut entries| entries.next().is_some())
    }

    fn typed(&self) -> PathBuf {
        let text = self.text.trim().trim_matches('"');
        let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| self.folder.join(text))
    }

    pub fn show(&mut self, ui: &mut egui::Ui) -> Answer<Vec<PathBuf>> {
        if let Some((paths, started)) =
            self.system.as_ref().and_then(|(job, started)| Some((job.take_result()?.unwrap_or_default(), *started)))
        {
            self.system = None;
            match paths.first().map(|path| self.completed(path.clone())) {
                // The desktop did not ask about replacing this other file, so we must.
                Some(completed)
                    if (completed != paths[0] || self.purpose.is_folder()) && self.would_replace(&completed) =>
                {
                    self.text = completed.display().to_string()
                }
                Some(_) => return Answer::Yes(paths.into_iter().map(|path| self.completed(path)).collect()),
                None if started.elapsed() > NEVER_SHOWN => return Answer::No,
                None => {}
            }
        }
        let (title, verb, extensions) = self.purpose.describe();
        ui.heading(title);
        let prompt = ui.label(if self.system.is_some() { "Choose in the file dialog, or type a path" } else { "Path" });
        let field =
            ui.add(egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY)).labelled_by(prompt.id);
        if std::mem::take(&mut self.is_new) {
            field.request_focus();
        }
        let path = self.completed(self.typed());
        let is_ready = if self.purpose.writes() {
            (if self.purpose.is_folder() { !path.is_file() } else { !self.typed().is_dir() })
                && path.parent().is_some_and(|folder| folder.is_dir())
        } else {
            path.is_file()
        };
        let replaces = self.would_replace(&path);
        match (is_ready, replaces) {
            (true, true) if self.purpose.is_folder() => {
                ui.colored_label(ui.visuals().warn_fg_color, "Files of the same names in this folder are replaced.")
            }
            (true, false) if self.purpose.is_folder() => ui.weak("The folder is made if it is not there."),
            (true, true) => ui.colored_label(ui.visuals().warn_fg_color, "This file exists."),
            (false, _) if !self.typed().is_dir() => {
                ui.weak(if self.purpose.writes() { "There is no such folder." } else { "There is no such file." })
            }
            _ => ui.weak(format!("Files ending in .{}", extensions.join(", ."))),
        };
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        self.is_new = entered;
        match widgets::buttons(ui, if replaces { "Replace" } else { verb }, is_ready) {
            Answer::Open if entered && is_ready && !replaces => Answer::Yes(vec![path]),
            answer => answer.map(|()| vec![path]),
        }
    }
}
