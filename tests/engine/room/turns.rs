//! Turns and late windows run out, but only while the event is open and can be reached.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::engine::protocol::{AdmitRequest, Batch, Expiry, Outcome};
use serde_json::json;

use crate::support::sale::Sale;

type Interruption = fn(&mut Sale);

/// Each takes ten minutes.
const INTERRUPTIONS: [(&str, Interruption); 3] =
    [("pause", pause), ("crash", |sale| sale.crash_for(10 * MINUTE)), ("cut off", cut_off)];

fn pause(sale: &mut Sale) {
    sale.patch(json!({ "state": "paused" }));
    sale.pass(10 * MINUTE);
    sale.patch(json!({ "state": "open" }));
}

/// The Room hears nothing, not even its alarm, until a relay gets through and says so.
fn cut_off(sale: &mut Sale) {
    sale.now = sale.now + 10 * MINUTE;
    sale.handle(&Batch { outage: 10 * MINUTE, ..Batch::default() });
}

/// Visitor 1 has been given the only slot, and does not know yet.
fn with_a_slot_waiting() -> Sale {
    let mut sale = Sale::new(json!({ "turnSeconds": 20, "lateSeconds": 60 }));
    sale.join(2);
    sale.poll_all([1, 2]);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.stats().offered, 1);
    sale
}

/// Visitor 1 never came, and visitor 2 went in instead.
fn with_one_passed_over() -> Sale {
    let mut sale = Sale::new(json!({ "lateSeconds": 60 }));
    sale.join(2);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play([2], 30 * SECOND), [2]);
    sale
}

#[test]
fn a_slot_that_is_not_collected_goes_to_the_next_visitor() {
    let mut sale = with_a_slot_waiting();
    assert!(sale.play([2], 20 * SECOND).is_empty());
    assert_eq!(sale.play([2], 2 * SECOND), [2]);
}

#[test]
fn a_visitor_who_stays_away_past_the_late_window_is_expired() {
    for mut sale in [with_a_slot_waiting(), with_one_passed_over()] {
        sale.play([2], 90 * SECOND);
        assert_eq!(sale.poll(1), Outcome::Expired(Expiry::Late));
    }
}

#[test]
fn a_turn_stands_still_through_a_pause_or_an_outage() {
    for (name, interrupt) in INTERRUPTIONS {
        let mut sale = with_a_slot_waiting();
        interrupt(&mut sale);
        assert!(sale.play([2], 10 * SECOND).is_empty(), "{name}");
        assert_eq!(sale.poll_all([1]), [1], "{name}");
    }
}

#[test]
fn the_late_window_stands_still_through_a_pause_or_an_outage() {
    for (name, interrupt) in INTERRUPTIONS {
        let mut sale = with_one_passed_over();
        interrupt(&mut sale);
        sale.pass(20 * SECOND);
        sale.admit(AdmitRequest::Count(1));
        assert_eq!(sale.poll_all([1]), [1], "{name}");
    }
}

#[test]
fn an_outage_counts_even_if_a_flaky_connection_has_just_reported_one() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "lateSeconds": 10 }));
    sale.handle(&Batch { outage: 3 * SECOND, ..Batch::default() });
    sale.pass(40 * SECOND);
    sale.handle(&Batch { outage: 20 * SECOND, ..Batch::default() });
    sale.join(2);

    // Visitor 1's data centre has yet to learn that the outage is over, and tells them to wait.
    sale.play([2], 20 * SECOND);
    sale.send([]);
    assert_eq!((sale.poll_all([1]), sale.stats().missed), (vec![1], 0));
}

#[test]
fn those_who_keep_asking_while_an_event_is_closed_keep_their_order_when_it_reopens() {
    let mut sale = Sale::new(json!({ "turnSeconds": 10 }));
    sale.join(3);
    sale.patch(json!({ "stock": 0 }));
    for _ in 0..40 {
        sale.pass(5 * SECOND);
        sale.poll_all(1..=3);
    }
    sale.patch(json!({ "stock": 1 }));
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([3]), [0; 0]);
    assert_eq!(sale.poll_all([1]), [1]);
    assert_eq!(sale.stats().missed, 0);
}
