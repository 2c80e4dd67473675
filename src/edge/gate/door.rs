//! What becomes of a script that has no token.
//!
//! While a slot is free, any request from one of the site's own pages goes through the door as a form does: a browser
//! follows the redirects with the request's body and with its new cookies, so the page notices nothing.
//!
//! While there is a queue, a script takes no place, since nobody would see it. It gets a [signpost](super::signposts).

use std::rc::Rc;

use super::admission::{Admitted, Welcome};
use super::orders;
use super::signposts::turn_away;
use crate::edge::exchange::Edge;
use crate::edge::http::locations::enter_location;
use crate::edge::http::markers;
use crate::edge::http::{Answer, Framework, Requester};
use crate::edge::pages::waiting::FormFate;
use crate::edge::refusals::record_refusal;
use crate::edge::visitor::join::{self, Found, Join, Placement};
use crate::engine::base::{Failure, Problem};
use crate::engine::protocol::Expiry;
use crate::engine::settings::Event;

/// Deals with a guarded request that has no token, and is no navigation. Events that have `finished` guarded it before.
pub async fn knock(edge: &Edge, event: &Rc<Event>, finished: &[Rc<Event>]) -> Welcome {
    let request = edge.request();
    let may_enter = Requester::may_use_door(request);
    let welcome = if may_enter {
        go_through(edge, event, finished).await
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

/// Lets the request in, or redirects it towards that. Fails if the visitor would have to wait for a new place.
async fn go_through(
    edge: &Edge,
    event: &Rc<Event>,
    finished: &[Rc<Event>],
) -> Result<Welcome, Failure> {
    let request = edge.request();
    let framework = Framework::of(request);
    let can_redirect = framework.is_none_or(|framework| framework.follows_redirects(request));
    let is_surely_link = Requester::loads_page(request)
        && !framework.is_some_and(|framework| framework.may_be_refreshing(request));
    let to_enter = |cookies| {
        let enter = enter_location(event, request.path_and_query());
        Welcome::NotYet(Answer::redirect_same_method(request, enter).cookies(cookies))
    };
    let join = Join::at_the_gate(request, event, edge.now()).without_waiting();
    let found = join::find_place(edge, event, &join).await?;
    let has_ended = matches!(found, Found::Expired(Expiry::SessionEnded));
    if !matches!(found, Found::Live(_))
        && !is_surely_link
        && let Some(answer) = orders::stop_after_order(edge, event, finished, has_ended).await?
    {
        return Ok(Welcome::NotYet(answer));
    }
    if matches!(found, Found::NoTicket) && markers::knocks(request).is_empty() {
        // A poster on the front page would otherwise spend a slot on everyone who passes by.
        if Requester::wants_file(request) || !can_redirect || !join::seems_free(edge, event).await {
            return Err(Problem::admission_required().into());
        }
        return Ok(to_enter(markers::for_entering(request, event, &edge.host().random_seed()?)));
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
