//! A 410 switches the webhook off. Everyone who needs to is told, and it can be switched on again.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::{HOP, Reply, Sent};
use crate::steps::eventually;
use crate::steps::notifying::{Notifying, leave_contact};
use crate::steps::receiver::{Manner, Receiver};

/// Its receiver has answered a test with 410, and would accept the next message.
fn switched_off() -> Notifying {
    let sale = Notifying::start(json!({}));
    sale.receiver.behave(Manner::Refuses(410));
    sale.send_test();
    until_off(&sale, true);
    sale.receiver.behave(Manner::Accepts);
    sale
}

/// Waits until the list, the stats, the metrics, the readiness check and a newcomer's standing all agree.
#[track_caller]
fn until_off(sale: &Notifying, is_off: bool) {
    let site = &sale.site;
    let read = |path| site.admin("GET", path, Value::Null).body;
    eventually(site, || {
        let standing = site.visitor("sale").join();
        let signs = [
            sale.list()["offSince"].is_string(),
            site.stats("sale")["webhookOffSince"].is_string(),
            !read("/metrics").contains("anteroom_webhook_up{event=\"sale\"} 1"),
            read("/events/sale/readiness").contains("webhook_off"),
            standing["notify"] != true,
        ];
        signs == [is_off; 5]
    });
}

fn resume(sale: &Notifying) {
    assert_eq!(sale.site.admin("POST", "/events/sale/deliveries/resume", Value::Null).status, 204);
}

#[test]
fn a_reminder_is_held_while_it_is_off_and_sent_when_an_operator_resumes() {
    let sale = switched_off();
    // A page that was opened earlier may still have the form.
    let visitor = sale.site.visitor("sale");
    visitor.join();
    leave_contact(&visitor, "fan@example.com");
    sale.site.admit("sale", 100);
    sale.until_listed(json!({ "type": "visitor.called", "state": "held", "nextAttemptAt": null }));
    assert_eq!(sale.receiver.kinds(), ["webhook.test"]);

    resume(&sale);
    assert_eq!(sale.receiver.until("visitor.called").data["contact"], "fan@example.com");
    sale.until_listed(json!({ "type": "webhook.test", "state": "delivered", "attempts": 2 }));
}

#[test]
fn resuming_twice_is_audited_once() {
    let sale = switched_off();
    resume(&sale);
    resume(&sale);
    until_off(&sale, false);
    let log = sale.site.admin("GET", "/audit", Value::Null).body;
    assert_eq!(log.matches("resumeDeliveries").count(), 1);
}

#[test]
fn a_test_a_retry_and_a_webhook_that_is_set_up_afresh_each_switch_it_on() {
    let ways: [fn(&Notifying); 3] = [
        |sale| drop(sale.send_test()),
        |sale| {
            let path = format!("/events/sale/deliveries/{}/retry", sale.receiver.all()[0].id);
            assert_eq!(sale.site.admin("POST", &path, Value::Null).status, 202);
        },
        |sale| {
            sale.site.patch("sale", json!({ "webhook": null }));
            sale.site.patch("sale", json!({ "webhook": Receiver::webhook() }));
        },
    ];
    for switch_on in ways {
        let sale = switched_off();
        switch_on(&sale);
        until_off(&sale, false);
    }
}

#[test]
fn a_reset_and_a_change_of_other_settings_leave_it_off() {
    let sale = switched_off();
    sale.site.patch("sale", json!({ "webhook": { "secret": Receiver::nth_secret(1) } }));
    sale.site.admin("POST", "/events/sale/reset", Value::Null).ok();
    sale.site.pass(MINUTE);
    until_off(&sale, true);
}

#[test]
fn a_new_url_gets_what_the_old_one_refused_even_if_the_410_comes_after_the_move() {
    const OLD: &str = "https://old.test/hook";
    for delay in [HOP, 10 * SECOND] {
        let sale = Notifying::start(json!({ "webhook": { "url": OLD } }));
        sale.site.world().serve_slowly(OLD, move |_: &Sent| (delay, Some(Reply::new(410, ""))));
        let id = sale.send_test();
        sale.site.pass(3 * SECOND);
        sale.site.patch("sale", json!({ "webhook": Receiver::webhook() }));
        sale.until_listed(json!({ "id": id, "state": "delivered", "attempts": 2 }));
        until_off(&sale, false);
    }
}
