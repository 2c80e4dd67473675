//! Limits how often one address may take a new place. It is kept in memory only, and so approximate.

use crate::engine::base::{Address, Instant, MINUTE};
use crate::engine::room::limits::MAX_ADDRESSES;
use crate::engine::room::packed_map::PackedMap;

#[derive(Debug, Default)]
pub struct JoinsByAddress {
    minute: u64,
    current: PackedMap<Address, u32>,
    previous: PackedMap<Address, u32>,
}

impl JoinsByAddress {
    /// Counts a join, or returns false if the address has reached its `limit`. The limit applies to this
    /// minute's joins, and to the share of the last minute's that a sliding minute still covers.
    pub fn try_count(&mut self, address: Address, limit: u32, now: Instant) -> bool {
        let minute = now.0 / MINUTE;
        if minute != self.minute {
            let last = std::mem::take(&mut self.current);
            self.previous = if minute == self.minute + 1 { last } else { PackedMap::default() };
            self.minute = minute;
        }
        let count = |counts: &PackedMap<_, u32>| counts.get(&address).copied().unwrap_or(0);
        let joins = count(&self.current);
        let still_covered = MINUTE - now.0 % MINUTE;
        let carried = (u64::from(count(&self.previous)) * still_covered).div_ceil(MINUTE);
        let is_allowed = u64::from(joins) + carried < u64::from(limit);
        if is_allowed && (joins > 0 || self.current.len() < MAX_ADDRESSES) {
            self.current.insert(address, joins + 1);
        }
        is_allowed
    }

    pub fn memory(&self) -> usize {
        self.current.memory() + self.previous.memory()
    }
}
