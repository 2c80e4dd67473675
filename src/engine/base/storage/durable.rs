//! The one way in which an object keeps its state: load it, run a command, store what changed.
//!
//! The Room, the Board, the Notifier and the Directory are each a [`Stored`] inside a [`Durable`].

use serde_json::Value;

use super::table::{Migration, StorageError, Table, Writes, open_table};
use crate::engine::base::audit::{AuditEntry, differences};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::Instant;

/// The result of a command. The changes must be stored before anyone sees the reply.
#[derive(Debug)]
#[must_use]
pub struct Step<T, C = Writes> {
    pub reply: T,
    pub changes: C,
    /// The latest time at which the object's alarm should ring, if it needs one.
    pub wake_at: Option<Instant>,
}

impl<T> Step<T> {
    /// A step that asks for no alarm.
    pub fn new(reply: T, changes: Writes) -> Self {
        Self { reply, changes, wake_at: None }
    }
}

impl<T, C> Step<T, C> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Step<U, C> {
        Step { reply: change(self.reply), changes: self.changes, wake_at: self.wake_at }
    }
}

/// State that lives in an object's rows.
pub trait Stored: Sized {
    /// The type in which its commands describe what they have changed.
    type Changes;

    /// The steps that bring rows up to date from the first format. Only ever add to the end of the list.
    fn migrations<T: Table>() -> Vec<Migration<T>> {
        Vec::new()
    }

    /// Rebuilds it from its rows. `None` if they hold no such thing.
    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError>;

    /// The refusal for a caller when nothing is stored.
    fn missing() -> Problem;

    /// The rows to write for a command's changes.
    fn writes(&self, changes: Self::Changes) -> Writes;

    /// Stores a command's changes, all or none, and returns how many rows that wrote.
    fn store(&self, changes: Self::Changes, table: &impl Table) -> Result<u64, StorageError> {
        table.write(&self.writes(changes))
    }

    /// Is told how many rows each write cost, for objects that report that figure.
    fn count_rows_written(&mut self, _rows: u64) {}
}

/// A copy in memory of what is stored. It is loaded when first needed.
#[derive(Debug)]
pub struct Durable<S>(Option<S>);

impl<S> Default for Durable<S> {
    fn default() -> Self {
        Self(None)
    }
}

impl<S: Stored> Durable<S> {
    /// Returns the state, or `None` if nothing is stored. Any change that has to be stored goes through [`Self::run`].
    pub fn load(&mut self, table: &impl Table) -> Result<Option<&mut S>, StorageError> {
        if self.0.is_none() {
            open_table(table, &S::migrations())?;
            self.0 = S::restore(table)?;
        }
        Ok(self.0.as_mut())
    }

    /// Returns the state if it is in memory, and reads nothing.
    pub fn loaded(&self) -> Option<&S> {
        self.0.as_ref()
    }

    /// Starts from `new` if nothing is stored. The next command stores it.
    pub fn load_or(
        &mut self,
        table: &impl Table,
        new: impl FnOnce() -> S,
    ) -> Result<(), StorageError> {
        self.load(table)?;
        self.0.get_or_insert_with(new);
        Ok(())
    }

    /// Runs a command and stores its changes. Returns its reply, and when to wake.
    ///
    /// A command that refuses must have changed nothing that it has not stored. If storage fails,
    /// memory may be ahead of it, so the copy is forgotten and the next command loads it again.
    pub fn run<T>(
        &mut self,
        table: &impl Table,
        command: impl FnOnce(&mut S) -> Result<Step<T, S::Changes>, Failure>,
    ) -> Result<(T, Option<Instant>), Failure> {
        let state = self.load(table)?.ok_or_else(S::missing)?;
        let done = command(state).and_then(|Step { reply, changes, wake_at }| {
            let rows = state.store(changes, table)?;
            state.count_rows_written(rows);
            Ok((reply, wake_at))
        });
        if let Err(Failure::Storage(_)) = done {
            self.forget();
        }
        done
    }

    /// Like [`Self::run`], for an operator's action, whose audit entry is stored with its changes.
    ///
    /// `watch` returns the values that the action may change. If they are unchanged, as after a repeat or a refusal, no
    /// entry is stored. If `watch` returns null, an action that succeeds always gets an entry.
    pub fn run_audited<T>(
        &mut self,
        table: &impl Table,
        mut entry: AuditEntry,
        watch: impl Fn(&S) -> Result<Value, Failure>,
        command: impl FnOnce(&mut S) -> Result<Step<T, S::Changes>, Failure>,
    ) -> Result<(T, Option<Instant>), Failure> {
        let before = watch(self.load(table)?.ok_or_else(S::missing)?)?;
        let done = table.atomically(|| {
            let done = match self.run(table, command) {
                // A refusal must not roll the transaction back: whatever the command stored first has to stay.
                Err(refusal @ Failure::Refused(_)) => return Ok(Err(refusal)),
                done => done?,
            };
            entry.changes =
                differences(&before, &watch(self.load(table)?.ok_or_else(S::missing)?)?);
            if before.is_null() || !entry.changes.is_empty() {
                let mut writes = Writes::default();
                writes.set(entry.unsent_key(), Some(&entry));
                table.write(&writes)?;
            }
            Ok(Ok(done))
        });
        done.inspect_err(|_: &Failure| self.forget())?
    }

    pub fn forget(&mut self) {
        self.0 = None;
    }
}
