//! The door: gives out slots in place order, within the rate and the cap, and turns them into sessions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::admissions::{AdmissionChanges, Admissions, PaidBy, PlaceState, Session};
use super::allowance::Allowance;
use super::claimed_ranks::ClaimedRanks;
use super::estimates::Estimates;
use super::moment::Moment;
use super::presence::Presence;
use super::queue::Queue;
use super::token_chain::TokenChain;
use crate::engine::base::ids::Place;
use crate::engine::base::networks::Network;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND, seconds};
use crate::engine::protocol::room::AdmitOrder;
use crate::engine::protocol::snapshot::Pace;
use crate::engine::protocol::timetable::GRACE;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

/// Live sessions are held in the object's 128 MB. This is the cap when `maxActive` is not lower.
const MAX_SESSIONS: u32 = 250_000;

#[derive(Debug)]
pub struct Door {
    admissions: Admissions,
    allowance: Allowance,
    presence: Presence,
    /// Slot holders whom the rate keeps from starting, and when each is due back.
    held_back: BTreeMap<Place, Instant>,
    counts: DoorCounts,
}

/// None of these ever falls, but for `unused`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DoorCounts {
    pub admitted: u32,
    pub missed: u32,
    pub released: u32,
    /// Of the admitted, those whose pushed session lapsed, and who have not had another.
    pub unused: u32,
    pub forks: u32,
}

impl Door {
    pub fn new(admissions: Admissions, allowance: Allowance, counts: DoorCounts) -> Self {
        Self {
            admissions,
            allowance,
            presence: Presence::default(),
            held_back: BTreeMap::new(),
            counts,
        }
    }

    pub fn admissions(&self) -> &Admissions {
        &self.admissions
    }

    pub fn allowance(&self) -> &Allowance {
        &self.allowance
    }

    pub fn counts(&self) -> DoorCounts {
        self.counts
    }

    pub fn take_changes(&mut self) -> AdmissionChanges {
        self.admissions.take_changes()
    }

    /// How many slots could be given this instant.
    pub fn free_slots(&self, at: &Moment) -> u32 {
        if at.phase() != Phase::Open {
            return 0;
        }
        let has_rate = at.settings().rate_per_minute > 0;
        let by_rate = if has_rate { self.allowance.slots.whole() } else { 0 };
        by_rate.saturating_add(self.unpromised_orders()).min(self.free_under_cap(at))
    }

    /// How fast people can be expected to go in.
    pub fn pace(&self, estimates: &Estimates, at: &Moment) -> Pace {
        let settings = at.settings();
        let longest_idle = seconds(settings.session_seconds.min(settings.max_session_seconds));
        let allowed = at.usual_rate / MINUTE as f64 + estimates.orders.pace(at.now);
        Pace {
            allowed,
            ordered: self.unpromised_orders(),
            free: self.free_under_cap(at),
            turnover: f64::from(cap(at)) / estimates.stay().unwrap_or(longest_idle as f64),
            turnout: 1.0 / estimates.spacing(),
            taken_by_latecomers: estimates.taken_by_latecomers(allowed),
        }
    }

    /// What is left of `admit` orders, less the slots that they have paid for already.
    fn unpromised_orders(&self) -> u32 {
        self.allowance.credits.left().saturating_sub(self.admissions.slots_on(PaidBy::Order).len())
    }

    pub fn free_under_cap(&self, at: &Moment) -> u32 {
        cap_on_sessions(at).saturating_sub(self.admissions.sessions() + self.admissions.slots())
    }

    /// Adds what the rate has earned in the time that has passed.
    pub fn refill(&mut self, elapsed: Millis, at: &Moment) {
        self.allowance.refill(elapsed, at);
    }

    /// Charges the rate for visitors whom the edge has let in by itself.
    pub fn count_walk_ins(&mut self, count: u32) {
        self.allowance.slots.take_up_to(count);
    }

    /// Lets time pass for those who are checked in, as far as they could have been heard in it.
    pub fn count_silence(&mut self, reachable: Millis) {
        self.presence.advance(reachable);
    }

    pub fn take_order(&mut self, order: AdmitOrder, at: &Moment) {
        self.allowance.credits.order(order, at.now);
    }

