//! What the Notifier sends, when, and what it does about a receiver that fails.

use anteroom::engine::base::{DAY, HOUR, MINUTE, Number, SECOND, Timestamp};
use anteroom::engine::notifier::next_wave_at;
use anteroom::engine::protocol::{Contact, ContactAction, MemberAction};
use anteroom::engine::settings::Change;
use serde_json::json;

use crate::support::START;
use crate::support::webhooks::Webhooks;

const NOTHING: [&str; 0] = [];

fn with_a_test_queued(status: u16) -> Webhooks {
    let mut webhooks = Webhooks { status, ..Webhooks::new(json!({})) };
    webhooks.run(|it, _, now| Ok(it.send_test(now)));
    webhooks
}

/// Visitor 3 of 3 has a reminder, and has been told that their turn is soon.
fn with_a_reminder() -> Webhooks {
    let mut webhooks = Webhooks::new(
        json!({ "ratePerMinute": 1, "burst": 1, "webhook": { "turnSoonSeconds": 600, "missedSeconds": 10 } }),
    );
    webhooks.sale.join(3);
    webhooks.remind(3, "fan@example.com");
    assert_eq!(webhooks.pass(SECOND), ["visitor.turn_soon"]);
    webhooks
}

#[test]
fn an_opening_and_a_closing_are_announced_once_each_and_then_it_sleeps_for_good() {
    let (opens_at, closes_at) = (Timestamp(START + HOUR), Timestamp(START + 2 * HOUR));
    let mut webhooks = Webhooks::new(
        json!({ "opensAt": opens_at, "closesAt": closes_at, "webhook": { "openingSoonSeconds": 600 } }),
    );
    assert_eq!(webhooks.pass(50 * MINUTE - SECOND), NOTHING);
    assert_eq!(webhooks.pass(SECOND), ["event.opening_soon"]);
    webhooks.notifier.restart();
    assert_eq!(webhooks.pass(DAY), ["event.opened", "event.closed"]);
    assert_eq!(webhooks.notifier.alarm, None);
}

#[test]
fn a_notice_that_is_no_longer_true_is_not_retried() {
    let mut webhooks =
        Webhooks { status: 500, ..Webhooks::new(json!({ "opensAt": Timestamp(START + MINUTE) })) };
    assert_eq!(webhooks.pass(0), ["event.opening_soon"]);
    webhooks.sale.patch(json!({ "opensAt": Timestamp(START + 30 * DAY) }));
    assert_eq!(webhooks.pass(HOUR), NOTHING);
    assert_eq!(webhooks.list()["deliveries"][0]["state"], "stale");
}

#[test]
fn a_failed_delivery_is_retried_ever_less_often_under_one_id_and_given_up_after_a_day() {
    let mut webhooks = with_a_test_queued(500);
    assert_eq!(webhooks.pass(MINUTE).len(), 5);
    assert!((11..=17).contains(&webhooks.pass(HOUR).len()));
    webhooks.pass(DAY);
    assert_eq!(webhooks.pass(DAY), NOTHING);
    assert_eq!(webhooks.list()["deliveries"][0]["state"], "failed");
    assert!(webhooks.received.iter().all(|(id, _)| *id == webhooks.received[0].0));
}

#[test]
fn a_receiver_can_put_a_retry_off() {
    let mut webhooks = Webhooks { retry_after: Some("120"), ..with_a_test_queued(429) };
    assert_eq!(webhooks.pass(119 * SECOND), ["webhook.test"]);
    assert_eq!(webhooks.pass(3 * SECOND), ["webhook.test"]);
}

#[test]
fn a_delivery_that_was_given_up_is_sent_again_only_by_an_operator() {
    let mut webhooks = with_a_test_queued(500);
    webhooks.pass(2 * DAY);
    let id = webhooks.received[0].0.clone();
    webhooks.status = 204;
    assert_eq!(webhooks.pass(HOUR), NOTHING);
    webhooks.run(|it, table, now| it.retry(&id, table, now));
    assert_eq!(webhooks.pass(HOUR), ["webhook.test"]);
    assert_eq!(webhooks.list()["deliveries"][0]["state"], "delivered");
}

