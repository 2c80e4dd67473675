//! The event `sale`, with a webhook and a receiver.

use anteroom::engine::base::Millis;
use serde_json::{Value, json};

use super::receiver::Receiver;
use super::{brisk, eventually, has, over};
use crate::host::{Site, Visitor};

/// For claims that nothing is sent. It is long enough for two looks, or for a first retry.
pub const A_QUIET_WHILE: Millis = 3_500;

pub struct Notifying {
    pub site: Site,
    pub receiver: Receiver,
}

impl Notifying {
    /// Nobody is let in unless the settings or the test say so.
    pub fn start(settings: Value) -> Self {
        let site = Site::new();
        let receiver = Receiver::start(&site);
        let defaults = json!({ "ratePerMinute": 0, "webhook": Receiver::webhook() });
        site.create_event("sale", brisk(over(defaults, settings)));
        Self { site, receiver }
    }

    /// A visitor who joins, leaves a contact and puts the phone down.
    pub fn subscribe(&self, contact: &str) -> Visitor {
        let visitor = self.site.visitor("sale");
        visitor.join();
        leave_contact(&visitor, contact);
        visitor
    }

    /// Returns the delivery's id.
    pub fn send_test(&self) -> String {
        let reply = self.site.admin("POST", "/events/sale/deliveries/test", Value::Null);
        assert_eq!(reply.status, 202, "{}", reply.body);
        reply.json()["id"].as_str().unwrap().into()
    }

    /// Waits until the operator's list has a delivery with these fields.
    #[track_caller]
    pub fn until_listed(&self, fields: Value) {
        let is_listed = |list: Value| {
            list["deliveries"].as_array().unwrap().iter().any(|one| has(one, &fields))
        };
        eventually(&self.site, || is_listed(self.list()));
    }

    #[track_caller]
    pub fn until_contacts(&self, count: u32) {
        eventually(&self.site, || self.list()["reminders"] == count);
    }

    pub fn list(&self) -> Value {
        self.site.admin("GET", "/events/sale/deliveries", Value::Null).ok()
    }
}

pub fn leave_contact(visitor: &Visitor, contact: &str) {
    let reply =
        visitor.send(visitor.request_to("POST", "notify").json(json!({ "contact": contact })));
    assert_eq!(reply.status, 204, "{}", reply.body);
}
