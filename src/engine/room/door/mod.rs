//! The door: gives out slots in place order, within the rate and the cap, and makes sessions of them.

pub mod admissions;
pub mod allowance;
mod deadlines;
mod estimates;
pub mod grant;
mod orders;
mod presence;
mod turnover;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::admissions::{Admissions, PaidBy, PlaceState, Session};
use self::allowance::{Allowance, Credits, Receipts};
use self::estimates::Estimates;
use self::grant::Grant;
use self::orders::Orders;
use self::presence::Presence;
use super::changes::RoomChanges;
use super::clock::{Elapsed, Moment};
use super::devices::token_chain::TokenChain;
use super::limits::{MAX_ADMISSIONS, MAX_SESSIONS};
use super::line::Line;
use super::line::queue::Queue;
use crate::engine::base::{
    Instant, MINUTE, Millis, Network, Place, Problem, SECOND, StorageError, Table, seconds,
};
use crate::engine::protocol::{AdmitRequest, GRACE, Outlook, Pace, RoomWork, Turnover, Usage};
use crate::engine::settings::{Event, Phase, Settings};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Door {
    allowance: Allowance,
    pub estimates: Estimates,
    pub tally: Tally,
    /// In a pool, every slot and every start needs a permit from this too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grant: Option<Box<Grant>>,
    #[serde(skip)]
    admissions: Admissions,
    #[serde(skip)]
    pub orders: Orders,
    #[serde(skip)]
    receipts: Receipts,
    #[serde(skip)]
    presence: Presence,
    /// The visitors who have a slot but whom the rate keeps from starting, and when each is due back.
    #[serde(skip)]
    delayed: BTreeMap<Place, Instant>,
    /// Each command works this out afresh.
    #[serde(skip)]
    turnover: Turnover,
}

/// The running totals of a sale. Only `unused` ever falls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub admitted: u32,
    pub missed: u32,
    pub released: u32,
    /// Of the admitted, those whose pushed session lapsed, and who have not had another.
    pub unused: u32,
    pub forks: u32,
    /// What the Room has cost to run.
    #[serde(flatten)]
    pub work: RoomWork,
}

impl Door {
    pub fn new(event: &Event) -> Self {
        let allowance = Allowance::full(event.settings.burst());
        Self { allowance, grant: Grant::of(event), ..Self::default() }
    }

    pub fn admissions(&self) -> &Admissions {
        &self.admissions
    }

    pub fn state(&self, place: Place) -> Option<PlaceState> {
        self.admissions.state(place)
    }

    pub fn session(&self, place: Place) -> Option<Session> {
        self.admissions.session(place)
    }

    pub fn needs_slot(&self, place: Place) -> bool {
        matches!(self.state(place), None | Some(PlaceState::Missed { .. }))
    }

    pub fn credits(&self) -> Credits {
        self.allowance.credits
    }

    /// How many slots the rate has built up, including a fraction of the next.
    pub fn earned_slots(&self) -> f64 {
        self.allowance.slots.level()
    }

    /// How many slots could be given this instant.
    pub fn free_slots(&self, at: &Moment) -> u32 {
        let granted = self.grant.as_ref().map_or(u32::MAX, |grant| grant.held.slots);
        self.own_free_slots(at).min(granted)
    }

    /// How many the event's own limits allow, whatever its pool does.
    pub fn own_free_slots(&self, at: &Moment) -> u32 {
        if at.phase() != Phase::Open {
            return 0;
        }
        let has_rate = at.settings().rate() > 0;
        let by_rate = if has_rate { self.allowance.slots.whole() } else { 0 };
        by_rate.saturating_add(self.spare_credits()).min(self.free_under_cap(at))
    }

    /// The credits that are not yet promised to a slot.
    fn spare_credits(&self) -> u32 {
        self.credits().left().saturating_sub(self.admissions.slots_on(PaidBy::Credit).len())
    }

    pub fn free_under_cap(&self, at: &Moment) -> u32 {
        let taken = self.admissions.sessions() + self.admissions.slots();
        let space = MAX_ADMISSIONS.saturating_sub(self.admissions.count());
        cap_on_sessions(at).saturating_sub(taken).min(space)
    }

    /// Counts the admissions beyond their limit. A late visitor who checks in and falls silent becomes one without
    /// being given a slot.
    pub fn excess_admissions(&self) -> u32 {
        self.admissions.count().saturating_sub(MAX_ADMISSIONS)
    }

    pub fn outlook(&self) -> Option<&Outlook> {
        self.grant.as_ref().map(|grant| &grant.outlook)
    }

