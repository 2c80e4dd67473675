//! Which ranks of a ranked event have tickets, so that the Room never waits for a member who has not come.
//!
//! In any other event there are no ranks, and every place that has been issued has a ticket.

use std::collections::BTreeSet;

use crate::engine::base::ids::Place;
use crate::engine::base::places::Places;

/// Members come in any order, so a join may rewrite any row of claims. This keeps one to 350 bytes.
const CHUNK: u32 = 2_048;

#[derive(Debug, Default)]
pub struct ClaimedRanks {
    ranks: u32,
    claimed: Places,
    changed_chunks: BTreeSet<u32>,
}

impl ClaimedRanks {
    pub fn set_ranks(&mut self, ranks: u32) {
        self.ranks = ranks;
    }

    pub fn is_unclaimed(&self, place: Place) -> bool {
        place.0 <= self.ranks && !self.claimed.contains(place)
    }

    /// Gives a rank a ticket, and returns whether it was still free.
    pub fn claim(&mut self, rank: Place) -> bool {
        let is_new = self.claimed.insert(rank);
        if is_new {
            self.changed_chunks.insert(rank.0 / CHUNK);
        }
        is_new
    }

    /// How many ranks there are for each that is claimed.
    pub fn spacing(&self) -> f64 {
        f64::from(self.ranks) / f64::from(self.claimed.len())
    }

    /// Ranks after `place` whose members have not come.
    pub fn unclaimed_after(&self, place: Place) -> u32 {
        (Place(self.ranks) - place) - (self.claimed.len() - self.claimed.count_through(place))
    }

    /// The same, up to and including `last`.
    pub fn unclaimed_between(&self, place: Place, last: Place) -> u32 {
        self.unclaimed_after(place).saturating_sub(self.unclaimed_after(last))
    }

    /// The run of them that ends at `place`.
    pub fn unclaimed_just_before(&self, place: Place) -> u32 {
        let last = place.previous();
        let holder =
            self.claimed.count_through(last).checked_sub(1).and_then(|nth| self.claimed.nth(nth));
        if last.0 > self.ranks { 0 } else { last - holder.unwrap_or_default() }
    }

    /// The place of the `count`th ticket after `place`, if all later places had one.
    pub fn holder_after(&self, place: Place, count: u32) -> Place {
        let nth = self.claimed.count_through(place) + count.max(1);
        let beyond = || place.max(Place(self.ranks)) + (nth - self.claimed.len());
        self.claimed.nth(nth - 1).unwrap_or_else(beyond)
    }

    pub fn last_holder(&self, last: Place) -> Place {
        if last.0 > self.ranks { last } else { self.claimed.last().unwrap_or_default() }
    }

    pub fn take_changed_chunks(&mut self) -> BTreeSet<u32> {
        std::mem::take(&mut self.changed_chunks)
    }

    pub fn chunk(&self, index: u32) -> Places {
        self.claimed.within(Place(index * CHUNK)..=Place(index * CHUNK + (CHUNK - 1)))
    }

    pub fn restore_chunk(&mut self, chunk: &Places) {
        self.claimed.absorb(chunk);
    }
}
