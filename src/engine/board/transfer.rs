//! Many members at once: imports, which are all or nothing, and exports, which go a page at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::member_rows::{MEMBERS, read_entry};
use super::receipts::IdempotencyKey;
use super::sheet::{self, BoardSheet};
use super::state::{Board, BoardHead, MAX_MEMBERS};
use crate::engine::base::import::{Admission, Effect, Importable, Line, LineOf, Plan};
use crate::engine::base::{
    Code, Failure, Generation, Instant, Problem, Record, Step, StorageError, Subject, Table,
    Writes, after, under,
};
use crate::engine::protocol::{ScoreEntry, ScoreWrite, Scoring};

const EXPORTED_AT_ONCE: usize = 5_000;

/// What is left of an export.
#[derive(Debug)]
pub struct Export {
    generation: Generation,
    rest: ExportPosition,
}

#[derive(Debug)]
enum ExportPosition {
    ByRank(usize),
    ById(Range<String>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct ImportNotes {
    key: Option<IdempotencyKey>,
    /// The highest `reached` that the import has given out.
    reached: u64,
}

/// An import sets the score of every member in its file, and counts as one write.
impl Importable for Board {
    type Sheet = BoardSheet;
    type Notes = ImportNotes;

    const PREFIX: &str = MEMBERS;
    const LIMIT: usize = MAX_MEMBERS;

    fn describe_limit() -> String {
        format!("a board holds {MAX_MEMBERS} members")
    }

    fn lifetime(&self) -> u64 {
        self.listing.generation.0
    }

    fn count(&self) -> usize {
        self.head.members
    }

    fn check_space(&self, newcomers: usize) -> Result<(), Problem> {
        let members = self.head.members + newcomers;
        let detail =
            || format!("that would make {members} members, and a board holds {MAX_MEMBERS}");
        (members <= MAX_MEMBERS).then_some(()).ok_or_else(|| Code::LimitReached.because(detail()))
    }

    fn audited_size(&self) -> Value {
        json!({ "members": self.head.members, "revision": self.head.revision })
    }

    fn admit_import(
        &mut self,
        key: Option<(&str, &[u8])>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Admission<ImportNotes>, Failure> {
        let key = key.map(|(key, digest)| IdempotencyKey::with_digest(key, digest));
        Ok(match self.begin_write(key.as_ref(), table, now)? {
            Some(answer) => Admission::Repeat(answer),
            None => Admission::New(ImportNotes { key, reached: 0 }),
        })
    }

    fn begin_import(&mut self, table: &impl Table, now: Instant) -> Result<bool, StorageError> {
        self.is_importing = self.make_due_copies(table, now)?;
        Ok(self.is_importing)
    }

    fn effect(line: &LineOf<Self>, row: Option<&Record>) -> Result<Effect, StorageError> {
        Ok(effect_on(row.map(read_entry).transpose()?.as_ref(), line))
    }

    fn apply_batch(
        &mut self,
        lines: impl Iterator<Item = (LineOf<Self>, Option<Record>)>,
        plan: &mut Plan<Self>,
        table: &impl Table,
    ) -> Result<Writes, Failure> {
        let head = self.head;
        let mut writes = Writes::default();
        for (line, row) in lines {
            let before = row.as_ref().map(read_entry).transpose()?;
            plan.summary.count(effect_on(before.as_ref(), &line));
            let Line { id, values: (score, name, tie_break), .. } = line;
            let member = Subject::new(&id)
                .ok_or_else(|| StorageError::unreadable("~import/batch", "it names no member"))?;
            let write = ScoreWrite { member, name, scoring: Scoring::Set(score) };
            let reached = head.reached + tie_break.among(plan.lines);
            self.apply(write, reached, before.as_ref(), &mut writes, table)?;
        }
        // The head stays as it was until the import finishes.
        plan.notes.reached = plan.notes.reached.max(self.head.reached);
        self.head = head;
        // Rows that are written in the order of their keys share more pages of storage.
        writes.delete.sort_unstable();
        writes.put.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(writes)
    }

    fn finish_import(
        &mut self,
        plan: Plan<Self>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Value>, Failure> {
        let mut writes = Writes::default();
        self.is_importing = false;
        if plan.has_changed {
            self.head.members += plan.newcomers;
            self.head.reached = plan.notes.reached;
            self.publish(None, &mut writes);
        }
        let BoardHead { members, revision, .. } = self.head;
        let mut answer = plan.summary.answer(plan.lines, members);
        (answer["members"], answer["revision"]) = (json!(members), json!(revision));
        if let Some(key) = plan.notes.key {
            key.keep(&answer, revision, &mut writes, table, now)?;
        }
        Ok(Step::new(answer, writes))
    }
}

impl Board {
    /// Starts an export, in order of rank. A large live board goes by id instead, since a member
    /// could move across the break between two pages.
    pub fn begin_export(&self, now: Instant) -> Export {
        let is_stable =
            self.listing.settings.has_ended(now) || self.head.members < EXPORTED_AT_ONCE;
        let rest = if is_stable {
            ExportPosition::ByRank(0)
        } else {
            ExportPosition::ById(under(MEMBERS))
        };
        Export { generation: self.listing.generation, rest }
    }

    /// Writes the next page of an export, and says what is left after it.
    pub fn export(
        &self,
        Export { generation, rest }: Export,
        table: &impl Table,
    ) -> Result<(String, Option<Export>), Failure> {
        if generation != self.listing.generation {
            return Err(Problem::unknown_board().into());
        }
        let (lines, rest) = match rest {
            ExportPosition::ByRank(first) => {
                let end = first + EXPORTED_AT_ONCE;
                (self.ranked(first..end, table)?, ExportPosition::ByRank(end))
            }
            ExportPosition::ById(Range { start, end }) => {
                let rows = table.range(&start..&end, EXPORTED_AT_ONCE)?;
                let lines = rows.iter().map(|row| Ok(self.order(table)?.ranked(read_entry(row)?)));
                let start = rows.last().map_or(start, |last| after(&last.key));
                (lines.collect::<Result<Vec<_>, StorageError>>()?, ExportPosition::ById(start..end))
            }
        };
        let has_more = lines.len() == EXPORTED_AT_ONCE;
        Ok((sheet::write(lines), has_more.then_some(Export { generation, rest })))
    }
}

fn effect_on(
    before: Option<&ScoreEntry>,
    Line { values: (score, name, _), .. }: &LineOf<Board>,
) -> Effect {
    match before {
        None => Effect::Added,
        Some(entry) if entry.score == *score && (name.is_none() || *name == entry.name) => {
            Effect::Unchanged
        }
        Some(_) => Effect::Changed,
    }
}
