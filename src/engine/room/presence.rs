//! How long each visitor at the front can be counted on: a turn from when they were last heard.
//!
//! It is not stored, as that would make every poll a write. After a restart everyone counts as heard
//! when the Room last wrote.

use super::deadlines::Deadlines;
use crate::engine::base::ids::Place;
use crate::engine::base::time::Millis;

#[derive(Debug, Default)]
pub struct Presence {
    /// Its own clock. It stands still in an outage, but not in a pause, since visitors poll through that.
    now: Millis,
    /// For each visitor who is checked in. A slot holder's is in their slot.
    until: Deadlines<Place, Millis>,
}

impl Presence {
    pub fn advance(&mut self, reachable: Millis) {
        self.now += reachable;
    }

    /// Counts on a visitor for `turn` from now, unless they have longer already.
    pub fn count_on(&mut self, place: Place, turn: Millis) {
        if self.until.get(&place).is_none_or(|known| *known < self.now + turn) {
            self.until.insert(place, self.now + turn);
        }
    }

    /// Ends a visitor's wait, since they are getting a slot. Returns what is left of their turn.
    pub fn take(&mut self, place: Place) -> Millis {
        self.until.remove(&place).unwrap_or(0).saturating_sub(self.now)
    }

    /// Removes and returns those who have been silent for a whole turn.
    pub fn take_gone(&mut self) -> Vec<Place> {
        let gone =
            std::iter::from_fn(|| self.until.pop_due(self.now)).map(|(place, _)| place).collect();
        self.until.take_changed();
        gone
    }
}
