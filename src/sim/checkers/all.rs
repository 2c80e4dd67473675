//! Receives everything that happens in a sale, and gives each checker what it needs.

use std::rc::Rc;

use super::allowance::{AllowedStarts, surely_allowed};
use super::flow::IdleSlots;
use super::order::Overtaking;
use super::sessions::Sessions;
use super::tickets::Tickets;
use super::violation::{Checked, Promise, Violation, require};
use crate::engine::base::{Instant, MINUTE, Millis, Number, Place, Places, Placing, SECOND};
use crate::engine::protocol::{
    Admission, AdmitRequest, Batch, Expiry, Op, Outcome, Reply, Snapshot,
};
use crate::engine::settings::{Event, Phase};
use crate::sim::scenario::START;

const MAX_ROOM_CALLS: u32 = 300;

pub struct Checkers {
    /// The first promise that was broken.
    pub violation: Option<Violation>,
    seed: u64,
    event: Rc<Event>,
    /// The latest time by the Room's clock.
    now: Instant,
    down_until: Instant,
    tickets: Tickets,
    allowed: AllowedStarts,
    sessions: Sessions,
    overtaking: Overtaking,
    idle: IdleSlots,
    /// Visitors who poll when told, until they start a session.
    prompt: Places,
    /// Places that joined when everyone earlier had gone in and a slot was free, and so must not be told to wait.
    due_at_once: Places,
    /// When a session last started, or the settings changed.
    unchanged_since: Instant,
}

impl Checkers {
    pub fn new(seed: u64, event: Rc<Event>, now: Instant) -> Self {
        let (down_until, tickets, sessions, overtaking, idle, prompt, due_at_once, unchanged_since) =
            Default::default();
        let (violation, allowed) = (None, AllowedStarts::full(&event.settings));
        Self {
            violation,
            seed,
            event,
            now,
            down_until,
            tickets,
            allowed,
            sessions,
            overtaking,
            idle,
            prompt,
            due_at_once,
            unchanged_since,
        }
    }

    pub fn placing(&self) -> Placing {
        self.tickets.placing
    }

    pub fn live(&self, now: Instant) -> u32 {
        self.sessions.live(now)
    }

    pub fn longest_idle(&self) -> Millis {
        self.idle.longest
    }

    /// Moves on to the time at which the Room is running.
    pub fn advance(&mut self, now: Instant) {
        let elapsed = now - self.now;
        self.now = self.now.max(now);
        (0..self.sessions.advance(self.now)).for_each(|_| self.allowed.refund());
        if self.allowed.advance(&self.event.settings, elapsed, self.now) {
            self.overtaking.saw_change(self.now);
        }
        // Until now, numbers have stood in for places.
        if self.tickets.fix_if_due(&self.event, self.now) {
            for number in std::mem::take(&mut self.prompt).iter() {
                self.prompt.insert(self.tickets.placing.place_of(Number(number.0)));
            }
        }
    }

    pub fn saw_event(&mut self, event: Rc<Event>) {
        if event.generation != self.event.generation {
            let (violation, down_until) = (self.violation.take(), self.down_until);
            *self = Self { violation, down_until, ..Self::new(self.seed, event.clone(), self.now) };
        }
        (self.event, self.unchanged_since) = (event, self.now);
        self.overtaking.saw_change(self.now);
        self.advance(self.now);
    }

    pub fn saw_admit_request(&mut self, request: AdmitRequest) {
        self.allowed.grant(request, self.now);
        if matches!(request, AdmitRequest::Available { .. }) {
            self.overtaking.saw_change(self.now);
        }
    }

    pub fn saw_block(&mut self, rank: Number) {
        if let Some(place) = self.tickets.of_member(rank) {
            self.sessions.saw_end(place);
            self.prompt.remove(place);
            self.tickets.blocked.insert(place);
        }
    }

    pub fn saw_ranks(&mut self, ranks: u32) {
        self.tickets.saw_ranks(ranks);
    }

