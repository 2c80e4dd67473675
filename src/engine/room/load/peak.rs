//! Whether an `atPeak` event has a queue. It counts the visitors whom the edge has let in by itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, Millis, RateMeter, SECOND, seconds};
use crate::engine::protocol::WalkIns;
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::clock::Moment;

/// The queue stands down once nobody has had to wait for this long, so that it does not flap.
const CALM: Millis = 20 * SECOND;
/// Arrivals are reported in lumps. This much of the rate is allowed at once, on top of `burst`.
const LUMP: Millis = 2 * SECOND;
/// The ends of visits are rounded up to this share of `sessionSeconds`, which keeps the head row small.
const STEPS: u64 = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Peak {
    /// How many more may arrive at once, with a ticket or without. `None` if it has not been used.
    headroom: Option<RateMeter>,
    /// How many visits end by each Unix second.
    endings: BTreeMap<u64, i32>,
    /// When a limit was last reached.
    reached_at: Option<Instant>,
}

impl Peak {
    pub fn is_quiet(&self, at: &Moment) -> bool {
        at.settings().may_be_quiet(at.now)
            && self.reached_at.is_none_or(|time| at.now >= time + CALM)
    }

    /// Counts the visits that have not run out.
    pub fn browsing(&self) -> u32 {
        self.endings.values().sum::<i32>().max(0) as u32
    }

    pub fn advance(&mut self, elapsed: Millis, at: &Moment) {
        if let Some(headroom) = &mut self.headroom {
            headroom.refill(at.rate, depth(at), elapsed);
        }
        self.endings.retain(|&end, count| *count != 0 && Instant::from_unix(end) > at.now);
    }

    pub fn hear(&mut self, WalkIns { started, endings }: &WalkIns, at: &Moment) {
        self.count_arrivals(*started, at);
        let step = (seconds(at.settings().session_seconds) / STEPS / SECOND).max(1);
        for (&end, change) in endings.range(at.now.unix() + 1..) {
            *self.endings.entry(end.next_multiple_of(step)).or_default() += change;
        }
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
        let Self { headroom: _, endings: _, reached_at: _ } = self;
        changes.watch("quiet", &self.is_quiet(at));
    }
}

/// The most that may arrive at once.
fn depth(at: &Moment) -> u32 {
    at.burst() + (u64::from(at.rate) * LUMP / (60 * SECOND)) as u32
}
