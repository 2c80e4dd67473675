//! Carries out a visitor's steps, for the API and the gate alike: join, poll, renew and leave.

use std::rc::Rc;

use super::answer::Answer;
use super::challenge;
use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{Generation, Place};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::cookies::{Credential, handed_over};
use crate::engine::edge::identity::ticket_of;
use crate::engine::edge::join::{Join, JoinStep};
use crate::engine::edge::poll::{Poll, PollStep};
use crate::engine::protocol::batch::{Expiry, Op};
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::engine::standing::draft::Draft;
use crate::engine::standing::recipient::Recipient;
use crate::engine::standing::status::Status;
use crate::platform::log::OrLog;
use crate::platform::runtime::{now, rng};
use crate::platform::tokens::Token;

pub struct Placement {
    pub standing: Standing,
    /// Why the visitor's last ticket expired, if this place replaces it.
    pub rejoined: Option<Expiry>,
}

pub fn ticket(edge: &Edge, event: &Event) -> Result<Ticket, Problem> {
    Ok(ticket_of(edge.request(), edge.keys()?, &event.id)?.0)
}

/// The request's token, whether or not it is still in force, and whether it came in a cookie. Of several, the latest.
pub async fn token(edge: &Edge, event: &Event) -> Result<(Rc<Token>, bool), Failure> {
    let (keys, offered) = (edge.keys()?, edge.request().offered(Credential::Token, &event.id));
    let mut latest: Option<Result<Rc<Token>, Failure>> = None;
    for text in offered.values {
        let token = edge.isolate.signer.verify(keys, &event.id, text).await;
        latest = latest
            .into_iter()
            .chain([token])
            .max_by_key(|it| it.as_ref().ok().map(|token| token.claims.iat));
    }
    let missing = || Code::InvalidToken.because("send a token in Anteroom-Token or its cookie");
    Ok((latest.ok_or_else(missing)??, offered.in_cookie))
}

/// Gives the request its own place if it has a live one, and otherwise a new one. `None` if it has to
/// prove first that it keeps cookies, which only [`Join::unproven`] can ask for.
pub async fn arrive(
    edge: &Edge,
    event: &Rc<Event>,
    join: Join,
    challenge: Option<&str>,
) -> Result<Option<Placement>, Failure> {
    let mut rejoined = None;
    if let Ok((ticket, text)) = ticket_of(edge.request(), edge.keys()?, &event.id)
        && join.may_use(&ticket)
    {
        let mut standing = poll(edge, event, &ticket).await?;
        let Status::Expired { reason } = standing.status else {
            standing.ticket.get_or_insert(text);
            return Ok(Some(Placement { standing, rejoined }));
        };
        rejoined = Some(reason);
    }
    let standing = take_place(edge, event, join, challenge).await?;
    Ok(standing.map(|standing| Placement {
        rejoined: rejoined.filter(|_| standing.ticket.is_some()),
        standing,
    }))
}

async fn take_place(
    edge: &Edge,
    event: &Rc<Event>,
    mut join: Join,
    challenge: Option<&str>,
) -> Result<Option<Standing>, Failure> {
    let (room, keys, mut snapshot) = (edge.room(event), edge.keys()?, None);
    let (ticket, draft) = loop {
        match join.next_step(event, snapshot.take(), now(), &mut rng())? {
            JoinStep::ReadSnapshot => snapshot = room.snapshot().await,
            JoinStep::CheckChallenge => Box::pin(challenge::check(edge, event, challenge)).await?,
            JoinStep::TurnAway(draft) => break (None, draft),
            JoinStep::ProveCookies => return Ok(None),
            JoinStep::AskRoom(op) => break Join::finish(room.ask(op).await?, &mut rng())?,
        }
    };
    let recipient =
        ticket.map(|it| Recipient::of_newcomer(it, join.member().cloned(), keys, &event.id));
    finish(edge, event, draft, recipient.unwrap_or_default()).await.map(Some)
}

pub async fn poll(edge: &Edge, event: &Rc<Event>, ticket: &Ticket) -> Result<Standing, Failure> {
    let (room, poll) = (edge.room(event), Poll(ticket.id()));
    room.snapshot().await;
    let step = poll.begin(&room.link(), now(), &mut rng());
    let draft = match step {
        PollStep::Answer(draft) => draft?,
        PollStep::AskRoom(op) => {
            let answer = room.ask(op).await.or_log("polling the Room");
            poll.finish(answer, &room.link(), now(), &mut rng())?
        }
    };
    finish(edge, event, draft, Recipient::of_ticket(ticket, edge.keys()?, &event.id)).await
}

/// Asks the Room about the token's session, with [`Op::Renew`] or [`Op::Check`]. Fails if it has ended.
pub async fn ask_session(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
    op: fn(Generation, Place) -> Op,
) -> Result<Draft, Failure> {
    let session = &token.claims.sid;
    Ok(Draft::of_session(edge.room(event).ask(op(session.generation, session.place)).await?)?)
}

pub async fn renew(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<Standing, Failure> {
    let draft = ask_session(edge, event, token, Op::Renew).await?;
    finish(edge, event, draft, Recipient::of_token(&token.claims)).await
}

pub async fn leave(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<(), Failure> {
    let session = &token.claims.sid;
    edge.room(event).ask(Op::Leave(session.generation, session.place)).await.map(drop)
}

async fn finish(
    edge: &Edge,
    event: &Event,
    draft: Draft,
    recipient: Recipient,
) -> Result<Standing, Failure> {
    let sign = async |claims: &_| Box::pin(edge.isolate.signer.sign(edge.keys()?, claims)).await;
    draft.finish(recipient, event, now(), sign).await
}

/// A standing as the API sends it, with its cookies.
pub fn answer(edge: &Edge, event: &Event, standing: &Standing) -> Answer {
    Answer::json(standing).cookies(cookies_for(edge, event, standing))
}

pub fn cookies_for(edge: &Edge, event: &Event, standing: &Standing) -> Vec<String> {
    handed_over(standing, event, edge.request().host(), edge.request().is_https())
}

/// A `Set-Cookie` value. An empty `value` removes the cookie.
pub fn cookie(edge: &Edge, event: &Event, credential: Credential, value: &str) -> String {
    credential.set_cookie(event, value, edge.request().host(), edge.request().is_https())
}
