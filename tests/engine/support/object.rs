//! What the platform gives an object: a table, an alarm and a clock.

use std::collections::BTreeMap;

use anteroom::engine::base::{Durable, Failure, Instant, MemoryTable, Problem, Step, Stored};

use crate::support::START;

pub struct Object<S> {
    state: Durable<S>,
    pub table: MemoryTable,
    pub now: Instant,
    pub alarm: Option<Instant>,
}

impl<S: Stored> Object<S> {
    pub fn from_rows(rows: BTreeMap<String, String>, now: Instant) -> Self {
        Self { state: Durable::default(), table: rows.into(), now, alarm: None }
    }

    pub fn starting_as(state: S) -> Self {
        let mut object = Self::from_rows(BTreeMap::new(), START);
        object.state.load_or(&object.table, || state).unwrap();
        object
    }

    pub fn rows(&self) -> BTreeMap<String, String> {
        self.table.rows.borrow().clone()
    }

    /// It comes back with only what it stored.
    pub fn restart(&mut self) {
        self.state.forget();
    }

    pub fn read<T>(&mut self, query: impl FnOnce(&mut S, &MemoryTable, Instant) -> T) -> T {
        query(self.state.load(&self.table).unwrap().unwrap(), &self.table, self.now)
    }

    pub fn run<T>(
        &mut self,
        command: impl FnOnce(&mut S, &MemoryTable, Instant) -> Result<Step<T, S::Changes>, Failure>,
    ) -> Result<T, Problem> {
        let done = self.state.run(&self.table, |state| command(state, &self.table, self.now));
        let (reply, wake_at) = done.map_err(|failure| failure.to_problem())?;
        self.alarm = self.alarm.into_iter().chain(wake_at).min();
        Ok(reply)
    }
}
