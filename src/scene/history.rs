//! Undo and redo. A step is a whole scene, which shares all that the edit left alone.

use super::Scene;

struct Step {
    name: String,
    scene: Scene,
}

pub struct History {
    /// The first is the scene as it was opened.
    steps: Vec<Step>,
    current: usize,
}

impl History {
    pub fn new(scene: Scene) -> Self {
        Self { steps: vec![Step { name: String::new(), scene }], current: 0 }
    }

    pub fn scene(&self) -> &Scene {
        &self.steps[self.current].scene
    }

    /// Makes `scene` the current one, as one named step, unless nothing changed.
    pub fn commit(&mut self, name: impl Into<String>, scene: Scene) {
        if scene != *self.scene() {
            self.current += 1;
            self.steps.truncate(self.current);
            self.steps.push(Step { name: name.into(), scene });
        }
    }

    /// Changes every step alike, for what is kept in the scene but is no edit to undo.
    pub fn amend(&mut self, change: impl Fn(&mut Scene)) {
        self.steps.iter_mut().for_each(|step| change(&mut step.scene));
    }

    pub fn undo_name(&self) -> Option<&str> {
        (self.current > 0).then(|| self.steps[self.current].name.as_str())
    }

    pub fn redo_name(&self) -> Option<&str> {
        self.steps.get(self.current + 1).map(|step| step.name.as_str())
    }

    pub fn undo(&mut self) {
        self.current = self.current.saturating_sub(1);
    }

    pub fn redo(&mut self) {
        self.current = (self.current + 1).min(self.steps.len() - 1);
    }

    /// The name of each step, and how many of them are done.
    pub fn steps(&self) -> (impl ExactSizeIterator<Item = &str>, usize) {
        (self.steps[1..].iter().map(|step| step.name.as_str()), self.current)
    }

    /// Undoes or redoes until this many steps are done.
    pub fn go_to(&mut self, done: usize) {
        self.current = done.min(self.steps.len() - 1);
    }
}
