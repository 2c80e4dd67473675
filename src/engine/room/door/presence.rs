//! How long each visitor at the front can be counted on: a turn from when they were last heard.
//!
//! It is not stored, as that would make every poll a write. After a restart everyone counts as heard
//! when the Room last wrote.

use super::deadlines::Deadlines;
use crate::engine::base::{Millis, Place};

#[derive(Debug, Default)]
pub struct Presence {
    /// This clock stands still in an outage, but not in a pause, since visitors poll through that.
    now: Millis,
    /// When the turn of each checked-in visitor ends. Once they have a slot, the slot says that instead.
    until: Deadlines<Place>,
}

impl Presence {
    pub fn advance(&mut self, reachable: Millis) {
        self.now += reachable;
    }

    pub fn memory(&self) -> usize {
        self.until.memory()
    }

    /// Counts on a visitor for `turn` from now, unless they have longer already.
    pub fn count_on(&mut self, place: Place, turn: Millis) {
        if self.until.deadline(&place).is_none_or(|known| known < self.now + turn) {
            self.until.insert(place, self.now + turn, ());
        }
    }

    /// Ends a visitor's wait, since they are getting a slot. Returns what is left of their turn.
    pub fn take(&mut self, place: Place) -> Millis {
        self.until.remove(&place).unwrap_or(0).saturating_sub(self.now)
    }

    /// Removes one visitor who has been silent for a whole turn.
    pub fn pop_gone(&mut self) -> Option<Place> {
        self.until.pop_due(self.now)
    }
}
