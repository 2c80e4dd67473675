//! The crowd: how each visitor behaves, and how the edge serves them.

use std::ops::Range;

use fastrand::Rng;

use super::club;
use super::scenario::{Habit, Sabotage, Scenario};
use super::{Happening, START, World};
use crate::engine::base::draw::{Draw, Placing, Seed};
use crate::engine::base::ids::{Number, Place, Revision, TicketId};
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};
use crate::engine::edge::poll::Answer;
use crate::engine::protocol::batch::{Expiry, Op, Outcome, Reply};
use crate::engine::protocol::outage::backoff;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::standing::status::Status;

/// Timers and the network make each poll a little later than it was told to be.
pub const LAG: Range<Millis> = 10..300;

const NEVER: Instant = Instant(u64::MAX);

pub struct Visitors {
    all: Vec<Visitor>,
    done: usize,
}

struct Visitor {
    crowd: u8,
    stage: Stage,
    polls: u16,
    /// Until they have a ticket, their rank, or 0 if they have none.
    number: Number,
    place: Place,
    arrives_at: Instant,
    /// When they give up waiting, or once admitted, when they are done.
    leaves_at: Instant,
    failing_since: Option<Instant>,
    last_seen: (Revision, u32),
    /// One of the ETAs that they were given, picked evenly: when, and for how long.
    eta: (Instant, Millis),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Joining,
    Waiting,
    Inside,
    /// Their session is over, and they will try their old ticket once more.
    Lingering,
    Done,
}

/// A visitor's request, while the edge waits for a relay.
#[derive(Clone, Copy, Debug)]
pub struct Errand {
    visitor: u32,
    edge: usize,

    /// Whether it waits only for a snapshot.
    is_read: bool,
}

impl Visitors {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        let mut all = Vec::new();
        let ranks = Draw {
            seed: Seed::default().for_part(scenario.seed as u32),
            entrants: scenario.members(),
        };
        let mut ranks = (1..=ranks.entrants).map(|member| Number(ranks.place_of(Number(member)).0));
        for (index, crowd) in scenario.crowds.iter().enumerate() {
            all.extend((0..crowd.size).map(|_| {
                let arrives_at = START + crowd.arrival_time(rng);
                let leaves_at = match crowd.habit {
                    Habit::Leaves(within) => arrives_at + rng.u64(..=within),
                    _ => NEVER,
                };
                Visitor {
                    crowd: index as u8,
                    stage: Stage::Joining,
                    polls: 0,
                    number: crowd.are_members.then(|| ranks.next()).flatten().unwrap_or_default(),
                    place: Place(0),
                    arrives_at,
                    leaves_at,
                    failing_since: None,
                    last_seen: (Revision(0), u32::MAX),
                    eta: (START, 0),
                }
            }));
        }
        Self { all, done: 0 }
    }

    pub fn take_places(&mut self, placing: &Placing) {
        self.all.iter_mut().for_each(|visitor| visitor.place = placing.place_of(visitor.number));
    }

    pub fn are_done(&self) -> bool {
        self.done == self.all.len()
    }
}

