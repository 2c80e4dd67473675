//! A turn counts from when its visitor was last heard.

use anteroom::engine::base::{MINUTE, Number, SECOND};
use anteroom::engine::protocol::{AdmitRequest, Batch, Outcome};
use serde_json::json;

use crate::support::ops;
use crate::support::sale::Sale;

/// Visitors 1 and 2 have checked in, and only 2 goes on polling.
fn after_the_first_has_left() -> Sale {
    let mut sale = Sale::new(json!({ "turnSeconds": 20, "lateSeconds": 60 }));
    sale.join(2);
    sale.poll_all([1, 2]);
    sale
}

#[test]
fn a_slot_waits_only_for_what_is_left_of_the_turn() {
    let mut sale = after_the_first_has_left();
    sale.play([2], 15 * SECOND);
    sale.admit(AdmitRequest::Count(1));
    assert!(sale.play([2], 5 * SECOND).is_empty());
    assert_eq!(sale.poll_all([2]), [2]);
}

#[test]
fn someone_who_left_a_turn_ago_costs_nothing_and_is_merely_late() {
    let mut sale = after_the_first_has_left();
    sale.play([2], 10 * MINUTE);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([2]), [2]);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([1]), [1]);
}

#[test]
fn a_turn_is_never_shorter_than_the_sleep_that_was_told() {
    let mut sale = Sale::new(json!({ "turnSeconds": 2, "poll": { "minMs": 20_000 } }));
    sale.join(2);
    let Outcome::CheckedIn { sleep, .. } = sale.poll(1) else { panic!("not checked in") };
    sale.admit(AdmitRequest::Count(1));
    assert!(sale.play([2], sleep.longest + 2 * SECOND).is_empty());
    assert_eq!(sale.poll_all([1]), [1]);
}

#[test]
fn a_late_visitor_who_leaves_again_has_a_new_late_window() {
    let mut sale = after_the_first_has_left();
    sale.admit(AdmitRequest::Count(1));
    sale.play([2], 70 * SECOND);
    sale.poll(1);
    sale.play([2], 70 * SECOND);
    assert!(matches!(sale.poll(1), Outcome::CheckedIn { .. }));
}

#[test]
fn orders_end_no_turn_while_visitors_cannot_get_through() {
    let mut sale = after_the_first_has_left();
    for _ in 0..10 {
        sale.admit(AdmitRequest::Available { count: 1, ttl: None });
        sale.pass(4 * SECOND);
    }
    sale.handle(&Batch { outage: 40 * SECOND, ..Batch::default() });
    assert_eq!(sale.poll_all([2, 1]), [1]);
}

#[test]
fn only_those_who_have_not_come_back_count_as_having_given_up() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "turnSeconds": 10 }));
    sale.join(81);
    sale.send([ops::push(sale.generation(), Number(1))]);
    sale.play([81], 20 * SECOND);
    assert_eq!((sale.stats().missed, sale.stats().gave_up), (80, 80));
    assert_eq!(sale.play(1..=77, 20 * SECOND).len(), 77);
    assert_eq!((sale.stats().missed, sale.stats().gave_up), (80, 3));
}

#[test]
fn slot_holders_who_come_back_together_do_not_use_up_a_slot_that_is_being_kept() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "burst": 3, "poll": { "minMs": 200 } }));
    sale.join(8);
    sale.poll_all(1..=8);
    (0..15).for_each(|_| drop((sale.pass(SECOND), sale.send([]))));
    sale.join(2);
    assert!(sale.poll_all([10]).contains(&10), "a slot is kept for visitor 9");
    sale.poll_all(1..=8);
    sale.send([]);
    let offered = sale.stats().offered;
    sale.poll(9);
    assert_eq!(sale.stats().offered, offered + 1);
}

#[test]
fn an_alarm_never_asks_to_ring_at_once() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "sessionSeconds": 2 }));
    sale.join(1);
    sale.poll(1);
    while let Some(at) = sale.alarm {
        sale.now = at;
        sale.ring();
        assert_ne!(sale.alarm, Some(at));
    }
    assert_eq!(sale.room.stats().active, 0);
}

#[test]
fn one_outage_after_another_gives_nobody_a_new_turn() {
    let mut sale = Sale::new(json!({ "turnSeconds": 90 }));
    sale.join(2);
    sale.poll_all([1, 2]);
    for _ in 0..3 {
        sale.handle(&Batch { outage: 2 * SECOND, ..Batch::default() });
        sale.play([2], 70 * SECOND);
    }
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([2]), [2]);
}
