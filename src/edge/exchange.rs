//! What every handler is given: one request, its host, and what the isolate keeps between requests.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::gate::origin::Origin;
use super::http::Request;
use super::http::body::{BodyBudget, BodyShare, MAX_BODY_BYTES};
use super::http::hosts::Hosts;
use super::pages::renderer::PageRenderer;
use super::pages::theme::Theme;
use super::secrets::{FetchedKeys, Remembered, Secrets, variable};
use super::upstream::clients::{CatalogClient, EventClients};
use super::upstream::placement::Placement;
use crate::engine::base::{Code, EventId, Instant, Problem, json};
use crate::engine::codes::Guesses;
use crate::engine::credentials::Keys;
use crate::engine::relay::Tier;
use crate::host::{Host, Incoming, Task};

/// One request at the edge. Work that runs on after the answer takes a clone.
#[derive(Clone)]
pub struct Edge(Rc<Exchange>);

struct Exchange {
    host: Rc<dyn Host>,
    isolate: Rc<Isolate>,
    incoming: Rc<dyn Incoming>,
    request: Request,
    body_share: BodyShare,
}

/// What an edge isolate keeps between requests. All of it can be lost at any time.
pub struct Isolate {
    secrets: Result<Secrets, Problem>,
    origin: Result<Origin, Problem>,
    pub placement: Result<Placement, Problem>,
    pub hosts: Result<Hosts, Problem>,
    pub access_keys: FetchedKeys,
    pages: OnceCell<PageRenderer>,
    bodies: BodyBudget,
    /// The tokens that it has signed for requests without a session, each with the time at which it is replaced.
    pub unqueued_tokens: Remembered<(Rc<str>, Instant)>,
    /// Wrong access codes.
    pub guesses: RefCell<Guesses>,
    pub catalog: CatalogClient,
    pub events: RefCell<BTreeMap<EventId, Rc<EventClients>>>,
}

impl Isolate {
    pub fn new(host: &dyn Host) -> Self {
        Self {
            secrets: Secrets::read(host),
            origin: Origin::new(variable(host, "ORIGIN").as_deref()),
            placement: Placement::read(host),
            hosts: Hosts::new(variable(host, "ADMIN_HOST"), variable(host, "SHOP_URL")),
            access_keys: FetchedKeys::default(),
            pages: OnceCell::new(),
            bodies: BodyBudget::default(),
            unqueued_tokens: Remembered::default(),
            guesses: RefCell::default(),
            catalog: CatalogClient::new(Tier::Edge),
            events: RefCell::default(),
        }
    }
}

impl Edge {
    pub fn new(host: Rc<dyn Host>, isolate: Rc<Isolate>, incoming: Rc<dyn Incoming>) -> Self {
        let request = Request::new(incoming.clone());
        let body_share = isolate.bodies.share();
        Self(Rc::new(Exchange { host, isolate, incoming, request, body_share }))
    }

    pub fn host(&self) -> &dyn Host {
        &*self.0.host
    }

    pub fn now(&self) -> Instant {
        self.0.host.now()
    }

    pub fn rng(&self) -> Rng {
        self.0.host.rng()
    }

    /// Runs `work` beside the request, and on after its answer has gone.
    pub fn spawn(&self, work: impl AsyncFnOnce(&Self) + 'static) -> Task {
        let edge = self.clone();
        self.0.host.spawn(Box::pin(async move { work(&edge).await }))
    }

    pub fn isolate(&self) -> &Isolate {
        &self.0.isolate
    }

    pub fn secrets(&self) -> Result<&Secrets, Problem> {
        self.0.isolate.secrets.as_ref().map_err(Problem::clone)
    }

    pub fn keys(&self) -> Result<&Keys, Problem> {
        Ok(&self.secrets()?.keys)
    }

    pub fn origin(&self) -> Result<&Origin, Problem> {
        self.0.isolate.origin.as_ref().map_err(Problem::clone)
    }

    pub fn hosts(&self) -> Result<&Hosts, Problem> {
        self.0.isolate.hosts.as_ref().map_err(Problem::clone)
    }

    /// Whether the request has come to `ADMIN_HOST`.
    pub fn is_on_admin_host(&self) -> bool {
        self.0.isolate.hosts.as_ref().is_ok_and(|hosts| hosts.is_for_staff(self.request()))
    }

    pub fn pages(&self) -> &PageRenderer {
        self.0.isolate.pages.get_or_init(|| PageRenderer::new(Theme::new(self.host())))
    }

    pub fn request(&self) -> &Request {
        &self.0.request
    }

    pub fn incoming(&self) -> &dyn Incoming {
        &*self.0.incoming
    }

    pub fn body_share(&self) -> &BodyShare {
        &self.0.body_share
    }

    /// Reads the body as UTF-8, without any byte order mark.
    pub async fn text(&self, limit: usize) -> Result<String, Problem> {
        let bytes =
            self.body_share().read_whole(self.host(), self.incoming().body(), limit, 1).await?;
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    /// Reads the body as a JSON object.
    pub async fn json(&self) -> Result<Value, Problem> {
        // Most joins have no body, and are spared a stream.
        let is_empty = self.request().header("content-length").as_deref() == Some("0");
        json::object(&if is_empty { String::new() } else { self.text(MAX_BODY_BYTES).await? })
    }

    /// Reads the body's fields into a `T`, and refuses any other field.
    pub async fn fields<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        json::fields(self.json().await?, Code::InvalidRequest)
    }

    /// Lets a form's upload finish, though it is not wanted. A browser that is still uploading ignores a redirect.
    pub async fn discard_body(&self) {
        if self.request().is_write() {
            self.incoming().discard_body().await;
        }
    }
}
