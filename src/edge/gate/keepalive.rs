//! The route that `shop.js` calls while a shopper is active. It keeps their visits and one session going.

use std::rc::Rc;

use serde_json::json;

use super::admission::has_ended;
use super::guards::Guards;
use super::walk_ins;
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::other_sites::{CrossSite, allowed_origin};
use crate::edge::http::{Answer, Request, cookies, markers};
use crate::edge::refusals::refuse;
use crate::edge::secrets::Token;
use crate::edge::visitor::poll::cookies_for;
use crate::edge::visitor::{identity, session};
use crate::engine::base::urls::web_url;
use crate::engine::base::{Code, Failure, Instant, Millis, SECOND};
use crate::engine::settings::{Catalog, Event, Queueing};

/// A browser keeps fewer tokens than this. More would only let a request waste signature checks.
const MAX_CANDIDATES: usize = 8;

pub async fn serve(edge: &Edge, rule: &CrossSite) -> Result<Answer, Failure> {
    let request = edge.request();
    let mut events = candidates(request, &*edge.catalog().recent().await?, edge.now());
    events.retain(|event| rule.check(request, event).is_ok());

    let (mut going_on, mut cookies, mut sessions) = (Vec::new(), Vec::new(), Vec::new());
    for event in &events {
        sessions.extend(session_in(edge, event).await.map(|token| (event, token)));
        if let Some(visit) = walk_ins::visit_of(edge, event) {
            if let Some(next) = visit.renewed(event, edge.now()) {
                cookies.push(walk_ins::replace_visit(edge, event, Some(visit), Some(next))?);
            }
            going_on.push(event);
        }
    }
    // Only one session is kept going, so that a shopper holds no slot in a sale that they have left. That is the latest
    // that is live, but a sale's comes before the whole site's. In a pool, it is the one that the checkout would go by.
    let shopping_in = markers::shopping_in(request);
    sessions.sort_by_key(|(event, token)| {
        let is_in_use = event.settings.pool.is_some() && shopping_in.as_ref() == Some(&event.id);
        (event.settings.queueing == Queueing::Always, is_in_use, token.claims.iat)
    });
    while let Some((event, token)) = sessions.pop() {
        match renew_if_due(edge, event, &token).await {
            Ok(renewed) => {
                cookies.extend(renewed);
                going_on.push(event);
                break;
            }
            Err(failure) if failure.code() == Code::SessionEnded => {}
            Err(failure) => {
                let refusal = refuse(edge, failure, Some(event));
                return Ok(refusal.cookies(cookies).shared_with(allowed_origin(request, event)));
            }
        }
    }

    Ok(match going_on.into_iter().min_by_key(|event| next_renewal(event)) {
        Some(event) => Answer::json(&json!({ "nextRenewalMs": next_renewal(event) }))
            .cookies(cookies)
            .shared_with(allowed_origin(request, event)),
        None => Answer::empty(204).shared_with(request.header("origin")),
    })
}

/// Returns the request's token, unless the edge can tell by itself that its session has ended.
async fn session_in(edge: &Edge, event: &Rc<Event>) -> Option<Rc<Token>> {
    let token = identity::token(edge, event).await.ok()?.token;
    let snapshot = edge.room(event).snapshot_at_hand().await;
    (!has_ended(edge, event, &token, snapshot.as_deref()) || session::has_open_door(edge, event))
        .then_some(token)
}

/// Returns the events that the request may mean: the one that it names, or else those that guard its page and those for
/// which it has a token or a visit. On a sale's page, no other sale is meant.
fn candidates(request: &Request, catalog: &Catalog, now: Instant) -> Vec<Rc<Event>> {
    if let Some(id) = request.query("event") {
        return catalog.event(&id).into_iter().cloned().collect();
    }
    let page = request.query("page").filter(|page| web_url(page).is_some());
    let guards = page
        .and_then(|url| Guards::of(catalog, &Request::bare("GET", url), now).ok())
        .unwrap_or_default();
    let mut events: Vec<_> = guards.all().cloned().collect();
    // Protection for a whole site says nothing of which sale the shopper is in.
    let is_sale = |event: &Rc<Event>| event.settings.queueing == Queueing::Always;
    let is_in_sale = events.iter().any(is_sale);
    let event_in = |name| Credential::Token.event_in(name).or(Credential::Visit.event_in(name));
    let ids = cookies::pairs(request.cookies()).filter_map(|(name, _)| event_in(name));
    let others = ids.filter_map(|id| catalog.event(id).ok().cloned());
    events.extend(others.filter(|event| !(is_in_sale && is_sale(event))).take(MAX_CANDIDATES));
    events.sort_by(|a, b| a.id.cmp(&b.id));
    events.dedup_by(|a, b| a.id == b.id);
    events
}

/// Returns the cookies to set. Each page that a shopper opens asks, and most of those need not reach the Room.
async fn renew_if_due(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
) -> Result<Vec<String>, Failure> {
    if edge.now() < token.claims.renewal_due(None) {
        return Ok(Vec::new());
    }
    Ok(cookies_for(edge, event, &session::renewed(edge, event, token).await?))
}

/// When the script should ask again, if the shopper has been active by then.
fn next_renewal(event: &Event) -> Millis {
    (event.settings.token_life() / 4).max(SECOND / 2)
}
