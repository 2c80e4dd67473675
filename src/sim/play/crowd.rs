//! How each visitor behaves, and how the edge serves them.

use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{Number, Place, Revision, TicketId};
use crate::engine::base::time::{MINUTE, Millis, SECOND};
use crate::engine::edge::join::{Join, JoinStep};
use crate::engine::edge::poll::{Poll, PollStep};
use crate::engine::protocol::batch::{Expiry, Op, Outcome, Reply, RoomAnswer};
use crate::engine::protocol::outage::backoff;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::standing::draft::Draft;
use crate::engine::standing::status::Status;
use crate::sim::club;
use crate::sim::scenario::{Habit, Sabotage};
use crate::sim::visitors::{Errand, LAG, NEVER, Progress, SimulatedVisitor};
use crate::sim::world::{Happening, World};

impl World<'_> {
    pub(super) fn schedule_arrivals(&mut self) {
        for (id, visitor) in (0..).zip(&self.visitors.all) {
            self.agenda.push(visitor.arrives_at, Happening::Visit(id));
        }
    }

    pub(super) fn visit(&mut self, id: u32) {
        let edge = id as usize % self.network.edges.len();
        let errand = Errand { visitor: id, edge, is_read: false };
        let (&SimulatedVisitor { progress, number, place, leaves_at, crowd, .. }, generation) =
            (self.visitor(id), self.event.generation);
        let is_leaving = self.now >= leaves_at;
        match progress {
            Progress::Joining => {
                self.measures.current.joins += 1;
                let member = club::member(number).filter(|_| number.0 > 0);
                self.serve_join(errand, Join::new(member));
            }
            Progress::Waiting if is_leaving => self.finish(id),
            Progress::Waiting | Progress::Lingering => {
                self.measures.current.polls += 1;
                match self.look_up(edge) {
                    Some(_) => self.serve_poll(errand),
                    None => self.send(edge, Some(Errand { is_read: true, ..errand }), None),
                }
            }
            Progress::Inside
                if is_leaving
                    && !self.chance(self.scenario.crowds[usize::from(crowd)].check_out) =>
            {
                self.linger(id)
            }
            Progress::Inside => {
                self.measures.current.session_requests += 1;
                let op = if is_leaving { Op::Leave } else { Op::Renew };
                self.send(edge, Some(errand), Some(op(generation, place)));
            }
            Progress::Done => {}
        }
    }

    pub(super) fn place_of(&self, errand: &Errand) -> Place {
        self.visitor(errand.visitor).place
    }

    fn poll_of(&self, id: u32) -> Poll {
        Poll(TicketId { generation: self.event.generation, number: self.visitor(id).number })
    }

    /// Every simulated visitor passes the challenge. The edge is given no snapshot to turn them away
    /// by, so the Room hears even those who come too early or too late.
    fn serve_join(&mut self, errand: Errand, mut join: Join) {
        let now = self.edge_time(errand.edge);
        loop {
            match join.next_step(&self.event, None, now, &mut self.rng) {
                Ok(JoinStep::ReadSnapshot | JoinStep::CheckChallenge) => {}
                Ok(JoinStep::AskRoom(op)) => return self.send(errand.edge, Some(errand), Some(op)),
                Ok(JoinStep::TurnAway(draft)) => return self.hear(errand, Some(draft)),
                Err(_) => return self.hear(errand, None),
            }
        }
    }

    fn serve_poll(&mut self, errand: Errand) {
        let (poll, now) = (self.poll_of(errand.visitor), self.edge_time(errand.edge));
        let op = match poll.begin(&self.network.edges[errand.edge].link, now, &mut self.rng) {
            PollStep::AskRoom(op) => op,
            PollStep::Answer(_) if self.is_sabotaged(Sabotage::AskEveryPoll) => poll.op(),
            PollStep::Answer(draft) => return self.hear(errand, draft.ok()),
        };
        self.send(errand.edge, Some(Errand { is_read: false, ..errand }), Some(op));
    }

    pub(super) fn finish_errand(&mut self, errand: Errand, result: Result<Reply, Failure>) {
        let id = errand.visitor;
        if errand.is_read {
            return self.serve_poll(errand);
        }
        let answer = result.ok().and_then(|reply| reply.into_answer(self.event.generation).ok());
        if answer.is_some() && self.chance(self.scenario.faults.replies_lost) {
            return self.come_back(id, SECOND / 5);
        }
        match (self.visitor(id).progress, answer) {
            (Progress::Lingering, _) => self.finish(id),
            (Progress::Waiting, answer) => self.finish_poll(errand, answer),
            (_, None) => self.hear(errand, None),
            (Progress::Inside, Some(answer)) => match Draft::of_session(answer) {
                Ok(_) => self.browse(id),
                Err(_) => self.linger(id),
            },
            (_, Some(answer)) => self.finish_join(errand, answer),
        }
    }

    fn finish_poll(&mut self, errand: Errand, answer: Option<RoomAnswer>) {
        let (poll, now) = (self.poll_of(errand.visitor), self.edge_time(errand.edge));
        match poll.finish(answer, &self.network.edges[errand.edge].link, now, &mut self.rng) {
            Ok(Draft { status: Status::Admitted(_), .. }) => self.go_in(errand.visitor),
            draft => self.hear(errand, draft.ok()),
        }
    }

    fn finish_join(&mut self, errand: Errand, mut answer: RoomAnswer) {
        if let Some(number) = answer.outcome.number() {
            if self.is_sabotaged(Sabotage::AlwaysQueue) {
                answer.outcome = Outcome::Joined(number);
            }
            self.take_ticket(errand, number, &answer.outcome);
        }
        let joined = Join::finish(answer, &mut self.rng);
        self.hear(errand, joined.ok().map(|(_, draft)| draft));
    }

    fn take_ticket(&mut self, errand: Errand, number: Number, outcome: &Outcome) {
        let (place, habit) = (self.host.placing.place_of(number), self.habit(errand.visitor));
        let visitor = self.visitor_mut(errand.visitor);
        (visitor.progress, visitor.number, visitor.place) = (Progress::Waiting, number, place);
        let must_wait = matches!(outcome, Outcome::Joined(_));
        self.measures.saw_the_page += u32::from(must_wait && habit != Habit::Script);
        self.checkers.saw_ticket(place, must_wait, matches!(habit, Habit::Prompt | Habit::Eager));
    }

    /// Gives the visitor a standing, or with `None` an error.
    fn hear(&mut self, errand: Errand, answer: Option<Draft>) {
        let (id, now) = (errand.visitor, self.now);
        if now < self.network.edges[errand.edge].flaky_until {
            self.checkers.excuse(self.visitor(id).place);
        }
        let Some(Draft { status, snapshot }) = answer else {
            self.measures.current.failures += 1;
            let longest = backoff(now - *self.visitor_mut(id).failing_since.get_or_insert(now));
            let sleep = self.rng.u64(longest / 2..=longest);
            return self.come_back(id, sleep);
        };
        self.visitor_mut(id).failing_since = None;
        match status {
            _ if self.visitor(id).progress == Progress::Lingering => self.finish(id),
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
        let &SimulatedVisitor { place, leaves_at, .. } = self.visitor(id);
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
        (visitor.progress, visitor.leaves_at) = (Progress::Inside, now + stay);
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
        self.visitor_mut(id).progress = Progress::Lingering;
        let delay = self.rng.u64(..2 * MINUTE);
        self.come_back(id, delay);
    }

    fn finish(&mut self, id: u32) {
        self.visitor_mut(id).progress = Progress::Done;
        self.visitors.done += 1;
    }

    fn come_back(&mut self, id: u32, after: Millis) {
        self.after(after, Happening::Visit(id));
    }

    fn habit(&self, id: u32) -> Habit {
        self.scenario.crowds[usize::from(self.visitor(id).crowd)].habit
    }

    fn visitor(&self, id: u32) -> &SimulatedVisitor {
        &self.visitors.all[id as usize]
    }

    fn visitor_mut(&mut self, id: u32) -> &mut SimulatedVisitor {
        &mut self.visitors.all[id as usize]
    }
}
