//! A host in memory, on a virtual clock. It runs the real edge, relays and objects together, so a test can wait an hour
//! in a millisecond, and break any object when it likes. The fuzzer uses it too.
//!
//! It stands in for two things that only the runtime has: signatures are MACs or hashes in place of ES256 and RS256, and an operator's
//! template runs with no limit on its steps. Everything that it does is repeatable.

#![allow(dead_code, unused_imports, reason = "each test program uses a part of this")]

mod calls;
mod clock;
mod files;
pub mod http;
mod numbers;
mod objects;
mod runtime;
mod visitor;
mod world;

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use anteroom::engine::base::{HOUR, Instant, MINUTE, Millis};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures_executor::LocalPool;
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

pub use self::calls::{Fault, SeenCall};
pub use self::clock::Clock;
pub use self::files::{FILES_READ, public_file};
pub use self::http::{Reply, Sent};
pub use self::runtime::assertion_signature;
pub use self::visitor::Visitor;
pub use self::world::{CacheKind, HOP, Place};
use self::world::{Network, World};

pub const SITE: &str = "https://shop.test";
pub const API: &str = "/_anteroom/v1";
pub const ADMIN_TOKEN: &str = "not-a-real-admin-token-not-a-real-one";
pub const INVITE_SECRET: &str = "not a real secret, and only for these tests";

/// 2027-03-01T09:00:00Z.
pub const START: Instant = Instant(1_803_891_600_000);

/// No request takes this long, unless it is stuck.
const STUCK_AFTER: Millis = 15 * MINUTE;

/// How long a message takes between the edge and the objects, on a network.
pub const FAR: Millis = 100;

/// A deployment in front of a shop. Its clock moves only while a test waits for something.
#[derive(Clone)]
pub struct Site(Rc<Running>);

struct Running {
    world: Rc<World>,
    tasks: RefCell<LocalPool>,
}

/// A request that is on its way.
pub struct Underway(Site, Rc<RefCell<Option<Reply>>>);

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Site {
    pub fn new() -> Self {
        let tasks = LocalPool::new();
        Self(Rc::new(Running { world: World::new(tasks.spawner()), tasks: tasks.into() }))
    }

    /// A site whose data centres are far from the objects. A request goes to any isolate, unless it names one.
    pub fn on_network(centres: u32, isolates: u32) -> Self {
        let site = Self::new();
        site.0.world.network.set(Network { centres, isolates, distance: FAR });
        site
    }

    /// A site with the event `sale`, which guards `/tickets/*` and lets nobody in unless the settings say otherwise.
    pub fn with_sale(settings: Value) -> Self {
        let site = Self::new();
        site.create_event("sale", settings);
        site
    }

    pub fn create_event(&self, id: &str, mut settings: Value) -> Value {
        let fields = settings.as_object_mut().unwrap();
        fields.entry("ratePerMinute").or_insert(json!(0));
        fields.entry("routes").or_insert(json!(["/tickets/*"]));
        self.admin("PUT", &format!("/events/{id}"), settings).ok()
    }

    /// Makes a request to a path under `/admin`, with no body if `body` is null.
    pub fn admin(&self, method: &str, path: &str, body: Value) -> Reply {
        let request = Sent::admin(method, path);
        self.send(if body.is_null() { request } else { request.json(body) })
    }

    #[track_caller]
    pub fn patch(&self, event: &str, changes: Value) -> Value {
        self.admin("PATCH", &format!("/events/{event}"), changes).ok()
    }

    pub fn stats(&self, event: &str) -> Value {
        self.admin("GET", &format!("/events/{event}/stats"), Value::Null).ok()
    }

    pub fn admit(&self, event: &str, count: u32) {
        self.admin("POST", &format!("/events/{event}/admit"), json!({ "count": count })).ok();
    }

    pub fn visitor(&self, event: &str) -> Visitor {
        Visitor::new(self.clone(), event)
    }

    /// Signs a member's invite with [`INVITE_SECRET`], as the shop would.
    pub fn invite(&self, event: &str, member: &str) -> String {
        let claims = json!({ "aud": event, "sub": member, "exp": (self.now() + HOUR).unix() });
        let parts = [json!({ "alg": "HS256" }), claims];
        let input = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mac = Hmac::<Sha256>::new_from_slice(INVITE_SECRET.as_bytes()).unwrap();
        let signature = mac.chain_update(&input).finalize().into_bytes();
        format!("{input}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    /// Joins visitors one after another, so that their places follow their order.
    pub fn queue(&self, event: &str, count: usize) -> Vec<Visitor> {
        let join = |_| {
            let visitor = self.visitor(event);
            visitor.join();
            visitor
        };
        (0..count).map(join).collect()
    }

    pub fn send(&self, request: Sent) -> Reply {
        self.start(request).wait()
    }

    /// Starts a request, which gets on whenever the test waits for anything.
    pub fn start(&self, request: Sent) -> Underway {
        let reply = Rc::new(RefCell::new(None));
        let (world, slot) = (self.0.world.clone(), reply.clone());
        self.0
            .world
            .spawn(async move { *slot.borrow_mut() = Some(runtime::serve(world, request).await) });
        Underway(self.clone(), reply)
    }

    /// Sends a request, as a step of the work that is given to [`Self::run`] or [`Self::together`].
    pub async fn fetch(&self, request: Sent) -> Reply {
        runtime::serve(self.0.world.clone(), request).await
    }

    /// Lets time go by until `work` has ended.
    pub fn run<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, deadline) = (pin!(work), self.now() + STUCK_AFTER);
        let woken = Arc::new(Woken::default());
        let waker = Waker::from(woken.clone());
        loop {
            if let Poll::Ready(value) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return value;
            }
            let is_woken = || woken.0.swap(false, Ordering::Relaxed);
            assert!(self.run_until(deadline, is_woken), "the work is stuck");
        }
    }

    /// Runs pieces of work side by side, and returns their results in their order.
    pub fn together<F: Future>(&self, work: impl IntoIterator<Item = F>) -> Vec<F::Output> {
        self.run(join_all(work))
    }

    pub fn now(&self) -> Instant {
        self.0.world.clock.now()
    }

    /// Lets time go by, with all the alarms and background work that fall in it.
    pub fn pass(&self, duration: Millis) {
        self.run_until(self.now() + duration, || false);
    }

    /// Lets time go by until `is_done`, or until the deadline. Returns whether it is done.
    pub fn run_until(&self, deadline: Instant, is_done: impl Fn() -> bool) -> bool {
        loop {
            self.0.tasks.borrow_mut().run_until_stalled();
            if is_done() {
                return true;
            }
            if !self.0.world.clock.ring_next_timer(deadline) {
                return false;
            }
        }
    }

    /// The origin, the objects and the rest of the world, for a test to look at and to break.
    pub fn world(&self) -> &World {
        &self.0.world
    }

    /// A host that belongs to no request.
    pub fn host(&self) -> Rc<dyn anteroom::host::Host> {
        runtime::edge_host(&self.0.world, Place::default())
    }
}

impl Underway {
    pub fn is_done(&self) -> bool {
        self.1.borrow().is_some()
    }

    pub fn wait(self) -> Reply {
        assert!(
            self.0.run_until(self.0.now() + STUCK_AFTER, || self.is_done()),
            "a request is stuck"
        );
        self.1.take().unwrap()
    }
}

impl Drop for Running {
    /// The objects and the world refer to each other.
    fn drop(&mut self) {
        self.world.shut_down();
    }
}
