//! What a relay asks of an event's objects and of the Directory.

use std::cell::RefCell;
use std::rc::Rc;

use crate::edge::upstream::clients::{CatalogClient, EventClients, QuestionClient, RoomClient};
use crate::edge::upstream::{
    CodeRequest, NotifierRequest, Stub, ToCodeList, ToDirectory, ToNotifier, ToRoom,
};
use crate::engine::base::{EventId, Failure, Problem, Version};
use crate::engine::protocol::{
    Batch, CatalogReply, CodeCheck, CodeVerdict, Contact, ContactRequest, DIRECTORY_TIMEOUT,
    OBJECT_TIMEOUT, RelaySetup, Reply,
};
use crate::engine::relay::{Need, Tier};
use crate::engine::settings::{Event, one_copy};
use crate::host::log::OrLog;
use crate::host::{Host, ObjectState};

pub struct Upstream<T> {
    pub host: Rc<dyn Host>,
    pub state: T,
    pub room: RoomClient,
    codes: QuestionClient<CodeCheck>,
    contacts: QuestionClient<ContactRequest>,
    /// An event's relay keeps only that event's settings, which it needs for held connections.
    event: RefCell<Option<Rc<Event>>>,
    catalog: CatalogClient,
}

impl<T: ObjectState> Upstream<T> {
    pub fn new(host: Rc<dyn Host>, state: T) -> Self {
        let EventClients { room, codes, contacts, .. } = EventClients::new(Tier::Relay);
        let catalog = CatalogClient::new(Tier::Relay);
        Self { host, state, room, codes, contacts, event: RefCell::default(), catalog }
    }

    /// Answers an edge's batch: from the last snapshot if that will do, and otherwise from the Room.
    pub async fn answer(
        &self,
        event: &EventId,
        setup: RelaySetup,
        batch: Batch,
    ) -> Result<Reply, Failure> {
        self.room.link.borrow_mut().note_call();
        self.room.link.borrow_mut().set_up(setup, self.host.now());
        if let Some(reply) = self.room.link.borrow().answer_alone(&batch, self.host.now()) {
            return Ok(reply);
        }
        self.ask_room(event, batch).await
    }

    pub async fn ask_room(&self, event: &EventId, batch: Batch) -> Result<Reply, Failure> {
        let host = &*self.host;
        let call = async |batch| {
            Stub::room(event).call(host, |reply| ToRoom::Batch(batch, reply), OBJECT_TIMEOUT).await
        };
        self.room.ask(host, batch, call).await
    }

    /// Passes an edge's checks on to the event's list of codes, together with any others that are waiting.
    pub async fn check_codes(
        &self,
        (event, made): (&EventId, Version),
        relays: u32,
        checks: Vec<CodeCheck>,
    ) -> Result<Vec<CodeVerdict>, Failure> {
        let host = &*self.host;
        let call = async |checks| {
            let request = |reply| CodeRequest::Check(checks, reply);
            let message =
                |reply| ToCodeList { event: event.clone(), made, request: request(reply) };
            Stub::code_list(event).call(host, message, OBJECT_TIMEOUT).await
        };
        self.codes.ask_among(host, relays, checks, call).await
    }

    /// Passes an edge's requests on to the event's Notifier, together with any others that are waiting.
    pub async fn ask_notifier(
        &self,
        event: &EventId,
        relays: u32,
        requests: Vec<ContactRequest>,
    ) -> Result<Vec<Contact>, Failure> {
        let host = &*self.host;
        let call = async |requests| {
            let message =
                |reply| ToNotifier(event.clone(), NotifierRequest::Contacts(requests, reply));
            Stub::notifier(event).call(host, message, OBJECT_TIMEOUT).await
        };
        self.contacts.ask_among(host, relays, requests, call).await
    }

    /// Returns the event's settings, as of `version` if the Directory can be reached.
    pub async fn event(&self, id: &EventId, version: Version) -> Result<Rc<Event>, Problem> {
        if !self.last_event().is_ok_and(|event| event.version >= version) {
            let message = |reply| ToDirectory::Event(id.clone(), reply);
            let read = Stub::directory().call(&*self.host, message, DIRECTORY_TIMEOUT).await;
            if let Some(event) = read.or_log(&*self.host, "reading an event for a relay") {
                self.event.replace(event.map(one_copy));
            }
        }
        self.last_event()
    }

    pub fn last_event(&self) -> Result<Rc<Event>, Problem> {
        self.event.borrow().clone().ok_or_else(Problem::room_unreachable)
    }

    /// Answers an edge that reads the catalog. One request asks the Directory, and others wait for it only if they must.
    pub async fn read_catalog(&self, known: Option<Version>) -> Result<CatalogReply, Problem> {
        let host = &*self.host;
        let link = &self.catalog.link;
        if link.borrow_mut().catalog.begin_refresh(Need::Usable, host.now()) {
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
        link.borrow_mut().answer(known, host.now())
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
