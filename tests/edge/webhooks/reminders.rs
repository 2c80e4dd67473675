//! What a visitor who left a contact is told, and how long the contact is kept.

use anteroom::engine::base::{SECOND, Timestamp};
use anteroom::host::Received;
use serde_json::{Value, json};

use crate::host::{START, Visitor};
use crate::steps::notifying::{A_QUIET_WHILE, Notifying, leave_contact};
use crate::steps::receiver::{Manner, Message, Receiver};
use crate::steps::{assert_has, brisk};

const CONTACT: &str = "visitor@example.com";

/// Places are fixed already, so visitors have an ETA while nobody can be called yet.
fn opening_in(seconds: u64, mut settings: Value) -> Notifying {
    settings["drawAt"] = json!(Timestamp(START.earlier_by(SECOND)));
    settings["opensAt"] = json!(Timestamp(START + seconds * SECOND));
    Notifying::start(settings)
}

fn contacts(messages: Vec<Message>) -> Vec<Value> {
    messages.iter().map(|message| message.data["contact"].clone()).collect()
}

#[test]
fn an_absent_visitor_hears_that_their_turn_is_soon_has_come_and_was_missed() {
    let sale = opening_in(7, json!({ "ratePerMinute": 60, "webhook": { "missedSeconds": 2 } }));
    sale.subscribe(CONTACT);

    sale.receiver.until("visitor.missed");
    let mut told = sale.receiver.all();
    told.retain(|message| message.kind.starts_with("visitor."));
    let [soon, called, missed] = told.try_into().unwrap();
    assert_eq!(
        [&soon.kind, &called.kind, &missed.kind],
        ["visitor.turn_soon", "visitor.called", "visitor.missed"]
    );
    assert_has(&soon.data, json!({ "event": "sale", "contact": CONTACT, "position": 1 }));
    assert!(soon.data["etaMs"].as_u64().unwrap() > 0);
    for message in [&called, &missed] {
        assert_eq!(message.data, json!({ "event": "sale", "contact": CONTACT }));
    }
    assert!(missed.at - called.timestamp >= 2 * SECOND);
}

#[test]
fn raising_the_rate_brings_a_reminder_forward() {
    let sale = opening_in(500, json!({ "ratePerMinute": 1, "burst": 1 }));
    sale.site.queue("sale", 12);
    sale.subscribe(CONTACT);
    sale.site.pass(A_QUIET_WHILE);
    assert!(sale.receiver.of("visitor.turn_soon").is_empty());

    sale.site.patch("sale", json!({ "ratePerMinute": 600 }));
    let soon = sale.receiver.until("visitor.turn_soon").data;
    assert_eq!(soon["position"], 13);
    assert!(soon["etaMs"].as_u64().unwrap() <= 600 * SECOND);
}

#[test]
fn a_reminder_that_a_lower_rate_made_untrue_waits_until_it_is_true_again() {
    let sale = opening_in(500, json!({ "ratePerMinute": 600, "burst": 1 }));
    sale.receiver.until("event.opening_soon");
    sale.site.queue("sale", 12);
    sale.receiver.behave(Manner::Defers(503, "3".into()));
    sale.subscribe(CONTACT);
    let id = sale.receiver.until("visitor.turn_soon").id;

    sale.site.patch("sale", json!({ "ratePerMinute": 1 }));
    sale.receiver.behave(Manner::Accepts);
    sale.until_listed(json!({ "id": id, "state": "stale" }));
    assert_eq!(sale.receiver.of("visitor.turn_soon").len(), 1);

    sale.site.patch("sale", json!({ "ratePerMinute": 600 }));
    sale.until_listed(json!({ "type": "visitor.turn_soon", "state": "delivered" }));
}

#[test]
fn someone_who_came_in_is_not_told_that_they_missed_and_is_forgotten() {
    let sale = Notifying::start(json!({ "webhook": { "missedSeconds": 5 } }));
    let [comes, _] =
        ["comes@example.com", "away@example.com"].map(|contact| sale.subscribe(contact));
    sale.site.admit("sale", 2);
    sale.receiver.until_nth("visitor.called", 2);
    sale.site.run(comes.until_admitted());

    sale.receiver.until("visitor.missed");
    sale.until_contacts(1);
    sale.site.pass(A_QUIET_WHILE);
    assert_eq!(contacts(sale.receiver.of("visitor.missed")), ["away@example.com"]);
}

