//! The held transports. The edge checks the ticket, and a relay holds the connection.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::{Request, Response};
use worker::Env;
use worker::worker_sys::Context;

use super::Edge;
use super::answer::{Answer, or_else};
use super::visitor::origin_not_allowed;
use crate::engine::base::ids::{Revision, TicketId};
use crate::engine::base::problem::Problem;
use crate::engine::base::time::Millis;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::api::{self, LongPoll, Route};
use crate::engine::edge::gate::GateRequest as _;
use crate::engine::protocol::relay::{RelaySetup, Site, Subscription, Transport};
use crate::engine::protocol::timing::RELAY_TIMEOUT;
use crate::engine::settings::event::Event;
use crate::platform::rpc::{Load, Object};
use crate::platform::runtime::{now, rng};

impl Edge {
    /// It begins as a plain poll, which shows that the visitor is there.
    pub(super) async fn serve_long_poll(
        self: &Rc<Self>,
        event: &Rc<Event>,
        ticket: &Ticket,
        LongPoll { cursor, wait }: LongPoll,
    ) -> Result<Answer, Problem> {
        let standing = self.poll(event, ticket).await?;
        let (line, known) = (self.isolate.line(event), standing.revision);
        let seen = cursor.unwrap_or(known).min(known);
        let has_changed = line.link.borrow().snapshot.last().is_some_and(|it| it.changed_at > seen);

        let standing = if standing.status.next_poll().is_none() || has_changed || wait == 0 {
            standing.after_long_poll(event.settings.poll, &mut rng())
        } else if line.link.borrow().is_cut_off(now()) {
            standing.not_held()
        } else {
            let site = Site { host: self.request.host().into(), is_https: self.request.is_https() };
            return self.hand_over(self.subscription(event, ticket, seen)?, wait, site);
        };
        Ok(self.tell(event, &standing))
    }

    /// If the relay refuses or fails, the request comes back to [`Self::serve_unheld`] as if it were new.
    fn hand_over(
        &self,
        subscription: Subscription,
        wait: Millis,
        site: Site,
    ) -> Result<Answer, Problem> {
        type Fallback = dyn Fn(Request, Env, Context) -> Result<JsValue, JsValue>;
        thread_local! {
            static FALLBACK: Closure<Fallback> = Closure::new(|request, env, context| {
                Edge::run(request, env, context, async |edge| Ok(edge.serve_unheld().await?.into_response()?))
            });
        }
        let (env, message) =
            (&self.isolate.env, (&subscription, Transport::LongPoll { wait, site }));
        let relay = Object::Relay(&subscription.event, subscription.relay());
        let pending = relay.hand_over(env, &message)?;
        let timeout = (wait + RELAY_TIMEOUT) as f64;
        let (request, context) = (&self.request.raw, &self.context);
        Ok(Answer::relayed(
            FALLBACK.with(|it| or_else(&pending, timeout, it.as_ref(), request, env, context)),
        ))
    }

    /// Time may have passed, so the first standing's sleep no longer holds.
    async fn serve_unheld(self: &Rc<Self>) -> Result<Answer, Problem> {
        let directory = self.directory().await?;
        let event = directory.event(Route::find(self.request.path())?.event)?;
        let standing = self.poll(event, &self.ticket(event)?.0).await?;
        Ok(self.tell(event, &standing.not_held()))
    }

    pub(super) async fn serve_stream(&self, event: &Event) -> Result<Answer, Problem> {
        let seen =
            self.request.header("last-event-id").and_then(|id| id.parse().ok()).map(Revision);
        let (ticket, _) = self.ticket(event)?;
        let stream = self.open(event, &ticket, seen.unwrap_or_default(), Transport::Stream).await?;
        Ok(Answer::relayed(stream)
            .header("content-type", "text/event-stream")
            .header("x-accel-buffering", "no"))
    }

    pub(super) async fn serve_socket(&self, event: &Event) -> Result<Answer, Problem> {
        // Browsers send cookies with any site's socket, and let that site read it.
        if !self.request.is_from_own_site() && self.allowed_origin(event).is_none() {
            return Err(origin_not_allowed());
        }
        let offered = self.request.subprotocols()?;
        let (ticket, chosen) = api::subprotocols(&offered);
        let ticket = match ticket {
            Some(text) => Ticket::verify(self.isolate.keys()?, &event.id, text)?,
            None => self.ticket(event)?.0,
        };
        let socket = self.open(event, &ticket, Revision(0), Transport::Socket).await?;
        Ok(Answer::relayed(socket).subprotocol(chosen))
    }

    async fn open(
        &self,
        event: &Event,
        ticket: &Ticket,
        seen: Revision,
        transport: Transport,
    ) -> Result<Response, Problem> {
        let subscription = self.subscription(event, ticket, seen)?;
        let load =
            if matches!(transport, Transport::Socket) { Load::Upgrade } else { Load::Nothing };
        Object::Relay(&event.id, subscription.relay())
            .open(&self.isolate.env, &(subscription, transport), load, RELAY_TIMEOUT)
            .await
    }

    fn subscription(
        &self,
        event: &Event,
        ticket: &Ticket,
        seen: Revision,
    ) -> Result<Subscription, Problem> {
        Ok(Subscription {
            id: rng().u32(..),
            event: event.id.clone(),
            setup: RelaySetup::of(&event),
            ticket_id: TicketId::from(ticket),
            subject: ticket.subject().cloned(),
            new_ticket: ticket.reissue(self.isolate.keys()?, &event.id),
            seen,
            opened_at: now(),
        })
    }
}
