//! All that lies around the edge: the clock, the objects, the data centres' caches, the origin and other servers.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anteroom::edge::exchange::Isolate;
use anteroom::engine::base::{Failure, Millis};
use anteroom::host::Pending;
use anteroom::objects::Residents;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fastrand::Rng;
use futures_executor::LocalSpawner;
use futures_util::FutureExt;
use futures_util::task::LocalSpawnExt;
use serde_json::json;

use super::calls::{Fault, SeenCall};
use super::clock::Clock;
use super::http::{Reply, Sent};
use super::objects::Home;
use super::{ADMIN_TOKEN, START};

/// How long a message takes from any part to any other.
pub const HOP: Millis = 2;

/// An isolate of the edge. Those of one data centre share its cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub centre: u32,
    pub isolate: u32,
}

/// The shape of the edge.
#[derive(Clone, Copy)]
pub(super) struct Network {
    pub centres: u32,
    /// In each data centre.
    pub isolates: u32,
    /// How long a message takes between an isolate and an object.
    pub distance: Millis,
}

/// How the data centres' caches behave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheKind {
    #[default]
    Quick,
    /// A write is seen only after this long.
    Lags(Millis),
    /// Each read and write takes this long.
    Takes(Millis),
    Absent,
}

/// Answers a request, after a delay. `None` stands for a server that cannot be reached.
type Server = Rc<dyn Fn(&Sent) -> (Millis, Option<Reply>)>;

pub struct World {
    pub clock: Rc<Clock>,
    pub(super) network: Cell<Network>,
    spawner: LocalSpawner,
    pub rng: RefCell<Rng>,
    pub variables: RefCell<BTreeMap<String, String>>,
    /// The build of each class, and of `edge`, where that is not the usual one.
    builds: RefCell<BTreeMap<String, String>>,
    pub(super) isolates: RefCell<BTreeMap<Place, Rc<Isolate>>>,
    pub caches: RefCell<BTreeMap<(u32, String), String>>,
    pub cache_kind: Cell<CacheKind>,
    /// The URL of each entry that has been written.
    pub cache_writes: RefCell<Vec<String>>,
    objects: RefCell<BTreeMap<(String, String), Rc<Home>>>,
    /// Every object runs in one isolate.
    pub(super) residents: Residents,
    /// Where the edge's background work runs.
    pub(super) edge_home: Rc<Home>,
    pub(super) faults: RefCell<BTreeMap<String, Fault>>,
    /// How many calls each isolate has open.
    pub(super) open_calls: RefCell<BTreeMap<Place, usize>>,
    /// By the start of their URLs. The longest that matches answers.
    servers: RefCell<BTreeMap<String, Server>>,
    /// What has reached the origin and other servers.
    pub requests: RefCell<Vec<Sent>>,
    pub calls: RefCell<Vec<SeenCall>>,
    pub signatures_checked: Cell<u32>,
    pub log: RefCell<Vec<String>>,
}

impl World {
    pub(super) fn new(spawner: LocalSpawner) -> Rc<Self> {
        let part = BASE64_URL_SAFE_NO_PAD.encode([7; 32]);
        let key =
            json!({ "kty": "EC", "crv": "P-256", "kid": "k", "x": part, "y": part, "d": part });
        let secrets = [
            ("ADMIN_TOKEN", ADMIN_TOKEN.into()),
            ("SIGNING_KEYS", json!({ "keys": [key] }).to_string()),
        ];
        let world = Self {
            clock: Rc::new(Clock::starting_at(START)),
            network: Network { centres: 1, isolates: 1, distance: HOP }.into(),
            spawner,
            rng: Rng::with_seed(1).into(),
            variables: RefCell::new(
                secrets.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            ),
            builds: Default::default(),
            isolates: Default::default(),
            caches: Default::default(),
            objects: Default::default(),
            residents: Default::default(),
            cache_kind: Default::default(),
            cache_writes: Default::default(),
            edge_home: Default::default(),
            faults: Default::default(),
            open_calls: Default::default(),
            servers: Default::default(),
            requests: Default::default(),
            calls: Default::default(),
            signatures_checked: Default::default(),
            log: Default::default(),
        };
        world.serve("", |_| Reply::new(200, "<h1>Origin</h1>").with("x-origin", "1"));
        Rc::new(world)
    }

