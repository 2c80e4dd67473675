//! Sorts more lines than fit in memory, by storing sorted runs of them and then merging the runs.
//!
//! Sorting puts a repeated id next to its twin. It also has an import write each page of storage once, where lines in a
//! random order would write a page each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::line::chunks;
use crate::engine::base::storage::table::{Record, StorageError, Table, Writes};

/// This much text is sorted in memory at once. The largest file makes about 1,000 runs.
const RUN_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Sorter {
    unsorted: String,
    runs: Vec<Run>,
    /// The lowest line that each run has left, with the run's index.
    fronts: BinaryHeap<Reverse<(String, usize)>>,
}

struct Run {
    /// The numbers of the chunks that are still in storage.
    chunks: Range<u32>,
    text: String,
    /// How many bytes of the text have been merged.
    taken: usize,
}

impl Sorter {
    /// Adds a line, which ends in a line feed.
    pub fn add(&mut self, line: &str) {
        self.unsorted += line;
    }

    /// Stores the lines that have been added as a run, if there are enough for one.
    pub fn spill(&mut self, table: &impl Table) -> Result<(), StorageError> {
        if self.unsorted.len() < RUN_BYTES {
            return Ok(());
        }
        let first = self.runs.last().map_or(0, |run| run.chunks.end);
        let numbered = (first..).zip(chunks(sorted(&self.unsorted).into_iter()));
        let put = Vec::from_iter(numbered.map(|(at, value)| Record { key: chunk_key(at), value }));
        let chunks = first..first + put.len() as u32;
        table.write(&Writes { put, ..Writes::default() })?;
        self.unsorted.clear();
        self.runs.push(Run { chunks, text: String::new(), taken: 0 });
        Ok(())
    }

    /// Begins the merge, after the last line has been added. The last run stays in memory, so a small file stores none.
    pub fn begin_merge(&mut self, table: &impl Table) -> Result<(), StorageError> {
        let text = sorted(&std::mem::take(&mut self.unsorted)).concat();
        self.runs.push(Run { chunks: 0..0, text, taken: 0 });
        (0..self.runs.len()).try_for_each(|index| self.bring_forward(index, table))
    }

    pub fn next_line(&mut self, table: &impl Table) -> Result<Option<String>, StorageError> {
        let Some(Reverse((line, index))) = self.fronts.pop() else { return Ok(None) };
        self.bring_forward(index, table)?;
        Ok(Some(line))
    }

    /// Moves a run's next line to the front, if it has one.
    fn bring_forward(&mut self, index: usize, table: &impl Table) -> Result<(), StorageError> {
        let run = &mut self.runs[index];
        if run.taken == run.text.len()
            && let Some(key) = run.chunks.next().map(chunk_key)
        {
            let missing = || StorageError::unreadable(&key, "it is missing");
            run.text = table.row(&key)?.ok_or_else(missing)?.value;
            run.taken = 0;
        }
        if let Some(line) = run.text[run.taken..].split_inclusive('\n').next() {
            run.taken += line.len();
            self.fronts.push(Reverse((line.into(), index)));
        }
        Ok(())
    }
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    lines.sort_unstable();
    lines
}

fn chunk_key(number: u32) -> String {
    format!("~import/run/{number:07}")
}
