//! How far long work has come, and the request to stop it. Clones share their state.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Progress(Arc<State>);

#[derive(Default)]
struct State {
    label: Mutex<String>,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts a stage of `total` units; zero means that its length is unknown.
    pub fn begin(&self, label: impl Into<String>, total: usize) {
        *self.0.label.lock().expect("never poisoned") = label.into();
        self.0.done.store(0, Relaxed);
        self.0.total.store(total as u64, Relaxed);
    }

    /// Counts finished units, and fails once the work has been cancelled.
    pub fn advance(&self, units: usize) -> Result<()> {
        self.0.done.fetch_add(units as u64, Relaxed);
        if self.0.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn label(&self) -> String {
        self.0.label.lock().expect("never poisoned").clone()
    }

    pub fn fraction(&self) -> Option<f32> {
        let total = self.0.total.load(Relaxed);
        (total > 0).then(|| (self.0.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }
}
