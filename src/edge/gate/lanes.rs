//! Lanes: several events of one pool on the same URL, such as a fan club's and the public's.
//!
//! A newcomer takes a place in the highest lane that they qualify for. Someone who qualifies for a higher one later, by a
//! code or by signing in, takes a place there too and keeps the one that they have. So they go in through whichever comes
//! first, and a change can only help.

use std::rc::Rc;

use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::locations::enter_location;
use crate::edge::http::{Answer, Request, Requester, markers};
use crate::edge::pages::lanes::{OtherLane, Relation};
use crate::edge::pages::waiting::FormFate;
use crate::edge::refusals::record_refusal;
use crate::edge::visitor::join::{self, Found, Join};
use crate::edge::visitor::{codes, identity};
use crate::engine::base::{Code, MINUTE, Millis};
use crate::engine::settings::{Event, Phase};
use crate::engine::standing::Status;

/// The page follows the highest of a visitor's places, unless another is expected to come sooner by more than this.
const CLEARLY_SOONER: Millis = MINUTE;

/// Which queue a visitor who has no session belongs in.
pub enum Choice {
    Queue(Queue),
    /// They have just changed lanes, and come back with their new ticket.
    Changed(Answer),
    /// Only they can say which of these.
    Open(Vec<Rc<Event>>),
}

pub struct Queue {
    pub event: Rc<Event>,
    /// What its page has to say of the other lanes.
    pub others: Vec<OtherLane>,
    pub cookies: Vec<String>,
}

/// A live place, and how long its wait is expected to be.
type Place<'a> = (&'a Rc<Event>, Millis);

impl From<&Rc<Event>> for Queue {
    fn from(event: &Rc<Event>) -> Self {
        Self { event: event.clone(), others: Vec::new(), cookies: Vec::new() }
    }
}

/// Picks among lanes, which come highest first. `None` if there are none.
pub async fn choose(edge: &Edge, lanes: &[Rc<Event>]) -> Option<Choice> {
    if let [only] = lanes {
        return Some(Choice::Queue(only.into()));
    }
    let request = edge.request();
    let places = places_in(edge, lanes).await;
    let is_better = |lane: &&Rc<Event>| {
        let is_higher = |&(held, wait): &Place| wait > 0 && priority(lane) > priority(held);
        places.iter().all(is_higher) && takes_joins(edge, lane)
    };
    let better = Vec::from_iter(lanes.iter().filter(is_better).filter(|it| qualifies(edge, it)));

    let (mut refusals, mut cookies, mut chosen) = (Vec::new(), Vec::new(), None);
    for (nth, &lane) in better.iter().enumerate() {
        // A code may be wrong, and must not lead to a page without the other lanes.
        if places.is_empty() && !lane.settings.needs_code() {
            let tied = better[nth..].iter().copied().filter(|it| priority(it) == priority(lane));
            if let Some(open) = for_visitor_to_choose(request, tied.collect()) {
                return Some(Choice::Open(open));
            }
            chosen = own_among(request, &better[nth..], priority(lane)).or(Some(lane));
            break;
        }
        match change_to(edge, lane).await {
            Ok(Some(onwards)) => return Some(Choice::Changed(onwards.cookies(cookies))),
            Ok(None) => {}
            // The lane's own page has the bot check.
            Err(Code::ChallengeRequired) => return Some(Choice::Queue(lane.into())),
            Err(refusal) => {
                cookies.extend(codes::cookies_after_page(refusal, edge, lane));
                refusals.push((&lane.id, refusal));
            }
        }
    }

    let is_left = |lane: &&Rc<Event>| refusals.iter().all(|(id, _)| **id != lane.id);
    let waiting_for = || to_wait_for(edge, lanes.iter().filter(is_left)).or(lanes.last());
    let shown = chosen.or_else(|| to_follow(&places)).or_else(waiting_for)?;
    let is_stuck = chosen.is_none() && places.is_empty();
    let other = |lane: &Rc<Event>| {
        let refusal = refusals.iter().find(|(id, _)| **id == lane.id).map(|(_, code)| *code);
        // A lane that has yet to start is offered only to someone who has to wait for a start anyway.
        let is_worth_it =
            takes_joins(edge, lane) || !(is_closed(edge, lane) || takes_joins(edge, shown));
        let relation = if places.iter().any(|(held, _)| held.id == lane.id) {
            Relation::Kept
        } else if !is_worth_it || (priority(lane) < priority(shown) && !is_stuck) {
            Relation::Passed
        } else if lane.settings.needs_code() && !lacks_invite(edge, lane) {
            Relation::NeedsCode(refusal)
        } else if lane.settings.needs_invite() {
            Relation::NeedsLogin(refusal)
        } else {
            Relation::Passed
        };
        OtherLane { event: lane.clone(), relation }
    };
    let others = lanes.iter().filter(|lane| lane.id != shown.id).map(other).collect();
    Some(Choice::Queue(Queue { event: shown.clone(), others, cookies }))
}

