//! The answers to a script that cannot go on. Each says how its visitor can be shown the queue: by loading a page in
//! full, in the dialog of `shop.js`, or by joining through the API.

use serde_json::json;

use crate::edge::exchange::Edge;
use crate::edge::http::locations::{V1, wait_location};
use crate::edge::http::other_sites::allowed_origin;
use crate::edge::http::{Answer, Framework, Requester};
use crate::edge::pages::waiting::FormFate;
use crate::engine::base::Problem;
use crate::engine::settings::Event;

/// Tells `shop.js` what it can do about a refusal. Its value is written as a query.
const FOR_SHOP_SCRIPT: &str = "anteroom-queue";

/// Returns the answer to a script that cannot go on. `fate` says whether its visitor has to wait, or has ordered already.
pub fn turn_away(edge: &Edge, event: &Event, fate: FormFate) -> Answer {
    let request = edge.request();
    let framework = Framework::of(request).filter(|_| request.is_from_own_site());
    let Some(framework) = framework else {
        let flag = if fate == FormFate::Stopped { "&over" } else { "" };
        let advice = Requester::may_use_door(request).then(|| format!("event={}{flag}", event.id));
        return ask_to_join(edge, event).header_if_any(FOR_SHOP_SCRIPT, advice);
    };

    let follows_link = framework.follows_link(request);
    let location = match framework.page(request) {
        _ if !follows_link => fate.location(event, &request.way_back()),
        page if framework.needs_wait_page() => wait_location(event, &page),
        page => page,
    };
    // Turbo and Livewire are redirected to the wait page, and `shop.js` sees only its answer.
    let fate = FormFate::of(request).or((!follows_link).then_some(fate));
    // `shop.js` turns an answer that `leaves` the page into a network error. A framework that fetches data would show its
    // error page then, which is worse than leaving.
    let flag = if framework.shows_html() { "&leaves" } else { "" };
    let advice = (fate == Some(FormFate::LeftBehind)).then(|| format!("event={}{flag}", event.id));
    let answer = framework.full_load(request, location).unwrap_or_else(|| ask_to_join(edge, event));
    answer.header_if_any(FOR_SHOP_SCRIPT, advice)
}

/// Tells a script where to join.
fn ask_to_join(edge: &Edge, event: &Event) -> Answer {
    let request = edge.request();
    let extra = json!({ "event": event.id, "join": format!("{V1}/events/{}/join", event.id) });
    // A service worker that fetches a page by its URL looks like any script, and only a page heeds `Refresh`.
    let refresh = (!request.is_write())
        .then(|| format!("0; url={}", wait_location(event, &request.own_location())));
    Answer::problem(Problem::admission_required(), extra, &mut edge.rng())
        .shared_with(allowed_origin(request, event))
        .header_if_any("refresh", refresh)
}
