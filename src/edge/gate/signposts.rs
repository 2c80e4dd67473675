//! The answers to a script that cannot go on. Each says how its visitor can be shown the queue: by loading a page in
//! full, in the dialog of `shop.js`, or by joining through the API.

use serde_json::{Value, json};

use super::guards::Guards;
use crate::edge::exchange::Edge;
use crate::edge::http::locations::{V1, choice_location, wait_location};
use crate::edge::http::other_sites::allowed_origin;
use crate::edge::http::{Answer, Framework, Request, Requester};
use crate::edge::pages::waiting::FormFate;
use crate::engine::base::Problem;
use crate::engine::base::urls::{encode, local_location};
use crate::engine::settings::Event;

/// Tells `shop.js` what it can do about a refusal. Its value is written as a query.
const FOR_SHOP_SCRIPT: &str = "anteroom-queue";

/// Returns the answer to a script that cannot go on. `fate` says whether its visitor has to wait, or has ordered already.
pub fn turn_away(edge: &Edge, event: &Event, fate: FormFate) -> Answer {
    let request = edge.request();
    let read = refused_read(request).map(|url| format!("&read={}", encode(&url)));
    let read = read.unwrap_or_default();
    let advice = |flag| format!("event={}{flag}{read}", event.id);
    let framework = Framework::of(request).filter(|_| request.is_from_own_site());
    let Some(framework) = framework else {
        let flag = if fate == FormFate::Stopped { "&over" } else { "" };
        let advice = Requester::may_use_door(request).then(|| advice(flag));
        return ask_to_join(edge, event).header_if_any(FOR_SHOP_SCRIPT, advice);
    };

    let follows_link = framework.follows_link(request);
    let location = match framework.page(request) {
        page if follows_link && framework.needs_wait_page() => wait_location(event, &page),
        page if follows_link => page,
        // `shop.js` sees only the wait page's answer then, which has to give the same advice.
        _ if framework.leaves_by_redirect() => fate.location(event, &request.way_back()) + &read,
        _ => fate.location(event, &request.way_back()),
    };
    let fate = FormFate::of(request).or((!follows_link).then_some(fate));
    // `shop.js` turns an answer that `leaves` the page into a network error. A framework that fetches data would show its
    // error page then, which is worse than leaving.
    let flag = if framework.shows_html() { "&leaves" } else { "" };
    let advice = (fate == Some(FormFate::LeftBehind)).then(|| advice(flag));
    let answer = framework.full_load(request, location).unwrap_or_else(|| ask_to_join(edge, event));
    answer.header_if_any(FOR_SHOP_SCRIPT, advice)
}

/// Returns the answer to a script on a pool's route, whose visitor has to choose among the pool's events. `like` is one.
pub fn to_choice(edge: &Edge, like: &Event) -> Answer {
    let request = edge.request();
    let framework = Framework::of(request).filter(|_| request.is_from_own_site());
    let page = match framework {
        Some(framework) if framework.follows_link(request) => framework.page(request),
        None if !request.is_write() => request.own_location(),
        _ => request.way_back(),
    };
    let location = choice_location(like, &page);
    let full_load = framework.and_then(|framework| framework.full_load(request, location.clone()));
    full_load.unwrap_or_else(|| ask_for_token(edge, like, json!({ "choose": location }), &location))
}

/// Returns the `Location` of what was refused, if that was a read. The page may have sent a write, which the origin has
/// carried out and then redirected here, and which must not be sent again.
fn refused_read(request: &Request) -> Option<String> {
    if FormFate::of(request).is_some() {
        return local_location(&request.query("read")?).ok();
    }
    (!request.is_write()).then(|| request.own_location())
}

/// Tells a script where to join.
fn ask_to_join(edge: &Edge, event: &Event) -> Answer {
    let extra = json!({ "event": event.id, "join": format!("{V1}/events/{}/join", event.id) });
    ask_for_token(edge, event, extra, &wait_location(event, &edge.request().own_location()))
}

/// Refuses a script for want of a token. `page` is where a person would get one.
fn ask_for_token(edge: &Edge, event: &Event, mut extra: Value, page: &str) -> Answer {
    let request = edge.request();
    let guards = || Guards::of(&*edge.catalog().at_hand().ok()?, request, edge.now()).ok();
    if let Some(guards) = event.settings.pool.as_ref().and_then(|_| guards()) {
        extra["pool"] = json!(event.settings.pool);
        extra["events"] = guards.in_pool().map(|event| event.id.as_str()).collect();
    }
    // A service worker that fetches a page by its URL looks like any script, and only a page heeds `Refresh`.
    let refresh = (!request.is_write()).then(|| format!("0; url={page}"));
    Answer::problem(Problem::admission_required(), extra, &mut edge.rng())
        .shared_with(allowed_origin(request, event))
        .header_if_any("refresh", refresh)
}
