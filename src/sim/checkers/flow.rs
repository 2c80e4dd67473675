//! Flow: how long a free slot stands unused while someone who polls when told is waiting.
//!
//! The time is added up from one admission to the next, so credits that lapse do not restart it.
//! It does not run while someone ahead, who may or may not have left, is still within their turn.

use std::collections::BTreeMap;

use super::violation::{Checked, Promise, require};
use crate::engine::base::{Instant, Millis, Place, SECOND, seconds};
use crate::engine::protocol::{GRACE, backoff};
use crate::engine::settings::{Phase, Settings};

/// Idle time allowed beyond two of the longest sleeps: for the call line to find someone, and for each poll's grace.
const SLACK: Millis = 20 * SECOND;

#[derive(Default)]
pub struct IdleSlots {
    /// Until when each visitor who does not poll when told may be keeping a slot.
    may_keep_slot_until: BTreeMap<Place, Instant>,
    /// When the Room last heard from each visitor who has yet to go in.
    heard_at: BTreeMap<Place, Instant>,
    /// Until when anybody may be keeping one, wherever they stand.
    excused_until: Instant,
    idle: Millis,
    pub longest: Millis,
    longest_sleep: Millis,
}

impl IdleSlots {
    /// Notes that the Room has heard from a visitor. Returns whether they are new to it, or were silent for so long
    /// that it may have passed them over.
    pub fn saw_poll(&mut self, place: Place, settings: &Settings, now: Instant) -> bool {
        self.heard_at.insert(place, now).is_none_or(|at| now - at >= seconds(settings.turn_seconds))
    }

    /// Notes a visitor who may now fall silent, and so keep a slot for a whole turn.
    pub fn saw_unreliable(&mut self, place: Place, settings: &Settings, now: Instant) {
        self.may_keep_slot_until.insert(place, now + turn(settings));
    }

    /// Excuses every slot that is being kept, since a member who joins late can find that someone behind them has it.
    pub fn saw_member_join(&mut self) {
        self.excused_until =
            self.may_keep_slot_until.values().copied().fold(self.excused_until, Instant::max);
    }

    /// After an outage the Room waits for everyone, and starts their turns afresh.
    pub fn saw_outage(&mut self, outage: Millis, over_at: Instant, settings: &Settings) {
        self.excused_until =
            self.excused_until.max(over_at + backoff(outage) + GRACE + turn(settings));
        self.idle = 0;
    }

    pub fn saw_start(&mut self, place: Place) {
        self.may_keep_slot_until.remove(&place);
        self.heard_at.remove(&place);
        self.idle = 0;
    }

    /// Counts a second. `first_waiting` is the first visitor who polls when told, if a slot is free.
    pub fn check_second(
        &mut self,
        first_waiting: Option<Place>,
        settings: &Settings,
        now: Instant,
    ) -> Checked {
        self.longest_sleep = self.longest_sleep.max(settings.poll.max_ms);
        self.may_keep_slot_until.retain(|_, until| *until > now);
        if settings.phase(now) != Phase::Open {
            // While the event is not open, nobody's turn runs down.
            self.may_keep_slot_until
                .values_mut()
                .chain([&mut self.excused_until])
                .for_each(|until| *until = *until + SECOND);
            return Ok(());
        }
        let is_idle = |first| {
            now >= self.excused_until && self.may_keep_slot_until.range(..first).next().is_none()
        };
        if first_waiting.is_some_and(is_idle) {
            self.idle += SECOND;
            self.longest = self.longest.max(self.idle);
        }
        require(self.idle <= 2 * self.longest_sleep + SLACK, Promise::Flow, || {
            format!("a slot stood free for {} ms while {first_waiting:?} waited", self.idle)
        })
    }
}

/// Returns `turnSeconds`, or if that is shorter, the longest gap between two polls from the front of the queue.
fn turn(settings: &Settings) -> Millis {
    seconds(settings.turn_seconds).max(15 * SECOND)
}
