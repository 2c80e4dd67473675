//! Tells the holder of a ticket where they stand.
//!
//! Most polls are answered from the Room's snapshot. Only a visitor who has been called to the front asks the Room,
//! which checks them in, and starts their session if a slot is free.

use std::rc::Rc;

use fastrand::Rng;

use super::identity;
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, cookie_budget, cookies};
use crate::edge::secrets::Token;
use crate::engine::base::{Browser, Failure, Instant, Network, Problem, TicketId};
use crate::engine::credentials::Ticket;
use crate::engine::protocol::{Op, RoomAnswer, Sender};
use crate::engine::relay::RoomLink;
use crate::engine::settings::Event;
use crate::engine::standing::{Draft, Recipient, Standing, Status};
use crate::host::log::OrLog;

pub async fn standing_of(
    edge: &Edge,
    event: &Rc<Event>,
    ticket: &Ticket,
) -> Result<Standing, Failure> {
    let room = edge.room(event);
    let snapshot = room.snapshot().await;
    let poll = Poll::new(ticket.id());
    let step = poll.begin(&room.link(), edge.now(), &mut edge.rng());
    let draft = match step {
        PollStep::Answer(draft) => draft?,
        PollStep::AskRoom => {
            let token =
                Box::pin(identity::token(edge, event)).await.ok().map(|offered| offered.token);
            let is_the_tickets = |token: &Rc<Token>| {
                snapshot
                    .is_some_and(|snapshot| snapshot.is_session_of(&token.claims.sid, ticket.id()))
            };
            let browser = token.filter(is_the_tickets).map(|token| token.claims.browser);
            let poll = poll.sent_with(browser, edge.request().network(), edge.now());
            let op = poll.op(&room.link());
            let answer = room.ask(op).await.or_log(edge.host(), "polling the Room");
            poll.finish(answer, &room.link(), edge.now(), &mut edge.rng())?
        }
    };
    finish(edge, event, draft, Recipient::of_ticket(ticket, edge.keys()?, &event.id)).await
}

/// Makes a standing of a draft, and signs its token if the visitor has been admitted.
pub async fn finish(
    edge: &Edge,
    event: &Event,
    draft: Draft,
    recipient: Recipient,
) -> Result<Standing, Failure> {
    let sign = async |claims: &_| Box::pin(edge.secrets()?.sign(edge.host(), claims)).await;
    draft.finish(recipient, event, edge.now(), sign).await
}

/// Answers with a standing as the API sends it.
pub fn answer_standing(edge: &Edge, event: &Event, standing: &Standing) -> Answer {
    Answer::json(standing).cookies(cookies_for(edge, event, standing))
}

/// Returns the `Set-Cookie` values for a standing's new ticket and token, and for making room for them.
pub fn cookies_for(edge: &Edge, event: &Event, standing: &Standing) -> Vec<String> {
    let request = edge.request();
    let Ok(keys) = edge.keys() else { return Vec::new() };
    let mut cookies =
        cookies::of_standing(standing, event, keys, request.host(), request.is_https());
    if !cookies.is_empty()
        && let Ok(catalog) = edge.catalog().at_hand()
    {
        cookies.extend(cookie_budget::make_room(request, event, &catalog, keys));
    }
    cookies
}

/// The decisions of one poll. They wait for nothing, so the simulator's crowds make them too.
#[derive(Clone, Copy, Debug)]
pub struct Poll {
    ticket: TicketId,
    sender: Sender,
}

pub enum PollStep {
    Answer(Result<Draft, Problem>),
    /// The Room has to be asked, with [`Poll::op`].
    AskRoom,
}

impl Poll {
    pub fn new(ticket: TicketId) -> Self {
        Self { ticket, sender: ticket.browser().into() }
    }

    /// Tells the Room where the poll has come from, and which token came with it. In a session that rotates, a
    /// ticket alone gets only the first tokens.
    pub fn sent_with(self, token: Option<Browser>, from: Network, now: Instant) -> Self {
        let browser =
            token.filter(|token| token.moves == self.ticket.moves).unwrap_or(self.ticket.browser());
        Self { sender: Sender::of_token(browser, from, now), ..self }
    }

    pub fn begin<W>(self, link: &RoomLink<W>, now: Instant, rng: &mut Rng) -> PollStep {
        // A Room that is down will have enough to do when it returns, without everyone asking.
        if link.is_cut_off(now) {
            return PollStep::Answer(self.answer_in_outage(link, now, rng));
        }
        match link
            .snapshot
            .last()
            .and_then(|snapshot| Draft::of_snapshot(self.ticket, snapshot, rng))
        {
            Some(draft) => PollStep::Answer(Ok(draft)),
            None => PollStep::AskRoom,
        }
    }

    pub fn op<W>(self, link: &RoomLink<W>) -> Op {
        let swept_network =
            link.snapshot.last().map(|last| last.swept_network(self.ticket)).unwrap_or_default();
        Op::Poll(
            self.ticket.generation,
            self.ticket.number,
            Sender { swept_network, ..self.sender },
        )
    }

    /// Reads the Room's answer, which is `None` if the call failed.
    pub fn finish<W>(
        self,
        answer: Option<RoomAnswer>,
        link: &RoomLink<W>,
        now: Instant,
        rng: &mut Rng,
    ) -> Result<Draft, Problem> {
        match answer {
            Some(RoomAnswer { outcome, snapshot }) => {
                Draft::of(outcome, self.ticket.number, snapshot, rng)
            }
            None => self.answer_in_outage(link, now, rng),
        }
    }

    fn answer_in_outage<W>(
        self,
        link: &RoomLink<W>,
        now: Instant,
        rng: &mut Rng,
    ) -> Result<Draft, Problem> {
        let snapshot =
            link.snapshot.last().filter(|last| last.generation == self.ticket.generation);
        let snapshot = snapshot.ok_or_else(Problem::room_unreachable)?.clone();
        // An outage changes nothing for a ticket that the snapshot knows to be expired or swept.
        let known = Draft::of_snapshot(self.ticket, &snapshot, rng);
        if let Some(draft) = known.filter(|draft| matches!(draft.status, Status::Expired { .. })) {
            return Ok(draft);
        }
        let outage = link.snapshot.outage;
        let status = Status::during_outage(self.ticket.number, &snapshot, outage, now, rng);
        Ok(Draft { status, snapshot })
    }
}
