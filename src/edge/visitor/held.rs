//! The ways to follow a place: polls, and the connections that a relay holds, which are long polls, streams and sockets.
//! The edge checks the ticket, and leaves the rest of a held connection to the relay.

use std::rc::Rc;

use super::identity::{Owner, signed_in};
use super::join::JoinBody;
use super::poll::answer_standing;
use super::{identity, join, poll};
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, Content, Subprotocols};
use crate::edge::upstream::{Stub, ToRelay};
use crate::engine::base::{Code, Failure, Problem, Revision, SECOND};
use crate::engine::credentials::Ticket;
use crate::engine::protocol::{RELAY_TIMEOUT, RelaySetup, Site, Subscription, Transport};
use crate::engine::relay::MAX_WAIT;
use crate::engine::settings::Event;
use crate::engine::standing::Recipient;
use crate::host::CallKind;

/// The `status` route. It is a plain poll, unless its query asks for a long one.
pub async fn status(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let offered = identity::ticket(edge, event)?;
    let member = signed_in(request, event, edge.now());
    if Owner::of_ticket(member.as_ref(), &offered.ticket) != Owner::Themselves {
        // They have signed in since the ticket was taken. If it is their own, a poll buys them no new place.
        return Ok(match Box::pin(join::resume(edge, event, &offered, member.as_ref())).await? {
            Some(standing) => answer_standing(edge, event, &standing),
            None => Box::pin(join::answer_join(edge, event, JoinBody::default())).await,
        });
    }
    let ticket = offered.ticket;
    let number = |name| {
        let invalid = |_| {
            Code::InvalidRequest.because(format!("{name}: must be a whole number, not negative"))
        };
        request.query(name).map(|text| text.parse::<u64>().map_err(invalid)).transpose()
    };
    let (cursor, wait) = (number("cursor")?.map(Revision), number("waitMs")?);
    // A long poll begins as a plain one, which shows that the visitor is there.
    let standing = poll::standing_of(edge, event, &ticket).await?;
    if cursor.is_none() && wait.is_none() {
        return Ok(answer_standing(edge, event, &standing));
    }

    let room = edge.room(event);
    let wait = wait.unwrap_or(20 * SECOND).min(MAX_WAIT);
    let seen = cursor.map_or(standing.revision, |cursor| cursor.min(standing.revision));
    let has_news = room.last_snapshot().is_some_and(|snapshot| snapshot.changed_at > seen);
    if standing.status.next_poll().is_none() || has_news || wait == 0 {
        let standing = standing.after_long_poll(event.settings.poll, &mut edge.rng());
        return Ok(answer_standing(edge, event, &standing));
    }
    if room.link().is_cut_off(edge.now()) {
        return Ok(answer_standing(edge, event, &standing.not_held()));
    }
    let site = Site { host: request.host().into(), is_https: request.is_https() };
    let (relay, message) = connect(edge, event, &ticket, seen, Transport::LongPoll { wait, site })?;
    let sent = relay.send(edge.host(), &message, CallKind::Relayed)?;
    Ok(Answer { content: Content::LongPoll(sent, wait + RELAY_TIMEOUT), ..Answer::empty(200) })
}

/// Answers a long poll that no relay holds. It polls again, since the first standing's sleep may be out of date by now.
pub async fn answer_at_once(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let standing = poll::standing_of(edge, event, &identity::ticket(edge, event)?.ticket).await?;
    Ok(answer_standing(edge, event, &standing.not_held()))
}

pub async fn stream(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let ticket = identity::ticket(edge, event)?.ticket;
    let seen = edge.request().header("last-event-id").and_then(|id| id.parse().ok());
    let (relay, message) =
        connect(edge, event, &ticket, Revision(seen.unwrap_or(0)), Transport::Stream)?;
    let answer = relay.relay(edge.host(), &message, CallKind::Relayed, RELAY_TIMEOUT).await?;
    Ok(answer.header("content-type", "text/event-stream").header("x-accel-buffering", "no"))
}

pub async fn socket(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let Subprotocols { credential, chosen } = edge.request().subprotocols()?;
    let ticket = match credential {
        Some(text) => Ticket::verify(edge.keys()?, &event.id, &text)?,
        None => identity::ticket(edge, event)?.ticket,
    };
    let (relay, message) = connect(edge, event, &ticket, Revision(0), Transport::Socket)?;
    let answer = relay.relay(edge.host(), &message, CallKind::Socket, RELAY_TIMEOUT).await?;
    Ok(answer.header_if_any("sec-websocket-protocol", chosen))
}

/// Returns the relay that is to hold a connection, and the message that asks it to.
fn connect(
    edge: &Edge,
    event: &Event,
    ticket: &Ticket,
    seen: Revision,
    transport: Transport,
) -> Result<(Stub<ToRelay>, ToRelay), Problem> {
    let Recipient { subject, new_ticket, .. } =
        Recipient::of_ticket(ticket, edge.keys()?, &event.id);
    let subscription = Subscription {
        id: edge.rng().u32(..),
        event: event.id.clone(),
        setup: RelaySetup::of(event),
        ticket_id: ticket.id(),
        subject,
        new_ticket,
        seen,
        opened_at: edge.now(),
    };
    let relay = Stub::room_relay(&event.id, subscription.relay());
    Ok((relay, ToRelay::Connect(subscription, transport)))
}
