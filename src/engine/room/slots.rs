//! Gives out slots in place order, within the rate and the cap, and turns them into sessions.

use std::rc::Rc;

use super::Room;
use super::admissions::{PaidBy, PlaceState, Session};
use super::queue::Queue;
use super::ranks::FrozenRanks;
use crate::engine::base::ids::Place;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND, seconds};
use crate::engine::protocol::timetable::GRACE;
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

/// Live sessions are held in the object's 128 MB. This is the cap when `maxActive` is not lower.
pub const MAX_SESSIONS: u32 = 250_000;

impl Room {
    pub(super) fn cap(&self) -> u32 {
        self.settings().max_active.unwrap_or(MAX_SESSIONS).min(MAX_SESSIONS)
    }

    pub(super) fn free_under_cap(&self) -> u32 {
        self.cap().saturating_sub(self.admissions.sessions() + self.admissions.slots())
    }

    fn free_by_rate(&self) -> u32 {
        if self.settings().rate_per_minute == 0 { 0 } else { self.head.allowance.slots.whole() }
    }

    /// How many slots could be given this instant.
    pub fn free_slots(&self) -> u32 {
        if self.phase() != Phase::Open {
            return 0;
        }
        let promised = self.admissions.slots_on(PaidBy::Order).len();
        let by_order = self.head.allowance.credits.left().saturating_sub(promised);
        self.free_by_rate().saturating_add(by_order).min(self.free_under_cap())
    }

    pub(super) fn give_slots(&mut self) {
        self.take_back_slots();
        // Slot holders who cannot start yet use up the rate first.
        let settings = self.settings();
        let starts_per_poll = u64::from(settings.rate_per_minute) * settings.poll.min_ms / MINUTE;
        if self.held_back.len() as u64 > starts_per_poll {
            self.head.allowance.slots.empty();
        }

        let (rate, late) = (self.settings().rate_per_minute, seconds(self.settings().late_seconds));
        while let room @ 1.. = self.free_slots() {
            let door = self.head.queue.door();
            let passed = self.head.queue.pass_absent(self.head.clock.turn_time(), late);
            let never_came = self.claims.unclaimed_between(door, self.head.queue.door());
            self.head.tally.missed += passed - never_came;
            self.head.estimates.saw_passed(passed - never_came);
            let Some(place) = self.head.queue.next_in_turn(room, &self.claims) else { break };

            let place_is_new = self.head.queue.serve(place);
            if place_is_new {
                // The door may pass these much later, but they hold nobody up from now.
                self.head.estimates.saw_passed(self.claims.unclaimed_just_before(place));
            }
            self.head.estimates.saw_slot_given(place_is_new, rate);
            let by_rate = rate > 0 && self.head.allowance.slots.try_take();
            self.offer(place, if by_rate { PaidBy::Rate } else { PaidBy::Order });
        }
    }

    /// Starts a turn. It lasts long enough for the holder's next poll, whatever `turnSeconds` says.
    pub(super) fn offer(&mut self, place: Place, basis: PaidBy) {
        let settings = self.settings();
        let turn = seconds(settings.turn_seconds).max(settings.poll.soon().longest + SECOND / 2);
        let slot = PlaceState::Slot { basis, lapses_at: self.head.clock.turn_time() + turn };
        if self.admissions.entry(place) != Some(slot) {
            self.admissions.set(place, slot);
        }
    }

    /// When the cap or an order shrinks, the last slots given go back to the head of the queue.
    fn take_back_slots(&mut self) {
        while self.admissions.slots_on(PaidBy::Order).len() > self.head.allowance.credits.left() {
            self.take_back_last(&[PaidBy::Order]);
        }
        while self.admissions.slots() > self.cap().saturating_sub(self.admissions.sessions()) {
            self.take_back_last(&[PaidBy::Rate, PaidBy::Order]);
        }
    }