#[test]
fn after_a_410_nothing_is_sent_and_it_sleeps_until_an_operator_resumes() {
    let mut webhooks = with_a_test_queued(410);
    assert_eq!(webhooks.pass(HOUR), ["webhook.test"]);
    webhooks.status = 204;
    webhooks.notifier.restart();
    webhooks.sale.patch(json!({ "state": "closed" }));
    assert_eq!(webhooks.pass(30 * DAY), NOTHING);
    assert_eq!(webhooks.notifier.alarm, None);

    webhooks.run(|it, _, now| Ok(it.resume(now)));
    assert_eq!(webhooks.pass(SECOND), ["webhook.test", "event.closed"]);
    assert_eq!(webhooks.received[0].0, webhooks.received[1].0);
}

#[test]
fn a_crowds_reminders_are_held_and_those_that_are_still_true_are_sent_once() {
    let mut webhooks = Webhooks::new(
        json!({ "ratePerMinute": 1, "burst": 1, "webhook": { "turnSoonSeconds": 600_000 } }),
    );
    webhooks.status = 410;
    webhooks.run(|it, _, now| Ok(it.send_test(now)));
    webhooks.pass(SECOND);
    webhooks.sale.join(501);
    webhooks.ask((2..=501).map(|visitor| (visitor, set("fan@example.com"))));
    assert_eq!(webhooks.pass(5 * SECOND), NOTHING);

    webhooks.remind(2, "");
    webhooks.status = 204;
    webhooks.run(|it, _, now| Ok(it.resume(now)));
    let sent = webhooks.pass(10 * SECOND);
    assert_eq!(sent.iter().filter(|kind| *kind == "visitor.turn_soon").count(), 499);
}

#[test]
fn a_contact_is_deleted_in_time_while_the_webhook_is_off() {
    let mut webhooks = with_a_reminder();
    webhooks.status = 410;
    webhooks.sale.patch(json!({ "ratePerMinute": 600, "burst": 10 }));
    assert_eq!(webhooks.pass(HOUR), ["visitor.called"]);
    assert!(!json!(webhooks.notifier.rows()).to_string().contains("fan@"));

    webhooks.run(|it, _, now| Ok(it.resume(now)));
    assert!(webhooks.pass(MINUTE).iter().all(|kind| !kind.starts_with("visitor.")));
}

#[test]
fn a_visitor_who_stays_away_is_told_of_their_turn_and_that_they_missed_it() {
    let mut webhooks = with_a_reminder();
    webhooks.sale.patch(json!({ "ratePerMinute": 600, "burst": 10 }));
    assert_eq!(webhooks.pass(5 * MINUTE), ["visitor.called", "visitor.missed"]);
    assert!(webhooks.received.iter().all(|(_, it)| it["data"]["contact"] == "fan@example.com"));
}

#[test]
fn a_visitor_who_gets_in_is_told_no_more_and_their_contact_is_deleted() {
    let mut webhooks = with_a_reminder();
    webhooks.sale.patch(json!({ "ratePerMinute": 600, "burst": 10 }));
    assert_eq!(webhooks.sale.play([1, 2, 3], 3 * SECOND), [1, 2, 3]);
    assert_eq!(webhooks.pass(5 * MINUTE), NOTHING);
    assert!(!json!(webhooks.notifier.rows()).to_string().contains("fan@"));
}

#[test]
fn a_withdrawn_contact_and_one_from_before_a_reset_are_told_nothing() {
    let endings: [fn(&mut Webhooks); 2] =
        [|it| it.remind(3, ""), |it| it.sale.change(Change::Reset)];
    for end in endings {
        let mut webhooks = with_a_reminder();
        end(&mut webhooks);
        webhooks.sale.patch(json!({ "ratePerMinute": 600, "burst": 10 }));
        assert_eq!(webhooks.pass(5 * MINUTE), NOTHING);
        assert_eq!(webhooks.list()["reminders"], 0);
    }
}

#[test]
fn a_look_reads_no_reminder_that_is_not_due() {
    let mut webhooks = Webhooks::new(json!({}));
    webhooks.sale.join(1_000);
    (500..1_000).for_each(|visitor| webhooks.remind(visitor, "fan@example.com"));
    webhooks.pass(SECOND);
    webhooks.notifier.table.rows_read.set(0);
    webhooks.work();
    assert_eq!(webhooks.notifier.table.rows_read.get(), 0);
}

