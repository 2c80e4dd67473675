//! What an edge isolate keeps between requests. All of it can be lost at any time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use wasm_bindgen::JsValue;
use worker::Env;

use super::proxy::Origin;
use super::reporting::Sampler;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::Problem;
use crate::engine::credentials::keys::Keys;
use crate::engine::protocol::relay::RelaySetup;
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::event::Event;
use crate::platform::catalog_copy::CatalogCopy;
use crate::platform::room_client::RoomClient;
use crate::platform::secrets::{Secrets, variable};
use crate::platform::tokens::TokenSigner;

pub struct Isolate {
    pub env: Env,
    secrets: Result<Secrets, Problem>,
    pub origin: Result<Origin, Problem>,
    pub turnstile_url: Option<String>,
    pub signer: TokenSigner,
    pub sampler: Sampler,
    pub directory: CatalogCopy,
    lines: RefCell<BTreeMap<EventId, Rc<RoomClient>>>,
}

impl Isolate {
    /// A change of secrets can reach a running isolate, as a new `env`.
    pub fn of(env: Env) -> Rc<Self> {
        thread_local! {
            static CURRENT: RefCell<Option<Rc<Isolate>>> = const { RefCell::new(None) };
        }
        CURRENT.with_borrow_mut(|current| {
            current.take_if(|isolate| {
                AsRef::<JsValue>::as_ref(&isolate.env) != AsRef::<JsValue>::as_ref(&env)
            });
            current.get_or_insert_with(|| Rc::new(Self::new(env))).clone()
        })
    }

    fn new(env: Env) -> Self {
        Self {
            secrets: Secrets::read(&env),
            origin: Origin::new(variable(&env, "ORIGIN")),
            turnstile_url: variable(&env, "TURNSTILE_VERIFY_URL"),
            signer: TokenSigner::default(),
            sampler: Sampler::default(),
            directory: CatalogCopy::default(),
            lines: RefCell::default(),
            env,
        }
    }

    pub fn secrets(&self) -> Result<&Secrets, Problem> {
        self.secrets.as_ref().map_err(Problem::clone)
    }

    pub fn keys(&self) -> Result<&Keys, Problem> {
        Ok(&self.secrets()?.keys)
    }

    /// This isolate's line to the event's Room.
    pub fn line(&self, event: &Event) -> Rc<RoomClient> {
        let mut lines = self.lines.borrow_mut();
        let line = lines.get(&event.id).cloned().unwrap_or_else(|| {
            if let Ok(directory) = self.directory.last() {
                lines.retain(|id, _| directory.event(id.as_str()).is_ok());
            }
            lines.entry(event.id.clone()).or_insert(Rc::new(RoomClient::new(Tier::Edge))).clone()
        });
        line.link.borrow_mut().set_up(RelaySetup::of(&event));
        line
    }
}