#[test]
fn nobody_misses_their_turn_during_a_pause() {
    let sale = Notifying::start(json!({ "webhook": { "missedSeconds": 2 } }));
    sale.subscribe(CONTACT);
    sale.site.admit("sale", 1);
    sale.receiver.until("visitor.called");
    sale.site.patch("sale", json!({ "state": "paused" }));
    sale.site.pass(A_QUIET_WHILE);
    assert_eq!(sale.receiver.kinds(), ["visitor.called"]);

    sale.site.patch("sale", json!({ "state": "open" }));
    sale.receiver.until("visitor.missed");
}

#[test]
fn a_ticket_has_one_contact_which_can_be_replaced_or_withdrawn() {
    let (sale, new) = (Notifying::start(json!({})), r#""새<b>"@example.com"#);
    leave_contact(&sale.subscribe("withdrawn@example.com"), "");
    leave_contact(&sale.subscribe("old@example.com"), new);
    sale.until_contacts(1);

    sale.site.admit("sale", 2);
    sale.receiver.until("visitor.called");
    sale.site.pass(A_QUIET_WHILE);
    assert_eq!(contacts(sale.receiver.all()), [new]);
}

#[test]
fn a_contact_is_deleted_when_its_ticket_lapses() {
    let settings = json!({ "turnSeconds": 2, "lateSeconds": 2, "webhook": { "missedSeconds": 1 } });
    let sale = Notifying::start(settings);
    sale.subscribe(CONTACT);
    sale.until_contacts(1);
    sale.site.admit("sale", 1);
    sale.until_contacts(0);
    assert_eq!(sale.receiver.kinds(), ["visitor.called", "visitor.missed"]);
}

#[test]
fn removing_the_webhook_deletes_every_contact() {
    let sale = Notifying::start(json!({}));
    sale.subscribe(CONTACT);
    sale.until_contacts(1);
    sale.site.patch("sale", json!({ "webhook": null }));
    sale.site.pass(A_QUIET_WHILE);
    let settings = json!({ "ratePerMinute": 0, "webhook": Receiver::webhook() });
    sale.site.create_event("sale", brisk(settings));
    sale.until_contacts(0);
}

fn contact_of(visitor: &Visitor) -> Value {
    visitor.call("GET", "notify").ok()["contact"].clone()
}

#[test]
fn a_visitor_can_read_their_own_contact_and_nobody_elses() {
    let sale = Notifying::start(json!({}));
    let (visitor, other) = (sale.subscribe(CONTACT), sale.site.visitor("sale"));
    assert_eq!(other.call("GET", "notify").status, 401);
    other.join();
    assert_eq!([contact_of(&visitor), contact_of(&other)], [CONTACT, ""]);
    assert_eq!(visitor.call("GET", "notify").header("cache-control").unwrap(), "no-store");

    leave_contact(&visitor, "");
    assert_eq!(contact_of(&visitor), "");
}

#[test]
fn a_contact_is_an_email_address_a_phone_number_or_a_uri() {
    let sale = Notifying::start(json!({}));
    let visitor = sale.subscribe(CONTACT);
    let slips =
        ["abc", "fan@", "@example.com", "fan@example", "fan@example..com", "fan@example,com"];
    for slip in slips.into_iter().chain(["a fan@example.com", "12345", "call 5550100", "tel:"]) {
        let request = visitor.request_to("POST", "notify").json(json!({ "contact": slip }));
        let problem = visitor.send(request).json();
        assert_eq!(problem["code"], "invalid_request", "{slip}");
        assert!(problem["detail"].as_str().unwrap().contains("an email address"), "{problem}");
    }
    assert_eq!(contact_of(&visitor), CONTACT);

    let numbers = ["+44 (0)20 7946-0958", "555.0100", "０９０－１２３４－５６７８"];
    for good in numbers.into_iter().chain(["o'neil+sale@bücher.example", "member:42"]) {
        leave_contact(&visitor, good);
        assert_eq!(contact_of(&visitor), good);
    }
}

#[test]
fn a_contact_goes_with_a_place_that_moves_and_the_first_device_loses_sight_of_it() {
    let sale = Notifying::start(json!({}));
    let (laptop, phone) = (sale.subscribe(CONTACT), sale.site.visitor("sale"));
    let link = laptop.send(laptop.request_to("POST", "move").json(json!({}))).ok();
    let (_, key) = link["url"].as_str().unwrap().split_once('?').unwrap();
    for method in ["GET", "POST"] {
        phone.call(method, &format!("link?{key}"));
    }
    sale.site.pass(A_QUIET_WHILE);
    assert_eq!(contact_of(&phone), CONTACT);
    assert_eq!(laptop.call("GET", "notify").json()["code"], "invalid_ticket");
}