pub fn has_ticket(request: &Request, event: &Event) -> bool {
    Credential::Ticket.find(&event.id, request.cookies()).next().is_some()
}

pub fn takes_joins(edge: &Edge, event: &Event) -> bool {
    event.settings.phase(edge.now()).takes_joins()
}

pub fn is_closed(edge: &Edge, event: &Event) -> bool {
    matches!(event.settings.phase(edge.now()), Phase::Closed(_))
}

/// Finds the visitor's live places. It stops at one whose turn has come, since asking about another could start a second
/// session.
async fn places_in<'a>(edge: &Edge, lanes: &'a [Rc<Event>]) -> Vec<Place<'a>> {
    let (request, mut places) = (edge.request(), Vec::new());
    for lane in lanes.iter().filter(|lane| has_ticket(request, lane)) {
        let wait = match join::find_place(edge, lane, &Join::at_the_gate(request, lane, edge.now()))
            .await
        {
            Ok(Found::Live(standing)) => match standing.status {
                Status::Closed { .. } => continue,
                Status::Admitted(_) => 0,
                Status::Queued { eta_ms: Some(eta), .. } => eta.max(1),
                _ => Millis::MAX,
            },
            Ok(_) => continue,
            // A place outlasts an outage.
            Err(failure) if failure.code().status() >= 500 => Millis::MAX,
            Err(_) => continue,
        };
        places.push((lane, wait));
        if wait == 0 {
            break;
        }
    }
    places
}

/// Takes a place in a further lane, and returns the redirect that gives the browser its ticket. That is only for a page
/// load that holds no form, which a redirect would lose.
async fn change_to(edge: &Edge, lane: &Rc<Event>) -> Result<Option<Answer>, Code> {
    let request = edge.request();
    if request.is_write() || !Requester::is_person(request) || FormFate::of(request).is_some() {
        return Ok(None);
    }
    let placed = join::find_or_take_place(edge, lane, Join::at_the_gate(request, lane, edge.now()));
    let placement =
        placed.await.map_err(|failure| record_refusal(edge, failure, Some(lane)).code)?;
    let is_placed = matches!(
        placement.standing.status,
        Status::Prequeue { .. } | Status::Queued { .. } | Status::Admitted(_)
    );
    let onwards = Answer::redirect(enter_location(lane, request.path_and_query()));
    Ok(is_placed.then(|| onwards.cookies(placement.cookies)))
}

/// Returns lanes of one priority, if there are several and nothing says which of them is the visitor's.
fn for_visitor_to_choose(request: &Request, tied: Vec<&Rc<Event>>) -> Option<Vec<Rc<Event>>> {
    let is_open = tied.len() > 1 && own_among(request, &tied, priority(tied[0])).is_none();
    is_open.then(|| tied.into_iter().cloned().collect())
}

/// Finds a lane of this priority that is the visitor's own: one that not everyone qualifies for, or that they have been in.
fn own_among<'a>(request: &Request, lanes: &[&'a Rc<Event>], of: i32) -> Option<&'a Rc<Event>> {
    let mut tied = lanes.iter().copied().filter(|lane| priority(lane) == of);
    tied.find(|lane| is_restricted(lane) || has_ticket(request, lane))
}

fn to_follow<'a>(places: &[Place<'a>]) -> Option<&'a Rc<Event>> {
    let soonest = places.iter().map(|(_, wait)| *wait).min()?;
    let margin = if soonest == 0 { 0 } else { CLEARLY_SOONER };
    places.iter().find(|(_, wait)| wait - soonest <= margin).map(|(lane, _)| *lane)
}

/// Picks the lane for a visitor whom none can give a place now: the first to start, or else one where they wait for a restock.
fn to_wait_for<'a>(
    edge: &Edge,
    lanes: impl Iterator<Item = &'a Rc<Event>>,
) -> Option<&'a Rc<Event>> {
    let has_been_in = |lane| has_ticket(edge.request(), lane);
    let possible = lanes.filter(|lane| qualifies(edge, lane) || has_been_in(lane));
    possible.min_by_key(|&lane| {
        let start = lane.settings.joins_start_at().filter(|start| start.0 > edge.now());
        (
            is_closed(edge, lane),
            !qualifies(edge, lane) && !is_closed(edge, lane),
            start,
            !has_been_in(lane),
        )
    })
}

/// Whether the visitor has what a new place in this lane needs. Only its list can tell whether a code is good.
fn qualifies(edge: &Edge, lane: &Event) -> bool {
    let has_code =
        !lane.settings.needs_code() || markers::typed_code(edge.request(), lane).is_some();
    has_code && !lacks_invite(edge, lane)
}

fn lacks_invite(edge: &Edge, lane: &Event) -> bool {
    lane.settings.needs_invite() && identity::signed_in(edge.request(), lane, edge.now()).is_none()
}

fn is_restricted(lane: &Event) -> bool {
    lane.settings.needs_code() || lane.settings.needs_invite()
}

fn priority(lane: &Event) -> i32 {
    lane.settings.priority
}
