//! The held transports. The edge checks the ticket, and a relay holds the connection.

use std::rc::Rc;

use web_sys::Response;

use super::Edge;
use super::answer::Answer;
use super::visitor::origin_not_allowed;
use crate::engine::credentials::Ticket;
use crate::engine::directory::Event;
use crate::engine::edge::api::{self, LongPoll};
use crate::engine::edge::cookies::Site;
use crate::engine::edge::gate::Knock;
use crate::engine::edge::poll::Poll;
use crate::engine::ids::Revision;
use crate::engine::problem::{Code, Problem};
use crate::engine::relay::Tier;
use crate::engine::watch::{Subscription, Transport};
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
        let poll = || Box::pin(self.poll(event, ticket));
        let standing = poll().await?;
        let (line, known) = (self.isolate.line(event), standing.revision);
        let seen = cursor.unwrap_or(known).min(known);
        let has_changed = line.hop.borrow().snapshot.last().is_some_and(|it| it.changed_at > seen);

        let standing = if standing.status.next_poll().is_none() || has_changed || wait == 0 {
            standing.after_long_poll(event.settings.poll, &mut rng())
        } else if line.hop.borrow().is_cut_off(now()) {
            standing.not_held()
        } else {
            let site = Site { host: self.request.host().into(), is_https: self.request.is_https() };
            match self.open(event, ticket, seen, Transport::LongPoll { wait, site }).await {
                Ok(response) => return Ok(Answer::relayed(response)),
                Err(problem) if problem.code == Code::TooManyConnections => standing.not_held(),
                // Time may have passed, so the first standing's sleep no longer holds.
                Err(_) => poll().await?.not_held(),
            }
        };
        Ok(self.tell(event, &standing))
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
        let subscription = Subscription {
            id: rng().u32(..),
            event: event.id.clone(),
            briefing: event.briefing(),
            poll: Poll::from(ticket),
            subject: ticket.subject().cloned(),
            ticket: ticket.reissue(self.isolate.keys()?, &event.id),
            seen,
            opened_at: now(),
        };
        let (relay, env) = (Object::Relay(&event.id, subscription.relay()), &self.isolate.env);
        let (load, timeout) = match transport {
            Transport::LongPoll { wait, .. } => (Load::Nothing, wait + Tier::Edge.timeout()),
            Transport::Stream => (Load::Nothing, Tier::Edge.timeout()),
            Transport::Socket => (Load::Upgrade, Tier::Edge.timeout()),
        };
        relay.open(env, &(subscription, transport), load, timeout).await
    }
}
