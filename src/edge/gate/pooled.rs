//! A route that several events of a pool guard, such as a tour's checkout: whose token counts there, and where someone who
//! has none is sent.

use std::cmp::Reverse;
use std::rc::Rc;

use super::guards::Guards;
use super::lanes::{self, Choice, has_ticket, is_closed, takes_joins};
use super::{signposts, unqueued};
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::{self, Credential};
use crate::edge::http::locations::return_location;
use crate::edge::http::markers::Marker;
use crate::edge::http::{Answer, Request, Requester};
use crate::edge::pages::notice::NoticePage;
use crate::edge::refusals::show_notice;
use crate::engine::base::{EventId, Failure};
use crate::engine::credentials::Claims;
use crate::engine::settings::{Event, State};

/// A browser keeps fewer tokens than this. More would only let a request waste signature checks.
const MAX_TOKENS: usize = 8;

/// Leaves out the pool's other events, if the visitor has a token of the one that they came from. Someone who has bought for
/// one date can then buy for another, and that is not taken for the same order again.
pub fn narrow(edge: &Edge, guards: &mut Guards) {
    let with_token = with_tokens(edge, guards);
    let is_live = |event: &&Rc<Event>| with_token.iter().any(|it| it.id == event.id);
    let own = came_from(edge, guards).into_iter().find(is_live).cloned();
    if let Some(own) = own {
        (guards.current, guards.mates) = (Some(own), Vec::new());
    }
}

/// Returns the events for which the request has a token, with the one that is most likely to be in use first.
pub fn with_tokens<'a>(edge: &Edge, guards: &'a Guards) -> Vec<&'a Rc<Event>> {
    let request = edge.request();
    let in_header = request.header(Credential::Token.header());
    let in_cookies = cookies::pairs(request.cookies())
        .filter(|(name, _)| Credential::Token.event_in(name).is_some());
    let texts = in_header.as_deref().into_iter().chain(in_cookies.map(|(_, text)| text));
    let mut tokens = Vec::from_iter(texts.take(MAX_TOKENS).filter_map(Claims::unchecked));
    tokens.sort_by_key(|claims| Reverse((edge.now() < claims.expires_at(), claims.iat)));
    tokens.iter().filter_map(|claims| member(guards, &claims.aud)).collect()
}

/// Returns an event that has been turned off, if the visitor has come through it to one of its pool's routes.
pub fn off_event<'a>(edge: &Edge, guards: &'a Guards) -> Option<&'a Rc<Event>> {
    let pool = &guards.current.as_ref().filter(|_| guards.lanes.is_empty())?.settings;
    let is_off = |event: &&Rc<Event>| {
        event.settings.state == State::Off && !event.settings.is_finished(edge.now())
    };
    let mut off =
        guards.passed_over.iter().filter(is_off).filter(|it| it.settings.shares_pool_with(pool));
    off.find(|event| unqueued::kept_sid(edge, event).is_some() || has_ticket(edge.request(), event))
}

/// Returns the cookie that remembers which of a pool's events a visitor is shopping in, if a page load has changed that.
pub fn remember(edge: &Edge, guards: &Guards, event: &Event) -> Option<String> {
    let request = edge.request();
    event.settings.pool.as_ref().filter(|_| Requester::loads_page(request))?;
    let is_its_page = guards.lanes.iter().chain(&referrers_lanes(edge)).any(|it| it.id == event.id);
    let is_news = Marker::Shopping.value(request, &event.id) != Some(event.id.as_str());
    (is_its_page && is_news).then(|| Marker::Shopping.set(request, event, event.id.as_str()))
}

