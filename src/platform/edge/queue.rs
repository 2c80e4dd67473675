//! Carries out a visitor's steps, for the API and the gate alike: poll, renew and leave.

use std::rc::Rc;

use super::answer::Answer;
use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{Generation, Place};
use crate::engine::base::networks::Network;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Timestamp;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::cookies::{Credential, handed_over};
use crate::engine::edge::identity::{Owner, signed_in, ticket_of};
use crate::engine::edge::poll::{Poll, PollStep};
use crate::engine::edge::{cookie_budget, open_door};
use crate::engine::protocol::batch::Op;
use crate::engine::protocol::sender::{Handover, Sender};
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::engine::standing::draft::Draft;
use crate::engine::standing::recipient::Recipient;
use crate::engine::standing::status::{SignedToken, Status};
use crate::platform::log::OrLog;
use crate::platform::runtime::{now, rng};
use crate::platform::tokens::Token;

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
    let token = latest.ok_or_else(missing)??;
    if Owner::of(signed_in(edge.request(), event, now()).as_ref(), token.claims.member())
        == Owner::AnotherMember
    {
        return Err(Code::InvalidToken
            .because("the token is not for the member whom the invite names")
            .into());
    }
    Ok((token, offered.in_cookie))
}

pub async fn poll(edge: &Edge, event: &Rc<Event>, ticket: &Ticket) -> Result<Standing, Failure> {
    let (room, mut poll) = (edge.room(event), Poll::new(ticket.id()));
    let snapshot = room.snapshot().await;

    let step = poll.begin(&room.link(), now(), &mut rng());
    let draft = match step {
        PollStep::Answer(draft) => draft?,
        PollStep::AskRoom => {
            let token = Box::pin(token(edge, event)).await.ok().map(|(token, _)| token);
            let is_the_tickets = |token: &Rc<Token>| {
                snapshot.is_some_and(|it| it.is_session_of(&token.claims.sid, ticket.id()))
            };
            let browser = token.filter(is_the_tickets).map(|token| token.claims.browser);
            poll = poll.sent_with(browser, edge.request().network(), now());
            let op = poll.op(&room.link());
            let answer = room.ask(op).await.or_log("polling the Room");
            poll.finish(answer, &room.link(), now(), &mut rng())?
        }
    };
    finish(edge, event, draft, Recipient::of_ticket(ticket, edge.keys()?, &event.id)).await
}

/// Asks the Room about the token's session, with [`Op::Renew`] or [`Op::Check`]. Fails if it has ended.
async fn ask_session(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
    op: fn(Generation, Place) -> Op,
    from: Network,
) -> Result<Draft, Failure> {
    let session = &token.claims.sid;
    let op = op(session.generation, session.place).sent_from(Sender::of_token(
        token.claims.browser,
        from,
        now(),
    ));
    Ok(Draft::of_session(edge.room(event).ask(op).await?)?)
}

/// Fails unless the token's session is live.
pub async fn check(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<(), Failure> {
    if open_door::gave(&token.claims) && has_open_door(edge, event) {
        return Ok(());
    }
    // It is often the origin that asks, from a network of its own.
    ask_session(edge, event, token, Op::Check, Network::default()).await.map(drop)
}

pub fn has_open_door(edge: &Edge, event: &Event) -> bool {
    edge.catalogs().last().is_ok_and(|catalog| open_door::is_open(event, &catalog, now()))
}

/// A token for an event that is off. It follows on from `last`, if there is one.
pub async fn open_door(
    edge: &Edge,
    event: &Event,
    last: Option<&Token>,
) -> Result<Standing, Failure> {
    let member = signed_in(edge.request(), event, now());
    let claims =
        open_door::claims(event, last.map(|it| &it.claims), member.as_ref(), now(), &mut rng());
    let token = Box::pin(edge.isolate.signer.sign(edge.keys()?, &claims)).await?;
    let signed = SignedToken {
        token,
        expires_at: Timestamp(claims.expires_at()),
        handover: Handover::Usual,
    };
    Ok(Standing::bare(Status::Admitted(signed), event, now()))
}

pub async fn renew(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<Standing, Failure> {
    if open_door::gave(&token.claims) && has_open_door(edge, event) {
        return open_door(edge, event, Some(token)).await;
    }
    let draft = ask_session(edge, event, token, Op::Renew, edge.request().network()).await?;
    finish(edge, event, draft, Recipient::of_token(&token.claims)).await
}

pub async fn leave(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<(), Failure> {
    let session = &token.claims.sid;
    edge.room(event)
        .ask(Op::Leave(session.generation, session.place).sent_from(token.claims.browser))
        .await
        .map(drop)
}

pub async fn finish(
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

/// The `Set-Cookie` values for what a standing hands over, and for making room for it.
pub fn cookies_for(edge: &Edge, event: &Event, standing: &Standing) -> Vec<String> {
    let request = edge.request();
    let mut cookies = handed_over(standing, event, request.host(), request.is_https());
    if !cookies.is_empty()
        && let (Ok(catalog), Ok(keys)) = (edge.catalogs().last(), edge.keys())
    {
        cookies.extend(cookie_budget::make_room(request, event, &catalog, keys));
    }
    cookies
}
