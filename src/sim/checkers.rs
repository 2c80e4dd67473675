//! One checker for each promise. They keep their own books, from what the Room says and does.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::club;
use super::measures::{Measures, Second};
use super::scenario::{START, Scenario};
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Number, Place};
use crate::engine::base::places::Places;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Op, Outcome, Reply};
use crate::engine::protocol::room::{AdmitOrder, Stats};
use crate::engine::room::{Room, RoomChanges};
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

const MAX_ROOM_CALLS: u32 = 300;

/// Longer than any stale snapshot and delayed message together.
const MEMORY: Millis = 20 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    Cap,
    Rate,
    Order,
    Flow,
    NoNeedlessWait,
    Place,
    OneSession,
    FailClosed,
    CheapPolls,
}

#[derive(Debug)]
pub struct Violation {
    pub promise: Promise,
    pub seed: u64,
    at: Instant,
    detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { promise, seed, at, detail } = self;
        write!(f, "seed {seed} broke {promise:?} after {} ms: {detail}", *at - START)
    }
}

pub struct Checkers {
    pub violation: Option<Violation>,
    seed: u64,
    settings: Settings,
    /// The latest time by the Room's clock.
    now: Instant,
    down_until: Instant,

    /// Sessions that the rate and `admit` still allow, the first in 60,000ths.
    allowance: u64,
    ordered: u32,
    /// Each live session's last `exp`.
    live: BTreeMap<Place, Instant>,
    by_expiry: BTreeSet<(Instant, Place)>,
    slotted: Places,
    started: Places,
    ended: Places,

    ranks: u32,
    /// The ranks that have tickets.
    claimed: Places,
    last_number: u32,
    /// Visitors who poll when told, until they start a session.
    prompt: Places,
    /// Those of them who have no slot.
    owed: BTreeSet<Place>,
    /// Owed visitors with a later place let in beside them: there must be room at their next poll.
    leapfrogged: BTreeSet<Place>,
    /// Joins that found everyone gone in and room to spare.
    due_at_once: Places,
    last_slot_at: Instant,
    /// The furthest call line lately, and the last number issued before that.
    lines: BTreeMap<u64, (Place, u32)>,
}

impl Checkers {
    pub fn new(scenario: &Scenario) -> Self {
        Self {
            violation: None,
            seed: scenario.seed,
            settings: scenario.settings.clone(),
            now: START,
            down_until: Instant(0),
            allowance: u64::from(scenario.settings.burst()) * MINUTE,
            ordered: 0,
            live: BTreeMap::new(),
            by_expiry: BTreeSet::new(),
            slotted: Places::default(),
            started: Places::default(),
            ended: Places::default(),
            ranks: 0,
            claimed: Places::default(),
            last_number: 0,
            prompt: Places::default(),
            owed: BTreeSet::new(),
            leapfrogged: BTreeSet::new(),
            due_at_once: Places::default(),
            last_slot_at: Instant(0),
            lines: BTreeMap::new(),
        }
    }

    fn require(&mut self, holds: bool, promise: Promise, detail: impl FnOnce() -> String) {
        if !holds && self.violation.is_none() {
            self.violation =
                Some(Violation { promise, seed: self.seed, at: self.now, detail: detail() });
        }
    }

    fn advance(&mut self, now: Instant) {
        let earned = u64::from(self.settings.rate_per_minute) * (now - self.now);
        self.allowance = (self.allowance + earned).min(u64::from(self.settings.burst()) * MINUTE);
        self.now = self.now.max(now);
        while let Some(&(_, place)) =
            self.by_expiry.first().filter(|(expiry, _)| *expiry <= self.now)
        {
            self.forget_session(place);
        }
    }

    pub fn saw_settings(&mut self, settings: &Settings, now: Instant) {
        self.advance(now);
        self.settings = settings.clone();
        self.leapfrogged.clear();
        self.last_slot_at = now;
    }

    pub fn saw_order(&mut self, order: AdmitOrder, now: Instant) {
        self.advance(now);
        match order {
            AdmitOrder::Count(count) => self.ordered += count,
            AdmitOrder::Available { count, .. } => self.ordered = count,
        }
        self.leapfrogged.clear();
    }

