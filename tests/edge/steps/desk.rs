//! What support and operators do about one visitor or one network, in the event `sale`.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use super::assert_has;
use crate::host::{Reply, Sent, Site, Visitor};

/// An address in the network that [`sweep`] sweeps.
pub const VPN: &str = "203.0.113.9";

/// A change has reached the edge after this long.
const SEEN_WITHIN: u64 = 3 * SECOND;

pub fn visitor_at(site: &Site, address: &str) -> Visitor {
    let visitor = site.visitor("sale");
    visitor.address.replace(address.into());
    visitor
}

/// Returns a visitor who has joined from that address, and their reference.
pub fn join_from(site: &Site, address: &str) -> (Visitor, String) {
    let visitor = visitor_at(site, address);
    let reference = visitor.join()["reference"].as_str().unwrap().into();
    (visitor, reference)
}

pub fn sweep(site: &Site) {
    site.admin("POST", "/events/sale/sweeps", json!({ "network": "203.0.113.0/24" })).ok();
    site.pass(SEEN_WITHIN);
}

/// Lifts the event's first sweep.
pub fn lift(site: &Site) {
    site.admin("DELETE", "/events/sale/sweeps/1", Value::Null).ok();
    site.pass(SEEN_WITHIN);
}

pub fn change(site: &Site, settings: Value) {
    site.patch("sale", settings);
    site.pass(SEEN_WITHIN);
}

pub fn look_up(site: &Site, reference: &str) -> Value {
    site.admin("GET", &format!("/events/sale/visitors/{reference}"), Value::Null).ok()
}

/// Claims that support finds these fields, and that the visitor's own next poll has them too.
#[track_caller]
pub fn assert_both_see(site: &Site, visitor: &Visitor, reference: &str, fields: Value) {
    assert_has(&look_up(site, reference), fields.clone());
    assert_has(&visitor.poll(), fields);
}

pub fn issue_pass(site: &Site, reference: &str) -> String {
    let issued = site.admin("POST", "/events/sale/passes", json!({ "reference": reference })).ok();
    issued["url"].as_str().unwrap().into()
}

pub fn move_link(visitor: &Visitor) -> String {
    let request = visitor.request_to("POST", "move").json(json!({ "return": "/tickets/a" }));
    visitor.send(request).ok()["url"].as_str().unwrap().into()
}

/// Opens a link, and presses its button.
pub fn use_link(visitor: &Visitor, url: &str) -> Reply {
    visitor.send(Sent::page(url));
    visitor.send(Sent::post(url))
}