    /// Gives every free slot to the next visitor who is here, passing over those who are overdue.
    pub fn give_slots(
        &mut self,
        queue: &mut Queue,
        ranks: &ClaimedRanks,
        estimates: &mut Estimates,
        at: &Moment,
    ) {
        self.take_back_excess(queue, at);
        // Slot holders who cannot start yet use up the rate first, but for the slots that are being
        // kept for people whom others have gone in ahead of.
        let rate = at.settings().rate_per_minute;
        let starts_per_poll = u64::from(rate) * at.settings().poll.min_ms / MINUTE;
        if self.held_back.len() as u64 > starts_per_poll {
            self.allowance.slots.lower_to(queue.leapfrogged(ranks));
        }

        while let free @ 1.. = self.free_slots(at) {
            let passed = queue.pass_absent(ranks, at.turn_time, at.late_window());
            self.counts.missed += passed;
            estimates.saw_passed(passed);
            let Some(place) = queue.next_in_turn(free, ranks) else { break };

            estimates.saw_slot_given(queue.serve(place), rate);
            let by_rate = rate > 0 && self.allowance.slots.try_take();
            let lapses_at = at.turn_time + self.presence.take(place);
            let paid_by = if by_rate { PaidBy::Rate } else { PaidBy::Order };
            self.admissions.set(place, PlaceState::Slot { paid_by, lapses_at });
        }
        estimates.saw_door(self.free_slots(at) > 0 && !queue.present().is_empty(), at.now);
    }

    /// Starts a visitor's turn afresh, since they have been heard. If they are still there, they will be
    /// again within `silence`.
    pub fn hear(&mut self, place: Place, silence: Millis, at: &Moment) {
        let Some(PlaceState::Slot { paid_by, lapses_at }) = self.admissions.state(place) else {
            return self.presence.count_on(place, at.turn(silence));
        };
        let renewed = at.turn_time + at.turn(silence);
        if renewed > lapses_at {
            self.admissions.set(place, PlaceState::Slot { paid_by, lapses_at: renewed });
        }
    }

    /// Gives the rate back slots that were not used.
    fn refund(&mut self, slots: u32, at: &Moment) {
        self.allowance.slots.give_back(slots, at.burst());
    }

    /// Forgets a place's slot or missed turn.
    pub fn clear(&mut self, place: Place) {
        self.admissions.clear(place);
    }

    /// Sends the holders of slots that the rate paid for back to the head of the queue.
    pub fn take_back_rate_slots(&mut self, queue: &mut Queue, at: &Moment) {
        while self.admissions.slots_on(PaidBy::Rate).len() > 0 {
            self.take_back_last(&[PaidBy::Rate], queue, at);
        }
    }

    /// Takes back the last slots given, if the cap or an order has shrunk since.
    fn take_back_excess(&mut self, queue: &mut Queue, at: &Moment) {
        while self.admissions.slots_on(PaidBy::Order).len() > self.allowance.credits.left() {
            self.take_back_last(&[PaidBy::Order], queue, at);
        }
        while self.admissions.slots()
            > cap_on_sessions(at).saturating_sub(self.admissions.sessions())
        {
            self.take_back_last(&[PaidBy::Rate, PaidBy::Order], queue, at);
        }
    }

    fn take_back_last(&mut self, kinds: &[PaidBy], queue: &mut Queue, at: &Moment) {
        let last = kinds.iter().filter_map(|&kind| self.admissions.slots_on(kind).last_key()).max();
        if let Some(&place) = last
            && let Some(PlaceState::Slot { paid_by, lapses_at }) = self.admissions.state(place)
        {
            self.presence.count_on(place, lapses_at.saturating_sub(at.turn_time));
            self.refund(u32::from(paid_by == PaidBy::Rate), at);
            self.admissions.clear(place);
            self.held_back.remove(&place);
            queue.check_in(place);
        }
    }

    /// Ends the turns of those who have been silent for too long, with a slot or without, and the late
    /// windows that have run out.
    pub fn end_expired_turns(&mut self, queue: &mut Queue, at: &Moment) {
        let by_rate = self.admissions.slots_on(PaidBy::Rate).len();
        self.counts.missed += self.admissions.lapse_slots(at.turn_time, at.late_window());
        self.refund(by_rate - self.admissions.slots_on(PaidBy::Rate).len(), at);
        for place in self.presence.take_gone() {
            // The others become late when the door passes them.
            if queue.check_out(place) && queue.is_served(place) {
                self.admissions
                    .set(place, PlaceState::Missed { forfeit_at: at.turn_time + at.late_window() });
                self.counts.missed += 1;
            }
        }
        self.admissions.forfeit_missed(at.turn_time);
    }

    /// Ends a visitor's turn at once, as if they had fallen silent.
    pub fn turn_away(&mut self, place: Place, queue: &mut Queue, at: &Moment) {
        let slot = if let Some(PlaceState::Slot { paid_by, .. }) = self.admissions.state(place) {
            Some(paid_by)
        } else {
            None
        };
        self.refund(u32::from(slot == Some(PaidBy::Rate)), at);
        if slot.is_some() || (queue.check_out(place) && queue.is_served(place)) {
            self.admissions
                .set(place, PlaceState::Missed { forfeit_at: at.turn_time + at.late_window() });
            self.held_back.remove(&place);
            self.counts.missed += 1;
        }
    }

