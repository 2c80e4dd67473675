//! How a simulated visitor is served. A million requests would be too slow as futures, so the simulator has a loop of
//! its own around the edge's decisions.

use std::rc::Rc;

use crate::edge::visitor::join::{is_free, is_probably_free};
use crate::edge::visitor::poll::{Poll, PollStep};
use crate::engine::base::{Claimant, Code, Failure, SECOND};
use crate::engine::protocol::{Joiner, Op, Outcome, Refusal, Reply, RoomAnswer, Sender};
use crate::engine::settings::Event;
use crate::engine::standing::Draft;
use crate::sim::club;
use crate::sim::data_centres::Kept;
use crate::sim::scenario::Sabotage;
use crate::sim::visitors::{Errand, Progress, SimulatedVisitor};
use crate::sim::world::World;

impl World<'_> {
    /// Goes on with a request whose edge has as good a catalog as it can get.
    pub(super) fn serve(&mut self, errand: Errand) {
        let Some(event) = self.event_at(errand.edge) else { return self.hear(errand, None) };
        let &SimulatedVisitor { progress, ticket, place, leaves_at, .. } =
            self.visitor(errand.visitor);
        match progress {
            Progress::Joining => self.serve_join(errand, &event),
            Progress::Waiting | Progress::Lingering | Progress::Done => self.serve_poll(errand),
            Progress::Inside => {
                self.look_at(errand.edge, Kept::Snapshot, self.now);
                let op = if self.now >= leaves_at { Op::Leave } else { Op::Renew };
                let op = op(ticket.generation, place, self.sender(errand));
                self.ask_from_other_tab(errand, &op);
                self.ask(errand, op);
            }
        }
    }

    /// Returns the event as the edge knows it, and updates the edge's link to the Room from it.
    pub(super) fn event_at(&mut self, edge: usize) -> Option<Rc<Event>> {
        let (now, node) = (self.edge_time(edge), &mut self.network.edges[edge]);
        let event = node.catalog.catalog.last()?.events().next()?.clone();
        node.link.follow(&event, now);
        Some(event)
    }

    /// Serves a join. A guest who has been redirected to `enter` collects a free slot with it.
    fn serve_join(&mut self, errand: Errand, event: &Event) {
        let &SimulatedVisitor { rank, is_proven, .. } = self.visitor(errand.visitor);
        let subject = club::member(rank).filter(|_| rank.0 > 0);
        let may_need_proof = !is_proven && subject.is_none();
        let last = self.network.edges[errand.edge].link.snapshot.last();
        if may_need_proof
            && is_probably_free(event, last.map(Rc::as_ref), self.edge_time(errand.edge))
        {
            self.look_at(errand.edge, Kept::Snapshot, self.now);
            return self.follow_redirect(errand.visitor);
        }
        if may_need_proof || !event.settings.gives_places(self.edge_time(errand.edge)) {
            if !self.has_snapshot(errand) {
                return;
            }
            if let Some(snapshot) = self.network.edges[errand.edge].link.snapshot.last().cloned() {
                if may_need_proof && is_free(event, &snapshot) {
                    return self.follow_redirect(errand.visitor);
                }
                if let Some(draft) = Draft::turned_away(snapshot, &mut self.rng) {
                    return self.hear(errand, Some(draft));
                }
            }
        }
        if !self.has_passed_checks(errand, event) {
            return;
        }
        let has_knocked = is_proven && self.crowd(errand.visitor).uses_page;
        let joiner = Joiner {
            subject,
            networks: self.networks_of(errand.visitor),
            code: self.good_code(errand),
            shared_ids: Vec::from_iter(has_knocked.then_some(Claimant(errand.visitor.into()))),
            collects: has_knocked
                .then(|| Sender { from: self.roamed_to(errand.visitor), ..Sender::default() }),
            ..Joiner::default()
        };
        self.ask(errand, joiner.into());
    }

    fn serve_poll(&mut self, errand: Errand) {
        if !self.has_snapshot(errand) {
            return;
        }
        let (poll, now) = (self.poll_of(errand), self.edge_time(errand.edge));
        match poll.begin(&self.network.edges[errand.edge].link, now, &mut self.rng) {
            PollStep::Answer(draft) if !self.is_sabotaged(Sabotage::AskEveryPoll) => {
                self.hear(errand, draft.ok())
            }
            _ => self.ask(errand, poll.op(&self.network.edges[errand.edge].link)),
        }
    }

    fn poll_of(&self, errand: Errand) -> Poll {
        let visitor = self.visitor(errand.visitor);
        let (from, now) = (self.roamed_to(errand.visitor), self.edge_time(errand.edge));
        Poll::new(visitor.ticket).sent_with(Some(visitor.browser), from, now)
    }

    fn ask(&mut self, errand: Errand, op: Op) {
        self.send(errand.edge, Some(errand), Some(op));
    }

    /// Whether the edge has as good a snapshot as it can get. If not, the errand starts again once
    /// one has been fetched.
    fn has_snapshot(&mut self, errand: Errand) -> bool {
        errand.has_snapshot || self.has_copy(Kept::Snapshot, errand)
    }

    pub(super) fn finish_errand(&mut self, errand: Errand, result: Result<Reply, Failure>) {
        let (id, progress) = (errand.visitor, self.visitor(errand.visitor).progress);
        let generation = self.event_at(errand.edge).map(|event| event.generation);
        let answer =
            result.ok().zip(generation).and_then(|(reply, asked)| reply.into_answer(asked).ok());
        let is_lost = answer.is_some() && self.chance(self.scenario.faults.replies_lost);
        answer
            .iter()
            .filter(|_| !is_lost)
            .for_each(|answer| self.take_token(errand, &answer.outcome));
        match (progress, answer) {
            _ if errand.from_other_tab.is_some() => {}
            _ if is_lost => self.come_back(id, SECOND / 5),
            (Progress::Lingering, _) => self.finish(id),
            (Progress::Waiting, answer) => self.finish_poll(errand, answer),
            (_, None) => self.hear(errand, None),
            (Progress::Inside, Some(answer)) => match Draft::of_session(answer) {
                Ok(_) => self.browse(id),
                Err(problem)
                    if problem.code.wider().unwrap_or(problem.code) == Code::Unavailable =>
                {
                    self.back_off(id)
                }
                Err(_) => self.linger(id),
            },
            (_, Some(answer)) => self.finish_join(errand, answer),
        }
    }

    fn finish_poll(&mut self, errand: Errand, answer: Option<RoomAnswer>) {
        let (poll, now) = (self.poll_of(errand), self.edge_time(errand.edge));
        let draft = poll.finish(answer, &self.network.edges[errand.edge].link, now, &mut self.rng);
        self.hear(errand, draft.ok());
    }

    fn finish_join(&mut self, errand: Errand, mut answer: RoomAnswer) {
        if let Some(number) =
            answer.outcome.number().filter(|_| self.is_sabotaged(Sabotage::AlwaysQueue))
        {
            answer.outcome = Outcome::Joined(number);
        }
        let outcome = answer.outcome.clone();
        if matches!(outcome, Outcome::Refused(Refusal::CodeUsedUp | Refusal::CodeSpent)) {
            return self.give_up_on_code(errand.visitor);
        }
        let (ticket, draft) =
            Draft::of_join(answer, self.networks_of(errand.visitor), &mut self.rng).ok().unzip();
        if let Some(ticket) = ticket.flatten() {
            self.take_ticket(errand.visitor, ticket, &outcome);
        }
        if let Outcome::JoinedAndAdmitted(number, admission) = outcome {
            self.set_cookie(errand.visitor, (number, admission.browser));
        }
        self.hear(errand, draft);
    }
}
