//! Order: once a later place has gone in, everyone before it who polls when told goes in at their next poll.
//!
//! From outside, that is the only sign that slots were given in order. Two things can rightly take such a slot away: an
//! operator who lowers a limit or withdraws credits, and a visitor with an earlier place who comes back late, and so
//! goes first.

use std::collections::BTreeMap;

use super::violation::{Checked, Promise, require};
use crate::engine::base::{Instant, Place};

#[derive(Default)]
pub struct Overtaking {
    /// Everyone before this who polls when told is owed a slot.
    owed_before: Place,
    /// When each visitor at the front was last known to have no slot.
    without_slot_at: BTreeMap<Place, Instant>,
    changed_at: Instant,
    /// Places that turned up unexpectedly, and when. Both ascend: a new entry drops those with later places.
    turned_up: Vec<(Place, Instant)>,
}

impl Overtaking {
    pub fn saw_change(&mut self, now: Instant) {
        (self.owed_before, self.changed_at) = (Place(0), now);
    }

    /// Notes a visitor whom the Room may not have been expecting.
    pub fn saw_turn_up(&mut self, place: Place, now: Instant) {
        self.owed_before = self.owed_before.min(place);
        self.turned_up.truncate(self.turned_up.partition_point(|(earlier, _)| *earlier < place));
        self.turned_up.push((place, now));
    }

    /// Checks a visitor whom the Room has left waiting. If `could_start`, that shows that they had no slot.
    pub fn saw_waiting(
        &mut self,
        place: Place,
        could_start: bool,
        polls_when_told: bool,
        now: Instant,
    ) -> Checked {
        let known_at = self.without_slot_at.entry(place).or_insert(now);
        if could_start {
            *known_at = now;
        }
        let is_overtaken = could_start && polls_when_told && place < self.owed_before;
        require(!is_overtaken, Promise::Order, || {
            format!("{place:?} had no slot, though a later place had gone in")
        })
    }

    pub fn saw_start(&mut self, place: Place, now: Instant) {
        let given_after = self.without_slot_at.remove(&place).unwrap_or(now);
        if given_after > self.changed_at {
            let since = self.turned_up.partition_point(|(_, at)| *at < given_after);
            let first_late = self.turned_up.get(since).map_or(place, |(late, _)| place.min(*late));
            self.owed_before = self.owed_before.max(first_late);
        }
    }
}
