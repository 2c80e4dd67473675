//! A webhook that comes and goes while the Room's answers to the Notifier are slow.

use anteroom::engine::base::{Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{Fault, Sent, Site, Underway};
use crate::steps::notifying::{A_QUIET_WHILE, Notifying};
use crate::steps::receiver::Receiver;

/// Starts to change the webhook, and returns once the Room has been asked about the change. Its answer takes `delay`.
fn change_webhook(site: &Site, webhook: Value, delay: Millis) -> Underway {
    let world = site.world();
    let until_room_is_sent = |message: &str| {
        world.calls.borrow_mut().clear();
        let is_sent = || world.calls.borrow().iter().any(|call| call.message.contains(message));
        assert!(site.run_until(site.now() + SECOND, is_sent), "no {message} was sent");
    };
    let change =
        site.start(Sent::admin("PATCH", "/events/sale").json(json!({ "webhook": webhook })));
    until_room_is_sent("configure");
    world.inject(&[("Room", Fault::DelaysReplies(delay))]);
    until_room_is_sent("inspect");
    world.inject(&[]);
    change
}

fn quiet_sale() -> Notifying {
    let sale = Notifying::start(json!({}));
    sale.site.pass(A_QUIET_WHILE);
    sale
}

#[test]
fn a_webhook_that_is_put_back_at_once_is_in_force_at_once() {
    let Notifying { site, receiver } = quiet_sale();
    let removal = change_webhook(&site, Value::Null, SECOND);
    let restoring = change_webhook(&site, Receiver::webhook(), SECOND);
    assert_eq!([removal.wait().status, restoring.wait().status], [200, 200]);

    site.patch("sale", json!({ "state": "closed" }));
    receiver.until("event.closed");
}

#[test]
fn late_news_of_a_removed_webhook_does_not_delete_the_contacts_of_the_next() {
    let sale = quiet_sale();
    let removal = change_webhook(&sale.site, Value::Null, 2 * SECOND);
    sale.site.patch("sale", json!({ "webhook": Receiver::webhook() }));
    sale.subscribe("fan@example.com");
    assert!(!removal.is_done());

    assert_eq!(removal.wait().status, 200);
    sale.until_contacts(1);
}

#[test]
fn late_news_of_a_webhook_that_has_been_removed_since_leaves_nothing_stored() {
    let Notifying { site, .. } = quiet_sale();
    let change = change_webhook(&site, json!({ "stalledSeconds": 5 }), SECOND);
    site.patch("sale", json!({ "webhook": null }));

    assert_eq!(change.wait().status, 200);
    site.pass(A_QUIET_WHILE);
    assert!(site.world().home("Notifier", "sale").table.rows.borrow().is_empty());
}
