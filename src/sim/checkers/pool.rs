//! Cap and Rate for a pool as a whole.

use super::violation::{Checked, Promise, require};
use crate::engine::base::{MINUTE, Millis, Version};
use crate::engine::settings::PoolLimits;

pub struct PoolPromises {
    /// Every version of the limits that some object may still be going by. The loosest of them is what is promised.
    in_force: Vec<PoolLimits>,
    /// The sessions that may start, in 60,000ths, so that a rate per minute earns whole units each millisecond.
    allowed: u64,
}

impl PoolPromises {
    pub fn new(limits: PoolLimits) -> Self {
        Self { in_force: vec![limits], allowed: u64::from(limits.burst) * MINUTE }
    }

    pub fn saw_limits(&mut self, limits: PoolLimits) {
        self.in_force.push(limits);
    }

    /// Notes the oldest version of the limits that any object has.
    pub fn saw_oldest(&mut self, version: Version) {
        self.in_force.retain(|limits| limits.version >= version);
    }

    /// Checks the sessions that have `started` in a short time, and those that are `live` at its end if they count.
    pub fn check(&mut self, elapsed: Millis, started: u32, live: impl FnOnce() -> u32) -> Checked {
        let most = |of: fn(&PoolLimits) -> u32| self.in_force.iter().map(of).max().unwrap_or(0);
        let earned = u64::from(most(|limits| limits.rate_per_minute)) * elapsed;
        let left = (self.allowed + earned).checked_sub(u64::from(started) * MINUTE);
        self.allowed = left.unwrap_or(0).min(u64::from(most(|limits| limits.burst)) * MINUTE);
        require(left.is_some(), Promise::Rate, || {
            format!("{started} started too soon in the pool")
        })?;
        let cap = most(|limits| limits.max_active.unwrap_or(u32::MAX));
        let live = if started > 0 && cap < u32::MAX { live() } else { 0 };
        require(live <= cap, Promise::Cap, || format!("{live} were live in the pool"))
    }
}
