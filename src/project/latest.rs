//! The answer to a question that keeps changing, worked out in the background.

use std::sync::Arc;

use super::Job;
use crate::{Error, Progress, Result};

/// Called from another thread when there is something new to show.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// One job runs at a time. A new question cancels it, and starts once it has stopped.
pub struct Latest<Question, Answer> {
    running: Option<(Question, Job<Answer>)>,
    answered: Option<(Question, Result<Answer>)>,
    is_current: bool,
}

impl<Question, Answer> Default for Latest<Question, Answer> {
    fn default() -> Self {
        Self { running: None, answered: None, is_current: true }
    }
}

impl<Question, Answer> Drop for Latest<Question, Answer> {
    fn drop(&mut self) {
        self.running.iter().for_each(|(_, job)| job.progress.cancel());
    }
}

impl<Question: Clone + PartialEq + Send + 'static, Answer: Send + 'static> Latest<Question, Answer> {
    /// Call it every frame. Returns whether another answer has arrived.
    pub fn ask(
        &mut self,
        question: Question,
        waker: &Waker,
        work: impl FnOnce(Question, &Progress) -> Result<Answer> + Send + 'static,
    ) -> bool {
        let result = self.running.as_ref().and_then(|(_, job)| job.take_result());
        let ended = self.running.take_if(|_| result.is_some()).map(|(asked, _)| asked);
        let arrived = ended.zip(result).filter(|(_, result)| !matches!(result, Err(Error::Cancelled)));
        let has_arrived = arrived.is_some();
        self.answered = arrived.or(self.answered.take());
        self.is_current = self.answered.as_ref().is_some_and(|(asked, _)| *asked == question);
        match &self.running {
            Some((asked, job)) if *asked != question => job.progress.cancel(),
            None if !self.is_current => {
                let (own, waker) = (question.clone(), waker.clone());
                self.running = Some((question, Job::start(move |progress| work(own, progress), move || waker())));
            }
            _ => {}
        }
        has_arrived
    }

    /// The newest answer, which may be to an earlier question.
    pub fn answer(&self) -> Option<&Result<Answer>> {
        self.answered.as_ref().map(|(_, answer)| answer)
    }

    /// Whether the last question is still open.
    pub fn is_working(&self) -> bool {
        !self.is_current
    }
}
