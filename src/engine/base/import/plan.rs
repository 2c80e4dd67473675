//! An import that has been checked, and is applied a batch at a time. All that it knows is in storage.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::line::{Line, Sheet};
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::input::sheet::Layout;
use crate::engine::base::problem::Problem;
use crate::engine::base::storage::durable::{Step, Stored};
use crate::engine::base::storage::table::{Record, StorageError, Table, Writes, under};
use crate::engine::base::time::Instant;

const PLAN: &str = "import";

/// No batch has this many chunks, and deleting them takes about as long as applying one.
pub(super) const MAX_CHUNKS: usize = 500;

/// A line of a file that `S` imports.
pub type LineOf<S> = Line<<<S as Importable>::Sheet as Sheet>::Values>;

/// What an import does with one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Added,
    Changed,
    Unchanged,
    /// The line gives a code no uses.
    Revoked,
    /// It gives uses to a code that an earlier file gave none.
    Restored,
    /// It is ignored, because its code is revoked and the line may not undo that.
    StillRevoked,
}

/// What has been made of a file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub(super) layout: Layout,
    /// How many lines have had each effect.
    rows: BTreeMap<Effect, usize>,
}

impl Summary {
    pub fn count(&mut self, effect: Effect) {
        *self.rows.entry(effect).or_default() += 1;
    }

    /// Returns the answer to an import of this many lines, after which there are `total` ids.
    pub fn answer(&self, lines: usize, total: usize) -> Value {
        let mut answer = json!(self);
        answer["imported"] = lines.into();
        answer["total"] = total.into();
        answer
    }
}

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

    /// Returns another id under which a line's row may be stored. A row with that id is preferred.
    fn other_id(_line: &LineOf<Self>) -> Option<String> {
        None
    }

    /// Says what a line would do, given the row that its id has now.
    fn effect(line: &LineOf<Self>, row: Option<&Record>) -> Result<Effect, StorageError>;

    /// Returns the rows to write for a batch. Each line comes with the row that its id has now.
    fn apply_batch(
        &mut self,
        lines: impl Iterator<Item = (LineOf<Self>, Option<Record>)>,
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
    #[serde(default)]
    pub summary: Summary,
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
        let (lines, rows) =
            with_rows::<S>(chunks.iter().flat_map(|chunk| chunk.value.lines()), table)?;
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

/// Some lines, and the row that each one's id has now.
type Batch<S> = (Vec<LineOf<S>>, Vec<Option<Record>>);

/// Reads a batch from its text, and looks its ids up.
pub(super) fn with_rows<'a, S: Importable>(
    text: impl Iterator<Item = &'a str>,
    table: &impl Table,
) -> Result<Batch<S>, StorageError> {
    let lines =
        text.map(Line::from_text).collect::<Option<Vec<_>>>().filter(|lines| !lines.is_empty());
    let lines =
        lines.ok_or_else(|| StorageError::unreadable("~import/batch", "it is missing or cut"))?;
    let key = |id: &str| [S::PREFIX, id].concat();
    let mut rows = table.each(lines.iter().map(|line| key(&line.id)).collect())?;
    for (line, row) in lines.iter().zip(&mut rows) {
        if let Some(id) = S::other_id(line) {
            *row = table.row(&key(&id))?.or(row.take());
        }
    }
    Ok((lines, rows))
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
