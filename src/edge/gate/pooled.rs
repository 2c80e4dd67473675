//! A route that several events of a pool guard, such as a tour's checkout: whose token counts there, and where someone who
//! has none is sent.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;

use super::guards::Guards;
use super::lanes::{self, Choice, has_ticket, is_closed, takes_joins};
use super::{signposts, unqueued};
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::{self, Credential};
use crate::edge::http::locations::return_location;
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::{Answer, Request, Requester};
use crate::edge::pages::notice::NoticePage;
use crate::edge::refusals::show_notice;
use crate::engine::base::{EventId, Failure};
use crate::engine::credentials::Claims;
use crate::engine::settings::{Event, State};

/// A browser keeps fewer tokens than this. More would only let a request waste signature checks.
const MAX_TOKENS: usize = 8;

/// Returns the events whose sessions open the request and for which it has a token. The one that the visitor has come from
/// is first, and then the one that is most likely to be in use.
pub fn with_tokens<'a>(edge: &Edge, guards: &'a Guards) -> Vec<&'a Rc<Event>> {
    let request = edge.request();
    let in_header = request.header(Credential::Token.header());
    let in_cookies = cookies::pairs(request.cookies())
        .filter(|(name, _)| Credential::Token.event_in(name).is_some());
    let texts = in_header.as_deref().into_iter().chain(in_cookies.map(|(_, text)| text));
    let mut tokens = Vec::from_iter(texts.take(MAX_TOKENS).filter_map(Claims::unchecked));
    if tokens.len() > 1 {
        let own = came_from(edge);
        tokens.sort_by_key(|it| {
            Reverse((own.contains(&it.aud), edge.now() < it.expires_at(), it.iat))
        });
    }
    let event_of =
        |claims: &Claims| guards.all().chain(&guards.excused).find(|it| it.id == claims.aud);
    tokens.iter().filter_map(event_of).collect()
}

/// Returns an event that has been turned off, if the visitor has come through its page to one of its pool's routes. A lane
/// that is off has no such page while another lane guards that.
pub fn off_event<'a>(edge: &Edge, guards: &'a Guards) -> Option<&'a Rc<Event>> {
    guards.excused.iter().filter(|_| guards.lanes.is_empty()).find(|event| {
        event.settings.state == State::Off
            && event.settings.is_within_its_times(edge.now())
            && unqueued::kept_sid(edge, event).is_some()
            && !guards.in_pool().any(|mate| mate.shares_a_page_with(event))
    })
}

/// Whether the request comes from the own page of another event in this one's pool. It is then about that event, so it
/// neither repeats an order that was placed in this one, nor is for its confirmation.
pub fn is_for_another(edge: &Edge, event: &Event) -> bool {
    event.settings.pool.is_some() && is_elsewhere(&referrers_lanes(edge), event)
}

/// Returns the guards without the events for which [`is_for_another`] holds.
pub fn for_orders<'a>(edge: &Edge, guards: &'a Guards) -> Cow<'a, Guards> {
    if guards.mates.is_empty() || !guards.lanes.is_empty() {
        return Cow::Borrowed(guards);
    }
    let (from, mut own) = (referrers_lanes(edge), guards.clone());
    own.current.take_if(|event| is_elsewhere(&from, event));
    for events in [&mut own.mates, &mut own.finished, &mut own.passed_over] {
        events.retain(|event| !is_elsewhere(&from, event));
    }
    Cow::Owned(own)
}

/// Returns the cookie that remembers which of a pool's events a visitor is shopping in, if a page load has changed that.
pub fn remember(edge: &Edge, guards: &Guards, event: &Event) -> Option<String> {
    let request = edge.request();
    event.settings.pool.as_ref().filter(|_| Requester::loads_page(request))?;
    let is_its_page = guards.lanes.iter().chain(&referrers_lanes(edge)).any(|it| it.id == event.id);
    let is_news = markers::shopping_in(request).as_ref() != Some(&event.id);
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
    let own = queues_of_visitor(edge, guards);
    let mut still_open = own.iter().filter(|event| !is_closed(edge, event));
    let lanes = still_open.next().map(|first| guards.lanes_of(first)).unwrap_or_default();
    if still_open.all(|event| lanes.iter().any(|lane| lane.id == event.id))
        && let Some(choice) = Box::pin(lanes::choose(edge, &lanes)).await
    {
        return choice;
    }
    match open_ones(edge, guards.in_pool()) {
        open if open.is_empty() => Choice::Queue(own.first().copied().unwrap_or(guard).into()),
        open => Choice::Open(open),
    }
}

/// Returns the events that the visitor has been in. Those that they have come from count alone, and those in which they
/// have ordered count only if there is no other.
fn queues_of_visitor<'a>(edge: &Edge, guards: &'a Guards) -> Vec<&'a Rc<Event>> {
    let (request, from, with_token) = (edge.request(), came_from(edge), with_tokens(edge, guards));
    let has_been_in = |event: &&Rc<Event>| {
        has_ticket(request, event) || with_token.iter().any(|it| it.id == event.id)
    };
    let likelihood = |event: &Event| {
        (Marker::SessionOver.value(request, &event.id).is_none(), from.contains(&event.id))
    };
    let mut own = Vec::from_iter(guards.in_pool().filter(has_been_in));
    let best = own.iter().map(|event| likelihood(event)).max();
    own.retain(|event| Some(likelihood(event)) == best);
    own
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

/// Returns, by id, the events that take joins, or if none does, those that are going to.
fn open_ones<'a>(edge: &Edge, events: impl Iterator<Item = &'a Rc<Event>>) -> Vec<Rc<Event>> {
    let mut events = Vec::from_iter(events);
    events.sort_by_key(|event| &event.id);
    let (now, later): (Vec<_>, _) = events
        .into_iter()
        .filter(|it| !is_closed(edge, it))
        .cloned()
        .partition(|it| takes_joins(edge, it));
    if now.is_empty() { later } else { now }
}

/// Returns the events whose page the visitor has come from, or else the one whose page they were last let in to.
fn came_from(edge: &Edge) -> Vec<EventId> {
    let by_referrer = Vec::from_iter(referrers_lanes(edge).iter().map(|lane| lane.id.clone()));
    let last = || markers::shopping_in(edge.request()).into_iter().collect();
    if by_referrer.is_empty() { last() } else { by_referrer }
}

fn referrers_lanes(edge: &Edge) -> Vec<Rc<Event>> {
    let request = edge.request();
    let guards = request.referring_page().and_then(|page| {
        let page = Request::bare("GET", request.absolute(&page));
        Guards::of(&*edge.catalog().at_hand().ok()?, &page, edge.now()).ok()
    });
    guards.map(|guards| guards.lanes).unwrap_or_default()
}

fn is_elsewhere(lanes: &[Rc<Event>], event: &Event) -> bool {
    lanes.iter().any(|lane| lane.settings.shares_pool_with(&event.settings))
        && !lanes.iter().any(|lane| lane.id == event.id || lane.shares_a_page_with(event))
}
