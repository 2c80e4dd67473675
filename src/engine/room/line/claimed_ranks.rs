//! Which ranks of a ranked event have tickets, so that the Room never waits for a member who has not come.
//!
//! In any other event there are no ranks, and every place that has been issued has a ticket.

use std::collections::BTreeSet;

use crate::engine::base::{Place, Places, StorageError, Table};
use crate::engine::room::changes::RoomChanges;

/// A row has the claims of this many ranks. Any join may rewrite any row, so they are kept to 350 bytes.
const CHUNK: u32 = 2_048;

#[derive(Debug, Default)]
pub struct ClaimedRanks {
    /// How many ranks there are, claimed or not.
    pub count: u32,
    claimed: Places,
    changed_chunks: BTreeSet<u32>,
}

impl ClaimedRanks {
    pub fn is_unclaimed(&self, place: Place) -> bool {
        place.0 <= self.count && !self.claimed.contains(place)
    }

    /// Gives a rank a ticket, and returns whether it was still free.
    pub fn claim(&mut self, rank: Place) -> bool {
        let is_new = self.claimed.insert(rank);
        if is_new {
            self.changed_chunks.insert(rank.0 / CHUNK);
        }
        is_new
    }

    pub fn ranks_after(&self, place: Place) -> u32 {
        Place(self.count) - place
    }

    /// Counts the ranks after `place` whose members have not come.
    pub fn unclaimed_after(&self, place: Place) -> u32 {
        self.ranks_after(place) - (self.claimed.len() - self.claimed.count_through(place))
    }

    /// How thinly tickets are spread over the ranks after `place`.
    pub fn places_per_ticket_after(&self, place: Place) -> f64 {
        let ranks = self.ranks_after(place);
        f64::from(ranks.max(1)) / f64::from((ranks - self.unclaimed_after(place)).max(1))
    }

    /// Counts the unclaimed ranks after `place`, up to and including `last`.
    pub fn unclaimed_between(&self, place: Place, last: Place) -> u32 {
        self.unclaimed_after(place).saturating_sub(self.unclaimed_after(last))
    }

    /// The place of the `count`th ticket after `place`, supposing that every place beyond the ranks has one.
    pub fn ticket_after(&self, place: Place, count: u32) -> Place {
        let nth = self.claimed.count_through(place) + count.max(1);
        let beyond = || place.max(Place(self.count)) + (nth - self.claimed.len());
        self.claimed.nth(nth - 1).unwrap_or_else(beyond)
    }

    /// The last place that has a ticket, given the `last` that has been issued or reserved.
    pub fn last_ticket(&self, last: Place) -> Place {
        if last.0 > self.count { last } else { self.claimed.last().unwrap_or_default() }
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        for index in std::mem::take(&mut self.changed_chunks) {
            let chunk = Place(index * CHUNK)..=Place(index * CHUNK + (CHUNK - 1));
            changes.set(format!("claimed/{index}"), Some(self.claimed.within(chunk)));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        table.visit("claimed/", |row| row.read().map(|chunk| self.claimed.absorb(chunk)))
    }
}
