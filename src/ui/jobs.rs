//! Long work that leaves the window alive. One job runs at a time, and the scene is not edited meanwhile.

use super::App;
use super::dialogs::Dialog;
use crate::project::Job;
use crate::scene::Scene;
use crate::{Error, Progress, Result};

/// What a finished job does on the UI's thread.
pub type Sequel = Box<dyn FnOnce(&mut App) + Send>;

impl App {
    /// `then` is not called if the work fails or is cancelled; the user is told instead.
    pub(super) fn start<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let sequel = |result: T| -> Sequel { Box::new(|app| then(app, result)) };
        self.job = Some(Job::start(|progress| work(progress).map(sequel), self.waker()));
    }

    pub(super) fn collect_job(&mut self) {
        let Some(result) = self.job.as_ref().and_then(Job::take_result) else { return };
        self.job = None;
        match result {
            Ok(sequel) => sequel(self),
            Err(Error::Cancelled) => self.notice = "Cancelled.".into(),
            Err(error) => self.tell("That did not work", error.to_string()),
        }
        self.after_saving = None;
    }

    /// Makes what a job worked out the next step.
    pub(super) fn commit(&mut self, name: impl Into<String>, scene: Scene) {
        if let Some(editor) = &mut self.editor {
            editor.edit(name, |own| *own = scene);
        }
    }

    pub(super) fn tell(&mut self, heading: &'static str, text: String) {
        self.dialog = Some(Dialog::Message(heading, text));
    }
}
