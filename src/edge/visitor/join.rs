//! Joining: a visitor keeps the place that they have, or takes a new one.
//!
//! A new place is checked in this order: the schedule, the invite, the sweeps, the access code, the bot check, and then the Room's
//! own limits. So a challenge, which is good only once, is not spent on someone who fails an earlier check.

use std::rc::Rc;

use serde::Deserialize;

use super::identity::{OfferedTicket, Owner, member_of};
use super::poll::cookies_for;
use super::{codes, identity, poll, reminders, turnstile};
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::{Answer, Request};
use crate::edge::refusals::refuse;
use crate::engine::base::{
    Address, Claimant, Failure, Instant, Networks, Problem, Subject, TicketId,
};
use crate::engine::credentials::Ticket;
use crate::engine::protocol::{Expiry, Joiner, Op, Outcome, Refusal, Sender, Snapshot};
use crate::engine::settings::Event;
use crate::engine::standing::{Draft, Recipient, Standing, Status};
use crate::host::log::OrLog;

/// The body of a join by the API. A page load has none.
#[derive(Default, Deserialize)]
pub struct JoinBody {
    pub invite: Option<String>,
    pub code: Option<String>,
    pub turnstile: Option<String>,
}

/// A request for a place.
pub struct Join {
    /// The member whom its invite names, or why that will not do.
    member: Result<Option<Subject>, Problem>,
    body: JoinBody,
    shared_ids: Vec<Claimant>,
    cannot_wait: bool,
    collects: bool,
}

/// What has become of the ticket that a join has brought.
pub enum Found {
    NoTicket,
    AnotherMembers,
    Expired(Expiry),
    Live(Box<Standing>),
}

/// What has come of a join.
pub struct Placement {
    pub standing: Standing,
    /// Why the visitor's last ticket expired, if this place replaces it.
    pub rejoined: Option<Expiry>,
    /// The cookies that the answer has to set.
    pub cookies: Vec<String>,
}

/// The answer to a request for a new place.
struct Taken {
    standing: Standing,
    /// Whether it is a place that the member had already, as on another device.
    is_members_own: bool,
}

impl From<Standing> for Taken {
    fn from(standing: Standing) -> Self {
        Self { standing, is_members_own: false }
    }
}

impl Join {
    pub fn of_request(request: &Request, body: JoinBody, event: &Event, now: Instant) -> Self {
        let member = member_of(request, body.invite.as_deref(), event, now);
        Self { member, body, shared_ids: Vec::new(), cannot_wait: false, collects: false }
    }

    /// Makes the join for a page load, or for a page's script.
    ///
    /// A guest's join shares its place with the requests that their browser makes at the same time. Those all bring the
    /// same spent ticket, or else a [knock](markers::for_entering). A member has only one place anyway.
    pub fn at_the_gate(request: &Request, event: &Event, now: Instant) -> Self {
        let join = Self::of_request(request, JoinBody::default(), event, now);
        let tickets = request.offered(Credential::Ticket, &event.id).values;
        let ids = tickets.iter().map(|ticket| Claimant::of(ticket)).chain(markers::knocks(request));
        let shared_ids = ids.filter(|_| join.member == Ok(None)).collect();
        Self { shared_ids, ..join }
    }

    /// Has it take a place only if a slot is free, since nobody would be shown the queue.
    pub fn without_waiting(self) -> Self {
        Self { cannot_wait: true, ..self }
    }

    /// Has it start its session too if a slot is free, provided that a repeat would be given the same place. Otherwise a
    /// lost answer would leave a session that nobody has a ticket for.
    pub fn collecting(self) -> Self {
        Self { collects: !self.shared_ids.is_empty(), ..self }
    }

    pub fn is_guests(&self) -> bool {
        self.member == Ok(None)
    }
}

/// Whether a guest would probably be let in at once. While that is so, a client that keeps no cookies must take no
/// place, or such clients could make a queue.
pub async fn seems_free(edge: &Edge, event: &Rc<Event>) -> bool {
    let room = edge.room(event);
    is_probably_free(event, room.snapshot_at_hand().await.as_deref(), edge.now())
        || room.snapshot().await.is_some_and(|snapshot| is_free(event, &snapshot))
}

/// Guesses from a snapshot of any age, or none, so that a first visit to an idle event need not wait for a new one. A
/// wrong guess costs two redirects.
pub fn is_probably_free(event: &Event, last: Option<&Snapshot>, now: Instant) -> bool {
    let admits = event.settings.admits_at_once(now);
    admits && has_no_checks(event) && last.is_none_or(|snapshot| snapshot.spare_slots > 0)
}

