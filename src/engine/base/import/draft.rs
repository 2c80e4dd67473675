//! An import that is still being read and checked. It lives in memory, and changes nothing that anyone can see.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::line::{Sheet, chunks, split};
use super::plan::{Admission, Importable, MAX_CHUNKS, Plan, Summary, batch_prefix, with_rows};
use super::sorter::Sorter;
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::input::sheet::{Piece, fault_in};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::durable::Step;
use crate::engine::base::storage::table::{Record, StorageError, Table, Writes, under};
use crate::engine::base::time::Instant;

/// Applying this many lines holds other calls up for some tens of milliseconds.
const BATCH_LINES: usize = 5_000;

/// A batch of long lines ends here instead, since applying it takes several times this much memory.
const BATCH_BYTES: usize = 1 << 20;

/// A dry run shows this many of the first lines.
const SHOWN: usize = 5;

pub struct Draft<S: Importable> {
    act: Act,
    lifetime: u64,
    /// The request's idempotency key, and the hash of the text so far.
    key: Option<(String, Sha256)>,
    sheet: Option<S::Sheet>,
    /// The first thing that was wrong. The rest of the file is still received, so that its sender hears the answer.
    fault: Option<Problem>,
    sorter: Sorter,
    lines: usize,
    /// It is `None` until the file has been admitted.
    notes: Option<S::Notes>,
    /// The line that was merged last.
    previous: String,
    batches: u32,
    /// How many ids are known to have a row already.
    known: usize,
    summary: Summary,
    /// In a dry run, the first lines as they have been understood.
    sample: Option<Vec<Value>>,
}

/// How a draft stands after a unit of checking.
pub enum Checked {
    Partly,
    /// The plan has been stored, and the draft is of no more use.
    Planned,
    /// Nothing is to be stored, because it is a dry run or the same import has been made before.
    Answered(Value),
}

impl<S: Importable> Draft<S> {
    pub fn new(state: &S, act: Act, idempotency_key: Option<String>) -> Self {
        Self {
            act,
            lifetime: state.lifetime(),
            key: idempotency_key.map(|key| (key, Sha256::new())),
            sheet: None,
            fault: None,
            sorter: Sorter::default(),
            lines: 0,
            notes: None,
            previous: String::new(),
            batches: 0,
            known: 0,
            summary: Summary::default(),
            sample: None,
        }
    }

    /// Makes it a dry run, which says what the file would do and changes nothing.
    pub fn dry_if(self, is_dry_run: bool) -> Self {
        if is_dry_run { Self { key: None, sample: Some(Vec::new()), ..self } } else { self }
    }

    /// Reads the file's next piece. A fault in it is reported by [`Self::check`].
    pub fn read(&mut self, piece: Piece, state: &S, table: &impl Table) -> Result<(), Failure> {
        self.check_lifetime(state)?;
        if let Some((_, hash)) = &mut self.key {
            hash.update(piece.text);
        }
        if self.fault.is_none() {
            self.fault = self.read_lines(piece).err();
            self.sorter.spill(table)?;
        }
        Ok(())
    }

