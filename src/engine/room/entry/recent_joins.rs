//! Gives one place to all the requests that a browser makes at once. It is kept in memory only, so a restart may cost
//! such a browser a second place.

use std::collections::BTreeMap;

use crate::engine::base::{Claimant, Instant, TicketId};
use crate::engine::protocol::PARALLEL_JOINS_WITHIN;

/// Two spans of this many ids take about 5 MB. Past it, further joins are not remembered in that span.
const MAX_IDS: usize = 40_000;

#[derive(Debug, Default)]
pub struct RecentJoins {
    span: u64,
    current: BTreeMap<Claimant, TicketId>,
    previous: BTreeMap<Claimant, TicketId>,
}

impl RecentJoins {
    /// Returns the tickets that were given to joins with any of these ids.
    pub fn tickets(&mut self, ids: &[Claimant], now: Instant) -> Vec<TicketId> {
        let span = now.0 / PARALLEL_JOINS_WITHIN;
        if span != self.span {
            let last = std::mem::take(&mut self.current);
            self.previous = if span == self.span + 1 { last } else { BTreeMap::new() };
            self.span = span;
        }
        let known = ids.iter().filter_map(|id| self.current.get(id).or(self.previous.get(id)));
        known.copied().collect()
    }

    pub fn note(&mut self, ids: &[Claimant], ticket: TicketId) {
        if self.current.len() < MAX_IDS {
            self.current.extend(ids.iter().map(|id| (*id, ticket)));
        }
    }
}