pub fn is_free(event: &Event, snapshot: &Snapshot) -> bool {
    snapshot.spare_slots > 0 && has_no_checks(event)
}

/// A bot check or an access code takes a page of its own, and keeps out clients without cookies by itself.
fn has_no_checks(event: &Event) -> bool {
    event.settings.turnstile.is_none() && !event.settings.needs_code()
}

/// The `join` route.
pub async fn join(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    Ok(answer_join(edge, event, edge.fields().await?).await)
}

pub async fn answer_join(edge: &Edge, event: &Rc<Event>, body: JoinBody) -> Answer {
    let is_from_page = body.turnstile.is_some() && body.code.is_none();
    let join = Join::of_request(edge.request(), body, event, edge.now());
    match find_or_take_place(edge, event, join).await {
        Ok(placement) => Answer::json(&placement.standing).cookies(placement.cookies),
        Err(failure) => {
            let cookies = codes::cookies_after_join(failure.code(), edge, event, is_from_page);
            refuse(edge, failure, Some(event)).cookies(cookies)
        }
    }
}

/// Gives the request its own place if it has a live one, and otherwise a new one.
pub async fn find_or_take_place(
    edge: &Edge,
    event: &Rc<Event>,
    join: Join,
) -> Result<Placement, Failure> {
    let found = find_place(edge, event, &join).await?;
    keep_or_take_place(edge, event, join, found).await
}

/// Finds out what has become of the request's ticket.
pub async fn find_place(edge: &Edge, event: &Rc<Event>, join: &Join) -> Result<Found, Failure> {
    let Ok(offered) = identity::ticket(edge, event) else { return Ok(Found::NoTicket) };
    let member = join.member.as_ref().ok().and_then(Option::as_ref);
    let Some(standing) = resume(edge, event, &offered, member).await? else {
        return Ok(Found::AnotherMembers);
    };
    Ok(match standing.status.reason_to_rejoin() {
        Some(reason) => Found::Expired(reason),
        None => Found::Live(Box::new(standing)),
    })
}

pub async fn keep_or_take_place(
    edge: &Edge,
    event: &Rc<Event>,
    join: Join,
    found: Found,
) -> Result<Placement, Failure> {
    let replaces_ticket = !matches!(found, Found::NoTicket);
    let rejoined = match found {
        Found::Live(standing) => {
            let cookies = cookies_for(edge, event, &standing);
            return Ok(Placement { standing: *standing, rejoined: None, cookies });
        }
        Found::Expired(reason) => Some(reason),
        Found::NoTicket | Found::AnotherMembers => None,
    };
    let Taken { standing, is_members_own } = take_place(edge, event, join).await?;
    let is_placed = standing.ticket.is_some();
    let mut cookies = cookies_for(edge, event, &standing);
    if is_placed {
        let drops_token = replaces_ticket && standing.status.new_token().is_none();
        cookies.extend(markers::at_new_place(edge.request(), event, drops_token));
    }
    // A member's own place has cost no code, and may end before they are in. They should not have to type theirs again.
    if is_placed && !is_members_own {
        cookies.extend(Marker::Code.remove(edge.request(), event));
    }
    Ok(Placement { standing, rejoined: rejoined.filter(|_| is_placed), cookies })
}

/// Polls with a new ticket, for a client that cannot be sent back to do so itself.
pub async fn collect_slot(
    edge: &Edge,
    event: &Rc<Event>,
    mut placement: Placement,
) -> Result<Placement, Failure> {
    let text = placement.standing.ticket.as_deref().unwrap_or_default();
    let ticket = Ticket::verify(edge.keys()?, &event.id, text)?;
    placement.standing = poll::standing_of(edge, event, &ticket).await?;
    placement.cookies.extend(cookies_for(edge, event, &placement.standing));
    Ok(placement)
}

async fn take_place(edge: &Edge, event: &Rc<Event>, join: Join) -> Result<Taken, Failure> {
    // A crowd that comes too early or too late is answered from the snapshot, which spares the Room.
    if !event.settings.gives_places(edge.now())
        && let Some(standing) = Box::pin(turn_away(edge, event)).await?
    {
        return Ok(standing.into());
    }
    match ask_for_place(edge, event, join).await {
        // That the event has sold out matters more than why they have no place in it.
        Err(refusal) if !event.settings.phase(edge.now()).takes_joins() => {
            Box::pin(turn_away(edge, event)).await?.map(Taken::from).ok_or(refusal)
        }
        placed => placed,
    }
}