/// Finds the queue for a request that no token has let through. `guard` is the highest event that guards it.
pub async fn queue_for(edge: &Edge, guards: &Guards, guard: &Rc<Event>) -> Choice {
    if guard.settings.pool.is_none() {
        return Choice::Queue(guard.into());
    }
    if let Some(choice) = Box::pin(lanes::choose(edge, &guards.lanes)).await {
        return choice;
    }
    let mut own = came_from(edge, guards);
    own.retain(|event| has_ticket(edge.request(), event));
    if own.is_empty() {
        own = with_tokens(edge, guards);
        own.extend(guards.in_pool().filter(|event| has_ticket(edge.request(), event)));
        own.sort_by_key(|event| &event.id);
        own.dedup_by_key(|event| &event.id);
    }
    let still_open = Vec::from_iter(own.iter().copied().filter(|event| !is_closed(edge, event)));
    match (&still_open[..], open_ones(edge, guards.in_pool())) {
        (&[only], _) => Choice::Queue(only.into()),
        (_, open) if open.is_empty() => Choice::Queue(own.first().copied().unwrap_or(guard).into()),
        (_, open) => Choice::Open(open),
    }
}

/// Asks the visitor which queue they want, on a page that looks `like` that of one of them.
pub fn offer_choice(edge: &Edge, like: &Event, events: Vec<Rc<Event>>) -> Result<Answer, Failure> {
    let request = edge.request();
    if !Requester::of(request).navigates() {
        return Ok(signposts::to_choice(edge, like));
    }
    let wanted = if request.is_write() { request.way_back() } else { request.own_location() };
    show_choice(edge, like, events, wanted)
}

/// The `choose` route, to which a script or a framework sends its visitor for the same question.
pub async fn choose(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let wanted =
        return_location(&request.query("return").unwrap_or_default(), request.site(), event)?;
    let catalog = edge.catalog().at_hand()?;
    let mates = event.settings.pool.iter().flat_map(|pool| catalog.events_in(pool));
    let open = open_ones(edge, mates.filter(|mate| mate.settings.is_in_force(edge.now())));
    show_choice(edge, event, if open.is_empty() { vec![event.clone()] } else { open }, wanted)
}

fn show_choice(
    edge: &Edge,
    like: &Event,
    events: Vec<Rc<Event>>,
    wanted: String,
) -> Result<Answer, Failure> {
    let catalog = edge.catalog().at_hand()?;
    let pool = like.settings.pool.as_ref().and_then(|pool| catalog.pool(pool.as_str()).ok());
    let title = pool.and_then(|pool| pool.settings.title.clone());
    Ok(show_notice(edge, &NoticePage::Choice { title, events, wanted }, Some(like))?)
}

/// Returns the events that take joins, or if none does, those that are going to.
fn open_ones<'a>(edge: &Edge, events: impl Iterator<Item = &'a Rc<Event>>) -> Vec<Rc<Event>> {
    let (now, later): (Vec<_>, _) =
        events.filter(|it| !is_closed(edge, it)).cloned().partition(|it| takes_joins(edge, it));
    if now.is_empty() { later } else { now }
}

/// Returns the events whose page the visitor has come from, or else the one whose page they were last let in to.
fn came_from<'a>(edge: &Edge, guards: &'a Guards) -> Vec<&'a Rc<Event>> {
    let by_referrer =
        Vec::from_iter(referrers_lanes(edge).iter().filter_map(|it| member(guards, &it.id)));
    let is_last =
        |it: &&Rc<Event>| Marker::Shopping.value(edge.request(), &it.id) == Some(it.id.as_str());
    if by_referrer.is_empty() { guards.in_pool().filter(is_last).collect() } else { by_referrer }
}

fn referrers_lanes(edge: &Edge) -> Vec<Rc<Event>> {
    let request = edge.request();
    let guards = request.referring_page().and_then(|page| {
        let page = Request::bare("GET", request.absolute(&page));
        Guards::of(&*edge.catalog().at_hand().ok()?, &page, edge.now()).ok()
    });
    guards.map(|guards| guards.lanes).unwrap_or_default()
}

fn member<'a>(guards: &'a Guards, id: &EventId) -> Option<&'a Rc<Event>> {
    guards.in_pool().find(|event| event.id == *id)
}