    /// Notes that the Room is unreachable for `duration`, either from now or up to now.
    pub fn saw_outage(&mut self, duration: Millis) {
        // The Room may only notice at its next heartbeat.
        self.down_until = self.now + duration + 10 * SECOND;

        self.idle.saw_outage(duration + 10 * SECOND, self.down_until, &self.event.settings);
    }

    pub fn saw_restart(&mut self) {
        self.allowed.saw_restart(&self.event.settings);
    }

    /// Checks the Room's answers to a batch, and returns how many sessions started.
    pub fn saw_batch(&mut self, batch: &Batch, reply: &Reply) -> u32 {
        let (started, generation) = (self.sessions.started(), self.event.generation);
        if batch.outage > 0 {
            self.idle.saw_outage(batch.outage, self.now, &self.event.settings);
        }
        let ops: Vec<_> = batch.ops.iter().collect();
        let polled = |op: &&Op| match **op {
            Op::Poll(of, number, _) | Op::Push(of, number, _) if of == generation => Some(number),
            _ => None,
        };
        let line = reply.snapshot.timetable.line;
        let checked = self.tickets.check_polls(ops.iter().filter_map(polled), line, self.now);
        self.note(checked);

        // The Room sees everyone in a batch before it answers any of them.

        let places: Vec<_> =
            ops.iter().map(|op| polled(op).map(|number| self.placing().place_of(number))).collect();
        places.iter().flatten().for_each(|&place| self.saw_poll(place));
        for &op in &ops {
            if let Op::Leave(of, place, _) = *op
                && of == generation
            {
                self.sessions.saw_end(place);
            }
        }
        for (op, outcome) in ops.into_iter().zip(&reply.outcomes) {
            match (op, outcome) {
                (_, Outcome::Admitted(admission)) => self.saw_admission(admission),
                (
                    _,
                    Outcome::Joined(number)
                    | Outcome::JoinedWithoutRank(number, _)
                    | Outcome::JoinedAtFront(number),
                ) => self.saw_join(op, *number),
                // A delayed or duplicated op can look as if it came from a copied session.
                (_, Outcome::Expired(Expiry::Forked)) => {}
                (&Op::Renew(of, place, _), Outcome::Expired(_)) if of == generation => {
                    self.sessions.saw_end(place)
                }
                _ => {}
            }
        }
        for (place, outcome) in places.into_iter().zip(&reply.outcomes) {
            if let (Some(place), Outcome::CheckedIn { .. } | Outcome::Uncalled) = (place, outcome) {
                self.saw_waiting(place, &reply.snapshot);
            }
        }
        self.sessions.started() - started
    }

    fn saw_poll(&mut self, place: Place) {
        if self.sessions.has_started(place) {
            return;
        }
        let was_silent = self.idle.saw_poll(place, &self.event.settings, self.now);
        if !self.prompt.contains(place) {
            self.idle.saw_unreliable(place, &self.event.settings, self.now);
            if was_silent {
                self.overtaking.saw_turn_up(place, self.now);
            }
        }
    }

    fn saw_waiting(&mut self, place: Place, snapshot: &Snapshot) {
        // What a pool allows cannot be told from outside, so there the Room is believed on who has a slot.
        let could_start = self.is_open()
            && match self.event.pool() {
                Some(_) => !snapshot.offered.contains(place),
                None => self.allowed.lets_holder_start(&self.event.settings),
            };
        let checked =
            self.overtaking.saw_waiting(place, could_start, self.prompt.contains(place), self.now);
        let after_outage = self.now < self.down_until + 2 * MINUTE;
        self.note(checked.map_err(|(promise, detail)| {
            (if after_outage { Promise::FailClosed } else { promise }, detail)
        }));
    }