    /// Turns numbers into places, for which they have stood in until now.
    pub fn saw_placing(&mut self, placing: &Placing) {
        self.owed = self.owed.iter().map(|number| placing.place_of(Number(number.0))).collect();
        self.prompt = Places::default();
        for &place in &self.owed {
            self.prompt.insert(place);
        }
    }

    pub fn saw_ranks(&mut self, ranks: u32) {
        (self.ranks, self.last_number) = (ranks, ranks);
    }

    pub fn saw_outage(&mut self, until: Instant) {
        self.down_until = until;
    }

    pub fn saw_restart(&mut self, before: Stats, after: Stats) {
        let kept = |stats: Stats| {
            (stats.joined, stats.waiting, stats.active, stats.offered, stats.admitted)
        };
        self.require(kept(before) == kept(after), Promise::Place, || {
            format!("{before:?} became {after:?}")
        });
    }

    /// Checks Order: who was given a slot, and who was waiting ahead of them.
    pub fn saw_step(&mut self, room: &Room, changes: &RoomChanges, now: Instant) {
        self.advance(now);
        // Only the first violation is kept, and after one the list of the overtaken has no bound.
        if self.violation.is_some() {
            return;
        }
        let (given, taken): (Vec<Place>, _) =
            changes.places().iter().partition(|&&place| room.has_slot(place));
        // A slot's row also changes when its turn is renewed, or its session starts.
        let is_new = |&place: &Place| !self.started.contains(place) && self.slotted.insert(place);
        let given: Vec<_> = given.into_iter().filter(is_new).collect();
        for place in taken {
            self.slotted.remove(place);
            if self.prompt.contains(place) && !room.is_checked_in(place) {
                let promise = if self.down_until + 2 * MINUTE > now {
                    Promise::FailClosed
                } else {
                    Promise::Place
                };
                self.require(false, promise, || {
                    format!("{place:?} polled when told, and lost its slot")
                });
            }
        }
        for &place in &given {
            self.last_slot_at = now;
            self.leapfrogged.remove(&place);
            if !self.owed.remove(&place) {
                // A late visitor goes first, and may take the room that was being kept.
                self.leapfrogged.split_off(&place);
            }
        }
        let Some(&last) = given.last() else { return };
        let ahead: Vec<_> = self.owed.range(..last).copied().collect();
        let spare = room.free_slots() as usize;
        let after_outage = self.down_until + 2 * MINUTE > now;
        let promise = if after_outage { Promise::FailClosed } else { Promise::Order };
        self.require(ahead.len() <= spare, promise, || {
            format!("{last:?} overtook {:?}, with room for {spare}", &ahead[..ahead.len().min(5)])
        });
        self.leapfrogged.extend(ahead);
    }

    /// Returns how many sessions started.
    pub fn saw_batch(&mut self, batch: &Batch, reply: &Reply, room: &Room) -> u32 {
        let started_before = self.started.len();
        for op in &batch.ops {
            if let Op::Leave(_, place) = *op {
                self.forget_session(place);
            }
        }
        let recent = self.lines.values();
        let (line, issued) = recent
            .fold((reply.snapshot.timetable.line, self.last_number), |a, b| {
                (a.0.max(b.0), a.1.min(b.1))
            });
        for (op, outcome) in batch.ops.iter().zip(&reply.outcomes) {
            if let Op::Poll(_, number) = *op {
                let place = reply.snapshot.place_of(number);
                let is_wanted = place <= line || number.0 > issued;
                self.require(is_wanted, Promise::CheapPolls, || {
                    format!("{place:?} asked the Room, behind {line:?}")
                });
                let is_kept_waiting =
                    self.leapfrogged.remove(&place) && !room.has_slot(place) && self.ordered == 0;
                self.require(!is_kept_waiting, Promise::Order, || {
                    format!("no room was kept for {place:?}")
                });
            }
            match (op, outcome) {
                (_, Outcome::Admitted(admission)) => {
                    self.saw_session(admission.place, admission.expires_at)
                }
                (Op::Leave(_, place) | Op::Renew(_, place), Outcome::Expired(_)) => {
                    self.ended.insert(*place);
                }
                (_, Outcome::Joined(number) | Outcome::JoinedAtFront(number)) => {
                    self.saw_number(op, number.0, room)
                }
                _ => {}
            }
        }
        let (line, _) = self.lines.entry(self.now.unix()).or_insert((Place(0), self.last_number));
        *line = reply.snapshot.timetable.line.max(*line);
        while self.lines.len() as u64 > MEMORY / SECOND {
            self.lines.pop_first();
        }
        self.started.len() - started_before
    }