#[test]
fn an_alarm_sends_six_waves_at_most_and_stops_when_a_look_is_overdue() {
    let next = |sent, now| next_wave_at(sent, START, START + MINUTE, now);
    assert_eq!(next(5, START), Some(START + 40));
    assert_eq!((next(6, START), next(1, START + MINUTE + SECOND)), (None, None));
}

#[test]
fn a_corrected_contact_is_told_too_but_one_ticket_cannot_write_to_everyone() {
    let mut webhooks = with_a_reminder();
    let mut sent_after = |contact: &str| {
        webhooks.remind(3, contact);
        webhooks.pass(SECOND).len()
    };
    let contacts =
        ["fan@example.com", "a@example.com", "", "b@example.com", "c@example.com", "d@example.com"];
    assert_eq!(contacts.map(&mut sent_after), [0, 1, 0, 1, 1, 0]);
}

#[test]
fn a_contact_that_is_carried_over_is_told_about_the_new_ticket_alone() {
    let mut webhooks = with_a_reminder();
    for _ in 0..2 {
        webhooks.ask([(2, ContactAction::TakeFrom(Number(3)))]);
    }
    assert_eq!(webhooks.pass(SECOND), ["visitor.turn_soon"]);
    let data = &webhooks.received.last().unwrap().1["data"];
    assert_eq!((&data["contact"], &data["position"]), (&json!("fan@example.com"), &json!(2)));
    assert_eq!(webhooks.list()["reminders"], 1);
}

fn set(contact: &str) -> ContactAction {
    ContactAction::Set(Contact::new(contact).unwrap())
}

#[test]
fn a_batch_of_requests_has_the_same_effect_as_each_by_itself() {
    let requests = || {
        let corrections = ["a:1", "a:2", "", "a:3", "a:4", "a:5"].map(|contact| (1, set(contact)));
        corrections.into_iter().chain([
            (2, ContactAction::Read),
            (2, ContactAction::TakeFrom(Number(1))),
            (1, ContactAction::Read),
            (3, set("")),
        ])
    };
    let [mut together, mut apart] = [(); 2].map(|()| Webhooks::new(json!({})));
    let answers = together.ask(requests());
    assert_eq!(answers, json!(["a:1", "a:2", "", "a:3", "a:4", "a:5", "", "a:5", "", ""]));
    let one_by_one = requests().map(|request| apart.ask([request])[0].take());
    assert_eq!(answers, json!(Vec::from_iter(one_by_one)));
    assert_eq!(together.notifier.rows(), apart.notifier.rows());
    assert_eq!(together.list()["reminders"], 1);
}

#[test]
fn a_voided_ticket_is_looked_at_once_however_many_are_voided_after_it() {
    let mut webhooks = Webhooks::new(
        json!({ "drawAt": Timestamp(START + DAY), "order": "draw", "opensAt": Timestamp(START + DAY) }),
    );
    let member = |visitor: u32| format!("member-{visitor}");
    for visitor in 1..=500 {
        webhooks.sale.join_as(&member(visitor));
    }
    webhooks.ask((1..=500).map(|visitor| (visitor, set("fan@example.com"))));
    for visitor in 1..=450 {
        webhooks.sale.manage(&member(visitor), MemberAction::Block);
    }
    webhooks.pass(SECOND);
    assert_eq!(webhooks.list()["reminders"], 50);

    // If a look read the first ticket's contact again, it would delete this one.
    webhooks.remind(1, "late@example.com");
    webhooks.notifier.restart();
    webhooks.sale.manage(&member(451), MemberAction::Block);
    webhooks.notifier.table.rows_read.set(0);
    webhooks.work();
    assert!(webhooks.notifier.table.rows_read.get() <= 3);
    assert_eq!(webhooks.list()["reminders"], 50);
}

#[test]
fn what_the_room_tells_the_notifier_does_not_grow_with_the_settings() {
    let length = |settings| json!(Webhooks::new(settings).sale.inspect(&[])).to_string().len();
    assert_eq!(length(json!({ "message": "x".repeat(2_000) })), length(json!({})));
}
