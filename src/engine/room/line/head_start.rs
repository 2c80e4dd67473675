//! When an event opens or reopens, those who were waiting go in before anyone who joins afterwards.
//!
//! Usually a later place may go in first if there are slots for both. But at an opening the whole burst is free, a
//! newcomer is awake while the others sleep between polls, and there may be only one item to buy.

use serde::{Deserialize, Serialize};

use super::claimed_ranks::ClaimedRanks;
use super::queue::Queue;
use crate::engine::base::{Millis, Place, Places};
use crate::engine::protocol::GRACE;
use crate::engine::room::clock::{Moment, TurnTime};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeadStart {
    /// The last place that was taken before the opening.
    last: Place,
    /// By when those of them who have a slot will have come for it, if they poll when told.
    collected_by: TurnTime,
}

impl HeadStart {
    pub fn new(last: Place, at: &Moment) -> Self {
        Self { last, collected_by: next_poll_due(at) }
    }

    /// Whether this place has to wait for those who came before the opening.
    pub fn holds_back(self, place: Place, queue: &Queue) -> bool {
        place > self.last && !queue.has_pass(place)
    }

    pub fn note_slot_given(&mut self, at: &Moment) {
        self.collected_by = next_poll_due(at);
    }

    /// How much longer the slots that have been given are waited for.
    pub fn time_to_collect(self, at: &Moment) -> Millis {
        self.collected_by.saturating_sub(at.turn_time)
    }

    /// Whether everyone who waited has gone in, or has missed a poll. `offered` has the places with a slot.
    pub fn is_over(
        self,
        queue: &Queue,
        ranks: &ClaimedRanks,
        offered: &Places,
        at: &Moment,
    ) -> bool {
        let is_collected = offered.count_through(self.last) == 0 || self.time_to_collect(at) == 0;
        is_collected && !queue.is_anyone_waiting_through(self.last, ranks)
    }
}

fn next_poll_due(at: &Moment) -> TurnTime {
    at.turn_time + at.longest_checked_in_sleep().longest + GRACE
}
