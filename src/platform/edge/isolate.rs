//! What an edge isolate keeps between requests. All of it can be lost at any time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use wasm_bindgen::JsValue;
use worker::Env;

use super::proxy::Origin;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::Problem;
use crate::engine::codes::Guesses;
use crate::engine::edge::body_budget::BodyBudget;
use crate::engine::relay::catalog_link::CatalogLink;
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::event::Event;
use crate::platform::room_client::RoomClient;
use crate::platform::runtime::{WaitingList, now};
use crate::platform::secrets::{Secrets, location_hint, variable};
use crate::platform::tokens::TokenSigner;

thread_local! {
    static CURRENT: RefCell<Option<Rc<Isolate>>> = const { RefCell::new(None) };
}

pub struct Isolate {
    env: JsValue,
    secrets: Result<Secrets, Problem>,
    origin: Result<Origin, Problem>,
    pub location_hint: Result<Option<&'static str>, Problem>,
    pub turnstile_url: Option<String>,
    pub signer: TokenSigner,
    pub bodies: BodyBudget,
    pub guesses: RefCell<Guesses>,
    pub catalog: RefCell<CatalogLink>,
    pub waiting_for_catalog: WaitingList,
    rooms: RefCell<BTreeMap<EventId, Rc<RoomClient>>>,
}

impl Isolate {
    /// The running isolate. It starts afresh for a new `env`, which is how changed secrets reach it.
    pub fn of(env: &Env) -> Rc<Self> {
        CURRENT.with_borrow_mut(|current| {
            current.take_if(|isolate| isolate.env != *AsRef::<JsValue>::as_ref(env));
            current.get_or_insert_with(|| Rc::new(Self::new(env))).clone()
        })
    }

    fn new(env: &Env) -> Self {
        Self {
            env: env.into(),
            secrets: Secrets::read(env),
            origin: Origin::new(variable(env, "ORIGIN")),
            location_hint: location_hint(env),
            turnstile_url: variable(env, "TURNSTILE_VERIFY_URL"),
            signer: TokenSigner::default(),
            bodies: BodyBudget::default(),
            guesses: RefCell::default(),
            catalog: CatalogLink::new(Tier::Edge).into(),
            waiting_for_catalog: WaitingList::default(),
            rooms: RefCell::default(),
        }
    }

    pub fn secrets(&self) -> Result<&Secrets, Problem> {
        self.secrets.as_ref().map_err(Problem::clone)
    }

    pub fn origin(&self) -> Result<&Origin, Problem> {
        self.origin.as_ref().map_err(Problem::clone)
    }

    /// The running isolate's client of this event's Room, if it has made one.
    pub fn known_room_client(event: &str) -> Option<Rc<RoomClient>> {
        CURRENT.with_borrow(|current| current.as_ref()?.rooms.borrow().get(event).cloned())
    }

    /// This isolate's client of the event's Room. Making a new one drops those of deleted events.
    pub fn room_client(&self, event: &Event) -> Rc<RoomClient> {
        let mut rooms = self.rooms.borrow_mut();
        let client = rooms.get(&event.id).cloned().unwrap_or_else(|| {
            if let Ok(catalog) = self.catalog.borrow().last() {
                rooms.retain(|id, _| catalog.event(id.as_str()).is_ok());
            }
            rooms.entry(event.id.clone()).or_insert(Rc::new(RoomClient::new(Tier::Edge))).clone()
        });
        client.link.borrow_mut().follow(event, now());
        client
    }
}