    /// Does a unit of the work that follows the last piece: it merges a batch, or at the end stores the plan.
    pub fn check(
        &mut self,
        state: &mut S,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Checked>, Failure> {
        self.check_lifetime(state)?;
        let mut writes = Writes::default();
        if self.notes.is_none() {
            let key = self.key.take().map(|(key, hash)| (key, hash.finalize()));
            let key = key.as_ref().map(|(key, hash)| (key.as_str(), hash.as_slice()));
            match state.admit_import(key, table, now)? {
                Admission::New(notes) => self.notes = Some(notes),
                Admission::Repeat(answer) => {
                    return Ok(Step::new(Checked::Answered(answer), writes));
                }
            }
            self.fault.take().map_or(Ok(()), Err)?;
            self.sorter.begin_merge(table)?;
        }

        let batch = self.merge_batch(table)?;
        if !batch.is_empty() && self.sample.is_some() {
            let (lines, rows) = with_rows::<S>(batch.lines(), table)?;
            for (line, row) in lines.iter().zip(&rows) {
                self.summary.count(S::effect(line, row.as_ref())?);
                self.known += usize::from(row.is_some());
            }
            return Ok(Step::new(Checked::Partly, writes));
        } else if !batch.is_empty() {
            // Looking ids up takes time, and matters only if there might be no space for them all.
            if state.count() + self.lines - self.known > S::LIMIT {
                let keys = batch.lines().filter_map(split).map(|(id, ..)| [S::PREFIX, id].concat());
                self.known += table.find(&Vec::from_iter(keys))?.len();
            }
            let prefix = batch_prefix(self.batches);
            // A draft that was refused may have left a longer batch under the same number.
            let keys = under(&prefix);
            writes.delete = table.last_keys(&keys.start..&keys.end, MAX_CHUNKS)?;
            for (index, value) in chunks(batch.split_inclusive('\n')).into_iter().enumerate() {
                writes.put.push(Record { key: format!("{prefix}{index:03}"), value });
            }
            self.batches += 1;
            return Ok(Step::new(Checked::Partly, writes));
        }

        state.check_space(self.lines - self.known)?;
        if let Some(sample) = self.sample.take() {
            let mut answer =
                self.summary.answer(self.lines, state.count() + self.lines - self.known);
            answer["sample"] = sample.into();
            return Ok(Step::new(Checked::Answered(answer), writes));
        }
        if !state.begin_import(table, now)? {
            return Ok(Step::new(Checked::Partly, writes));
        }
        let plan = Plan::<S> {
            act: self.act.clone(),
            lines: self.lines,
            batches: 0..self.batches,
            newcomers: 0,
            has_changed: false,
            notes: self.notes.take().unwrap_or_default(),
            summary: std::mem::take(&mut self.summary),
        };
        plan.store(&mut writes);
        Ok(Step::new(Checked::Planned, writes))
    }

    fn check_lifetime(&self, state: &S) -> Result<(), Problem> {
        if state.lifetime() == self.lifetime { Ok(()) } else { Err(S::missing()) }
    }

    fn read_lines(&mut self, piece: Piece) -> Result<(), Problem> {
        let sheet = match &mut self.sheet {
            Some(sheet) => sheet,
            unopened => {
                let sheet = unopened.insert(S::Sheet::open(piece)?);
                self.summary.layout = sheet.layout();
                sheet
            }
        };
        sheet.read(piece, |line| {
            if self.lines == S::LIMIT {
                let detail = format!("row {}: {}", line.row, S::describe_limit());
                return Code::LimitReached.refuse(detail);
            }
            self.lines += 1;
            if let Some(sample) = self.sample.as_mut().filter(|sample| sample.len() < SHOWN) {
                sample.push(S::Sheet::show(&line));
            }
            self.sorter.add(&line.to_text());
            Ok(())
        })
    }

    /// Returns the next lines in the order of their ids, and refuses a repeated id.
    fn merge_batch(&mut self, table: &impl Table) -> Result<String, Failure> {
        let mut batch = String::new();
        for _ in 0..BATCH_LINES {
            let Some(line) = self.sorter.next_line(table)? else { break };
            let cut = || StorageError::unreadable("~import/run", "a line is cut");
            let (id, row, _) = split(&line).ok_or_else(cut)?;
            if self.previous.starts_with(id)
                && let Some((_, first, _)) =
                    split(&self.previous).filter(|(other, ..)| *other == id)
            {
                let fault = format!("{}: {id:?} is also in row {first}", S::Sheet::ID);
                return Err(fault_in(row, fault).into());
            }
            batch += &line;
            self.previous = line;
            if batch.len() >= BATCH_BYTES {
                break;
            }
        }
        Ok(batch)
    }
}
