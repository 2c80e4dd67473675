//! One device's browser: it keeps cookies, follows redirects, and drops the answer to a load that another has replaced.

use std::cell::{Cell, RefCell};

use anteroom::host::Received;
use serde_json::Value;

use crate::host::{API, Reply, SITE, Sent, Visitor};
use crate::journey::{Journey, Sabotage};
use crate::page::Page;
use crate::sale::EVENT;
use crate::shop::PAY;

/// Browsers give up at about this many.
const MAX_REDIRECTS: usize = 20;

pub struct Browser<'a> {
    pub journey: &'a Journey,
    pub shopper: usize,
    pub jar: Visitor,
    pub runs_scripts: bool,
    /// Whether it has had the answer to an order from the gate, and has done nothing since that starts a new visit.
    pub has_ended_visit: Cell<bool>,
    /// The text of that order.
    last_order: RefCell<String>,
}

/// A form that a page on the site sends.
pub fn form(action: &str, body: String) -> Sent {
    let request = Sent { method: "POST".into(), ..Sent::page(action) };
    request.with("sec-fetch-site", "same-origin").body("application/x-www-form-urlencoded", body)
}

impl<'a> Browser<'a> {
    pub fn new(journey: &'a Journey, shopper: usize, address: String) -> Self {
        let jar = journey.site.visitor(EVENT);
        jar.address.replace(address);
        let runs_scripts = journey.rng().u8(..5) > 0;
        Self {
            journey,
            shopper,
            jar,
            runs_scripts,
            has_ended_visit: false.into(),
            last_order: RefCell::default(),
        }
    }

    pub fn tell(&self, what: impl std::fmt::Display) {
        self.journey.tell(Some(self.shopper), what);
    }

    /// Loads a page, and returns it with the request that brought it. Returns `None` if it `is_cancelled` meanwhile.
    pub async fn navigate(
        &self,
        mut request: Sent,
        is_cancelled: &Cell<bool>,
    ) -> Option<(Sent, Page)> {
        for _ in 0..MAX_REDIRECTS {
            if let Some((_, next)) = request.url.split_once("/login?next=") {
                let next = percent_encoding::percent_decode_str(next).decode_utf8_lossy().into();
                return Some((request, Page::Login(next)));
            }
            if request.method == "GET" && !request.url.ends_with(&self.confirmation()) {
                self.has_ended_visit.set(false);
            }
            let reply = self.journey.site.fetch(self.jar.prepare(request.clone())).await;
            if is_cancelled.get() {
                return None;
            }
            let reply = self.receive(&request, reply);
            let Some(location) = reply.header("location") else {
                return Some((request, Page::of(&reply)));
            };
            request = match reply.status {
                307 => Sent { url: Sent::get(&location).url, ..request },
                _ => Sent::page(&location),
            };
        }
        Some((request, Page::Broken("too many redirects".into())))
    }

    /// How the URL of the shopper's latest confirmation ends.
    fn confirmation(&self) -> String {
        format!("/thanks/{}", self.last_order.borrow())
    }

    /// Calls a route of an event's, as a page's script does.
    pub async fn call(&self, method: &str, event: &str, route: &str, body: Value) -> Reply {
        if route == "join" {
            self.has_ended_visit.set(false);
        }
        let request = Sent::new(method, &format!("{API}/events/{event}/{route}"));
        self.fetch(if body.is_null() { request } else { request.json(body) }).await
    }

    pub async fn fetch(&self, request: Sent) -> Reply {
        let reply = self.journey.site.fetch(self.jar.prepare(request.clone())).await;
        self.receive(&request, reply)
    }

    fn receive(&self, request: &Sent, mut reply: Reply) -> Reply {
        let was_guarded = reply.header("cache-control").is_some();
        if request.url == format!("{SITE}{PAY}") && reply.is_from_origin() && was_guarded {
            self.has_ended_visit.set(true);
            self.last_order.replace(String::from_utf8_lossy(&request.body).replace("note=", ""));
        }
        let mut rewrite = |from, to| reply.body = reply.body.replace(from, to);
        match self.journey.sabotage {
            Some(Sabotage::PagesBlameTheStock) => rewrite("blocked", "soldOut"),
            Some(Sabotage::PagesNeverAskAgain) => rewrite("checkAgainMs", "neverMs"),
            Some(Sabotage::PagesDropForms) => rewrite("name=\"note\"", ""),
            Some(Sabotage::ConfirmationIsForgotten) => {
                reply.headers.retain(|(_, value)| !value.starts_with("anteroom_confirmation"));
            }
            _ => {}
        }
        self.jar.keep_cookies(&reply);
        reply
    }
}
