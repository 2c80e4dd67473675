//! How the edge deals with an event's Room, and gets its visitors' questions to its list of codes and its Notifier.
//!
//! A snapshot comes from the isolate's own copy, else the data centre's, else through a relay. A visitor's op always
//! goes through a relay, in a batch. An operator calls the Room directly.

use std::cell::RefMut;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::calls::{ReplyTo, Stub};
use super::clients::{EventClients, Waiter};
use super::messages::{NotifierRequest, ToNotifier, ToRelay, ToRoom};
use super::sharing;
use crate::edge::exchange::Edge;
use crate::engine::base::{Code, Failure, Instant, Millis, Problem, SECOND};
use crate::engine::protocol::{
    Batch, CodeCheck, CodeId, Contact, ContactRequest, OPERATOR_TIMEOUT, Op, RELAY_TIMEOUT, Reply,
    RoomAnswer, Snapshot, code_relays_for, relays_for,
};
use crate::engine::relay::{Cached, Need, Reporter, RoomLink, Tier};
use crate::engine::settings::Event;
use crate::host::WaitingList;
use crate::host::log::OrLog;

/// How long a write waits to learn whether its session has ended. It is enough for a healthy Room on the far side of
/// the world.
pub const HASTE: Millis = 2 * SECOND;

/// Long enough for another isolate's call to be given up on, and then this one's.
const PATIENCE: Millis = 2 * RELAY_TIMEOUT;

/// A request may run on for 30 seconds after its answer, so it plans no more reports after this long.
const REPORTING: Millis = 20 * SECOND;

#[derive(Clone)]
pub struct RoomHandle {
    edge: Edge,
    event: Rc<Event>,
    clients: Rc<EventClients>,
}

impl Edge {
    pub fn room(&self, event: &Rc<Event>) -> RoomHandle {
        let mut all = self.isolate().events.borrow_mut();
        let clients = all.get(&event.id).cloned().unwrap_or_else(|| {
            // Making new clients is the time to drop those of deleted events.
            if let Ok(catalog) = self.isolate().catalog.link.borrow().last() {
                all.retain(|id, _| catalog.event(id.as_str()).is_ok());
            }
            all.entry(event.id.clone()).or_insert(Rc::new(EventClients::new(Tier::Edge))).clone()
        });
        clients.room.link.borrow_mut().follow(event, self.now());
        RoomHandle { edge: self.clone(), event: event.clone(), clients }
    }
}

