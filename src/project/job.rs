//! Long work on a thread of its own, with progress and a way to cancel it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver};

use crate::{Error, Progress, Result};

pub struct Job<T> {
    pub progress: Progress,
    result: Receiver<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    /// `on_end` is called from the job's thread once the result can be taken.
    pub fn start(
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        on_end: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (progress, (sender, result)) = (Progress::default(), mpsc::channel());
        let own = progress.clone();
        std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&own)))
                .unwrap_or_else(|panic| Err(Error::Invalid(describe(&*panic))));
            // Nobody listens if the job was dropped.
            if sender.send(outcome).is_ok() {
                on_end();
            }
        });
        Self { progress, result }
    }

    pub fn wait(self) -> Result<T> {
        self.result.recv().map_err(Error::invalid)?
    }

    pub fn take_result(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }
}

pub(super) fn describe(panic: &(dyn Any + Send)) -> String {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("Hilltown hit a bug; your scene is unharmed ({})", cause.unwrap_or("no details"))
}
