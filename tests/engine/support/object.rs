//! What the platform gives an object: a table, an alarm and a clock.

use std::collections::BTreeMap;

use anteroom::engine::base::import::{self, Checked, Draft, Importable, Plan};
use anteroom::engine::base::{
    Act, Durable, Failure, Instant, MemoryTable, PIECE_BYTES, Piece, Problem, Step, Stored, Writes,
};
use serde_json::Value;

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

impl<S: Importable> Object<S> {
    pub fn import(&mut self, text: &str) -> Result<Value, Problem> {
        let answer = self.plan_import(text, PIECE_BYTES).and_then(|()| self.finish_import());
        while !import::is_planned(&self.table).unwrap() && import::sweep(&self.table) == Ok(true) {}
        answer
    }

    /// Reads a file in pieces of about `size` bytes, and checks it.
    pub fn plan_import(&mut self, mut text: &str, size: usize) -> Result<(), Problem> {
        let mut draft = self.read(|state, _, _| Draft::new(state, Act::default(), None));
        loop {
            let (first, rest) = text.split_at(text.ceil_char_boundary(size));
            let piece = Piece { text: first, has_bad_bytes: true, is_last: rest.is_empty() };
            self.run(|state, table, _| {
                Ok(Step::new(draft.read(piece, state, table)?, Writes::default()))
            })?;
            text = rest;
            if piece.is_last {
                break;
            }
        }
        while let Checked::Partly = self.run(|state, table, now| draft.check(state, table, now))? {}
        Ok(())
    }

    pub fn finish_import(&mut self) -> Result<Value, Problem> {
        loop {
            let plan = Plan::<S>::stored(&self.table).unwrap().unwrap();
            if !plan.has_batches() {
                return self.run(|state, table, now| plan.finish(state, table, now));
            }
            self.run(|state, table, _| plan.apply_next(state, table))?;
        }
    }
}
