//! The token for a guarded request that goes through without a session: the event is off, the sender is bypassed, or
//! the site is quiet. With it, an origin can make the same check all year.
//!
//! Only the origin sees such a token, and its `via` keeps it from opening the gate. Its `sid` is the browser's own, and
//! is kept in a cookie, so that a limit of one order for each `sid` neither stops other shoppers nor stops counting.

use std::rc::Rc;

use crate::edge::exchange::Edge;
use crate::edge::http::Requester;
use crate::edge::http::cookies::Credential;
use crate::edge::visitor::identity;
use crate::engine::base::{Failure, SessionId, Subject};
use crate::engine::credentials::{Claims, Via, seal_sid, sealed_sid};
use crate::engine::protocol::Admission;
use crate::engine::settings::Event;

pub struct Unqueued {
    pub token: Rc<str>,
    /// The `Set-Cookie` value that keeps its `sid`, if the browser has yet to get that.
    pub cookie: Option<String>,
}

/// Returns the request's token. If it `starts_new_visit`, as after an order, that has a new `sid`.
pub async fn token_for(
    edge: &Edge,
    event: &Event,
    via: Via,
    starts_new_visit: bool,
) -> Result<Unqueued, Failure> {
    let (request, keys, now) = (edge.request(), edge.keys()?, edge.now());
    let kept = kept_sid(edge, event).filter(|_| !starts_new_visit);
    let session = session_of(edge, event).await.filter(|_| !starts_new_visit);
    // Files, monitors and crawlers bring no cookie and order nothing. They share a `sid`, which spares a signature each.
    let needs_own = || request.is_write() || Requester::loads_page(request);
    let made_up = || SessionId::made_up(&event.id, &mut edge.rng());
    let sid = session.as_ref().map(|claims| claims.sid.clone()).or(kept.clone());
    let sid = sid.or_else(|| needs_own().then(made_up));
    // A browser that comes from another site may have a `sid` which it has not sent.
    let takes_cookie =
        || Requester::of(request).is_shopper() && !request.may_withhold_cookies(event);
    let cookie = sid.as_ref().filter(|_| sid != kept && takes_cookie());
    let cookie = cookie.map(|sid| request.set_cookie(Credential::Sid, event, &seal_sid(keys, sid)));

    let signed_in = identity::signed_in(request, event, now);
    let member = signed_in.as_ref().map(Subject::as_str);
    let member = member.or(session.as_ref().and_then(Claims::member));
    let owner = sid.clone().map_or(event.id.to_string(), String::from);
    let key = format!("{via:?} {owner} {}", member.unwrap_or_default());
    let signed = &edge.isolate().unqueued_tokens;
    if let Some((token, _)) = signed.get(&key).filter(|(_, replace_at)| now < *replace_at) {
        return Ok(Unqueued { token, cookie });
    }
    let (sid, life) = (sid.unwrap_or_else(made_up), event.settings.token_life());
    let admission = Admission::bare(sid.place, now, now + life);
    let claims = Claims { via, ..Claims::new(&event.id, sid.generation, &admission, member) };
    let claims = claims.in_pool_of(event);
    let token: Rc<str> = Box::pin(edge.secrets()?.sign(edge.host(), &claims)).await?.into();
    signed.insert(key, (token.clone(), now + life / 2), token.len());
    Ok(Unqueued { token, cookie })
}

/// Returns the `sid` in the request's cookie.
pub fn kept_sid(edge: &Edge, event: &Event) -> Option<SessionId> {
    let mut offered = Credential::Sid.find(&event.id, edge.request().cookies());
    offered.find_map(|text| sealed_sid(edge.keys().ok()?, &event.id, text))
}

/// Returns the claims of the request's own token, unless that has run out. A shopper who was inside when the event was
/// turned off keeps their `sid`.
async fn session_of(edge: &Edge, event: &Event) -> Option<Claims> {
    edge.request().offered(Credential::Token, &event.id).values.first()?;
    let token = Box::pin(identity::token(edge, event)).await.ok()?.token;
    (edge.now() < token.claims.expires_at()).then(|| token.claims.clone())
}
