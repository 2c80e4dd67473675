//! Looking at a Room that visitors cannot reach costs none of them their turn.

use anteroom::engine::base::{Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{Fault, INVITE_SECRET, Site};
use crate::steps::eventually;
use crate::steps::receiver::Receiver;
use crate::steps::sale::Sale;

/// Longer than a turn and the time to come late together.
const OUTAGE: Millis = 11 * SECOND;

/// The relays are down, an operator repeats a request, and a visitor who holds a slot keeps polling.
fn assert_slot_outlasts(site: Site, webhook: Value, method: &str, path: &str) {
    let settings = json!({
        "turnSeconds": 4,
        "lateSeconds": 4,
        // The Room takes silence for absence only after this long.
        "poll": { "minMs": 200, "maxMs": 120_000 },
        "invites": { "secret": INVITE_SECRET },
        "webhook": webhook,
    });
    let Sale { site, waiters, .. } = Sale::start(site, 1, settings);
    let holder = &waiters[0];
    site.visitor("sale").try_join(json!({ "invite": site.invite("sale", "member") })).ok();
    site.world().inject(&[("Relay", Fault::Errors)]);
    assert_eq!(site.admin("POST", "/events/sale/admit", json!({ "count": 1 })).ok()["offered"], 1);

    let end = site.now() + OUTAGE;
    while site.now() < end {
        let reply = site.admin(method, path, Value::Null);
        assert!(reply.status < 300, "{}", reply.body);
        holder.poll();
        site.pass(SECOND / 2);
    }

    site.world().inject(&[]);
    let mut status = Value::Null;
    eventually(&site, || {
        status = holder.poll()["status"].clone();
        status != "QUEUED"
    });
    assert_eq!(status, "ADMITTED");
}

#[test]
fn scraping_metrics_while_the_relays_are_down_expires_no_slot() {
    assert_slot_outlasts(Site::new(), Value::Null, "GET", "/metrics");
}

#[test]
fn reading_stats_while_the_relays_are_down_expires_no_slot() {
    assert_slot_outlasts(Site::new(), Value::Null, "GET", "/events/sale/stats");
}

#[test]
fn looking_up_a_member_while_the_relays_are_down_expires_no_slot() {
    assert_slot_outlasts(Site::new(), Value::Null, "GET", "/events/sale/subjects/member");
}

/// The Notifier looks at the Room before each delivery.
#[test]
fn sending_webhooks_while_the_relays_are_down_expires_no_slot() {
    let site = Site::new();
    let receiver = Receiver::start(&site);
    assert_slot_outlasts(site, Receiver::webhook(), "POST", "/events/sale/deliveries/test");
    assert!(!receiver.of("webhook.test").is_empty());
}
