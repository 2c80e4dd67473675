//! Gives one place to all the requests that a browser makes at once. It is kept in memory only, so a restart may cost
//! such a browser a second place.

use crate::engine::base::{Claimant, Instant, Number};
use crate::engine::protocol::PARALLEL_JOINS_WITHIN;
use crate::engine::room::limits::MAX_JOIN_IDS;
use crate::engine::room::packed_map::PackedMap;

#[derive(Debug, Default)]
pub struct RecentJoins {
    span: u64,
    current: PackedMap<Claimant, Number>,
    previous: PackedMap<Claimant, Number>,
}

impl RecentJoins {
    /// Returns the numbers that were given to joins with any of these ids.
    pub fn numbers(&mut self, ids: &[Claimant], now: Instant) -> Vec<Number> {
        let span = now.0 / PARALLEL_JOINS_WITHIN;
        if span != self.span {
            let last = std::mem::take(&mut self.current);
            self.previous = if span == self.span + 1 { last } else { PackedMap::default() };
            self.span = span;
        }
        let known = ids.iter().filter_map(|id| self.current.get(id).or(self.previous.get(id)));
        known.copied().collect()
    }

    pub fn note(&mut self, ids: &[Claimant], number: Number) {
        if self.current.len() < MAX_JOIN_IDS {
            ids.iter().for_each(|id| self.current.insert(*id, number));
        }
    }

    pub fn memory(&self) -> usize {
        self.current.memory() + self.previous.memory()
    }
}