    /// What the Room has of its pool's capacity.
    pub fn usage(&self) -> Usage {
        let (delayed, held) =
            self.grant.as_ref().map(|it| (it.delayed(), it.held)).unwrap_or_default();
        Usage {
            active: self.admissions.sessions(),
            offered: self.admissions.slots(),
            delayed,
            held,
        }
    }

    pub fn memory(&self) -> usize {
        let Self { admissions, orders, receipts, presence, .. } = self;
        admissions.memory() + orders.memory() + receipts.memory() + presence.memory()
    }

    /// How fast people can be expected to go in.
    pub fn pace(&self, at: &Moment) -> Pace {
        let allowed = at.usual_rate / MINUTE as f64 + self.estimates.admits.pace(at.now);
        Pace {
            allowed,
            credits: self.spare_credits(),
            free: self.free_under_cap(at),
            turnover: f64::from(cap(at)) / self.usual_stay(at),
            forecast: self.turnover.clone(),
            turnout: 1.0 / self.estimates.spacing(),
            taken_by_latecomers: self.estimates.taken_by_latecomers(allowed),
            pool: self.outlook().cloned(),
        }
    }

    /// Adds what the rate has earned in the elapsed time, and counts that time against silent visitors.
    pub fn advance(&mut self, elapsed: &Elapsed, at: &Moment) {
        self.allowance.refill(elapsed.total, at);
        self.presence.advance(elapsed.reachable);
        self.estimates.decay(elapsed.total);
        self.grant.iter_mut().for_each(|grant| grant.catch_up(at.now));
    }

    /// Cuts what the rate has built up to the burst, which the settings or pacing may just have lowered.
    pub fn fit_limits(&mut self, at: &Moment) {
        self.allowance.refill(0, at);
    }

    /// Charges the rate for visitors whom the edge has let in by itself.
    pub fn count_walk_ins(&mut self, count: u32) {
        self.allowance.slots.take_up_to(count);
    }

    /// Carries out an operator's `admit`, unless its idempotency key shows that this has been done already.
    pub fn admit(
        &mut self,
        admit: AdmitRequest,
        key: Option<String>,
        at: &Moment,
    ) -> Result<(), Problem> {
        if key.map_or(Ok(true), |key| self.receipts.add(key, admit, at.now))? {
            self.allowance.credits.grant(admit, at.now);
            self.estimates.admits.saw_admit();
        }
        Ok(())
    }

    /// Gives every free slot to the next visitor who is here, and skips those who are overdue.
    pub fn give_slots(&mut self, Line { queue, ranks, head_start, .. }: &mut Line, at: &Moment) {
        self.take_back_excess(queue, at);
        // Visitors who have a slot and cannot start yet will use up the rate first. So it keeps only the
        // slots of people whom later places have gone in ahead of.
        let rate = at.settings().rate();
        let starts_per_poll = u64::from(rate) * at.settings().poll.min_ms / MINUTE;
        if self.delayed.len() as u64 > starts_per_poll {
            self.allowance.slots.lower_to(queue.leapfrogged(ranks));
        }

        while let free @ 1.. = self.free_slots(at) {
            let skipped = queue.skip_absent(ranks, at.turn_time, at.late_window());
            self.tally.missed += skipped;
            self.estimates.saw_skipped(skipped);
            head_start.take_if(|start| start.is_over(queue, ranks, self.admissions.offered(), at));
            let Some(place) = queue.next_to_serve(free, ranks) else { break };
            match head_start {
                Some(start) if start.holds_back(place, queue) => break,
                Some(start) => start.note_slot_given(at),
                None => {}
            }

            self.estimates.saw_slot_given(queue.serve(place), rate);
            let by_rate = rate > 0 && self.allowance.slots.try_take();
            let lapses_at = at.turn_time + self.presence.take(place);
            let paid_by = if by_rate { PaidBy::Rate } else { PaidBy::Credit };
            self.admissions.set(place, PlaceState::Slot { paid_by, lapses_at });
            self.grant.iter_mut().for_each(|grant| grant.note_slot_given(place, at.now));
        }
        self.estimates.saw_door(self.free_slots(at) > 0 && !queue.present().is_empty(), at.now);
    }

    /// Starts a visitor's turn afresh, since they have been heard. If they are still there, they will be
    /// heard again within `silence`.
    pub fn hear(&mut self, place: Place, silence: Millis, at: &Moment) {
        let Some(PlaceState::Slot { paid_by, lapses_at }) = self.state(place) else {
            return self.presence.count_on(place, at.turn(silence));
        };
        let renewed = at.turn_time + at.turn(silence);
        if renewed > lapses_at {
            self.admissions.set(place, PlaceState::Slot { paid_by, lapses_at: renewed });
        }
    }

