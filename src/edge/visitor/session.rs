//! What the holder of a token can do: renew it, check it, and leave.
//!
//! An event that is `off` or finished has an open door. A site that the Worker does not front lets nobody in without a
//! token, so anyone is given one. Such a token has no place and no session in the Room, and its `via` is `off`.

use std::rc::Rc;

use serde_json::json;

use super::identity::signed_in;
use super::poll::answer_standing;
use super::{identity, poll};
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, markers};
use crate::edge::secrets::Token;
use crate::engine::base::{
    Failure, Generation, Network, Place, Problem, SessionId, Subject, Timestamp,
};
use crate::engine::credentials::{Claims, Via};
use crate::engine::protocol::{Admission, Op, Sender, TokenCookie};
use crate::engine::settings::{Catalog, Event};
use crate::engine::standing::{Draft, Recipient, SignedToken, Standing, Status};

/// The `renew` route.
pub async fn renew(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let token = identity::token(edge, event).await?.token;
    Ok(answer_standing(edge, event, &renewed(edge, event, &token).await?))
}

/// The `session` route, which fails unless the token's session is live.
pub async fn check(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let token = identity::token(edge, event).await?.token;
    if !(is_unqueued(&token) && is_still_true(edge, event, &token)) {
        // It is often the origin that asks, from a network of its own, so the network does not count.
        ask_about(edge, event, &token, Op::Check, Network::default()).await?;
    }
    let Claims { sid, sub, via, .. } = &token.claims;
    let expires_at = Timestamp(token.claims.expires_at());
    Ok(Answer::json(&json!({ "sid": sid, "sub": sub, "via": via, "expiresAt": expires_at })))
}

/// The `leave` route.
pub async fn leave(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let token = identity::token(edge, event).await?.token;
    let Claims { sid, browser, .. } = &token.claims;
    edge.room(event).ask(Op::Leave(sid.generation, sid.place, (*browser).into())).await?;
    Ok(Answer::empty(204).cookies(markers::after_leaving(edge.request(), event)))
}

/// The public keys with which an origin checks tokens.
pub async fn jwks(edge: &Edge, _: &str) -> Result<Answer, Failure> {
    Ok(Answer::json(&edge.keys()?.jwks()).public(60))
}

/// Keeps a session going, and returns a standing with its next token. Fails if the session has ended.
pub async fn renewed(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<Standing, Failure> {
    if is_unqueued(token) && has_open_door(edge, event) {
        return open_door(edge, event, Some(token)).await;
    }
    let draft = ask_about(edge, event, token, Op::Renew, edge.request().network()).await?;
    poll::finish(edge, event, draft, Recipient::of_token(&token.claims)).await
}

/// Asks the Room about the token's session, with [`Op::Renew`] or [`Op::Check`]. Fails if it has ended.
async fn ask_about(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
    op: fn(Generation, Place, Sender) -> Op,
    from: Network,
) -> Result<Draft, Failure> {
    if is_unqueued(token) {
        return Err(Problem::session_ended().into());
    }
    let Claims { sid, browser, .. } = &token.claims;
    let op = op(sid.generation, sid.place, Sender::of_token(*browser, from, edge.now()));
    Ok(Draft::of_session(edge.room(event).ask(op).await?)?)
}

/// Whether anyone may have a token. An origin accepts two events' tokens across a handover, so nobody may while another
/// event guards this one's routes.
pub fn has_open_door(edge: &Edge, event: &Event) -> bool {
    let is_alone = |catalog: Rc<Catalog>| {
        !catalog.overlapping(event).any(|other| other.settings.is_in_force(edge.now()))
    };
    event.settings.has_stood_down(edge.now()) && edge.catalog().at_hand().is_ok_and(is_alone)
}

/// Returns a standing with a token of the open door. It keeps the `sid` of `last`, if that is such a token too.
pub async fn open_door(
    edge: &Edge,
    event: &Event,
    last: Option<&Token>,
) -> Result<Standing, Failure> {
    let now = edge.now();
    let SessionId { generation, place, .. } = match last.filter(|token| is_unqueued(token)) {
        Some(token) => token.claims.sid.clone(),
        None => SessionId::made_up(&event.id, &mut edge.rng()),
    };
    let admission = Admission::bare(place, now, now + event.settings.token_life());
    let member = signed_in(edge.request(), event, now);
    let member =
        member.as_ref().map(Subject::as_str).or(last.and_then(|token| token.claims.member()));
    let claims = Claims { via: Via::Off, ..Claims::new(&event.id, generation, &admission, member) };
    // An event that is over must be no way into the pool, where others are still queueing.
    let claims = if event.settings.is_finished(now) { claims } else { claims.in_pool_of(event) };
    let token = Box::pin(edge.secrets()?.sign(edge.host(), &claims)).await?;
    let expires_at = Timestamp(claims.expires_at());
    let signed = SignedToken { token, expires_at, token_cookie: TokenCookie::Set };
    Ok(Standing::bare(Status::Admitted(signed), event, edge.now()))
}

/// Whether the token is for no session. The tokens that 0.1.0 issued have no `via`, so the `sid` counts too.
fn is_unqueued(token: &Token) -> bool {
    token.claims.via != Via::Queue || token.claims.sid.is_made_up()
}

/// Whether a token that is for no session still stands for the reason that it gives.
fn is_still_true(edge: &Edge, event: &Event, Token { claims, .. }: &Token) -> bool {
    let is_on_again = claims.via == Via::Off && event.settings.is_in_force(edge.now());
    let is_fresh = claims.via != Via::Queue && edge.now() < claims.expires_at();
    has_open_door(edge, event) || (is_fresh && !is_on_again)
}
