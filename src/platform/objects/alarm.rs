//! An object's alarm.

use std::cell::Cell;

use worker::{ScheduledTime, State, Storage};

use crate::engine::base::failure::Failure;
use crate::engine::base::storage::StorageError;
use crate::engine::base::time::Instant;
use crate::platform::log::OrLog;

pub struct Alarm {
    storage: Storage,
    /// What this instance has set. Setting an alarm costs a row, so it is not done needlessly.
    set_for: Cell<Option<Instant>>,
}

impl Alarm {
    pub fn new(state: &State) -> Self {
        Self { storage: state.storage(), set_for: Cell::new(None) }
    }

    /// Makes sure that it rings no later than `at`. Returns whether it had to be set.
    pub async fn ring_by(&self, at: Instant) -> Result<bool, StorageError> {
        if self.set_for.get().is_some_and(|set| set <= at) {
            return Ok(false);
        }
        self.set_for.set(Some(at));
        let time = ScheduledTime::new(js_sys::Date::new(&(at.0 as f64).into()));
        self.storage.set_alarm(time).await.inspect_err(|_| self.note_gone())?;
        Ok(true)
    }

    /// Notes that none is set any more: it has rung, or has been deleted.
    pub fn note_gone(&self) {
        self.set_for.set(None);
    }
}

/// What an alarm's handler returns. After a failure the runtime rings again, up to six times.
pub fn end_alarm(result: Result<(), Failure>) -> worker::Result<worker::Response> {
    result.or_log("running an alarm").ok_or("the alarm has failed")?;
    worker::Response::empty()
}