    fn saw_admission(&mut self, admission: &Admission) {
        let (place, settings) = (admission.place, &self.event.settings);
        let is_new = !self.sessions.has_started(place);
        let mut checked = self.sessions.saw_admission(admission, settings, self.now);
        if is_new {
            let closed = require(self.is_open(), Promise::FailClosed, || {
                "a session started while the event was not open".into()
            });
            checked = checked.and(closed).and(self.allowed.start(place, settings));
            self.prompt.remove(place);
            self.overtaking.saw_start(place, self.now);
            self.idle.saw_start(place);
            self.unchanged_since = self.now;
        }
        self.note(checked);
    }

    fn saw_join(&mut self, join: &Op, number: Number) {
        let settings = &self.event.settings;
        let has_room = self.is_open()
            && u64::from(surely_allowed(settings).0) * (self.now - self.unchanged_since)
                >= 2 * MINUTE
            && self.sessions.is_surely_under_cap(settings);
        let place = self.placing().place_of(number);
        if has_room && self.sessions.started() == self.tickets.count() {
            self.due_at_once.insert(place);
        }
        // Joining checks a member in, perhaps ahead of those who have slots.
        if join.member().is_some() {
            self.idle.saw_member_join();
            self.saw_poll(place);
            let _ = self.overtaking.saw_waiting(place, false, false, self.now);
        }
        let checked =
            self.tickets.saw_number(join, number).and(self.tickets.saw_code(join, &self.event));
        self.note(checked);
    }

    /// Notes that a ticket has reached its visitor, and checks that they were not told to wait needlessly.
    pub fn saw_ticket(&mut self, place: Place, must_wait: bool, polls_when_told: bool) {
        let is_needless = self.due_at_once.remove(place) && must_wait;
        self.note(require(!is_needless, Promise::NoNeedlessWait, || {
            format!("{place:?} was told to wait")
        }));
        if polls_when_told
            && !self.sessions.has_started(place)
            && !self.tickets.blocked.contains(place)
        {
            self.prompt.insert(place);
        }
    }

    /// Notes that the network has delayed this visitor, so that the Order promise no longer covers them.
    pub fn excuse(&mut self, place: Place) {
        if self.prompt.remove(place) {
            self.idle.saw_unreliable(place, &self.event.settings, self.now);
            self.overtaking.saw_turn_up(place, self.now);
        }
    }

    /// Checks that an answer does not report a fork, since no simulated visitor shares their cookies.
    pub fn saw_honest_answer(&mut self, number: Number, outcome: &Outcome) {
        self.note(require(*outcome != Outcome::Expired(Expiry::Forked), Promise::Place, || {
            format!("{number:?} was taken for a copy")
        }));
    }

    pub fn saw_position(&mut self, place: Place, before: u32, after: u32) {
        self.note(require(after <= before, Promise::Place, || {
            format!("{place:?} went from position {before} to {after}")
        }));
    }

    pub fn saw_expiry(&mut self, place: Place) {
        self.note(require(!self.prompt.contains(place), Promise::Place, || {
            format!("{place:?} polled when told, and expired")
        }));
    }

    pub fn check_second(&mut self, room_calls: u32) {
        self.note(require(room_calls <= MAX_ROOM_CALLS, Promise::CheapPolls, || {
            format!("{room_calls} Room calls in a second")
        }));
        let settings = &self.event.settings;
        let is_free =
            self.allowed.surely_allows_one(settings) && self.sessions.is_surely_under_cap(settings);
        let checked =
            self.idle.check_second(self.prompt.first().filter(|_| is_free), settings, self.now);
        self.note(checked);
    }

    pub fn check_rate_used(&mut self, used: f64, least: Option<f64>) {
        self.note(require(least.is_none_or(|least| used >= least), Promise::Flow, || {
            format!("{used:.3} of the rate was used")
        }));
    }

    fn is_open(&self) -> bool {
        self.event.settings.phase(self.now) == Phase::Open
    }

    fn note(&mut self, checked: Checked) {
        if let Err((promise, detail)) = checked {
            let (seed, after) = (self.seed, self.now - START);
            self.violation.get_or_insert(Violation { promise, seed, after, detail });
        }
    }
}
