//! Keeps the ground and its level of detail up to date on a thread of its own, so that the UI never waits.
//!
//! Only the newest request counts: those that arrive during a rebuild replace each other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::Built;

use crate::lod::{Selection, Streamer, View};
use crate::scene::Scene;
use crate::surfaces::Solver;

/// How long detail streams in before what there is so far is shown.
const STREAMING_STEP: Duration = Duration::from_millis(25);

/// Solving more features than this takes long enough that the bare terrain is shown first.
const LARGE_SCENE: usize = 10_000;

#[derive(Clone, PartialEq)]
pub struct Request {
    pub scene: Scene,
    /// An unfinished edit to show instead.
    pub draft: Option<Scene>,
    pub view: View,
    pub max_error_px: f64,
    /// Whether to draw the natural ground instead.
    pub is_natural: bool,
}

#[derive(Clone)]
pub struct Frame {
    /// The scene without the draft. Tools aim at this, so that a preview cannot move the ground under the cursor.
    pub settled: Built,
    pub shown: Built,
    pub selection: Arc<Selection>,
}

struct State {
    request: Option<Request>,
    /// Counts requests, and tells which one `frame` answers.
    asked: u64,
    answered: u64,
    frame: Frame,
    fault: Option<String>,
    is_closed: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it is held")
    }
}

pub struct Live(Arc<Shared>);

impl Live {
    /// `on_frame` is called from the worker whenever there is a new frame.
    pub fn start(bare: Built, on_frame: impl Fn() + Send + 'static) -> Self {
        let frame = Frame { settled: bare.clone(), shown: bare, selection: Arc::default() };
        let state = State { request: None, asked: 0, answered: 0, frame: frame.clone(), fault: None, is_closed: false };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
        let worker = shared.clone();
        std::thread::spawn(move || serve(&worker, Worker::new(frame), on_frame));
        Self(shared)
    }

    /// Does nothing, and returns false, if it is the same as the last request.
    pub fn request(&self, request: Request) -> bool {
        let mut state = self.0.lock();
        let is_new = state.request.as_ref() != Some(&request);
        if is_new {
            (state.request, state.asked) = (Some(request), state.asked + 1);
            self.0.changed.notify_all();
        }
        is_new
    }

    /// The newest frame, after waiting up to `patience` for one that answers the last request.
    pub fn frame(&self, patience: Duration) -> Frame {
        let waited = self.0.changed.wait_timeout_while(self.0.lock(), patience, |state| state.answered != state.asked);
        waited.expect("nothing panics while it is held").0.frame.clone()
    }

    /// Whether the last request is answered in full detail.
    pub fn is_idle(&self) -> bool {
        self.0.lock().is_idle()
    }

    /// Blocks until it is idle.
    pub fn finish(&self) -> Frame {
        self.0
            .changed
            .wait_while(self.0.lock(), |state| !state.is_idle())
            .expect("nothing panics while it is held")
            .frame
            .clone()
    }

    /// Why the last request could not be answered, if a bug stopped it.
    pub fn fault(&self) -> Option<String> {
        self.0.lock().fault.clone()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl State {
    fn is_idle(&self) -> bool {
        self.answered == self.asked
            && (self.request.is_none() || self.fault.is_some() || self.frame.selection.is_complete)
    }
}

fn serve(shared: &Shared, mut worker: Worker, on_frame: impl Fn()) {
    loop {
        let state = shared
            .changed
            .wait_while(shared.lock(), |state| state.is_idle() && !state.is_closed)
            .expect("nothing panics while it is held");
        let (Some(request), asked, false) = (state.request.clone(), state.asked, state.is_closed) else { return };
        drop(state);
        let fault =
            catch_unwind(AssertUnwindSafe(|| worker.answer(&request))).err().map(|panic| super::job::describe(&*panic));
        if fault.is_some() {
            worker = Worker::new(worker.frame);
        }
        let mut state = shared.lock();
        let old = std::mem::replace(&mut state.frame, worker.frame.clone());
        (state.answered, state.fault) = (asked, fault);
        drop(state);
        shared.changed.notify_all();
        on_frame();
        drop(old);
    }
}

struct Worker {
    solver: Solver,
    streamer: Streamer,
    frame: Frame,
}

impl Worker {
    fn new(frame: Frame) -> Self {
        Self { solver: Solver::new(frame.shown.ground.terrain.clone()), streamer: Streamer::default(), frame }
    }

    fn build(&mut self, scene: &Scene) -> Built {
        let known = [&self.frame.shown, &self.frame.settled].into_iter().find(|built| built.scene == *scene);
        known.cloned().unwrap_or_else(|| Built {
            scene: scene.clone(),
            ground: self.frame.shown.ground.solved(&mut self.solver, scene),
        })
    }

    fn answer(&mut self, request: &Request) {
        if self.frame.selection.nodes.is_empty() && request.scene.len() > LARGE_SCENE {
            let selection = self.select(&self.frame.shown.clone(), request);
            return self.frame.selection = Arc::new(Selection { is_complete: false, ..selection });
        }
        let settled = self.build(&request.scene);
        let shown = request.draft.as_ref().map_or_else(|| settled.clone(), |draft| self.build(draft));
        let selection = Arc::new(self.select(&shown, request));
        self.frame = Frame { settled, shown, selection };
    }

    fn select(&mut self, built: &Built, request: &Request) -> Selection {
        let start = Instant::now();
        self.streamer.defers_shadows = request.draft.is_some();
        let natural = request.is_natural.then(|| built.ground.natural());
        self.streamer.select(natural.as_ref().unwrap_or(&built.ground), &request.view, request.max_error_px, || {
            start.elapsed() < STREAMING_STEP
        })
    }
}
