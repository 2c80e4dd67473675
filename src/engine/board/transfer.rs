//! Many members at once: imports, which are all or nothing, and exports, which go a page at a time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde_json::{Value, json};

use super::entry::MEMBERS;
use super::order::RANKS;
use super::receipts::Claim;
use super::sheet::{self, Line, Sheet};
use super::{Board, Entry, MAX_MEMBERS, Scoring, Write};
use crate::engine::credentials::Subject;
use crate::engine::ids::Generation;
use crate::engine::problem::{Code, Problem};
use crate::engine::storage::{Table, Writes, after, under};
use crate::engine::time::Instant;

/// Half a million rows, each with a UUID and a name. The file is held in memory, beside the order.
pub const MAX_CSV_BYTES: usize = 32 << 20;

const IMPORTED_AT_ONCE: usize = 1_000;
const EXPORTED_AT_ONCE: usize = 5_000;

/// What is left of an export.
#[derive(Debug)]
pub struct Export {
    generation: Generation,
    rest: Range<String>,
}

impl Board {
    /// The file is read twice, so that nothing is written until all of it is known to be good.
    pub fn import(
        &mut self,
        text: &str,
        key: Option<&str>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Value, Problem> {
        self.writing(key.map(|key| Claim::new(key, text)), table, now, |board| {
            let sheet = Sheet::open(text)?;
            let imported = count_distinct(&sheet)?;
            if board.order.len() + imported > MAX_MEMBERS {
                let mut newcomers = 0;
                in_batches(&sheet, table, |batch| {
                    newcomers += batch.iter().filter(|(_, before)| before.is_none()).count();
                    Ok(())
                })?;
                board.check_space(newcomers)?;
            }

            let mut has_changed = false;
            in_batches(&sheet, table, |batch| {
                let mut writes = Writes::default();
                for (Line { member, name, score, .. }, before) in batch {
                    let write = Write { member, name, scoring: Scoring::Set(score) };
                    board.apply(write, before.as_ref(), &mut writes)?;
                }
                has_changed |= !writes.is_empty();
                board.store(&writes, table)
            })?;
            if has_changed {
                board.publish(None, Writes::default(), table)?;
            }
            let (members, revision) = (board.order.len(), board.head.revision);
            Ok(json!({ "imported": imported, "members": members, "revision": revision }))
        })
    }

    /// Between two pages a member could move across the break, so a large live board goes by id.
    pub fn begin_export(&self, now: Instant) -> Export {
        let holds_still =
            self.listing.settings.has_ended(now) || self.order.len() < EXPORTED_AT_ONCE;
        let rest = under(if holds_still { RANKS } else { MEMBERS });
        Export { generation: self.listing.generation, rest }
    }

    /// The next page, and what is left after it.
    pub fn export(
        &self,
        Export { generation, rest }: Export,
        table: &impl Table,
    ) -> Result<(String, Option<Export>), Problem> {
        if generation != self.listing.generation {
            return Err(Problem::unknown_board());
        }
        let rows = table.range(&rest.start..&rest.end, EXPORTED_AT_ONCE)?;
        let lines = rows.iter().map(|row| Ok(self.order.ranked(row.read()?)));
        let page = sheet::write(lines.collect::<Result<_, Problem>>()?);
        let next = rows.get(EXPORTED_AT_ONCE - 1).map(|last| after(&last.key)..rest.end);
        Ok((page, next.map(|rest| Export { generation, rest })))
    }
}

/// Checks every line. Only hashes are kept, as the ids themselves would double the memory.
fn count_distinct(sheet: &Sheet) -> Result<usize, Problem> {
    let mut hashes = Vec::new();
    for line in sheet.lines() {
        let Line { row, member, .. } = line?;
        if hashes.len() == MAX_MEMBERS {
            let detail = format!("row {row}: a board holds {MAX_MEMBERS} members");
            return Err(Code::LimitReached.because(detail));
        }
        hashes.push(hash(&member));
    }
    hashes.sort_unstable();
    for shared in hashes.chunk_by(PartialEq::eq).filter_map(|run| run.get(1)) {
        let mut lines = sheet.lines().flatten().filter(|line| hash(&line.member) == *shared);
        if let Some(first) = lines.next()
            && let Some(again) = lines.find(|line| line.member == first.member)
        {
            let fault = format!("member: {:?} is also in row {}", first.member.as_str(), first.row);
            return Err(sheet::fault_in(again.row, fault));
        }
    }
    Ok(hashes.len())
}

fn hash(member: &Subject) -> u64 {
    let mut hasher = DefaultHasher::new();
    member.as_str().hash(&mut hasher);
    hasher.finish()
}

/// Gives each line with the entry that its member has now.
fn in_batches(
    sheet: &Sheet,
    table: &impl Table,
    mut take: impl FnMut(Vec<(Line, Option<Entry>)>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut lines = sheet.lines();
    loop {
        let batch = lines.by_ref().take(IMPORTED_AT_ONCE).collect::<Result<Vec<_>, _>>()?;
        if batch.is_empty() {
            return Ok(());
        }
        let entries = Board::entries(batch.iter().map(|line| &line.member), table)?;
        take(batch.into_iter().zip(entries).collect())?;
    }
}
