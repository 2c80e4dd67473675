//! One browser: a jar of cookies that calls the visitor API, and browses the site behind the gate.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use anteroom::engine::base::{HOUR, Instant, MINUTE, Millis, SECOND};
use anteroom::host::{RawRequest, Received};
use cookie::Cookie;
use serde_json::Value;

use super::{API, Reply, Sent, Site};

const MAX_REDIRECTS: usize = 10;

/// A clone is another browser, into which the cookies have been copied.
#[derive(Clone)]
pub struct Visitor {
    site: Site,
    event: String,
    /// Each cookie's value and its end, by its name.
    pub jar: RefCell<BTreeMap<String, (String, Instant)>>,
    pub address: RefCell<String>,
    /// How long its last standing told it to sleep.
    sleep: Cell<Millis>,
}

impl Visitor {
    pub(super) fn new(site: Site, event: &str) -> Self {
        let address = RefCell::new("198.51.100.7".into());
        Self { site, event: event.into(), jar: RefCell::default(), address, sleep: Cell::default() }
    }

    /// The same browser, calling the routes of another event.
    pub fn turn_to(self, event: &str) -> Self {
        Self { event: event.into(), ..self }
    }

    /// Adds what the browser and Cloudflare would add to a request.
    pub fn prepare(&self, request: Sent) -> Sent {
        let jar = self.jar.borrow();
        let live = jar.iter().filter(|(_, (_, end))| *end > self.site.now());
        let cookies =
            Vec::from_iter(live.map(|(name, (value, _))| format!("{name}={value}"))).join("; ");
        let address = request.header("cf-connecting-ip").unwrap_or(self.address.borrow().clone());
        let request = request.by_address(&address);
        if cookies.is_empty() { request } else { request.with("cookie", &cookies) }
    }

    pub fn keep_cookies(&self, reply: &Reply) {
        for cookie in reply.cookies().iter().map(|line| Cookie::parse(line).unwrap()) {
            let life =
                cookie.max_age().map_or(u64::MAX, |life| life.whole_seconds() as u64 * SECOND);
            self.jar
                .borrow_mut()
                .insert(cookie.name().into(), (cookie.value().into(), self.site.now() + life));
        }
    }

    /// The live cookie with this name.
    pub fn cookie(&self, name: &str) -> Option<String> {
        self.jar
            .borrow()
            .get(name)
            .filter(|(_, end)| *end > self.site.now())
            .map(|(value, _)| value.clone())
    }

    pub fn token(&self) -> Option<String> {
        self.cookie(&format!("anteroom_token_{}", self.event))
    }

    pub fn send(&self, request: Sent) -> Reply {
        let reply = self.site.send(self.prepare(request));
        self.keep_cookies(&reply);
        reply
    }

    /// Sends a request, beside whatever else the test runs.
    pub async fn fetch(&self, request: Sent) -> Reply {
        let reply = self.site.fetch(self.prepare(request)).await;
        self.keep_cookies(&reply);
        reply
    }

    /// Loads a page, and follows its redirects.
    pub fn navigate(&self, path: &str) -> Reply {
        self.site.run(self.follow(Sent::page(path)))
    }

    /// Sends a request, and then the same one to wherever it is redirected.
    pub async fn follow(&self, mut request: Sent) -> Reply {
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.fetch(request.clone()).await;
            let Some(location) = reply.header("location") else { return reply };
            request.url = Sent::get(&location).url;
        }
        panic!("redirected in a loop, last to {}", request.url);
    }

    /// A request to one of the event's routes.
    pub fn request_to(&self, method: &str, route: &str) -> Sent {
        Sent::new(method, &format!("{API}/events/{}/{route}", self.event))
    }

    pub fn call(&self, method: &str, route: &str) -> Reply {
        self.send(self.request_to(method, route))
    }

    pub fn try_join(&self, body: Value) -> Reply {
        self.send(self.request_to("POST", "join").json(body))
    }

    #[track_caller]
    pub fn join(&self) -> Value {
        self.note(self.call("POST", "join"))
    }

    #[track_caller]
    pub fn poll(&self) -> Value {
        self.note(self.call("GET", "status"))
    }

    /// Polls when told to, until the wait is over in some way, and returns the last standing.
    #[track_caller]
    pub fn wait(&self) -> Value {
        let deadline = self.site.now() + HOUR;
        loop {
            let standing = self.poll();
            let Some(sleep) = standing["nextPollMs"].as_u64() else { return standing };
            assert!(self.site.now() < deadline, "still waiting after an hour: {standing}");
            self.site.pass(sleep);
        }
    }

    /// Sleeps and polls as told, beside whatever else the test runs. It has to be admitted within a minute.
    pub async fn until_admitted(&self) {
        let deadline = self.site.now() + MINUTE;
        loop {
            self.site.world().clock.sleep(self.sleep.get()).await;
            let standing = self.note(self.fetch(self.request_to("GET", "status")).await);
            if standing["status"] == "ADMITTED" {
                return;
            }
            let is_waiting = standing["nextPollMs"].is_u64() && self.site.now() < deadline;
            assert!(is_waiting, "gave up at {standing}");
        }
    }

    /// Joins, and waits until admitted.
    #[track_caller]
    pub fn enter(self) -> Self {
        self.join();
        assert_eq!(self.wait()["status"], "ADMITTED");
        self
    }

    pub async fn leave(&self) {
        assert_eq!(self.fetch(self.request_to("POST", "leave")).await.status, 204);
    }

    #[track_caller]
    fn note(&self, reply: Reply) -> Value {
        let standing = reply.ok();
        self.sleep.set(standing["nextPollMs"].as_u64().unwrap_or(0));
        standing
    }
}