    /// Forgets a place's slot or missed turn.
    pub fn clear(&mut self, place: Place) {
        self.admissions.clear(place);
    }

    /// Takes back the slots that these have paid for, and puts their visitors at the front again.
    pub fn take_back_slots(&mut self, kinds: &[PaidBy], queue: &mut Queue, at: &Moment) {
        while kinds.iter().any(|&kind| self.admissions.slots_on(kind).len() > 0) {
            self.take_back_last(kinds, queue, at);
        }
    }

    /// Takes back the last slots given, if the cap or the credits have shrunk since.
    fn take_back_excess(&mut self, queue: &mut Queue, at: &Moment) {
        while self.admissions.slots_on(PaidBy::Credit).len() > self.credits().left() {
            self.take_back_last(&[PaidBy::Credit], queue, at);
        }
        let most_slots = cap_on_sessions(at).saturating_sub(self.admissions.sessions());
        while self.admissions.slots() > most_slots {
            self.take_back_last(&[PaidBy::Rate, PaidBy::Credit], queue, at);
        }
    }

    fn take_back_last(&mut self, kinds: &[PaidBy], queue: &mut Queue, at: &Moment) {
        let last = kinds.iter().filter_map(|&kind| self.admissions.slots_on(kind).last_key()).max();
        if let Some(&place) = last
            && let Some(PlaceState::Slot { lapses_at, .. }) = self.state(place)
        {
            self.presence.count_on(place, lapses_at.saturating_sub(at.turn_time));
            self.take_back_slot(place, at);
            queue.check_in(place);
        }
    }

    /// Frees the place's slot, and refunds the rate if that paid for it. Returns false if there was no slot.
    fn take_back_slot(&mut self, place: Place, at: &Moment) -> bool {
        let Some(PlaceState::Slot { paid_by, .. }) = self.state(place) else { return false };
        self.allowance.slots.give_back((paid_by == PaidBy::Rate).into(), at.burst());
        self.admissions.clear(place);
        self.delayed.remove(&place);
        self.grant.iter_mut().for_each(|grant| grant.note_slot_lost(place));
        true
    }

    /// Ends the turns of those who have been silent for too long, with a slot or without, and the late
    /// windows that have run out.
    pub fn end_expired_turns(&mut self, queue: &mut Queue, at: &Moment) {
        while let Some(place) =
            self.admissions.lapsed_slot(at.turn_time).or_else(|| self.presence.pop_gone())
        {
            self.end_turn(place, queue, at);
        }
        self.admissions.forfeit_missed(at.turn_time);
    }

    /// Ends a visitor's turn. If the door has yet to reach their place, they become late when it skips them.
    pub fn end_turn(&mut self, place: Place, queue: &mut Queue, at: &Moment) {
        if self.take_back_slot(place, at) || (queue.check_out(place) && queue.is_served(place)) {
            self.miss_turn(place, at);
        }
    }

    /// Starts afresh the late window of a place that the door has passed. That costs a row, so a window that is less
    /// than half over is left as it is.
    pub fn renew_late_window(&mut self, place: Place, at: &Moment) {
        let is_due = match self.state(place) {
            Some(PlaceState::Missed { forfeit_at }) => {
                forfeit_at < at.turn_time + at.late_window() / 2
            }
            state => state.is_none(),
        };
        if is_due {
            self.admissions.set(place, PlaceState::Missed { forfeit_at: at.forfeit_at() });
        }
    }

    fn miss_turn(&mut self, place: Place, at: &Moment) {
        self.admissions.set(place, PlaceState::Missed { forfeit_at: at.forfeit_at() });
        self.tally.missed += 1;
    }

    /// Starts a session in the place's slot, unless the rate does not allow that yet.
    pub fn start_session(
        &mut self,
        place: Place,
        paid_by: PaidBy,
        is_pushed: bool,
        at: &Moment,
    ) -> Option<Session> {
        let due_back = at.now + at.short_sleep() + GRACE;
        if self.grant.as_mut().is_some_and(|grant| !grant.has_start_for(place, due_back)) {
            return None;
        }
        let is_allowed = match paid_by {
            PaidBy::Rate => self.allowance.starts.try_take(),
            PaidBy::Credit => self.allowance.credits.try_take(),
        };
        if !is_allowed {
            self.delayed.insert(place, due_back);
            self.grant.iter_mut().for_each(|grant| grant.expect(place, due_back));
            return None;
        }
        self.grant.iter_mut().for_each(|grant| grant.held.starts -= 1);
        if paid_by == PaidBy::Credit {
            self.estimates.saw_start_on_credit(at.now);
        }
        self.delayed.remove(&place);
        // A visitor whose pushed session lapsed was counted as admitted then, and does not count twice.
        if self.admissions.is_offered_again(place) {
            self.tally.unused = self.tally.unused.saturating_sub(1);
        } else {
            self.tally.admitted += 1;
        }
        let mut session = Session { started_at: at.now, ..Session::default() };
        if !is_pushed {
            return Some(self.renew(place, session, at));
        }
        // A push does not prove that anyone is there, so the session lasts one turn until they show up.
        let Settings { turn_seconds, session_seconds, max_session_seconds, .. } = *at.settings();
        let life = seconds(turn_seconds.min(session_seconds).min(max_session_seconds));
        session.ends_at = (at.now + life).rounded_up_to(SECOND);
        session.pushed = Some(paid_by);
        self.admissions.set(place, PlaceState::Session(session));
        Some(session)
    }

