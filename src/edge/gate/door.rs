//! What becomes of a script that has no token.
//!
//! While a slot is free, any request from one of the site's own pages goes through the door as a form does: a browser
//! follows the redirects with the request's body and with its new cookies, so the page notices nothing.
//!
//! While there is a queue, a script takes no place, since nobody would see it. Its answer says how the visitor can be
//! shown the queue: by loading a page in full, or in the dialog of `shop.js`.

use std::rc::Rc;

use serde_json::json;

use super::admission::Admitted;
use super::orders;
use super::welcome::Welcome;
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::locations::{V1, enter_location, wait_location};
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::other_sites::allowed_origin;
use crate::edge::http::{Answer, Framework, Request, Requester};
use crate::edge::pages::waiting::FormFate;
use crate::edge::refusals::record_refusal;
use crate::edge::visitor::join::{self, Found, Join, JoinBody, Placement};
use crate::engine::base::{Failure, Problem};
use crate::engine::protocol::Expiry;
use crate::engine::settings::Event;

/// Tells `shop.js` what it can do about a refusal. Its value is written as a query.
const FOR_SHOP_SCRIPT: &str = "anteroom-queue";

/// Deals with a guarded request that has no token, and is no navigation.
pub async fn knock(edge: &Edge, event: &Rc<Event>) -> Welcome {
    let request = edge.request();
    let may_enter = may_use_door(request);
    let welcome = if may_enter {
        go_through(edge, event).await
    } else {
        Err(Problem::admission_required().into())
    };
    // Whatever the cause, the page or the dialog that follows will try again, and can explain it.
    let welcome = welcome.unwrap_or_else(|failure| {
        record_refusal(edge, failure, Some(event));
        Welcome::NotYet(turn_away(edge, event, FormFate::LeftBehind))
    });
    if may_enter && matches!(welcome, Welcome::NotYet(_)) {
        edge.discard_body().await;
    }
    welcome
}

/// Whether the request is from one of the site's own pages, and not from a client that queues by itself.
pub fn may_use_door(request: &Request) -> bool {
    matches!(Requester::of(request), Requester::OwnPage | Requester::Framework(_))
        && request.header(Credential::Token.header()).is_none_or(|token| token.is_empty())
        && request.header("anteroom-joins").is_none()
}

/// Lets the request in, or redirects it towards that. Fails if the visitor would have to wait for a new place.
async fn go_through(edge: &Edge, event: &Rc<Event>) -> Result<Welcome, Failure> {
    let request = edge.request();
    let can_redirect =
        Framework::of(request).is_none_or(|framework| framework.follows_redirects(request));
    let to_enter = |cookies| {
        let enter = enter_location(event, request.path_and_query());
        Welcome::NotYet(Answer::redirect_same_method(request, enter).cookies(cookies))
    };
    let join = Join::of_request(request, JoinBody::default(), event, edge.now())
        .for_script(request, event);
    let found = join::find_place(edge, event, &join).await?;
    let has_ended = matches!(found, Found::Expired(Expiry::SessionEnded));
    if !matches!(found, Found::Live(_))
        && !Requester::loads_page(request)
        && let Some(answer) = orders::stop_after_order(edge, event, has_ended).await?
    {
        return Ok(Welcome::NotYet(answer));
    }
    if matches!(found, Found::NoTicket) && markers::knocks(request).is_empty() {
        // A poster on the front page would otherwise spend a slot on everyone who passes by.
        if Requester::wants_file(request) || !can_redirect || !has_free_slot(edge, event).await {
            return Err(Problem::admission_required().into());
        }
        let knock = markers::new_knock(request, event, &edge.host().random_seed()?);
        return Ok(to_enter(vec![Marker::Probe.set(request, event, "1"), knock]));
    }

    let mut placement = join::keep_or_take_place(edge, event, join, found).await?;
    if placement.standing.status.next_poll() == Some(0) {
        // The browser should have its ticket before the origin has its order, in case the answer is lost.
        if can_redirect {
            return Ok(to_enter(placement.cookies));
        }
        placement = join::collect_slot(edge, event, placement).await?;
    }
    let Placement { standing, cookies, .. } = placement;
    Ok(match Admitted::by_standing(edge, event, &standing, &cookies).await {
        Some(admitted) => Welcome::In(admitted),
        None => Welcome::NotYet(turn_away(edge, event, FormFate::LeftBehind).cookies(cookies)),
    })
}

/// Whether a join would be let in at once. One that needs a challenge or an access code would not.
async fn has_free_slot(edge: &Edge, event: &Rc<Event>) -> bool {
    let snapshot = edge.room(event).snapshot().await;
    snapshot.is_some_and(|snapshot| join::guests_must_prove_cookies(event, &snapshot))
}

/// Returns the answer to a script that cannot go on. `fate` says whether its visitor has to wait, or has ordered already.
pub fn turn_away(edge: &Edge, event: &Event, fate: FormFate) -> Answer {
    let request = edge.request();
    let framework = Framework::of(request).filter(|_| request.is_from_own_site());
    let Some(framework) = framework else {
        let flag = if fate == FormFate::Stopped { "&over" } else { "" };
        let advice = may_use_door(request).then(|| format!("event={}{flag}", event.id));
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