    /// Has a server answer the requests whose URLs start with `prefix`. Any others get the origin's usual page.
    pub fn serve(&self, prefix: &str, answer: impl Fn(&Sent) -> Reply + 'static) {
        self.serve_slowly(prefix, move |request| (HOP, Some(answer(request))));
    }

    pub fn serve_slowly(
        &self,
        prefix: &str,
        answer: impl Fn(&Sent) -> (Millis, Option<Reply>) + 'static,
    ) {
        self.servers.borrow_mut().insert(prefix.into(), Rc::new(answer));
    }

    /// Restarts `edge`, or every object of a class. Whatever an object was doing is cut short, and its rows stay.
    pub fn restart(&self, part: &str) {
        if part == "edge" {
            self.isolates.take();
        }
        self.stop(|class| class == part);
    }

    /// Restarts the edge and every object at once, with all their work cut short. Rows and caches stay.
    pub fn crash(&self) {
        self.stop(|_| true);
        self.edge_home.stop();
        self.isolates.take();
    }

    /// Restarts those parts on another build.
    pub fn deploy(&self, build: &str, parts: &[&str]) {
        for &part in parts {
            self.builds.borrow_mut().insert(part.into(), build.into());
            self.restart(part);
        }
    }

    pub fn home(&self, class: &str, name: &str) -> Rc<Home> {
        self.objects.borrow_mut().entry((class.into(), name.into())).or_default().clone()
    }

    /// Returns the rows of every object that has any, by its class and name.
    pub fn all_rows(&self) -> BTreeMap<String, BTreeMap<String, String>> {
        let objects = self.objects.borrow();
        let rows = objects.iter().map(|((class, name), home)| {
            (format!("{class} {name}"), home.table.rows.borrow().clone())
        });
        rows.filter(|(_, rows)| !rows.is_empty()).collect()
    }

    pub(super) fn fetch(
        self: &Rc<Self>,
        request: Sent,
    ) -> Pending<'static, Result<Reply, Failure>> {
        let servers = self.servers.borrow();
        let (_, server) =
            servers.iter().rfind(|(prefix, _)| request.url.starts_with(*prefix)).unwrap();
        let (delay, reply) = server(&request);
        self.requests.borrow_mut().push(request);
        Box::pin(
            self.clock
                .sleep(delay)
                .map(|()| reply.ok_or(Failure::Runtime("connection refused".into()))),
        )
    }

    /// Picks the isolate for a request that names none.
    pub(super) fn any_place(&self) -> Place {
        let Network { centres, isolates, .. } = self.network.get();
        let pick = |count| if count > 1 { self.rng.borrow_mut().u32(..count) } else { 0 };
        Place { centre: pick(centres), isolate: pick(isolates) }
    }

    /// Returns how long a read or a write of a cache takes.
    pub(super) fn cache_time(&self) -> Millis {
        if let CacheKind::Takes(time) = self.cache_kind.get() { time } else { HOP }
    }

    pub(super) fn store_in_cache(self: Rc<Self>, key: (u32, String), text: String) {
        self.cache_writes.borrow_mut().push(key.1.clone());
        match self.cache_kind.get() {
            CacheKind::Absent => {}
            CacheKind::Lags(lag) => self.clone().spawn(async move {
                self.clock.sleep(lag).await;
                self.caches.borrow_mut().insert(key, text);
            }),
            _ => drop(self.caches.borrow_mut().insert(key, text)),
        }
    }

    pub(super) fn build_of(&self, part: &str) -> String {
        self.builds.borrow().get(part).cloned().unwrap_or("first".into())
    }

    pub(super) fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        self.spawner.spawn_local(work).unwrap();
    }

    pub(super) fn shut_down(&self) {
        self.crash();
        self.servers.take();
    }

    fn stop(&self, is_wanted: impl Fn(&str) -> bool) {
        let objects = self.objects.borrow().clone();
        for ((class, name), home) in objects.iter().filter(|((class, _), _)| is_wanted(class)) {
            self.residents.note_evicted(&format!("{class}/{name}"));
            home.stop();
        }
    }
}
