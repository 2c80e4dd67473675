//! What an operator hears about the event itself.

use anteroom::engine::base::{SECOND, Timestamp};
use serde_json::{Value, json};

use crate::host::START;
use crate::steps::notifying::{A_QUIET_WHILE, Notifying};
use crate::steps::receiver::Manner;
use crate::steps::{in_seconds, instant, pass_a_second_beyond};

fn after_start(seconds: u64) -> Timestamp {
    Timestamp(START + seconds * SECOND)
}

#[test]
fn a_schedule_is_announced_in_order_each_part_once_and_never_early() {
    let (opens_at, closes_at) = (after_start(7), after_start(10));
    let Notifying { receiver, .. } = Notifying::start(
        json!({ "opensAt": opens_at, "closesAt": closes_at, "webhook": { "openingSoonSeconds": 3 } }),
    );

    receiver.until("event.closed");
    assert_eq!(receiver.kinds(), ["event.opening_soon", "event.opened", "event.closed"]);
    let [soon, opened, closed] = receiver.all().try_into().unwrap();
    assert_eq!(instant(&soon.data["opensAt"]), opens_at.0);
    assert_eq!(opened.data, json!({ "event": "sale" }));
    assert_eq!(closed.data, json!({ "event": "sale", "reason": "ended" }));
    assert!(soon.at >= opens_at.0.earlier_by(3 * SECOND));
    assert!(opened.at >= opens_at.0);
    assert!(closed.at >= closes_at.0);
}

#[test]
fn moving_an_opening_moves_its_notices() {
    let opens_at = after_start(7);
    let Notifying { site, receiver } =
        Notifying::start(json!({ "opensAt": opens_at, "webhook": { "openingSoonSeconds": 2 } }));
    site.patch("sale", json!({ "opensAt": in_seconds(&site, 3_600) }));
    pass_a_second_beyond(&site, opens_at);
    assert!(receiver.all().is_empty());

    site.patch("sale", json!({ "opensAt": in_seconds(&site, 3) }));
    receiver.until("event.opened");
    assert_eq!(receiver.kinds(), ["event.opening_soon", "event.opened"]);
}

#[test]
fn a_notice_of_an_opening_that_has_moved_is_not_retried() {
    let sale = Notifying::start(json!({ "opensAt": after_start(3_600) }));
    sale.receiver.behave(Manner::Defers(503, "4".into()));
    sale.site.patch("sale", json!({ "opensAt": in_seconds(&sale.site, 300) }));
    let id = sale.receiver.until("event.opening_soon").id;

    sale.site.patch("sale", json!({ "opensAt": in_seconds(&sale.site, 3_600) }));
    sale.until_listed(json!({ "id": id, "state": "stale" }));
    assert_eq!(sale.receiver.all().len(), 1);
}

#[test]
fn a_deleted_event_sends_nothing_more() {
    let opens_at = after_start(8);
    let Notifying { site, receiver } = Notifying::start(json!({ "opensAt": opens_at }));
    receiver.until("event.opening_soon");
    site.admin("DELETE", "/events/sale", Value::Null);

    pass_a_second_beyond(&site, opens_at);
    assert_eq!(receiver.kinds(), ["event.opening_soon"]);
}

#[test]
fn each_stall_is_reported_once() {
    let Notifying { site, receiver } =
        Notifying::start(json!({ "webhook": { "stalledSeconds": 2 } }));
    let waiters = site.queue("sale", 3);

    let stall = receiver.until("event.stalled");
    assert_eq!(stall.data["waiting"], 3);
    assert!(stall.at - instant(&stall.data["since"]) >= 2 * SECOND);
    site.pass(A_QUIET_WHILE);
    assert_eq!(receiver.all().len(), 1);

    // The silent ones may be passed over, so new visitors make the second stall.
    site.admit("sale", 1);
    site.run(waiters[0].until_admitted());
    site.queue("sale", 3);
    assert_ne!(receiver.until_nth("event.stalled", 2).id, stall.id);
}

#[test]
fn a_paused_event_is_not_stalled() {
    let Notifying { site, receiver } =
        Notifying::start(json!({ "state": "paused", "webhook": { "stalledSeconds": 1 } }));
    site.queue("sale", 1);
    site.pass(A_QUIET_WHILE);
    assert!(receiver.all().is_empty());

    site.patch("sale", json!({ "state": "open" }));
    receiver.until("event.stalled");
}

#[test]
fn a_day_with_traffic_is_summarised_and_a_day_without_is_not() {
    let time_of_day = &after_start(10).to_string()[11..19];
    let settings = json!({ "ratePerMinute": 600, "webhook": { "summaryTime": time_of_day } });
    let [busy, quiet] = [settings.clone(), settings].map(Notifying::start);
    let [leaver, _] = [(); 2].map(|()| busy.site.visitor("sale").enter());
    busy.site.run(leaver.leave());

    assert_eq!(
        busy.receiver.until("event.daily_summary").data,
        json!({ "event": "sale", "joined": 2, "admitted": 2, "missed": 0, "released": 1 })
    );
    busy.site.pass(A_QUIET_WHILE);
    quiet.site.pass(busy.site.now() - quiet.site.now());
    assert_eq!(busy.receiver.kinds(), ["event.daily_summary"]);
    assert!(quiet.receiver.all().is_empty());
}
