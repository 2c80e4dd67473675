//! The held transports. The edge checks the ticket, and a relay holds the connection.

use std::rc::Rc;

use super::Edge;
use super::answer::Answer;
use super::visitor::origin_not_allowed;
use crate::engine::credentials::Ticket;
use crate::engine::directory::Event;
use crate::engine::edge::api::{LongPoll, SUBPROTOCOL};
use crate::engine::edge::poll::Poll;
use crate::engine::edge::standing::Standing;
use crate::engine::ids::Revision;
use crate::engine::message::{Reply, ToRelay};
use crate::engine::problem::{Code, Problem};
use crate::engine::relay::Tier;
use crate::engine::watch::Subscription;
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, rng};

impl Edge {
    /// It begins as a plain poll, which shows that the visitor is there.
    pub(super) async fn long_poll(
        self: &Rc<Self>,
        event: &Rc<Event>,
        ticket: &Ticket,
        asked: LongPoll,
    ) -> Result<Standing, Problem> {
        let standing = self.poll(event, ticket).await?;
        let line = self.isolate.line(event);
        let cursor = asked.cursor.unwrap_or(standing.revision);
        let has_changed =
            line.hop.borrow().snapshot.last().is_some_and(|it| it.changed_at > cursor);
        let bounds = event.settings.poll;
        if standing.status.next_poll().is_none() || has_changed || asked.wait == 0 {
            return Ok(standing.after_long_poll(bounds, &mut rng()));
        }
        if line.hop.borrow().is_cut_off(now()) {
            return Ok(standing.not_held());
        }

        let subscription = self.subscription(event, ticket, cursor.min(standing.revision))?;
        let relay = Object::Relay(&event.id, subscription.relay());
        let message = ToRelay::LongPoll { subscription, wait: asked.wait };
        match relay
            .call::<Reply>(&self.isolate.env, &message, asked.wait + Tier::Edge.timeout())
            .await
        {
            Ok(Reply { mut outcomes, snapshot, .. })
                if snapshot.revision >= standing.revision && outcomes.len() == 1 =>
            {
                let event = &self
                    .directory_as_of(snapshot.version)
                    .await?
                    .event(event.id.as_str())?
                    .clone();
                let standing =
                    self.standing_of(event, ticket, outcomes.remove(0), &snapshot).await?;
                Ok(standing.after_long_poll(bounds, &mut rng()))
            }
            // Time may have passed, so the first standing's sleep no longer holds.
            Err(problem) if problem.code != Code::TooManyConnections => {
                Ok(self.poll(event, ticket).await?.not_held())
            }
            Err(_) => Ok(standing.not_held()),
            Ok(_) => Ok(standing.after_long_poll(bounds, &mut rng())),
        }
    }

    pub(super) async fn serve_stream(&self, event: &Event) -> Result<Answer, Problem> {
        let seen =
            self.request.header("last-event-id").and_then(|id| id.parse().ok()).map(Revision);
        let answer =
            self.open(event, &self.ticket(event)?.0, seen.unwrap_or_default(), false).await?;
        Ok(answer.header("content-type", "text/event-stream").header("x-accel-buffering", "no"))
    }

    pub(super) async fn serve_socket(&self, event: &Event) -> Result<Answer, Problem> {
        // Browsers send cookies with any site's socket, and let that site read it.
        self.check_origin(event)?;
        if !self.request.header("upgrade").is_some_and(|it| it.eq_ignore_ascii_case("websocket")) {
            return Err(Code::UpgradeRequired.because("this route takes a WebSocket"));
        }
        let offered = self.request.header("sec-websocket-protocol").unwrap_or_default();
        let protocols = || offered.split(',').map(str::trim).filter(|it| !it.is_empty());
        let ticket = match protocols().find(|&it| it != SUBPROTOCOL) {
            Some(text) => Ticket::verify(self.isolate.keys()?, &event.id, text)?,
            None => self.ticket(event)?.0,
        };
        let answer = self.open(event, &ticket, Revision(0), true).await?;
        Ok(match protocols().find(|&it| it == SUBPROTOCOL).or(protocols().next()) {
            Some(chosen) => answer.header("sec-websocket-protocol", chosen),
            None => answer,
        })
    }

    async fn open(
        &self,
        event: &Event,
        ticket: &Ticket,
        seen: Revision,
        as_socket: bool,
    ) -> Result<Answer, Problem> {
        let subscription = self.subscription(event, ticket, seen)?;
        let relay = Object::Relay(&event.id, subscription.relay());
        relay
            .open(&self.isolate.env, &subscription, as_socket, Tier::Edge.timeout())
            .await
            .map(Answer::held)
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
            briefing: event.briefing(),
            poll: Poll::from(ticket),
            subject: ticket.subject().cloned(),
            ticket: ticket.reissue(self.isolate.keys()?, &event.id),
            seen,
            opened_at: now(),
        })
    }

    fn check_origin(&self, event: &Event) -> Result<(), Problem> {
        let host =
            |origin: &str| origin.split_once("://").map(|(_, host)| host.to_ascii_lowercase());
        let is_allowed = |origin: String| {
            host(&origin) == host(self.request.site()) || event.settings.allows_origin(&origin)
        };
        self.request
            .header("origin")
            .is_none_or(is_allowed)
            .then_some(())
            .ok_or_else(origin_not_allowed)
    }
}