    /// Gives a session its idle time from now, within its total life.
    pub fn renew(&mut self, place: Place, session: Session, at: &Moment) -> Session {
        let idle_until = at.now + seconds(at.settings().session_seconds);
        let life_until = session.started_at + seconds(at.settings().max_session_seconds);
        self.keep_for(place, session, idle_until.min(life_until) - at.now, at)
    }

    /// Keeps a session for at least `duration` from now. A hold uses this to go past its total life.
    pub fn keep_for(
        &mut self,
        place: Place,
        session: Session,
        duration: Millis,
        at: &Moment,
    ) -> Session {
        let ends_at = (at.now + duration).rounded_up_to(SECOND);
        let kept = Session { ends_at: ends_at.max(session.ends_at), pushed: None, ..session };
        if kept != session {
            self.admissions.set(place, PlaceState::Session(kept));
        }
        kept
    }

    /// Notes which of a session's tokens are good, and the network where it was last heard.
    pub fn set_chain(&mut self, place: Place, chain: TokenChain, network: Network) {
        if let Some(session) = self.session(place)
            && (session.chain, session.network) != (chain, network)
        {
            self.tally.forks += u32::from(chain.has_forked && !session.chain.has_forked);
            self.admissions.set(place, PlaceState::Session(Session { chain, network, ..session }));
        }
    }

    /// Ends the place's session early, if it has one.
    pub fn release(&mut self, place: Place, at: &Moment) {
        if let Some(session) = self.session(place) {
            self.admissions.set(place, PlaceState::Ended { tokens_until: session.ends_at });
            self.estimates.saw_stay(at.now - session.started_at);
            self.estimates.releases.saw_release(at.now);
            self.tally.released += 1;
        }
    }

    /// Ends the sessions that have run out, and forgets what is no longer needed. A session that was pushed
    /// and never used becomes a missed turn, and gives back its credit.
    pub fn end_expired_sessions(&mut self, at: &Moment) {
        while let Some((place, session)) = self.admissions.pop_expired_session(at.now) {
            self.estimates.saw_stay(session.ends_at - session.started_at);
            if session.pushed == Some(PaidBy::Credit) {
                self.allowance.credits.refund(session.started_at, at.now);
            }
            self.tally.unused += u32::from(session.pushed.is_some());
            if session.pushed.is_some() && self.admissions.offer_again(place) {
                self.miss_turn(place, at);
            } else {
                self.admissions.use_up(place);
            }
        }
        self.admissions.forget_ended(at.now);
        self.delayed.retain(|_, due| *due > at.now);
        self.orders.forget_old(at.now);
        self.receipts.forget_old(at.now);
    }

    /// When there is next a session to end or a row to delete.
    pub fn next_expiry(&self) -> Option<Instant> {
        let Self { admissions, orders, receipts, .. } = self;
        [admissions.next_expiry(), orders.next_expiry(), receipts.next_expiry()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self {
            allowance,
            admissions,
            orders,
            receipts,
            grant,
            estimates: _,
            tally: _,
            presence: _,
            delayed: _,
            turnover: _,
        } = self;
        let Allowance { credits, slots: _, starts: _ } = allowance;
        changes.watch("credits", credits);
        changes.watch("grant", &grant.as_ref().map(|grant| (grant.serial, grant.is_counted)));
        admissions.store(changes);
        orders.store(changes);
        receipts.store(changes);
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        self.admissions.restore(table)?;
        self.orders.restore(table)?;
        self.receipts.restore(table)
    }
}

fn cap(at: &Moment) -> u32 {
    at.settings().max_active.unwrap_or(MAX_SESSIONS).min(MAX_SESSIONS)
}

/// The cap, less the visitors who have walked in.
fn cap_on_sessions(at: &Moment) -> u32 {
    at.settings().max_active.map_or(u32::MAX, |most| most.saturating_sub(at.browsing)).min(cap(at))
}
