//! Adds up where a cut's time goes, if anyone asked.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The default is off, and never reads the clock.
#[derive(Debug, Default)]
pub(super) struct Stopwatch(Option<Mutex<Vec<(&'static str, Duration)>>>);

impl Stopwatch {
    pub fn on() -> Self {
        Self(Some(Mutex::default()))
    }

    fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn time<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = self.is_on().then(Instant::now);
        let output = work();
        start.inspect(|start| self.add(stage, start.elapsed()));
        output
    }

    pub fn add(&self, stage: &'static str, time: Duration) {
        let Some(stages) = &self.0 else { return };
        let mut stages = stages.lock().unwrap_or_else(PoisonError::into_inner);
        match stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => stages.push((stage, time)),
        }
    }

    pub fn stages(&self) -> Vec<(&'static str, Duration)> {
        self.0.as_ref().map_or_else(Vec::new, |stages| stages.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}