impl World<'_> {
    pub(super) fn schedule_arrivals(&mut self) {
        for (id, visitor) in (0..).zip(&self.visitors.all) {
            self.agenda.push(visitor.arrives_at, Happening::Visit(id));
        }
    }

    pub(super) fn visit(&mut self, id: u32) {
        let edge = id as usize % self.network.edges.len();
        let errand = Errand { visitor: id, edge, is_read: false };
        let (&Visitor { stage, number, place, leaves_at, crowd, .. }, generation) =
            (self.visitor(id), self.event.generation);
        let is_leaving = self.now >= leaves_at;
        match stage {
            Stage::Joining => {
                self.measures.current.joins += 1;
                let member = club::member(number).filter(|_| number.0 > 0);
                self.send(edge, Some(errand), Some(Op::join(member, None)));
            }
            Stage::Waiting if is_leaving => self.finish(id),
            Stage::Waiting | Stage::Lingering => {
                self.measures.current.polls += 1;
                match self.look_up(edge) {
                    Some(_) => self.serve_poll(errand),
                    None => self.send(edge, Some(Errand { is_read: true, ..errand }), None),
                }
            }
            Stage::Inside
                if is_leaving
                    && !self.chance(self.scenario.crowds[usize::from(crowd)].check_out) =>
            {
                self.linger(id)
            }
            Stage::Inside => {
                self.measures.current.session_requests += 1;
                let op = if is_leaving { Op::Leave } else { Op::Renew };
                self.send(edge, Some(errand), Some(op(generation, place)));
            }
            Stage::Done => {}
        }
    }

    pub(super) fn place_of(&self, errand: &Errand) -> Place {
        self.visitor(errand.visitor).place
    }

    fn poll_of(&self, id: u32) -> TicketId {
        TicketId { generation: self.event.generation, number: self.visitor(id).number }
    }

    fn serve_poll(&mut self, errand: Errand) {
        let (poll, now) = (self.poll_of(errand.visitor), self.edge_time(errand.edge));
        let alone = poll.answer_alone(&self.network.edges[errand.edge].link, now, &mut self.rng);
        match alone.filter(|_| !self.is_sabotaged(Sabotage::AskEveryPoll)) {
            Some(answer) => self.hear(errand, answer),
            None => {
                self.send(errand.edge, Some(Errand { is_read: false, ..errand }), Some(poll.op()))
            }
        }
    }

    pub(super) fn finish_errand(&mut self, errand: Errand, result: Result<Reply, Problem>) {
        let id = errand.visitor;
        if errand.is_read {
            return self.serve_poll(errand);
        }
        let result = result.map(|mut reply| (reply.outcomes.remove(0), reply.snapshot));
        if result.is_ok() && self.chance(self.scenario.faults.replies_lost) {
            return self.come_back(id, SECOND / 5);
        }
        match (self.visitor(id).stage, result) {
            (Stage::Inside, Ok((Outcome::Admitted(_), _))) => self.browse(id),
            (Stage::Inside, Ok(_)) => self.linger(id),
            (Stage::Waiting, Ok((Outcome::Admitted(_), _))) => self.go_in(id),
            (Stage::Lingering, _) => self.finish(id),
            (Stage::Waiting, Err(_)) => {
                let (poll, now) = (self.poll_of(id), self.edge_time(errand.edge));
                let answer = poll.answer_in_outage(
                    &self.network.edges[errand.edge].link,
                    now,
                    &mut self.rng,
                );
                self.hear(errand, answer);
            }
            (_, Err(problem)) => self.hear(errand, Err(problem)),
            (_, Ok((mut outcome, snapshot))) => {
                if let Some(number) = outcome.number() {
                    if self.is_sabotaged(Sabotage::AlwaysQueue) {
                        outcome = Outcome::Joined(number);
                    }
                    self.take_ticket(errand, number, &outcome);
                }
                let status = Status::from_outcome(
                    &outcome,
                    self.visitor(id).number,
                    &snapshot,
                    &mut self.rng,
                );
                self.hear(errand, status.map(|status| (status, snapshot)));
            }
        }
    }

    fn take_ticket(&mut self, errand: Errand, number: Number, outcome: &Outcome) {
        let (place, habit) = (self.host.placing.place_of(number), self.habit(errand.visitor));
        let visitor = self.visitor_mut(errand.visitor);
        (visitor.stage, visitor.number, visitor.place) = (Stage::Waiting, number, place);
        let must_wait = matches!(outcome, Outcome::Joined(_));
        self.measures.saw_the_page += u32::from(must_wait && habit != Habit::Script);
        self.checkers.saw_ticket(place, must_wait, matches!(habit, Habit::Prompt | Habit::Eager));
    }

    /// The visitor gets a standing, or an error.
    fn hear(&mut self, errand: Errand, answer: Answer) {
        let (id, now) = (errand.visitor, self.now);
        if now < self.network.edges[errand.edge].flaky_until {
            self.checkers.excuse(self.visitor(id).place);
        }
        let Ok((status, snapshot)) = answer else {
            self.measures.current.failures += 1;
            let longest = backoff(now - *self.visitor_mut(id).failing_since.get_or_insert(now));
            let sleep = self.rng.u64(longest / 2..=longest);
            return self.come_back(id, sleep);
        };
        self.visitor_mut(id).failing_since = None;
        match status {
            _ if self.visitor(id).stage == Stage::Lingering => self.finish(id),
            Status::Queued { position, eta_ms, next_poll_ms } => {
                self.note_standing(id, snapshot.revision, position, eta_ms);
                self.sleep(id, next_poll_ms, &snapshot);
            }
            Status::Scheduled { next_poll_ms } => self.come_back(id, next_poll_ms),
            Status::Prequeue { next_poll_ms } => self.sleep(id, next_poll_ms, &snapshot),
            Status::Expired { reason } => {
                if reason == Expiry::Late {
                    self.measures.expired += 1;
                    self.checkers.saw_expiry(self.visitor(id).place);
                }
                self.finish(id);
            }
            _ => self.finish(id),
        }
    }

    fn note_standing(&mut self, id: u32, revision: Revision, position: u32, eta: Option<Millis>) {
        let visitor = &mut self.visitors.all[id as usize];
        if revision >= visitor.last_seen.0 {
            self.checkers.saw_position(visitor.place, visitor.last_seen.1, position);
            visitor.last_seen = (revision, position);
        }
        visitor.polls = visitor.polls.saturating_add(1);
        if let Some(eta) = eta.filter(|_| self.rng.u16(..visitor.polls) == 0) {
            visitor.eta = (self.now, eta);
        }
    }

    fn sleep(&mut self, id: u32, told: Millis, snapshot: &Snapshot) {
        let told = if self.is_sabotaged(Sabotage::Oversleep) { told * 4 } else { told };
        let &Visitor { place, leaves_at, .. } = self.visitor(id);
        let sleep = match self.habit(id) {
            Habit::Script
                if self.is_sabotaged(Sabotage::GhostCheckIns)
                    && place > snapshot.timetable.line =>
            {
                told
            }
            Habit::Script
                if self.is_sabotaged(Sabotage::GhostCheckIns)
                    && self.visitor(id).leaves_at > self.now + told + 1 =>
            {
                self.visitor_mut(id).leaves_at = self.now + told + 1;
                told
            }
            Habit::Script => return self.finish(id),
            Habit::Eager => told.min(self.rng.u64(100..2 * SECOND)),
            Habit::Drowsy if self.chance(0.2) => told + self.rng.u64(..3 * MINUTE),
            Habit::Drowsy => told + self.rng.u64(LAG),
            Habit::Prompt | Habit::Leaves(_) => {
                let sleep = told + self.rng.u64(LAG);
                if self.set_aside(id, place, sleep) {
                    if leaves_at < NEVER {
                        self.agenda.push(leaves_at.max(self.now), Happening::GiveUp(id));
                    }
                    return;
                }
                sleep
            }
        };
        self.come_back(id, sleep);
    }

    /// A visitor who is being played finds out for themselves, when they next wake.
    pub(super) fn give_up(&mut self, id: u32) {
        if self.take_from_the_back(self.visitor(id).place) {
            self.finish(id);
        }
    }

    fn go_in(&mut self, id: u32) {
        let (now, stays) =
            (self.now, self.scenario.crowds[usize::from(self.visitor(id).crowd)].stays.clone());
        let stay = self.rng.u64(stays);
        let visitor = &mut self.visitors.all[id as usize];
        (visitor.stage, visitor.leaves_at) = (Stage::Inside, now + stay);
        self.measures.waits.push(now - visitor.arrives_at);
        let (told_at, eta) = visitor.eta;
        if eta > 0 && now - told_at > 2 * MINUTE {
            self.measures
                .eta_errors
                .push(eta.abs_diff(now - told_at) as f64 / (now - told_at) as f64);
        }
        self.browse(id);
    }

    /// The gate renews a browsing visitor's token each time that a quarter of its life has gone.
    fn browse(&mut self, id: u32) {
        let renewal = self.event.settings.token_life() / 4;
        self.come_back(id, renewal.min(self.visitor(id).leaves_at - self.now));
    }

    fn linger(&mut self, id: u32) {
        if self.scenario.abridged || !self.chance(0.2) {
            return self.finish(id);
        }
        self.visitor_mut(id).stage = Stage::Lingering;
        let delay = self.rng.u64(..2 * MINUTE);
        self.come_back(id, delay);
    }

    fn finish(&mut self, id: u32) {
        self.visitor_mut(id).stage = Stage::Done;
        self.visitors.done += 1;
    }

    fn come_back(&mut self, id: u32, after: Millis) {
        self.after(after, Happening::Visit(id));
    }

    fn habit(&self, id: u32) -> Habit {
        self.scenario.crowds[usize::from(self.visitor(id).crowd)].habit
    }

    fn visitor(&self, id: u32) -> &Visitor {
        &self.visitors.all[id as usize]
    }

    fn visitor_mut(&mut self, id: u32) -> &mut Visitor {
        &mut self.visitors.all[id as usize]
    }
}
