//! How a message reaches a receiver that is slow, down or wrong, and what an operator sees of it.

use anteroom::engine::base::SECOND;
use chrono::DateTime;
use serde_json::json;

use crate::host::{Sent, Visitor};
use crate::steps::assert_problem;
use crate::steps::notifying::{A_QUIET_WHILE, Notifying};
use crate::steps::receiver::{Manner, Receiver};

#[test]
fn retries_keep_their_id_start_within_seconds_and_back_off() {
    let sale = Notifying::start(json!({}));
    sale.receiver.behave(Manner::Refuses(500));
    let id = sale.send_test();
    sale.receiver.until_nth("webhook.test", 2);
    sale.receiver.behave(Manner::Accepts);

    sale.until_listed(
        json!({ "id": id, "state": "delivered", "attempts": 3, "lastStatus": 204, "lastError": null }),
    );
    let [first, second, third] = sale.receiver.all().try_into().unwrap();
    assert_eq!([&first.id, &second.id, &third.id], [&id; 3]);
    assert!((1_500..6_000).contains(&(second.at - first.at)));
    assert!(third.at - second.at >= 3 * SECOND);
}

#[test]
fn retry_after_is_honoured_as_seconds() {
    let sale = Notifying::start(json!({}));
    sale.receiver.behave(Manner::Defers(429, "5".into()));
    sale.send_test();
    let second = sale.receiver.until_nth("webhook.test", 2);
    assert!(second.at - sale.receiver.all()[0].at >= 5 * SECOND);
}

#[test]
fn retry_after_is_honoured_as_a_date() {
    let sale = Notifying::start(json!({}));
    let seconds = sale.site.now().unix() + 7;
    let date = DateTime::from_timestamp(seconds as i64, 0).unwrap().format("%a, %d %b %Y %T GMT");
    sale.receiver.behave(Manner::Defers(429, date.to_string()));
    sale.send_test();
    let second = sale.receiver.until_nth("webhook.test", 2);
    assert!(second.at - sale.receiver.all()[0].at >= 5 * SECOND);
    assert!(second.at.unix() >= seconds);
}

#[test]
fn a_receiver_has_twenty_seconds_to_answer() {
    for (time, error) in [(19, json!(null)), (21, json!("the receiver did not answer in time"))] {
        let sale = Notifying::start(json!({}));
        sale.receiver.behave(Manner::Takes(time * SECOND));
        sale.send_test();
        sale.until_listed(json!({ "attempts": 1, "lastError": error }));
        assert_eq!(sale.receiver.all().len(), 1);
    }
}

#[test]
fn a_receiver_that_hangs_gets_six_requests_at_most_and_holds_up_no_visitor() {
    let sale = Notifying::start(json!({}));
    sale.receiver.behave(Manner::Hangs);
    let mut visitors =
        Vec::from_iter((0..8).map(|index| sale.subscribe(&format!("member:{index}"))));
    sale.site.admit("sale", 9);
    let id = sale.receiver.until("visitor.called").id;

    visitors.push(sale.subscribe("member:late"));
    sale.site.together(visitors.iter().map(Visitor::until_admitted));
    sale.until_listed(json!({ "id": id, "attempts": 0 }));
    assert!(sale.receiver.all().len() <= 6);
    sale.until_listed(json!({ "id": id, "lastError": "the receiver did not answer in time" }));
}

#[test]
fn a_receiver_that_was_down_gets_what_is_still_true_and_nothing_else() {
    let sale = Notifying::start(json!({}));
    let [comes, _] =
        ["comes@example.com", "away@example.com"].map(|contact| sale.subscribe(contact));
    sale.receiver.behave(Manner::IsDown);
    sale.site.admit("sale", 2);
    sale.receiver.until_nth("visitor.called", 2);
    sale.site.run(comes.until_admitted());
    sale.until_listed(json!({ "state": "stale" }));

    sale.receiver.messages.take();
    sale.receiver.behave(Manner::Accepts);
    sale.until_listed(json!({ "state": "delivered" }));
    sale.site.pass(A_QUIET_WHILE);
    assert_eq!(sale.receiver.kinds(), ["visitor.called"]);
    assert_eq!(sale.receiver.all()[0].data["contact"], "away@example.com");
}

#[test]
fn a_reader_sees_deliveries_without_contacts_or_the_secret_and_sends_none() {
    const READ_TOKEN: &str = "not-a-real-read-token-not-a-real-one";
    let sale = Notifying::start(json!({}));
    sale.site.world().variables.borrow_mut().insert("READ_TOKEN".into(), READ_TOKEN.into());
    sale.site.world().restart("edge");
    sale.subscribe("private@example.com");
    sale.site.admit("sale", 1);
    sale.until_listed(json!({ "type": "visitor.called", "state": "delivered" }));

    let as_reader = |method, path| sale.site.send(Sent::admin(method, path).bearer(READ_TOKEN));
    for path in ["/events/sale", "/events/sale/deliveries"] {
        let text = as_reader("GET", path).ok().to_string();
        assert!(!text.contains("private@") && !text.contains(&Receiver::secret()), "{text}");
    }
    assert_problem(&as_reader("POST", "/events/sale/deliveries/test"), 403, "forbidden");
}
