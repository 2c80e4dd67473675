//! Many members at once: imports, which are all or nothing, and exports, which go a page at a time.

use std::ops::Range;

use serde_json::{Value, json};

use super::member_rows::{MEMBERS, load_entries, read_entry};
use super::receipts::IdempotencyKey;
use super::sheet::{self, ImportRow, Sheet};
use super::state::{Board, BoardHead, MAX_MEMBERS};
use crate::engine::base::{
    Failure, Generation, Instant, Problem, Step, StorageError, Table, Upload, Writes, after,
    count_distinct, under,
};
use crate::engine::protocol::{ScoreEntry, ScoreWrite, Scoring};

/// An import writes this many rows together, sorted, so that each page of storage is rewritten less often.
const IMPORTED_AT_ONCE: usize = 20_000;
/// This bounds such a batch where ids and names are long.
const BATCH_BYTES: usize = 1 << 20;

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

impl Board {
    /// Sets the score of every member in a CSV file. The file is read twice, so that nothing is written
    /// until all of it is known to be good.
    pub fn import(
        &mut self,
        upload: Upload,
        key: Option<&str>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Value>, Failure> {
        let key = key.map(|key| IdempotencyKey::new(key, upload.text));
        if let Some(answer) = self.begin_write(key.as_ref(), table, now)? {
            return Ok(Step::new(answer, Writes::default()));
        }
        let sheet = Sheet::open(upload)?;
        let ids =
            || sheet.lines().map(|line| line.map(|line| (line.row, line.member.as_str().into())));
        let imported = count_distinct(
            ids,
            "member",
            (MAX_MEMBERS, &format!("a board holds {MAX_MEMBERS} members")),
        )?;
        if self.head.members + imported > MAX_MEMBERS {
            self.check_space(count_newcomers(&sheet, table)?)?;
        }
        table.atomically(|| {
            let mut writes = Writes::default();
            if self.store_scores(&sheet, table)? {
                self.publish(None, &mut writes);
            }
            let BoardHead { members, revision, .. } = self.head;
            let answer = json!({ "imported": imported, "members": members, "revision": revision });
            if let Some(key) = key {
                key.keep(&answer, revision, &mut writes, table, now)?;
            }
            self.store_part(&writes, table)?;
            Ok(Step::new(answer, Writes::default()))
        })
    }

    /// Stores every row of the sheet, and returns whether any score or name has changed.
    fn store_scores(&mut self, sheet: &Sheet, table: &impl Table) -> Result<bool, Failure> {
        let mut has_changed = false;
        let reached_before = self.head.reached;
        let mut positions = sheet.order_of_ties().into_iter().flatten();
        in_batches(sheet, table, |batch| {
            let mut writes = Writes::default();
            for (ImportRow { member, name, score, .. }, before) in batch {
                let write = ScoreWrite { member, name, scoring: Scoring::Set(score) };
                let reached = match positions.next() {
                    Some(position) => reached_before + u64::from(position),
                    None => self.head.reached + 1,
                };
                self.apply(write, reached, before.as_ref(), &mut writes, table)?;
            }
            has_changed |= !writes.is_empty();
            writes.delete.sort_unstable();
            writes.put.sort_unstable_by(|a, b| a.key.cmp(&b.key));
            Ok(self.store_part(&writes, table)?)
        })?;
        Ok(has_changed)
    }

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

fn count_newcomers(sheet: &Sheet, table: &impl Table) -> Result<usize, Failure> {
    let mut newcomers = 0;
    in_batches(sheet, table, |batch| {
        newcomers += batch.iter().filter(|(_, before)| before.is_none()).count();
        Ok(())
    })?;
    Ok(newcomers)
}

/// Hands the sheet's lines to `take` in batches, each line with the entry that its member has now.
fn in_batches(
    sheet: &Sheet,
    table: &impl Table,
    mut take: impl FnMut(Vec<(ImportRow, Option<ScoreEntry>)>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut lines = sheet.lines();
    loop {
        let mut batch = Vec::new();
        let mut bytes = 0;
        while batch.len() < IMPORTED_AT_ONCE && bytes < BATCH_BYTES {
            let Some(line) = lines.next().transpose()? else { break };
            bytes += line.member.as_str().len() + line.name.as_ref().map_or(0, String::len);
            batch.push(line);
        }
        if batch.is_empty() {
            return Ok(());
        }
        let entries = load_entries(batch.iter().map(|line| &line.member), table)?;
        take(batch.into_iter().zip(entries).collect())?;
    }
}