    fn saw_number(&mut self, join: &Op, number: u32, room: &Room) {
        let earlier_tickets = self.last_number - self.ranks + self.claimed.len();
        if number <= self.ranks {
            let rank = if let Op::JoinAs(it) = join {
                it.subject.as_ref().map(club::rank_of)
            } else {
                None
            };
            let is_theirs = rank == Some(Number(number)) && self.claimed.insert(Place(number));
            self.require(is_theirs, Promise::Order, || format!("{join:?} was given rank {number}"));
        } else {
            let last = std::mem::replace(&mut self.last_number, number);
            self.require(number == last + 1, Promise::Place, || {
                format!("number {number} followed {last}")
            });
        }
        let rate = u64::from(self.settings.rate_per_minute);
        let has_room = self.settings.phase(self.now) == Phase::Open
            && rate * (self.now - self.last_slot_at) >= 2 * MINUTE
            && room.stats().active < self.settings.max_active.unwrap_or(u32::MAX);
        if has_room && self.started.len() == earlier_tickets {
            self.due_at_once.insert(Place(number));
        }
    }

    fn saw_session(&mut self, place: Place, expires_at: Instant) {
        self.require(!self.ended.contains(place), Promise::OneSession, || {
            format!("{place:?} was admitted again")
        });
        if self.started.insert(place) {
            self.prompt.remove(place);
            let Settings { max_active, rate_per_minute, .. } = self.settings;
            let phase = self.settings.phase(self.now);
            self.require(phase == Phase::Open, Promise::FailClosed, || {
                format!("a session started while {phase:?}")
            });
            let live = self.live.len() as u32;
            self.require(max_active.is_none_or(|cap| live < cap), Promise::Cap, || {
                format!("{live} were live")
            });
            if rate_per_minute > 0 && self.allowance >= MINUTE {
                self.allowance -= MINUTE;
            } else {
                self.require(self.ordered > 0, Promise::Rate, || {
                    format!("{place:?} started too soon")
                });
                self.ordered = self.ordered.saturating_sub(1);
            }
        }
        self.forget_session(place);
        self.live.insert(place, expires_at);
        self.by_expiry.insert((expires_at, place));
    }

    fn forget_session(&mut self, place: Place) {
        if let Some(expiry) = self.live.remove(&place) {
            self.by_expiry.remove(&(expiry, place));
        }
    }

    pub fn saw_ticket(&mut self, place: Place, must_wait: bool, polls_when_told: bool) {
        let is_needless = self.due_at_once.remove(place) && must_wait;
        self.require(!is_needless, Promise::NoNeedlessWait, || {
            format!("{place:?} was told to wait")
        });
        if polls_when_told {
            self.prompt.insert(place);
            // A member is checked in by joining, so their slot can come before their ticket does.
            self.owed.extend(Some(place).filter(|&place| !self.slotted.contains(place)));
        }
    }

    /// The network made this visitor late, so Order no longer covers them.
    pub fn excuse(&mut self, place: Place) {
        self.prompt.remove(place);
        self.owed.remove(&place);
        self.leapfrogged.remove(&place);
    }

    pub fn saw_position(&mut self, place: Place, before: u32, after: u32) {
        self.require(after <= before, Promise::Place, || {
            format!("{place:?} went from position {before} to {after}")
        });
    }

    pub fn saw_expiry(&mut self, place: Place) {
        self.require(!self.prompt.contains(place), Promise::Place, || {
            format!("{place:?} polled when told, and expired")
        });
    }

    pub fn check_second(&mut self, second: &Second) {
        let calls = second.room_calls;
        self.require(calls <= MAX_ROOM_CALLS, Promise::CheapPolls, || {
            format!("{calls} Room calls in a second")
        });
    }

    pub fn check_flow(&mut self, measures: &Measures, least: Option<f64>) {
        let used = measures.rate_used();
        self.require(least.is_none_or(|least| used >= least), Promise::Flow, || {
            format!("{used:.3} of the rate was used")
        });
    }
}