    fn take_back_last(&mut self, bases: &[PaidBy]) {
        let last =
            bases.iter().filter_map(|&basis| self.admissions.slots_on(basis).last_key()).max();
        if let Some(&place) = last {
            self.admissions.clear(place);
            self.held_back.remove(&place);
            self.head.queue.check_in(place);
        }
    }

    pub(super) fn change_settings(&mut self, event: Rc<Event>) {
        // Slots given at a higher rate might never be able to start at the new one.
        if event.settings.rate_per_minute < self.settings().rate_per_minute {
            while self.admissions.slots_on(PaidBy::Rate).len() > 0 {
                self.take_back_last(&[PaidBy::Rate]);
            }
        }
        self.note_changes(&event.settings);
        let shown =
            |it: &Settings| (it.state, it.is_paused(), it.opens_at, it.draw_at, it.message.clone());
        if shown(&event.settings) != shown(self.settings()) {
            self.head.announcement.stage = None;
        }
        // With nobody in it, an event can be scheduled and ordered afresh.
        if self.joined() == 0 {
            if event.settings.ranks_from() != self.settings().ranks_from() {
                self.head.roll = FrozenRanks::of(&event, self.now());
            }
            self.head.queue = Queue::default();
            self.reserve_ranks();
        }
        self.event = event;
        self.head.allowance.refill(&self.event.settings, 0, self.head.clock.now());
        self.saved.expire_event();
    }

    /// Starts the slot holder's session, unless the rate says not yet.
    pub(super) fn collect(
        &mut self,
        place: Place,
        basis: PaidBy,
        is_pushed: bool,
    ) -> Option<Session> {
        let now = self.now();
        let allowed = match basis {
            PaidBy::Rate => self.head.allowance.starts.try_take(),
            PaidBy::Order => self.head.allowance.credits.try_take(),
        };
        if !allowed {
            self.held_back.insert(place, now + self.settings().poll.soon().longest + GRACE);
            self.offer(place, basis);
            return None;
        }
        if basis == PaidBy::Order {
            self.head.estimates.saw_ordered_start();
        }
        self.held_back.remove(&place);
        self.head.tally.admitted += 1;
        let session =
            Session { started_at: now, ends_at: Instant(0), pushed: is_pushed.then_some(basis) };
        if !is_pushed {
            return Some(self.extend(place, session));
        }
        let Settings { turn_seconds, session_seconds, max_session_seconds, .. } = *self.settings();
        let life = seconds(turn_seconds.min(session_seconds).min(max_session_seconds));
        let session = Session { ends_at: (now + life).rounded_up_to(SECOND), ..session };
        self.admissions.set(place, PlaceState::Session(session));
        Some(session)
    }

    /// A pushed session that was never used is undone, as far as that can be.
    pub(super) fn end_expired_sessions(&mut self) {
        let now = self.now();
        let forfeit_at = self.head.clock.turn_time() + seconds(self.settings().late_seconds);
        while let Some((session, is_offered_again)) =
            self.admissions.end_next_expired_session(now, forfeit_at)
        {
            self.head.estimates.saw_stay(session.ends_at - session.started_at);
            if session.pushed == Some(PaidBy::Order) {
                self.head.allowance.credits.refund(session.started_at, now);
            }
            if is_offered_again {
                self.head.tally.admitted -= 1;
                self.head.tally.missed += 1;
            }
        }
    }

    /// Keeps a session for `duration`, past its total life if need be.
    pub(super) fn hold(&mut self, place: Place, session: Session, duration: Millis) -> Session {
        let ends_at = (self.now() + duration).rounded_up_to(SECOND);
        let held = Session { ends_at: ends_at.max(session.ends_at), pushed: None, ..session };
        if held != session {
            self.admissions.set(place, PlaceState::Session(held));
        }
        held
    }

    /// Gives a session its idle time from now, within its total life.
    pub(super) fn extend(&mut self, place: Place, session: Session) -> Session {
        let idle_until = self.now() + seconds(self.settings().session_seconds);
        let life_until = session.started_at + seconds(self.settings().max_session_seconds);
        self.hold(place, session, idle_until.min(life_until) - self.now())
    }
}
