//! Limits how often one address may take a new place. It is kept in memory only, and so approximate.

use std::collections::BTreeMap;

use crate::engine::base::{Address, Instant, MINUTE};

/// A minute's counts take about 5 MB at this size. Past it, further addresses go uncounted for that minute.
const MAX_ADDRESSES: usize = 250_000;

#[derive(Debug, Default)]
pub struct JoinsByAddress {
    minute: u64,
    current: BTreeMap<Address, u32>,
    previous: BTreeMap<Address, u32>,
}

impl JoinsByAddress {
    /// Counts a join, or returns false if the address has reached its `limit`. The limit applies to this
    /// minute's joins, and to the share of the last minute's that a sliding minute still covers.
    pub fn try_count(&mut self, address: Address, limit: u32, now: Instant) -> bool {
        let minute = now.0 / MINUTE;
        if minute != self.minute {
            let last = std::mem::take(&mut self.current);
            self.previous = if minute == self.minute + 1 { last } else { BTreeMap::new() };
            self.minute = minute;
        }
        let count =
            |counts: &BTreeMap<_, u32>| u64::from(counts.get(&address).copied().unwrap_or(0));
        let carried = (count(&self.previous) * (MINUTE - now.0 % MINUTE)).div_ceil(MINUTE);
        let is_allowed = count(&self.current) + carried < u64::from(limit);
        if is_allowed && (self.current.len() < MAX_ADDRESSES || self.current.contains_key(&address))
        {
            *self.current.entry(address).or_default() += 1;
        }
        is_allowed
    }
}
