//! Long polls, streams and sockets. The edge checks the ticket, and a relay holds the connection.

use std::rc::Rc;

use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::Closure;
use web_sys::{Request, Response};
use worker::Env;

use super::answer::Answer;
use super::exchange::Edge;
use super::invocation::{Context, Invocation};
use super::{queue, streaming};
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Revision;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::Millis;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::api::Route;
use crate::engine::edge::input::{self, LongPoll};
use crate::engine::edge::poll::Hold;
use crate::engine::protocol::relay::{RelaySetup, Site, Subscription, Transport};
use crate::engine::protocol::timing::RELAY_TIMEOUT;
use crate::engine::settings::event::Event;
use crate::engine::standing::recipient::Recipient;
use crate::platform::rpc::{Object, Payload};
use crate::platform::runtime::{now, rng};

/// It begins as a plain poll, which shows that the visitor is there.
pub async fn long_poll(
    edge: &Edge,
    event: &Rc<Event>,
    ticket: &Ticket,
    asked: LongPoll,
) -> Result<Answer, Failure> {
    let standing = queue::poll(edge, event, ticket).await?;
    let hold = Hold::decide(asked, &standing, &edge.room(event).link(), now());
    let standing = match hold {
        Hold::NoNeed => standing.after_long_poll(event.settings.poll, &mut rng()),
        Hold::NoUse => standing.not_held(),
        Hold::After(seen) => {
            return hand_over(edge, subscription(edge, event, ticket, seen)?, asked.wait);
        }
    };
    Ok(queue::answer(edge, event, &standing))
}

/// Leaves a long poll to its relay. If that refuses or fails, the request comes back to [`not_held`] as if it were new.
fn hand_over(edge: &Edge, subscription: Subscription, wait: Millis) -> Result<Answer, Failure> {
    type Fallback = dyn Fn(Request, Env, Context) -> Result<JsValue, JsValue>;
    thread_local! {
        static FALLBACK: Closure<Fallback> = Closure::new(|request, env, context| {
            Edge::run(request, env, context, async |edge| Ok(not_held(edge).await?.into_response()?))
        });
    }
    let Invocation { raw, request, env, context, .. } = &*edge.invocation;
    let site = Site { host: request.host().into(), is_https: request.is_https() };
    let message = (&subscription, Transport::LongPoll { wait, site });
    let relay = Object::Relay(&subscription.event, subscription.relay());
    let pending = relay.start_opening(env, &message, Payload::Nothing)?;
    let timeout = (wait + RELAY_TIMEOUT) as f64;
    Ok(Answer::relayed(
        FALLBACK.with(|it| streaming::or_else(&pending, timeout, it.as_ref(), raw, env, context)),
    ))
}

/// Polls again, since time may have passed and the first standing's sleep no longer holds.
async fn not_held(edge: &Edge) -> Result<Answer, Failure> {
    let catalog = edge.catalogs().recent().await?;
    let event = catalog.event(Route::find(edge.request().path())?.event)?;
    let standing = queue::poll(edge, event, &queue::ticket(edge, event)?).await?;
    Ok(queue::answer(edge, event, &standing.not_held()))
}

pub async fn stream(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    let seen = input::last_event_id(edge.request());
    let subscription = subscription(edge, event, &queue::ticket(edge, event)?, seen)?;
    Ok(Answer::relayed(open(edge, &subscription, Transport::Stream, Payload::Nothing).await?)
        .header("content-type", "text/event-stream")
        .header("x-accel-buffering", "no"))
}

pub async fn socket(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    let offered = edge.request().subprotocols()?;
    let (ticket, chosen) = input::subprotocols(&offered);
    let ticket = match ticket {
        Some(text) => Ticket::verify(edge.keys()?, &event.id, text)?,
        None => queue::ticket(edge, event)?,
    };
    let subscription = subscription(edge, event, &ticket, Revision(0))?;
    let socket = open(edge, &subscription, Transport::Socket, Payload::Upgrade).await?;
    Ok(Answer::relayed(socket).subprotocol(chosen))
}

async fn open(
    edge: &Edge,
    subscription: &Subscription,
    transport: Transport,
    payload: Payload,
) -> Result<Response, Failure> {
    let relay = Object::Relay(&subscription.event, subscription.relay());
    relay.open(&edge.invocation.env, &(subscription, transport), payload, RELAY_TIMEOUT).await
}

fn subscription(
    edge: &Edge,
    event: &Event,
    ticket: &Ticket,
    seen: Revision,
) -> Result<Subscription, Problem> {
    let Recipient { subject, new_ticket, .. } =
        Recipient::of_ticket(ticket, edge.keys()?, &event.id);
    let (id, setup, ticket_id) = (rng().u32(..), RelaySetup::of(event), ticket.id());
    Ok(Subscription {
        id,
        event: event.id.clone(),
        setup,
        ticket_id,
        subject,
        new_ticket,
        seen,
        opened_at: now(),
    })
}
