//! The order of all members, in a tree that finds a rank in O(log n).

use std::ops::Range;

use indexset::BTreeSet;

use crate::engine::base::{Record, StorageError, Subject, Table, after, under};
use crate::engine::protocol::{RankedEntry, Score, ScoreEntry};

const ORDER: &str = "~order/";

/// This many keys together are well within the 2 MB that one SQL value may take.
const RESTORED_AT_ONCE: usize = 20_000;

/// A member's score and when they reached it, in a form that sorts the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RankKey(u128);

impl RankKey {
    pub fn new(score: Score, reached: u64) -> Self {
        Self(u128::from(i64::MAX.abs_diff(score.points())) << 64 | u128::from(reached))
    }

    pub fn of(entry: &ScoreEntry) -> Self {
        Self::new(entry.score, entry.reached)
    }

    /// The key of its row. The halves are swapped, so that a new row always goes at the end, where writing is cheapest.
    pub fn row(self) -> String {
        format!("{ORDER}{:032x}", self.0.rotate_left(64))
    }

    fn of_row(row: &str) -> Result<Self, StorageError> {
        let digits = row.strip_prefix(ORDER).unwrap_or_default();
        let swapped = u128::from_str_radix(digits, 16)
            .map_err(|error| StorageError::unreadable(row, error))?;
        Ok(Self(swapped.rotate_left(64)))
    }
}

#[derive(Debug, Default)]
pub(super) struct RankIndex {
    keys: BTreeSet<RankKey>,
    removals: usize,
}

impl RankIndex {
    pub fn restore(table: &impl Table) -> Result<Self, StorageError> {
        let mut order = Self::default();
        let mut rest = under(ORDER);
        loop {
            let rows = table.keys(&rest.start..&rest.end, RESTORED_AT_ONCE)?;
            let Some(last) = rows.split_terminator(' ').max() else { return Ok(order) };
            rest.start = after(last);
            for row in rows.split(' ') {
                order.insert(RankKey::of_row(row)?);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn insert(&mut self, key: RankKey) {
        self.keys.insert(key);
    }

    pub fn remove(&mut self, key: RankKey) {
        self.keys.remove(&key);
        self.removals += 1;
        // The tree never merges its nodes, so rising scores would leave ever more of them nearly empty.
        if self.removals > self.len() / 4 + 1_000 {
            *self =
                Self { keys: std::mem::take(&mut self.keys).into_iter().collect(), removals: 0 };
        }
    }

    pub fn members(
        &self,
        indices: Range<usize>,
        table: &impl Table,
    ) -> Result<Vec<Subject>, StorageError> {
        let keys = indices.map_while(|index| self.keys.get_index(index)).map(|key| key.row());
        table.each(keys.collect())?.iter().flatten().map(Record::read).collect()
    }

    pub fn ranked(&self, entry: ScoreEntry) -> RankedEntry {
        RankedEntry { rank: self.ahead_of(RankKey::of(&entry)) + 1, entry }
    }

    /// How many have a higher score, and how many have this one.
    pub fn around(&self, score: Score) -> (u32, u32) {
        let [higher, as_high] =
            [0, u64::MAX].map(|reached| self.ahead_of(RankKey::new(score, reached)));
        (higher, as_high - higher)
    }

    fn ahead_of(&self, key: RankKey) -> u32 {
        self.keys.rank(&key) as u32
    }
}
