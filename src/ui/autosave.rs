//! Copies unsaved work aside once the user pauses, and removes the copy once the work is safe.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui;

use crate::Result;
use crate::editor::Editor;
use crate::project::{Job, Recovery};
use crate::scene::Scene;

const PAUSE_SECONDS: f64 = 2.0;
/// Work that never pauses is copied this often.
const LONGEST_SECONDS: f64 = 30.0;

#[derive(Default)]
pub struct Autosave {
    copy: Option<Arc<Recovery>>,
    /// What the copy holds.
    copied: Option<Scene>,
    /// Work that it lacks, when that last changed, and when it first did.
    waiting: Option<(Scene, f64, f64)>,
    job: Option<Job<()>>,
    seen: Option<Scene>,
}

impl Autosave {
    /// Keeps a recovered copy as this editor's own, until its work is saved or given up.
    pub fn adopt(&mut self, copy: Arc<Recovery>) {
        self.discard();
        self.copy = Some(copy);
    }

    /// Whether [`Self::update`] has something new to look at.
    pub fn has_missed(&self, editor: &Editor) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen != editor.scene())
    }

    pub fn is_writing(&self) -> bool {
        self.job.is_some()
    }

    pub fn discard(&mut self) {
        // A write still under way would bring the copy back.
        self.job.take().map(Job::wait);
        self.copy.take().iter().for_each(|copy| copy.discard());
        (self.copied, self.waiting) = (None, None);
    }

    /// Copies unsaved work at once, as the editor is about to end without being asked to.
    pub fn rescue(&mut self, editor: &Editor, folder: PathBuf) -> Result<()> {
        self.job.take().map(Job::wait);
        if editor.has_unsaved_work() {
            self.copy_in(folder)?.write(editor.scene(), editor.path().map(PathBuf::as_path), editor.stamp)?;
        }
        Ok(())
    }

    fn copy_in(&mut self, folder: PathBuf) -> Result<Arc<Recovery>> {
        let copy = self.copy.take().map_or_else(|| Recovery::create(&folder).map(Arc::new), Ok)?;
        Ok(self.copy.insert(copy).clone())
    }

    pub fn update(&mut self, context: &egui::Context, editor: &Editor, folder: PathBuf) -> Result<()> {
        self.seen = Some(editor.scene().clone());
        if let Some(job) = &self.job {
            let Some(result) = job.take_result() else { return Ok(()) };
            self.job = None;
            result?;
        }
        if !editor.has_unsaved_work() {
            self.discard();
            return Ok(());
        }
        let (scene, now) = (editor.scene(), context.input(|input| input.time));
        if self.copied.as_ref() == Some(scene) {
            return Ok(());
        }
        let (changed, first) = self
            .waiting
            .take()
            .map_or((now, now), |(old, changed, first)| (if old == *scene { changed } else { now }, first));
        let wait = (changed + PAUSE_SECONDS).min(first + LONGEST_SECONDS) - now;
        if wait > 0.0 {
            self.waiting = Some((scene.clone(), changed, first));
            context.request_repaint_after(Duration::from_secs_f64(wait));
            return Ok(());
        }
        self.copied = Some(scene.clone());
        let (copy, scene, origin, context) =
            (self.copy_in(folder)?, scene.clone(), editor.path().cloned(), context.clone());
        let stamp = editor.stamp;
        self.job =
            Some(Job::start(move |_| copy.write(&scene, origin.as_deref(), stamp), move || context.request_repaint()));
        Ok(())
    }
}
