//! What a relay asks of its Room and of the Directory.

use std::rc::Rc;

use crate::edge::upstream::clients::{CatalogClient, RoomClient};
use crate::edge::upstream::{Stub, ToRoom};
use crate::engine::base::{EventId, Failure, Problem, Version};
use crate::engine::protocol::{
    Batch, CatalogReply, DIRECTORY_TIMEOUT, OBJECT_TIMEOUT, RelaySetup, Reply,
};
use crate::engine::relay::{Need, Tier};
use crate::engine::settings::Event;
use crate::host::log::OrLog;
use crate::host::{Host, ObjectState};

pub struct Upstream<T> {
    pub host: Rc<dyn Host>,
    pub state: T,
    pub room: RoomClient,
    catalog: CatalogClient,
}

impl<T: ObjectState> Upstream<T> {
    pub fn new(host: Rc<dyn Host>, state: T) -> Self {
        let (room, catalog) = (RoomClient::new(Tier::Relay), CatalogClient::new(Tier::Relay));
        Self { host, state, room, catalog }
    }

    /// Answers an edge's batch: from the last snapshot if that will do, and otherwise from the Room.
    pub async fn answer(
        &self,
        event: &EventId,
        setup: RelaySetup,
        batch: Batch,
    ) -> Result<Reply, Failure> {
        self.room.link.borrow_mut().set_up(setup, self.host.now());
        if let Some(reply) = self.room.link.borrow().answer_alone(&batch, self.host.now()) {
            return Ok(reply);
        }
        self.ask_room(event, batch).await
    }

    pub async fn ask_room(&self, event: &EventId, batch: Batch) -> Result<Reply, Failure> {
        let host = &*self.host;
        let call = async |_, batch| {
            Stub::room(event).call(host, |reply| ToRoom::Batch(batch, reply), OBJECT_TIMEOUT).await
        };
        self.room.ask(host, batch, call).await
    }

    /// Returns the event's settings, as of `version` if the Directory can be reached.
    pub async fn event(&self, id: &EventId, version: Version) -> Result<Rc<Event>, Problem> {
        if !self.last_event(id).is_ok_and(|event| event.version >= version) {
            self.refresh_catalog().await;
        }
        self.last_event(id)
    }

    pub fn last_event(&self, id: &EventId) -> Result<Rc<Event>, Problem> {
        self.catalog.link.borrow().last()?.event(id.as_str()).cloned()
    }

    /// Answers an edge that reads the catalog. One request asks the Directory, and others wait for it only if they must.
    pub async fn read_catalog(&self, known: Option<Version>) -> Result<CatalogReply, Problem> {
        let host = &*self.host;
        let link = &self.catalog.link;
        if link.borrow_mut().catalog.begin_refresh(host.now()) {
            let had_copy = link.borrow().version().is_some();
            self.refresh_catalog().await;
            link.borrow_mut().catalog.end_refresh();
            if let Some(first) = link.borrow().version().filter(|_| !had_copy) {
                let stored = link.borrow().store_spare(first, &self.state);
                stored.or_log(host, "storing the catalog in a relay");
            }
        } else if !link.borrow().catalog.will_do(Need::Usable, host.now(), host.now()) {
            self.catalog.waiting_list.sleep(host, DIRECTORY_TIMEOUT).await;
        }
        let taken = link.borrow_mut().take_spare(&self.state);
        taken.or_log(host, "reading the catalog that a relay has stored");
        link.borrow().answer(known, host.now())
    }

    /// Stores a change that the Directory has just made.
    pub async fn catch_up(&self, version: Version) -> Result<(), Failure> {
        if self.catalog.link.borrow().version() < Some(version) {
            self.refresh_catalog().await;
        }
        self.catalog.link.borrow().store_spare(version, &self.state)
    }

    async fn refresh_catalog(&self) {
        let read = self.catalog.read_directory(&*self.host, DIRECTORY_TIMEOUT).await;
        read.or_log(&*self.host, "reading the catalog for a relay");
        self.catalog.waiting_list.wake_all();
    }
}
