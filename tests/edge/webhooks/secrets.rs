//! After a change of secret, the old one signs too for a day, so that the receiver misses nothing.

use anteroom::engine::base::{DAY, HOUR, MINUTE};
use serde_json::{Value, json};

use crate::steps::instant;
use crate::steps::notifying::Notifying;
use crate::steps::receiver::Receiver;

fn change_to(sale: &Notifying, number: u8) {
    sale.site.patch("sale", json!({ "webhook": { "secret": Receiver::nth_secret(number) } }));
}

/// Sends a test, and returns the numbers of the secrets that have signed it.
fn signers(sale: &Notifying) -> Vec<u8> {
    sale.until_listed(json!({ "id": sale.send_test(), "state": "delivered" }));
    sale.receiver.all().pop().unwrap().signers
}

#[test]
fn the_old_secret_signs_for_a_day_whatever_else_happens() {
    let sale = Notifying::start(json!({}));
    assert_eq!(signers(&sale), [0]);
    let changed_at = sale.site.now();
    change_to(&sale, 1);
    let until = instant(&sale.site.stats("sale")["oldWebhookSecretUntil"]);
    assert!((DAY..DAY + MINUTE).contains(&(until - changed_at)));

    sale.site.pass(23 * HOUR);
    change_to(&sale, 1);
    sale.site.patch("sale", json!({ "stock": 5 }));
    sale.site.admin("POST", "/events/sale/reset", Value::Null).ok();
    sale.site.world().restart("Room");
    assert_eq!(signers(&sale), [1, 0]);
    sale.site.pass(HOUR);
    assert_eq!(signers(&sale), [1]);
    assert_eq!(sale.site.stats("sale").get("oldWebhookSecretUntil"), None);
}

#[test]
fn quick_changes_keep_the_last_four_and_going_back_doubles_none() {
    let sale = Notifying::start(json!({}));
    [1, 2, 0].into_iter().for_each(|number| change_to(&sale, number));
    assert_eq!(signers(&sale), [0, 2, 1]);
    (3..=6).for_each(|number| change_to(&sale, number));
    assert_eq!(signers(&sale), [6, 5, 4, 3, 0]);
}

#[test]
fn removing_the_webhook_ends_its_secrets_at_once() {
    let sale = Notifying::start(json!({}));
    change_to(&sale, 1);
    sale.site.patch("sale", json!({ "webhook": null }));
    sale.site.patch("sale", json!({ "webhook": Receiver::webhook() }));
    assert_eq!(signers(&sale), [0]);
}

#[test]
fn neither_secret_is_shown_anywhere() {
    let sale = Notifying::start(json!({}));
    change_to(&sale, 1);
    let pages = ["", "/stats", "/history", "/report", "/deliveries", "/readiness"];
    let paths = pages.map(|page| format!("/events/sale{page}"));
    for path in paths.iter().map(String::as_str).chain(["/audit", "/metrics"]) {
        let reply = sale.site.admin("GET", path, Value::Null);
        assert!(reply.status == 200 && !reply.body.contains("whsec_"), "{path}: {}", reply.body);
    }
}
