//! When an event takes joins, fixes places, opens and closes.

use super::order::Ties;
use super::pacing::Queueing;
use super::settings::Settings;
use super::state::{Closure, OnSoldOut, Phase, State};
use crate::engine::base::{BoardId, Instant, Timestamp};

impl Settings {
    pub fn phase(&self, now: Instant) -> Phase {
        let is_before = |time: Option<Timestamp>| time.is_some_and(|time| now < time.0);
        let is_over = self.closes_at.is_some_and(|time| now >= time.0) || self.is_finished(now);
        if self.state == State::Closed || is_over {
            Phase::Closed(Closure::Ended)
        } else if self.stock == Some(0) && self.on_sold_out == OnSoldOut::Close {
            Phase::Closed(Closure::SoldOut)
        } else if is_before(self.joins_start_at()) {
            Phase::Scheduled
        } else if is_before(self.opens_at) {
            Phase::Early
        } else if self.is_paused() {
            Phase::Paused
        } else {
            Phase::Open
        }
    }

    /// Whether a join can get a place. A sold-out event gives places too, so that those who wait for a restock keep their
    /// order. It does not if that would cost them a code or a challenge, since there may never be a restock.
    pub fn gives_places(&self, now: Instant) -> bool {
        match self.phase(now) {
            Phase::Closed(Closure::SoldOut) => {
                let has_started = self.joins_start_at().is_none_or(|start| now >= start.0);
                has_started && !self.needs_code() && self.turnstile.is_none()
            }
            phase => phase.takes_joins(),
        }
    }

    /// When joins start: at `preQueueAt`, or else when the event starts to guard its routes.
    pub fn joins_start_at(&self) -> Option<Timestamp> {
        self.pre_queue_at.or(self.guard_from)
    }

    /// When admissions start.
    pub fn opening(&self) -> Option<Timestamp> {
        self.opens_at.max(self.joins_start_at())
    }

    /// Whether the event guards its routes.
    pub fn is_in_force(&self, now: Instant) -> bool {
        self.state != State::Off && self.is_within_its_times(now)
    }

    /// Whether the time is between `guardFrom` and `guardUntil`.
    pub fn is_within_its_times(&self, now: Instant) -> bool {
        !self.is_finished(now) && self.guard_from.is_none_or(|from| now >= from.0)
    }

    /// Whether `guardUntil` has passed. Nobody else gets in then, because a new session would open
    /// routes that another event now guards.
    pub fn is_finished(&self, now: Instant) -> bool {
        self.guard_until.is_some_and(|until| now >= until.0)
    }

    /// Whether a site that checks tokens itself should now let everyone in.
    pub fn has_stood_down(&self, now: Instant) -> bool {
        self.state == State::Off || self.is_finished(now)
    }

    /// Whether it is an `atPeak` event that has no queue unless its traffic is over the limits.
    pub fn may_be_quiet(&self, now: Instant) -> bool {
        self.queueing == Queueing::AtPeak && self.admits_at_once(now)
    }

    /// Whether a newcomer could go straight in, if nobody else had come.
    pub fn admits_at_once(&self, now: Instant) -> bool {
        self.rate() > 0 && self.phase(now) == Phase::Open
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
        let times = self
            .times()
            .into_iter()
            .map(|(_, time)| time)
            .chain([self.joins_start_at(), self.guard_until]);
        times.flatten().map(|time| time.0).filter(|&time| time > now).min()
    }

    /// Returns the name of the first setting whose change in `next` would alter visitors' places, if there is one.
    pub fn reordered_by(&self, next: &Self) -> Option<&'static str> {
        let is_drawn = |settings: &Self| settings.ties == Some(Ties::Draw);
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