/// Returns the standing of someone with no ticket, if the snapshot shows that the event is closed or has yet to start.
async fn turn_away(edge: &Edge, event: &Rc<Event>) -> Result<Option<Standing>, Failure> {
    let snapshot = edge.room(event).snapshot().await;
    let Some(draft) = snapshot.and_then(|snapshot| Draft::turned_away(snapshot, &mut edge.rng()))
    else {
        return Ok(None);
    };
    poll::finish(edge, event, draft, Recipient::default()).await.map(Some)
}

async fn ask_for_place(
    edge: &Edge,
    event: &Rc<Event>,
    Join { member, body, shared_ids, cannot_wait, collects }: Join,
) -> Result<Taken, Failure> {
    let room = edge.room(event);
    let subject = member?;
    let ip = edge.request().address();
    let networks = Networks::new(ip, ip.and_then(|_| edge.request().asn()));
    // A guest on a swept network is told so at once, and is not asked for a code or a challenge in vain. A member may
    // have a pass or a session, which only the Room knows.
    let is_swept = |snapshot: Option<Rc<Snapshot>>| {
        snapshot.is_some_and(|snapshot| snapshot.first_swept(networks).is_some())
    };
    if subject.is_none()
        && is_swept(room.last_snapshot())
        && is_swept(Box::pin(room.snapshot()).await)
    {
        return Err(Problem::from(Refusal::Swept).into());
    }
    let mut code = None;
    if event.settings.needs_code() {
        code = Box::pin(codes::check(edge, event, body.code.as_deref(), subject.is_some())).await?;
    }
    if let Some(settings) = &event.settings.turnstile {
        Box::pin(turnstile::check(edge, settings, body.turnstile.as_deref())).await?;
    }

    let address = event.settings.joins_per_minute_per_ip.and(ip).map(Address::from);
    let joiner = Joiner {
        subject: subject.clone(),
        address,
        networks,
        code,
        shared_ids,
        cannot_wait,
        collects: collects.then(|| Sender { from: edge.request().network(), ..Sender::default() }),
        guest_ticket: None,
    };
    let answer = room.ask(Op::Join(joiner.into())).await?;
    let is_members_own = subject.is_some() && matches!(answer.outcome, Outcome::Returned(_));
    let (ticket, draft) = Draft::of_join(answer, networks, &mut edge.rng())?;
    // The Room has handed out a number, which is signed into a ticket here.
    let keys = edge.keys()?;
    let recipient = ticket.map(|ticket| Recipient::of_newcomer(ticket, subject, keys, &event.id));
    let standing = poll::finish(edge, event, draft, recipient.unwrap_or_default()).await?;
    Ok(Taken { standing, is_members_own })
}

/// Returns the standing of a ticket, with that ticket in it, unless it is another member's. If a guest has signed in as
/// `member`, they get the member's ticket.
pub async fn resume(
    edge: &Edge,
    event: &Rc<Event>,
    offered: &OfferedTicket,
    member: Option<&Subject>,
) -> Result<Option<Standing>, Failure> {
    let owner = Owner::of_ticket(member, &offered.ticket);
    if owner == Owner::AnotherMember {
        return Ok(None);
    }
    let standing = standing_with_ticket(edge, event, offered).await?;
    let is_live = !matches!(standing.status, Status::Expired { .. });
    let signed_in = match member.filter(|_| is_live && owner == Owner::ThemAsGuest) {
        Some(member) => Box::pin(sign_in(edge, event, offered.ticket.id(), member)).await?,
        None => None,
    };
    Ok(signed_in.or(Some(standing)))
}

/// Makes a guest's place the member's. In an outage it returns `None`, and their next request tries again.
async fn sign_in(
    edge: &Edge,
    event: &Rc<Event>,
    as_guest: TicketId,
    member: &Subject,
) -> Result<Option<Standing>, Failure> {
    let asked = edge.room(event).ask(Op::sign_in(member.clone(), as_guest)).await;
    let Some(answer) = asked.or_log(edge.host(), "signing a guest in") else { return Ok(None) };
    let (Some(id), _) = Draft::of_join(answer, as_guest.networks, &mut edge.rng())? else {
        return Ok(None);
    };
    reminders::carry_over(edge, event, as_guest, id).await;
    let text = Ticket::sign(edge.keys()?, &event.id, id, Some(member));
    let ticket = Ticket::verify(edge.keys()?, &event.id, &text)?;
    standing_with_ticket(edge, event, &OfferedTicket { ticket, text }).await.map(Some)
}

async fn standing_with_ticket(
    edge: &Edge,
    event: &Rc<Event>,
    offered: &OfferedTicket,
) -> Result<Standing, Failure> {
    let mut standing = poll::standing_of(edge, event, &offered.ticket).await?;
    standing.ticket.get_or_insert_with(|| offered.text.clone());
    Ok(standing)
}
