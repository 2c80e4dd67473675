//! An import that has been checked, and is applied a batch at a time. All that it knows is in storage.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::line::{Line, Sheet};
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::base::storage::durable::{Step, Stored};
use crate::engine::base::storage::table::{Record, StorageError, Table, Writes, under};
use crate::engine::base::time::Instant;

const PLAN: &str = "import";

/// No batch has this many chunks, and deleting them takes about as long as applying one.
pub(super) const MAX_CHUNKS: usize = 500;

/// State that takes imports. It must show nothing of one until [`Self::finish_import`].
pub trait Importable: Stored<Changes = Writes> {
    type Sheet: Sheet;

    /// What it needs to remember from one batch to the next.
    type Notes: Default + Serialize + DeserializeOwned;

    /// An id's row has this before the id in its key.
    const PREFIX: &str;

    /// The most ids that it holds.
    const LIMIT: usize;

    /// Says what that limit is, for a refusal.
    fn describe_limit() -> String;

    /// Returns a number that changes when it is reset, or deleted and made again. That ends any draft.
    fn lifetime(&self) -> u64;

    /// How many ids it holds.
    fn count(&self) -> usize;

    fn check_space(&self, newcomers: usize) -> Result<(), Problem>;

    /// The values that an import changes, for the audit log.
    fn audited_size(&self) -> Value;

    /// Decides whether to take a file that has arrived. `key` is its idempotency key, with the SHA-256 of its text.
    fn admit_import(
        &mut self,
        _key: Option<(&str, &[u8])>,
        _table: &impl Table,
        _now: Instant,
    ) -> Result<Admission<Self::Notes>, Failure> {
        Ok(Admission::New(Self::Notes::default()))
    }

    /// Returns true if the first batch may follow. Otherwise it has done a unit of the work that must come before.
    fn begin_import(&mut self, _table: &impl Table, _now: Instant) -> Result<bool, StorageError> {
        Ok(true)
    }

    /// Returns the rows to write for a batch. Each line comes with the row that its id has now.
    fn apply_batch(
        &mut self,
        lines: impl Iterator<Item = (Line<<Self::Sheet as Sheet>::Values>, Option<Record>)>,
        plan: &mut Plan<Self>,
        table: &impl Table,
    ) -> Result<Writes, Failure>;

    /// Makes the whole import take effect, and returns the answer to it.
    fn finish_import(
        &mut self,
        plan: Plan<Self>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Value>, Failure>;
}

pub enum Admission<Notes> {
    New(Notes),
    /// The same import has been made before, and had this answer.
    Repeat(Value),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename_all = "camelCase")]
pub struct Plan<S: Importable> {
    pub act: Act,
    pub lines: usize,
    /// The numbers of the batches that are left.
    pub(super) batches: Range<u32>,
    /// How many ids the batches so far have added.
    pub newcomers: usize,
    pub has_changed: bool,
    pub notes: S::Notes,
}

impl<S: Importable> Plan<S> {
    pub fn stored(table: &impl Table) -> Result<Option<Self>, StorageError> {
        table.get(PLAN)
    }

    pub(super) fn store(&self, writes: &mut Writes) {
        writes.set(PLAN, Some(self));
    }

    pub fn has_batches(&self) -> bool {
        !self.batches.is_empty()
    }

    /// Applies the next batch. The plan moves on in the same write, so no batch is applied twice.
    pub fn apply_next(mut self, state: &mut S, table: &impl Table) -> Result<Step<()>, Failure> {
        let keys = under(&batch_prefix(self.batches.start));
        let chunks = table.range(&keys.start..&keys.end, MAX_CHUNKS)?;
        let lines = chunks.iter().flat_map(|chunk| chunk.value.lines()).map(Line::from_text);
        let lines = lines.collect::<Option<Vec<_>>>().filter(|lines| !lines.is_empty());
        let lines =
            lines.ok_or_else(|| StorageError::unreadable(&keys.start, "it is missing or cut"))?;
        let rows = table.each(lines.iter().map(|line| [S::PREFIX, &line.id].concat()).collect())?;
        self.newcomers += rows.iter().filter(|row| row.is_none()).count();

        let mut writes = state.apply_batch(lines.into_iter().zip(rows), &mut self, table)?;
        self.has_changed |= !writes.is_empty();
        self.batches.start += 1;
        self.store(&mut writes);
        writes.delete.extend(chunks.into_iter().map(|chunk| chunk.key));
        Ok(Step::new((), writes))
    }

    /// Ends the import, after its last batch.
    pub fn finish(
        self,
        state: &mut S,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Value>, Failure> {
        let mut step = state.finish_import(self, table, now)?;
        step.changes.delete.push(PLAN.into());
        Ok(step)
    }
}

/// Whether an import has begun to be applied, and has not finished.
pub fn is_planned(table: &impl Table) -> Result<bool, StorageError> {
    Ok(table.row(PLAN)?.is_some())
}

/// Deletes some of the text that drafts have left behind, and returns whether there was any. No import may be under way.
pub fn sweep(table: &impl Table) -> Result<bool, StorageError> {
    let all = under("~import/");
    let delete = table.last_keys(&all.start..&all.end, MAX_CHUNKS)?;
    let writes = Writes { delete, ..Writes::default() };
    table.write(&writes)?;
    Ok(!writes.is_empty())
}

/// The keys of a batch's chunks start with this.
pub(super) fn batch_prefix(number: u32) -> String {
    format!("~import/batch/{number:07}/")
}
