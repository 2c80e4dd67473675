//! How the edge serves a simulated visitor: by the engine's steps of a join and of a poll.

use crate::engine::base::failure::Failure;
use crate::engine::base::time::SECOND;
use crate::engine::edge::join::{Join, JoinStep};
use crate::engine::edge::poll::{Poll, PollStep};
use crate::engine::protocol::batch::{Op, Outcome, Reply, RoomAnswer};
use crate::engine::standing::draft::Draft;
use crate::sim::club;
use crate::sim::scenario::Sabotage;
use crate::sim::visitors::{Errand, Progress, SimulatedVisitor};
use crate::sim::world::World;

impl World<'_> {
    /// Every simulated visitor passes the challenge.
    pub(super) fn serve_join(&mut self, errand: Errand) {
        let (&SimulatedVisitor { rank, is_proven, .. }, now) =
            (self.visitor(errand.visitor), self.edge_time(errand.edge));
        let join = Join::new(club::member(rank).filter(|_| rank.0 > 0));
        let (mut join, mut snapshot) = (if is_proven { join } else { join.unproven() }, None);
        loop {
            match join.next_step(&self.event, snapshot.take(), now, &mut self.rng) {
                Ok(JoinStep::ReadSnapshot) if !self.has_snapshot(errand) => return,
                Ok(JoinStep::ReadSnapshot) => {
                    snapshot = self.network.edges[errand.edge].link.snapshot.last().cloned()
                }
                Ok(JoinStep::CheckChallenge) => {}
                Ok(JoinStep::ProveCookies) => return self.follow_redirect(errand.visitor),
                Ok(JoinStep::AskRoom(op)) => return self.ask(errand, op),
                Ok(JoinStep::TurnAway(draft)) => return self.hear(errand, Some(draft)),
                Err(_) => return self.hear(errand, None),
            }
        }
    }

    pub(super) fn serve_poll(&mut self, errand: Errand) {
        if !self.has_snapshot(errand) {
            return;
        }
        let (poll, now) = (Poll(self.visitor(errand.visitor).ticket), self.edge_time(errand.edge));
        match poll.begin(&self.network.edges[errand.edge].link, now, &mut self.rng) {
            PollStep::AskRoom(op) => self.ask(errand, op),
            PollStep::Answer(_) if self.is_sabotaged(Sabotage::AskEveryPoll) => {
                self.ask(errand, poll.op())
            }
            PollStep::Answer(draft) => self.hear(errand, draft.ok()),
        }
    }

    pub(super) fn ask(&mut self, errand: Errand, op: Op) {
        self.send(errand.edge, Some(Errand { is_read: false, ..errand }), Some(op));
    }

    /// Whether the edge has as good a snapshot as it can get. If not, the errand starts again once
    /// one has been fetched.
    fn has_snapshot(&mut self, errand: Errand) -> bool {
        let has_one = errand.is_read || self.look_up(errand.edge).is_some();
        if !has_one {
            self.send(errand.edge, Some(Errand { is_read: true, ..errand }), None);
        }
        has_one
    }

    pub(super) fn finish_errand(&mut self, errand: Errand, result: Result<Reply, Failure>) {
        let (id, progress) = (errand.visitor, self.visitor(errand.visitor).progress);
        match progress {
            Progress::Joining if errand.is_read => return self.serve_join(errand),
            _ if errand.is_read => return self.serve_poll(errand),
            _ => {}
        }
        let answer = result.ok().and_then(|reply| reply.into_answer(self.event.generation).ok());
        if answer.is_some() && self.chance(self.scenario.faults.replies_lost) {
            return self.come_back(id, SECOND / 5);
        }
        match (progress, answer) {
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
        let (poll, now) = (Poll(self.visitor(errand.visitor).ticket), self.edge_time(errand.edge));
        let draft = poll.finish(answer, &self.network.edges[errand.edge].link, now, &mut self.rng);
        self.hear(errand, draft.ok());
    }

    fn finish_join(&mut self, errand: Errand, mut answer: RoomAnswer) {
        if let Some(number) =
            answer.outcome.number().filter(|_| self.is_sabotaged(Sabotage::AlwaysQueue))
        {
            answer.outcome = Outcome::Joined(number);
        }
        let must_wait = matches!(answer.outcome, Outcome::Joined(_));
        let (ticket, draft) = Join::finish(answer, &mut self.rng).ok().unzip();
        if let Some(ticket) = ticket.flatten() {
            self.take_ticket(errand.visitor, ticket, must_wait);
        }
        self.hear(errand, draft);
    }
}
