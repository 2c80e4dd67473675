//! How the edge learns things: from its own copy, else the data centre's, else through a relay.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::Edge;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{MINUTE, Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Op, Outcome, Reply};
use crate::engine::protocol::relay::{RelaySetup, ToRelay};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::RELAY_TIMEOUT;
use crate::engine::relay::cached::{CachePolicy, Lookup};
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, rng, settled, within};

/// Every request to the site needs the Directory, so only an isolate that has been idle waits for it.
const CATALOG_CACHE: CachePolicy = CachePolicy { fresh: SECOND, usable: MINUTE };
const DIRECTORY_TIMEOUT: Millis = 2 * SECOND;

/// Each data centre reads about once a second, so each of these relays gets under 100 reads a second.
const DIRECTORY_RELAYS: u32 = 8;

/// Enough for a healthy Room on the far side of the world.
const HASTE: Millis = SECOND;

impl Edge {
    pub(super) async fn directory(self: &Rc<Self>) -> Result<Rc<Catalog>, Problem> {
        match self.isolate.directory.look_up(CATALOG_CACHE).await {
            Lookup::Ready(_) => {}
            Lookup::Refresh(_) => drop(self.spawn(async |edge| edge.refresh_directory().await)),
            Lookup::Fetch => Box::pin(self.refresh_directory()).await,
        }
        self.isolate.directory.last().inspect(|directory| self.request.trust_proxies(directory))
    }

    async fn refresh_directory(self: &Rc<Self>) {
        let copy = &self.isolate.directory;
        if let Some((directory, as_of)) = self.shared("directory").await {
            copy.remember(directory, as_of);
        }
        if copy.age() <= CATALOG_CACHE.fresh {
            return;
        }
        let relay = Object::DirectoryRelay(rng().u32(..DIRECTORY_RELAYS));
        let read = async |known| {
            relay.call(&self.isolate.env, &ToRelay::Directory { known }, DIRECTORY_TIMEOUT).await
        };
        if let (Ok(()), Ok(directory)) = (copy.refresh(read).await, copy.last()) {
            self.share("directory", directory, now().earlier_by(copy.age()));
        }
    }

    /// The best snapshot to be had. It is old only if the Room cannot be reached.
    pub(super) async fn snapshot(self: &Rc<Self>, event: &Rc<Event>) -> Option<Rc<Snapshot>> {
        let lookup = self.isolate.line(event).link.borrow_mut().look_up(now());
        match lookup {
            Lookup::Ready(snapshot) => Some(snapshot),
            Lookup::Refresh(snapshot) => {
                let event = event.clone();
                let _ = self.spawn(async move |edge| edge.refresh_snapshot(&event, true).await);
                Some(snapshot)
            }
            Lookup::Fetch => {
                let line = self.isolate.line(event);
                let is_first = line.link.borrow_mut().snapshot.lease(now());
                Box::pin(self.refresh_snapshot(event, is_first)).await;
                line.link.borrow().snapshot.last().cloned()
            }
        }
    }

    /// For token holders, who are not kept waiting by a Room that has just begun to hang.
    pub(super) async fn snapshot_in_haste(
        self: &Rc<Self>,
        event: &Rc<Event>,
    ) -> Option<Rc<Snapshot>> {
        let line = self.isolate.line(event);
        if line.link.borrow().has_usable_snapshot(now()) {
            return self.snapshot(event).await;
        }
        let event = event.clone();
        let refresh = self.spawn(async move |edge| drop(edge.snapshot(&event).await));
        within(HASTE, settled::<JsValue>(Ok(refresh))).await;
        line.link.borrow().snapshot.last().cloned()
    }

    async fn refresh_snapshot(self: &Rc<Self>, event: &Event, share: bool) {
        let (line, name) = (self.isolate.line(event), format!("snapshot/{}", event.id));
        if let Some((snapshot, as_of)) = self.shared(&name).await {
            line.link.borrow_mut().remember(snapshot, as_of);
        }
        if line.link.borrow().answer_alone(&Batch::default(), now()).is_some() {
            return;
        }
        let sent_at = now();
        if let Ok(reply) = self.send(event, Batch::default()).await
            && share
        {
            self.share(&name, reply.snapshot, sent_at.earlier_by(reply.age));
        }
    }

    /// Has the Room decide one op.
    pub(super) async fn ask(
        &self,
        event: &Event,
        op: Op,
    ) -> Result<(Outcome, Rc<Snapshot>), Problem> {
        let mut reply = Box::pin(self.send(event, Batch::of(vec![op]))).await?;
        let is_current = reply.snapshot.generation >= event.generation;
        let outcome = reply.outcomes.pop().filter(|_| is_current);
        Ok((
            outcome.ok_or_else(|| Code::Unavailable.because("the event is being reset"))?,
            reply.snapshot,
        ))
    }

    pub(super) async fn send_telemetry(&self, event: &Event) {
        if !self.isolate.line(event).link.borrow().telemetry.is_empty() {
            let _ = self.send(event, Batch::default()).await;
        }
    }

    async fn send(&self, event: &Event, batch: Batch) -> Result<Reply, Problem> {
        let call = async |setup: RelaySetup, batch| {
            let relay = Object::Relay(&event.id, rng().u32(..setup.relays.max(1)));
            let message = ToRelay::Batch { event: event.id.clone(), setup, batch };
            relay.call(&self.isolate.env, &message, RELAY_TIMEOUT).await
        };
        self.isolate.line(event).ask(batch, call).await
    }
}