    /// Starts the slot holder's session, unless the rate says not yet.
    pub fn collect(
        &mut self,
        place: Place,
        paid_by: PaidBy,
        is_pushed: bool,
        estimates: &mut Estimates,
        at: &Moment,
    ) -> Option<Session> {
        let allowed = match paid_by {
            PaidBy::Rate => self.allowance.starts.try_take(),
            PaidBy::Order => self.allowance.credits.try_take(),
        };
        if !allowed {
            self.held_back.insert(place, at.now + at.settings().poll.soon().longest + GRACE);
            return None;
        }
        if paid_by == PaidBy::Order {
            estimates.saw_ordered_start(at.now);
        }
        self.held_back.remove(&place);
        // A pushed session that lapsed was counted then, and this is the same one again.
        if self.admissions.is_offered_again(place) {
            self.counts.unused = self.counts.unused.saturating_sub(1);
        } else {
            self.counts.admitted += 1;
        }
        let session = Session {
            started_at: at.now,
            ends_at: Instant(0),
            pushed: is_pushed.then_some(paid_by),
            chain: TokenChain::default(),
            network: Network::default(),
        };
        if !is_pushed {
            return Some(self.extend(place, session, at));
        }
        let Settings { turn_seconds, session_seconds, max_session_seconds, .. } = *at.settings();
        let life = seconds(turn_seconds.min(session_seconds).min(max_session_seconds));
        let session = Session { ends_at: (at.now + life).rounded_up_to(SECOND), ..session };
        self.admissions.set(place, PlaceState::Session(session));
        Some(session)
    }

    /// Gives a session its idle time from now, within its total life.
    pub fn extend(&mut self, place: Place, session: Session, at: &Moment) -> Session {
        let idle_until = at.now + seconds(at.settings().session_seconds);
        let life_until = session.started_at + seconds(at.settings().max_session_seconds);
        self.hold(place, session, idle_until.min(life_until) - at.now, at)
    }

    /// Keeps a session for `duration`, past its total life if need be.
    pub fn hold(
        &mut self,
        place: Place,
        session: Session,
        duration: Millis,
        at: &Moment,
    ) -> Session {
        let ends_at = (at.now + duration).rounded_up_to(SECOND);
        let held = Session { ends_at: ends_at.max(session.ends_at), pushed: None, ..session };
        if held != session {
            self.admissions.set(place, PlaceState::Session(held));
        }
        held
    }

    /// Notes which tokens a session's holder may have, and where they are.
    pub fn set_holder(&mut self, place: Place, chain: TokenChain, network: Network) {
        if let Some(PlaceState::Session(session)) = self.admissions.state(place)
            && (session.chain, session.network) != (chain, network)
        {
            self.counts.forks += u32::from(chain.has_forked && !session.chain.has_forked);
            self.admissions.set(place, PlaceState::Session(Session { chain, network, ..session }));
        }
    }

    /// Ends the place's session early, if it has one.
    pub fn release(&mut self, place: Place, estimates: &mut Estimates, at: &Moment) {
        if let Some(PlaceState::Session(session)) = self.admissions.state(place) {
            self.admissions.set(place, PlaceState::Ended { tokens_until: session.ends_at });
            estimates.saw_stay(at.now - session.started_at);
            self.counts.released += 1;
        }
    }

    /// Ends the sessions that have run out. One that was pushed and never used becomes a missed
    /// turn, and gives back what `admit` paid for it.
    pub fn end_expired_sessions(&mut self, estimates: &mut Estimates, at: &Moment) {
        let forfeit_at = at.turn_time + at.late_window();
        while let Some((session, is_offered_again)) =
            self.admissions.end_next_expired_session(at.now, forfeit_at)
        {
            estimates.saw_stay(session.ends_at - session.started_at);
            if session.pushed == Some(PaidBy::Order) {
                self.allowance.credits.refund(session.started_at, at.now);
            }
            self.counts.missed += u32::from(is_offered_again);
            self.counts.unused += u32::from(session.pushed.is_some());
        }
        self.admissions.forget_ended(at.now);
        self.held_back.retain(|_, due| *due > at.now);
    }
}

fn cap(at: &Moment) -> u32 {
    at.settings().max_active.unwrap_or(MAX_SESSIONS).min(MAX_SESSIONS)
}

/// What those who walked in leave of the cap.
fn cap_on_sessions(at: &Moment) -> u32 {
    at.settings().max_active.map_or(u32::MAX, |most| most.saturating_sub(at.browsing)).min(cap(at))
}
