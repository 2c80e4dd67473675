//! When an event takes joins, fixes places, opens and closes.

use super::event_settings::Settings;
use super::order::Ties;
use super::state::{Closure, OnSoldOut, Phase, State};
use crate::engine::base::ids::BoardId;
use crate::engine::base::time::{Instant, Timestamp};

impl Settings {
    pub fn phase(&self, now: Instant) -> Phase {
        let is_before = |time: Option<Timestamp>| time.is_some_and(|time| now < time.0);
        if self.state == State::Closed || self.closes_at.is_some_and(|time| now >= time.0) {
            Phase::Closed(Closure::Ended)
        } else if self.stock == Some(0) && self.on_sold_out == OnSoldOut::Close {
            Phase::Closed(Closure::SoldOut)
        } else if is_before(self.pre_queue_at) {
            Phase::Scheduled
        } else if is_before(self.opens_at) {
            Phase::Early
        } else if self.is_paused() {
            Phase::Paused
        } else {
            Phase::Open
        }
    }

    pub fn is_paused(&self) -> bool {
        self.state == State::Paused
            || (self.stock == Some(0) && self.on_sold_out == OnSoldOut::Pause)
    }

    /// The end of the pre-queue. An event with no opening time has fixed places from the start.
    pub fn places_fixed_at(&self) -> Instant {
        self.draw_at.or(self.opens_at).map_or(Instant(0), |time| time.0)
    }

    /// The next time at which something happens by the clock alone.
    pub fn next_change(&self, now: Instant) -> Option<Instant> {
        self.times().into_iter().filter_map(|(_, time)| Some(time?.0)).find(|&time| time > now)
    }

    /// The first setting that would give people other places under `next`, if there is one.
    pub fn reordered_by(&self, next: &Self) -> Option<&'static str> {
        let is_drawn = |it: &Self| it.ties == Some(Ties::Draw);
        let differences = [
            ("order", self.order != next.order),
            ("board", self.board != next.board),
            ("ties", is_drawn(self) != is_drawn(next)),
        ];
        differences.into_iter().find_map(|(field, differs)| differs.then_some(field))
    }

    /// The board that a ranked event copies, and when.
    pub fn ranks_from(&self) -> Option<(&BoardId, Option<Timestamp>)> {
        Some((self.board.as_ref()?, self.pre_queue_at))
    }
}