impl RoomHandle {
    pub fn link(&self) -> RefMut<'_, RoomLink<Rc<Waiter<Reply>>>> {
        self.clients.room.link.borrow_mut()
    }

    /// Returns the best snapshot to be had. It is old only if the Room cannot be reached.
    pub async fn snapshot(&self) -> Option<Rc<Snapshot>> {
        self.snapshot_for(Need::Current, PATIENCE).await
    }

    /// Returns the best snapshot in the data centre, and waits for no object.
    pub async fn snapshot_at_hand(&self) -> Option<Rc<Snapshot>> {
        self.snapshot_for(Need::AtHand(Millis::MAX), HASTE).await
    }

    /// Returns the snapshot by which to judge a token. Only a write, which may place an order, waits for a fresh one.
    pub async fn snapshot_for_token(&self) -> Option<Rc<Snapshot>> {
        let is_write = self.edge.request().is_write();
        self.snapshot_for(if is_write { Need::Usable } else { Need::AtHand(Millis::MAX) }, HASTE)
            .await
    }

    /// Returns the isolate's own snapshot. Each of the Room's answers brings one.
    pub fn last_snapshot(&self) -> Option<Rc<Snapshot>> {
        self.link().snapshot.last().cloned()
    }

    /// Has the Room decide one visitor's op.
    pub async fn ask(&self, op: Op) -> Result<RoomAnswer, Failure> {
        let reply = Box::pin(self.send(Batch::of(vec![op]))).await?;
        Ok(reply.into_answer(self.event.generation)?)
    }

    /// Returns how many uses a visitor's code allows in all. The check travels in a batch, through relays of its own.
    pub async fn check_code(&self, check: CodeCheck) -> Result<(CodeId, u32), Failure> {
        let (host, Event { id, made, settings, .. }) = (self.edge.host(), &*self.event);
        let relays = code_relays_for(settings);
        let call = async |checks| {
            let message = |reply| ToRelay::CheckCodes {
                event: id.clone(),
                made: *made,
                relays,
                checks,
                reply,
            };
            Stub::code_relay(id, host.rng().u32(..relays)).call(host, message, RELAY_TIMEOUT).await
        };
        let verdict = self.clients.codes.ask_among(host, relays, vec![check], call).await?.pop();
        Ok(verdict.ok_or_else(Problem::room_unreachable)??)
    }

    /// Has the Notifier carry out a visitor's request, and returns their contact. This too travels in a batch, through
    /// relays of its own.
    pub async fn ask_notifier(&self, request: ContactRequest) -> Result<Contact, Failure> {
        require_webhook(&self.event)?;
        let (host, Event { id, settings, .. }) = (self.edge.host(), &*self.event);
        let relays = relays_for(settings.expected_crowd);
        let call = async |requests| {
            let message = |reply| ToRelay::Contacts { event: id.clone(), relays, requests, reply };
            let relay = Stub::contact_relay(id, host.rng().u32(..relays));
            relay.call(host, message, RELAY_TIMEOUT).await
        };
        let contact =
            self.clients.contacts.ask_among(host, relays, vec![request], call).await?.pop();
        Ok(contact.ok_or_else(Problem::room_unreachable)?)
    }

    /// Calls the Room directly, for an operator.
    pub async fn call<T: DeserializeOwned>(
        &self,
        message: impl FnOnce(ReplyTo<T>) -> ToRoom,
    ) -> Result<T, Failure> {
        Stub::room(&self.event.id).call(self.edge.host(), message, OPERATOR_TIMEOUT).await
    }

    /// Calls the Room for an operator, and keeps the reply's snapshot, so that they see their change at once.
    ///
    /// A read-only message's snapshot is not kept, since the Room would not wait for visitors who slept by its timetable.
    pub async fn operate<T: DeserializeOwned>(
        &self,
        is_read_only: bool,
        message: impl FnOnce(ReplyTo<T>) -> ToRoom,
        snapshot_in: fn(&T) -> &Rc<Snapshot>,
    ) -> Result<T, Failure> {
        let sent_at = self.edge.now();
        let reply = self.call(message).await?;
        if !is_read_only {
            self.link().remember(snapshot_in(&reply).clone(), sent_at);
        }
        Ok(reply)
    }

    /// Notes something that the gate has seen, and sees to it that the Room is told in time.
    pub fn report<T>(&self, note: impl FnOnce(&mut Reporter) -> T) -> T {
        let noted = note(&mut self.link().reporter);
        let planned = self.link().reporter.plan(self.edge.now());
        if let Some(at) = planned {
            self.edge.host().spawn(Box::pin(self.clone().keep_reporting(at)));
        }
        noted
    }

    /// Reports at `first`, and again while requests are waiting for the origin and no other has taken that on.
    async fn keep_reporting(self, first: Instant) {
        let host = self.edge.host();
        let mut planned = Some(first);
        while let Some(at) = planned {
            host.sleep(at - host.now()).await;
            let telemetry = self.link().reporter.take_if_due(host.now().max(at));
            if let Some(telemetry) = telemetry {
                let report = Batch { telemetry, ..Batch::default() };
                self.send(report).await.or_log(host, "reporting to the Room");
            }
            let may_go_on = host.now() - first < REPORTING;
            planned = may_go_on.then(|| self.link().reporter.plan(host.now())).flatten();
        }
    }

    async fn snapshot_for(&self, need: Need, patience: Millis) -> Option<Rc<Snapshot>> {
        sharing::until_good(self, need, patience).await;
        self.last_snapshot()
    }

    async fn send(&self, batch: Batch) -> Result<Reply, Failure> {
        let (host, id) = (self.edge.host(), &self.event.id);
        let call = async |batch| {
            let setup = self.link().setup;
            let relay = Stub::room_relay(id, host.rng().u32(..setup.relays.max(1)));
            let message = |reply| ToRelay::Batch(id.clone(), setup, batch, reply);
            relay.call(host, message, RELAY_TIMEOUT).await
        };
        self.clients.room.ask(host, batch, call).await
    }
}

impl sharing::Source for RoomHandle {
    type Value = Snapshot;
    type Shared = Rc<Snapshot>;

    fn edge(&self) -> &Edge {
        &self.edge
    }

    fn name(&self) -> String {
        format!("snapshot/{}", self.event.id)
    }

    fn cached(&self) -> RefMut<'_, Cached<Snapshot>> {
        RefMut::map(self.link(), |link| &mut link.snapshot)
    }

    fn waiting_list(&self) -> &WaitingList {
        &self.clients.waiting_list
    }

    async fn take(&self, snapshot: &Rc<Snapshot>, as_of: Instant) -> bool {
        self.link().remember(snapshot.clone(), as_of);
        true
    }

    async fn ask_object(&self) {
        self.send(Batch::default()).await.or_log(self.edge.host(), "reading a snapshot");
    }

    async fn share(&self, _: Option<Rc<Snapshot>>) -> Option<Rc<Snapshot>> {
        self.last_snapshot()
    }
}

/// Calls an event's Notifier directly, for an operator.
pub async fn call_notifier<T: DeserializeOwned>(
    edge: &Edge,
    event: &Event,
    request: impl FnOnce(ReplyTo<T>) -> NotifierRequest,
) -> Result<T, Failure> {
    require_webhook(event)?;
    let message = |reply| ToNotifier(event.id.clone(), request(reply));
    Stub::notifier(&event.id).call(edge.host(), message, OPERATOR_TIMEOUT).await
}

/// Only an event with a webhook has a Notifier.
fn require_webhook(event: &Event) -> Result<(), Problem> {
    let missing = || Code::NoWebhook.because("this event has no webhook");
    event.settings.webhook.as_ref().map(drop).ok_or_else(missing)
}
