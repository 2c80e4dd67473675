//! What a Notifier stores, and what is said to it.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::engine::notifier::{Notice, Notifier};
use anteroom::engine::protocol::AdmitRequest;
use serde_json::{Value, json};

use super::{assert_stable, stored_rows};
use crate::support::START;
use crate::support::object::Object;
use crate::support::webhooks::Webhooks;

/// | Visitor | Has a reminder that |
/// |---|---|
/// | 1 | Is over, and whose call is being retried |
/// | 3 | Has been sent, and waits for the turn to come |
/// | 900 | Waits for the turn to be soon |
/// | 901 | Has no place yet |
fn notifier_with_every_kind_of_row() -> Webhooks {
    let mut webhooks = Webhooks::new(json!({ "ratePerMinute": 1, "burst": 1, "maxActive": 5 }));
    webhooks.sale.join(1_000);
    webhooks.sale.patch(json!({ "webhook": { "turnSoonSeconds": 600 } }));
    for visitor in [1, 3, 900] {
        webhooks.remind(visitor, &format!("visitor-{visitor}@example.com"));
        webhooks.work();
        webhooks.work();
    }
    webhooks.sale.admit(AdmitRequest::Count(0));
    webhooks.sale.poll_all([2]);
    webhooks.sale.pass(20 * SECOND);
    webhooks.sale.send([]);
    webhooks.status = 500;
    webhooks.work();
    webhooks.remind(901, "visitor-901@example.com");
    webhooks
}

#[test]
fn a_stored_notifier_keeps_its_format_and_carries_on() {
    let built = notifier_with_every_kind_of_row();
    let notifier =
        Object::from_rows(stored_rows::<Notifier>("notifier", built.notifier.rows()), START);
    let mut webhooks = Webhooks { notifier, status: 204, received: Vec::new(), ..built };
    assert_eq!(webhooks.list()["reminders"], 4);

    webhooks.sale.patch(json!({ "ratePerMinute": 600, "maxActive": null }));
    webhooks.pass(10 * MINUTE);
    let is_call = |(_, body): &&(_, Value)| body["type"] == "visitor.called";
    let called =
        webhooks.received.iter().filter(is_call).map(|(_, it)| it["data"]["contact"].clone());
    let expected = [1, 3, 900, 901].map(|visitor| json!(format!("visitor-{visitor}@example.com")));
    assert_eq!(called.collect::<Vec<_>>(), expected);
}

#[test]
fn every_kind_of_notice_keeps_its_format() {
    let counts = json!({ "joined": 4, "admitted": 3, "missed": 2, "released": 1 });
    let notices = json!([
        { "openingSoon": { "opensAt": 1_000 } }, { "opened": { "at": 1_000 } },
        { "closed": { "at": 1_000 } }, { "stalled": { "since": 1_000 } }, { "dailySummary": counts },
        { "turnSoon": 1 }, { "called": 1 }, { "missed": 1 }, { "tidy": [1, 1_000] }, "test",
    ]);
    assert_stable::<Vec<Notice>>("notices", notices);
}
