//! What a relay calls: its Room, and the Directory.

use std::rc::Rc;

use worker::Env;

use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::directory::{CatalogReply, ToDirectory};
use crate::engine::protocol::relay::RelaySetup;
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::relay::cached::{CachePolicy, Lookup};
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::event::Event;
use crate::platform::catalog_copy::CatalogCopy;
use crate::platform::log::OrLog;
use crate::platform::room_client::RoomClient;
use crate::platform::rpc::Object;
use crate::platform::runtime::now;

const CATALOG_CACHE: CachePolicy = CachePolicy { fresh: SECOND / 2, usable: SECOND };

/// Short enough that the edge, which waits a little longer, can still be given the last good copy.
const DIRECTORY_TIMEOUT: Millis = SECOND;

pub struct Upstream {
    env: Env,
    room: RoomClient,
    catalog: CatalogCopy,
}

impl Upstream {
    pub fn new(env: Env) -> Self {
        Self { env, room: RoomClient::new(Tier::Relay), catalog: CatalogCopy::default() }
    }

    pub fn set_up(&self, setup: RelaySetup) {
        self.room.link.borrow_mut().set_up(setup);
    }

    pub fn recent_snapshot(&self) -> Option<Rc<Snapshot>> {
        self.room.link.borrow().recent_snapshot(now())
    }

    /// Answers an edge's batch: from the last snapshot if that will do, and otherwise from the Room.
    pub async fn answer(&self, event: &EventId, batch: Batch) -> Result<Reply, Failure> {
        if let Some(reply) = self.room.link.borrow().answer_alone(&batch, now()) {
            return Ok(reply);
        }
        self.ask_room(event, batch).await
    }

    pub async fn ask_room(&self, event: &EventId, batch: Batch) -> Result<Reply, Failure> {
        let call = async |_, batch| {
            Object::Room(event).call(&self.env, &ToRoom::Batch(batch), OBJECT_TIMEOUT).await
        };
        self.room.ask(batch, call).await
    }

    /// The event's settings, as of `version` if the Directory can be reached.
    pub async fn event(&self, id: &EventId, version: Version) -> Result<Rc<Event>, Problem> {
        if !self.last_event(id).is_ok_and(|event| event.version >= version) {
            self.refresh_catalog().await;
        }
        self.last_event(id)
    }

    pub fn last_event(&self, id: &EventId) -> Result<Rc<Event>, Problem> {
        self.catalog.last()?.event(id.as_str()).cloned()
    }

    pub async fn read_catalog(&self, known: Option<Version>) -> Result<CatalogReply, Problem> {
        if !matches!(self.catalog.look_up(CATALOG_CACHE).await, Lookup::Ready(_)) {
            self.refresh_catalog().await;
        }
        Ok(CatalogReply::of(&self.catalog.last()?, known, self.catalog.age()))
    }

    /// Reads the catalog again. If that fails, the last good copy stays, and ages.
    async fn refresh_catalog(&self) {
        let read = async |known| {
            Object::Directory.call(&self.env, &ToDirectory::Read { known }, DIRECTORY_TIMEOUT).await
        };
        self.catalog.refresh(read).await.or_log("reading the catalog for a relay");
    }
}
