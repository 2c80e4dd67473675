//! What every object that stores something is built on: its state, its table and its alarm.

use std::cell::RefCell;

use worker::State;

use super::alarm::Alarm;
use super::sql_table::SqlTable;
use crate::engine::base::durable::{Durable, Step, Stored};
use crate::engine::base::failure::Failure;
use crate::engine::base::storage::StorageError;
use crate::engine::base::time::Instant;
use crate::platform::runtime::now;

pub struct Store<S> {
    pub table: SqlTable,
    pub alarm: Alarm,
    state: RefCell<Durable<S>>,
}

impl<S: Stored> Store<S> {
    pub fn new(state: &State) -> Self {
        Self {
            table: SqlTable::new(state.storage()),
            alarm: Alarm::new(state),
            state: RefCell::default(),
        }
    }

    /// Looks at the state, or changes what is not stored of it. `None` if nothing is stored.
    pub fn peek<T>(&self, look: impl FnOnce(&mut S) -> T) -> Result<Option<T>, StorageError> {
        Ok(self.state.borrow_mut().load(&self.table)?.map(look))
    }

    /// Runs a command that stores nothing. It is refused if nothing is stored.
    pub fn read<T>(
        &self,
        query: impl FnOnce(&mut S, &SqlTable, Instant) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.peek(|state| query(state, &self.table, now()))?.ok_or_else(S::missing)?
    }

    /// Starts from `new` if nothing is stored. The next command stores it.
    pub fn or_start(&self, new: impl FnOnce() -> S) -> Result<&Self, StorageError> {
        self.state.borrow_mut().load_or(&self.table, new).map(|()| self)
    }

    /// Runs a command, stores its changes, and sets the alarm that it asks for.
    pub async fn run<T>(
        &self,
        command: impl FnOnce(&mut S, &SqlTable, Instant) -> Result<Step<T, S::Changes>, Failure>,
    ) -> Result<T, Failure> {
        let (reply, wake_at) =
            self.state.borrow_mut().run(&self.table, |state| command(state, &self.table, now()))?;
        if let Some(at) = wake_at
            && self.alarm.ring_by(at).await?
        {
            self.peek(|state| state.count_rows_written(1))?;
        }
        Ok(reply)
    }

    /// Deletes everything, if anything is stored and `is_obsolete` says so. Returns whether it did.
    pub async fn delete_if(
        &self,
        is_obsolete: impl FnOnce(&mut S) -> bool,
    ) -> Result<bool, StorageError> {
        let deletes = self.peek(is_obsolete)? == Some(true);
        if deletes {
            self.state.borrow_mut().forget();
            self.alarm.note_gone();
            self.table.destroy().await?;
        }
        Ok(deletes)
    }
}
