//! How the edge deals with a Room: snapshots from its own copy, else the data centre's, else through a
//! relay, which is also the way of every visitor's op.

use std::cell::Ref;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::invocation::Invocation;
use super::shared_cache;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Op, Reply, RoomAnswer};
use crate::engine::protocol::relay::{RelaySetup, ToRelay};
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::{OPERATOR_TIMEOUT, RELAY_TIMEOUT};
use crate::engine::relay::cached::Lookup;
use crate::engine::relay::room_link::RoomLink;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::room_client::{RoomClient, Waiter};
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, rng, sleep};

/// Enough for a healthy Room on the far side of the world.
const HASTE: Millis = SECOND;

/// How long refusals gather before they are sent to the Room, unless another call takes them first.
const GATHER: Millis = SECOND;

#[derive(Clone)]
pub struct RoomHandle {
    event: Rc<Event>,
    client: Rc<RoomClient>,
    invocation: Rc<Invocation>,
}

impl RoomHandle {
    pub fn new(event: Rc<Event>, client: Rc<RoomClient>, invocation: Rc<Invocation>) -> Self {
        Self { event, client, invocation }
    }

    pub fn link(&self) -> Ref<'_, RoomLink<Rc<Waiter>>> {
        self.client.link.borrow()
    }

    /// The best snapshot to be had. It is old only if the Room cannot be reached.
    pub async fn snapshot(&self) -> Option<Rc<Snapshot>> {
        let lookup = self.client.link.borrow_mut().look_up(now());
        match lookup {
            Lookup::Ready(_) => {}
            Lookup::Refresh(_) => drop(self.invocation.spawn(self.clone().refresh(true))),
            Lookup::Fetch => {
                let is_first = self.client.link.borrow_mut().snapshot.lease(now());
                Box::pin(self.clone().refresh(is_first)).await;
            }
        }
        self.link().snapshot.last().cloned()
    }

    /// The same for token holders, who are not kept waiting by a Room that has just begun to hang.
    pub async fn snapshot_in_haste(&self) -> Option<Rc<Snapshot>> {
        if self.link().has_usable_snapshot(now()) {
            return self.snapshot().await;
        }
        let this = self.clone();
        self.invocation.spawn(async move { drop(this.snapshot().await) }).wait_at_most(HASTE).await;
        self.link().snapshot.last().cloned()
    }

    /// Has the Room decide one op.
    pub async fn ask(&self, op: Op) -> Result<RoomAnswer, Failure> {
        let reply = Box::pin(self.send(Batch::of(vec![op]))).await?;
        Ok(reply.into_answer(self.event.generation)?)
    }

    /// Calls the Room directly, for an operator.
    pub async fn call<T: DeserializeOwned>(&self, message: &ToRoom) -> Result<T, Failure> {
        Object::Room(&self.event.id).call(&self.invocation.env, message, OPERATOR_TIMEOUT).await
    }

    /// The same, but if the message changes anything, the snapshot in its reply is kept, so that the
    /// operator sees the effect at once.
    pub async fn operate<T: DeserializeOwned>(
        &self,
        message: &ToRoom,
        snapshot_of: fn(&T) -> &Rc<Snapshot>,
    ) -> Result<T, Failure> {
        let (sent_at, report) = (now(), self.call(message).await?);
        if !message.is_read() {
            self.client.link.borrow_mut().remember(snapshot_of(&report).clone(), sent_at);
        }
        Ok(report)
    }

    pub fn count_refusal(self, code: Code) {
        let is_first = self.client.link.borrow_mut().note_refusal(code);
        if is_first {
            self.invocation.clone().spawn(async move {
                sleep(GATHER).await;
                if !self.link().telemetry.is_empty() {
                    self.send(Batch::default()).await.or_log("reporting refusals");
                }
            });
        }
    }

    async fn refresh(self, must_share: bool) {
        let name = format!("snapshot/{}", self.event.id);
        if let Some((snapshot, as_of)) = shared_cache::get(&self.invocation, &name).await {
            self.client.link.borrow_mut().remember(snapshot, as_of);
        }
        if self.link().answer_alone(&Batch::default(), now()).is_some() {
            return;
        }
        let (sent_at, reply) = (now(), self.send(Batch::default()).await);
        if let Some(reply) = reply.or_log("reading a snapshot")
            && must_share
        {
            shared_cache::put(
                &self.invocation,
                &name,
                reply.snapshot,
                sent_at.earlier_by(reply.age),
            );
        }
    }

    async fn send(&self, batch: Batch) -> Result<Reply, Failure> {
        let call = async |setup: RelaySetup, batch| {
            let relay = Object::Relay(&self.event.id, rng().u32(..setup.relays.max(1)));
            let message = ToRelay::Batch { event: self.event.id.clone(), setup, batch };
            relay.call(&self.invocation.env, &message, RELAY_TIMEOUT).await
        };
        self.client.ask(batch, call).await
    }
}
