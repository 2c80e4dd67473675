//! What a relay calls: its Room, the Directory, and for a scrape other objects.

use std::cell::RefCell;
use std::rc::Rc;

use worker::{Env, State};

use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::problem::Problem;
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::directory::{CatalogQuery, CatalogReply, ToDirectory};
use crate::engine::protocol::relay::RelaySetup;
use crate::engine::protocol::reports::Reports;
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::{DIRECTORY_TIMEOUT, OBJECT_TIMEOUT};
use crate::engine::relay::cached::Need;
use crate::engine::relay::catalog_link::CatalogLink;
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::event::Event;
use crate::platform::catalog_read::read_catalog;
use crate::platform::log::OrLog;
use crate::platform::objects::sql_table::SqlTable;
use crate::platform::reports;
use crate::platform::room_client::RoomClient;
use crate::platform::rpc::Object;
use crate::platform::runtime::{WaitingList, now};

pub struct Upstream {
    env: Env,
    room: RoomClient,
    catalog: RefCell<CatalogLink>,
    waiting_for_catalog: WaitingList,
    /// Where one of the Directory's relays keeps its spare copy of the catalog.
    spare: SqlTable,
}

impl Upstream {
    pub fn new(state: &State, env: Env) -> Self {
        Self {
            env,
            room: RoomClient::new(Tier::Relay),
            catalog: CatalogLink::new(Tier::Relay).into(),
            waiting_for_catalog: WaitingList::default(),
            spare: SqlTable::new(state.storage()),
        }
    }

    pub fn set_up(&self, setup: RelaySetup) {
        self.room.link.borrow_mut().set_up(setup, now());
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
        self.catalog.borrow().last()?.event(id.as_str()).cloned()
    }

    /// Answers the edge's query. One request reads the Directory, and others wait for it only if they must.
    pub async fn read_catalog(&self, query: CatalogQuery) -> Result<CatalogReply, Problem> {
        if self.catalog.borrow_mut().catalog.begin_refresh(now()) {
            let had_copy = self.catalog.borrow().version().is_some();
            self.refresh_catalog().await;
            let mut link = self.catalog.borrow_mut();
            link.catalog.end_refresh();
            if let Some(first) = link.version().filter(|_| !had_copy) {
                link.store_spare(first, &self.spare).or_log("storing the catalog in a relay");
            }
        } else if !self.catalog.borrow().catalog.will_do(Need::Usable, now(), now()) {
            self.waiting_for_catalog.sleep(DIRECTORY_TIMEOUT).await;
        }
        let mut link = self.catalog.borrow_mut();
        link.take_spare(&self.spare).or_log("reading the catalog that a relay has stored");
        link.answer(query, now())
    }

    /// Stores a change that the Directory has just made.
    pub async fn catch_up(&self, version: Version) -> Result<(), Failure> {
        if self.catalog.borrow().version() < Some(version) {
            self.refresh_catalog().await;
        }
        self.catalog.borrow().store_spare(version, &self.spare)
    }

    pub async fn reports(&self, items: &[CatalogItem]) -> Reports {
        reports::gather_part(&self.env, items).await
    }

    async fn refresh_catalog(&self) {
        let call = async |query| {
            Object::Directory.call(&self.env, &ToDirectory::Read(query), DIRECTORY_TIMEOUT).await
        };
        read_catalog(&self.catalog, call).await.or_log("reading the catalog for a relay");
        self.waiting_for_catalog.wake_all();
    }
}
