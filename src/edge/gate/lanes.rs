//! Lanes: several events of one pool on the same URL, such as a fan club's and the public's.
//!
//! A newcomer takes a place in the highest lane that they qualify for. Someone who qualifies for a higher one later, by a
//! code or by signing in, takes a place there too and keeps the one that they have. So they go in through whichever comes
//! first, and a change can only help.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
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
use crate::engine::base::{Code, EventId, MINUTE, Millis};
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

/// What has come of a visitor's tries for a better lane.
#[derive(Default)]
struct Tries<'a> {
    /// The lane whose own page takes over, to give them a place or to make its bot check.
    chosen: Option<&'a Rc<Event>>,
    refusals: BTreeMap<&'a EventId, Code>,
    cookies: Vec<String>,
}

/// Picks among lanes, which come best first. `None` if there are none.
pub async fn choose(edge: &Edge, lanes: &[Rc<Event>]) -> Option<Choice> {
    if let [only] = lanes {
        return Some(Choice::Queue(only.into()));
    }
    let places = places_in(edge, lanes).await;
    let is_better = |lane: &&Rc<Event>| {
        let outranks = |&(held, wait): &Place| wait > 0 && rank(lane) > rank(held);
        places.iter().all(outranks) && takes_joins(edge, lane) && qualifies(edge, lane)
    };
    let better = Vec::from_iter(lanes.iter().filter(is_better));
    let Tries { chosen, refusals, cookies } = match try_each(edge, &better, places.is_empty()).await
    {
        Continue(tries) => tries,
        Break(choice) => return Some(choice),
    };

    let placed_in = chosen.or_else(|| to_follow(&places));
    let left = lanes.iter().filter(|lane| !refusals.contains_key(&lane.id));
    let shown = placed_in.or_else(|| to_wait_for(edge, left)).or(lanes.last())?;
    let other = |lane: &Rc<Event>| {
        // A lane that has yet to start is offered only to someone who has to wait for a start anyway.
        let is_of_use = match placed_in {
            Some(_) => rank(lane) > rank(shown) && takes_joins(edge, lane),
            None => !is_closed(edge, lane),
        };
        let refusal = refusals.get(&lane.id).copied();
        let relation = if places.iter().any(|(held, _)| held.id == lane.id) {
            Relation::Kept
        } else if is_of_use && lane.settings.needs_code() && !lacks_invite(edge, lane) {
            Relation::NeedsCode(refusal)
        } else if is_of_use && lane.settings.needs_invite() {
            Relation::NeedsLogin(refusal)
        } else {
            Relation::Passed
        };
        OtherLane { event: lane.clone(), relation }
    };
    let others = lanes.iter().filter(|lane| lane.id != shown.id).map(other).collect();
    Some(Choice::Queue(Queue { event: shown.clone(), others, cookies }))
}

/// Goes through the lanes that the visitor qualifies for, until one takes them.
async fn try_each<'a>(
    edge: &Edge,
    better: &[&'a Rc<Event>],
    is_newcomer: bool,
) -> ControlFlow<Choice, Tries<'a>> {
    let request = edge.request();
    // A change of lanes ends in a redirect, which would lose a form.
    let can_change =
        Requester::is_person(request) && !request.is_write() && FormFate::of(request).is_none();
    let mut tries = Tries::default();
    for (nth, &lane) in better.iter().enumerate() {
        if is_newcomer && !lane.settings.is_restricted() {
            let tied =
                Vec::from_iter(better[nth..].iter().copied().filter(|it| rank(it) == rank(lane)));
            let own = tied.iter().copied().find(|lane| has_ticket(request, lane));
            if own.is_none() && tied.len() > 1 {
                return Break(Choice::Open(tied.into_iter().cloned().collect()));
            }
            return Continue(Tries { chosen: own.or(Some(lane)), ..tries });
        } else if is_newcomer && !can_change {
            return Continue(Tries { chosen: Some(lane), ..tries });
        } else if !can_change {
            break;
        }
        match change_to(edge, lane).await {
            Ok(Some(onwards)) => return Break(Choice::Changed(onwards.cookies(tries.cookies))),
            Ok(None) => {}
            Err(Code::ChallengeRequired) => return Continue(Tries { chosen: Some(lane), ..tries }),
            Err(refusal) => {
                tries.cookies.extend(codes::cookies_after_page(refusal, edge, lane));
                tries.refusals.insert(&lane.id, refusal);
            }
        }
    }
    Continue(tries)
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

/// Takes a place in a lane, and returns the redirect that gives the browser its ticket. `None` if the lane has just closed.
async fn change_to(edge: &Edge, lane: &Rc<Event>) -> Result<Option<Answer>, Code> {
    let request = edge.request();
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
        let is_out_of_reach = is_closed(edge, lane) || !qualifies(edge, lane);
        (is_out_of_reach, start, !has_been_in(lane))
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

fn rank(lane: &Event) -> (i32, bool) {
    lane.settings.lane_rank()
}
