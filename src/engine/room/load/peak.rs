//! Whether an `atPeak` event has a queue.

use serde::{Deserialize, Serialize};

use super::visits::Visits;
use crate::engine::base::json::is_default;
use crate::engine::base::{Instant, Millis, RateMeter, SECOND};
use crate::engine::protocol::WalkIns;
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::clock::Moment;

/// The queue stands down once nobody has had to wait for this long, so that it does not flap.
const CALM: Millis = 20 * SECOND;
/// Arrivals are reported in lumps. This much of the rate is allowed at once, on top of `burst`.
const LUMP: Millis = 2 * SECOND;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Peak {
    /// How many more may arrive at once, with a ticket or without. `None` if it has not been used.
    headroom: Option<RateMeter>,
    #[serde(flatten)]
    pub visits: Visits,
    #[serde(default, skip_serializing_if = "is_default")]
    pub visits_in_all: u32,
    /// When a limit was last reached.
    reached_at: Option<Instant>,
}

impl Peak {
    pub fn is_quiet(&self, at: &Moment) -> bool {
        at.settings().may_be_quiet(at.now)
            && self.reached_at.is_none_or(|time| at.now >= time + CALM)
    }

    pub fn advance(&mut self, elapsed: Millis, at: &Moment) {
        if let Some(headroom) = &mut self.headroom {
            headroom.refill(at.rate, depth(at), elapsed);
        }
        self.visits.forget_ended(at);
    }

    /// Takes in the edge's news of visits, and returns how many visitors have arrived.
    pub fn hear(&mut self, WalkIns(changes): &WalkIns, at: &Moment) -> u32 {
        let arrivals =
            changes.iter().map(|&(id, change)| u32::from(self.visits.hear(id, change, at))).sum();
        self.visits.forget_ended(at);
        self.visits_in_all = self.visits_in_all.saturating_add(arrivals);
        self.count_arrivals(arrivals, at);
        arrivals
    }

    pub fn count_arrivals(&mut self, count: u32, at: &Moment) {
        if !self.headroom.get_or_insert(RateMeter::full(depth(at))).take_up_to(count) {
            self.note_limit_reached(at);
        }
    }

    pub fn note_limit_reached(&mut self, at: &Moment) {
        self.reached_at = Some(at.now);
    }

    pub fn store(&self, changes: &mut RoomChanges, at: &Moment) {
        let Self { headroom: _, visits: _, visits_in_all: _, reached_at: _ } = self;
        changes.watch("quiet", &self.is_quiet(at));
    }
}

/// The most that may arrive at once.
fn depth(at: &Moment) -> u32 {
    at.burst() + (u64::from(at.rate) * LUMP / (60 * SECOND)) as u32
}
