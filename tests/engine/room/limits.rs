//! The cap and the rate hold through pauses, odd alarms and changes of settings.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::json;

use crate::support::sale::Sale;

/// One a second with a burst of 5, and the first five of 100 are in.
fn busy_sale() -> Sale {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "burst": 5, "sessionSeconds": 3_600 }));
    sale.join(100);
    assert_eq!(sale.poll_all(1..=100), [1, 2, 3, 4, 5]);
    sale
}

/// How many more get in, however often they ask within one instant.
fn rush(sale: &mut Sale) -> usize {
    (0..3).map(|_| sale.poll_all(6..=100).len()).max().unwrap()
}

#[test]
fn a_pause_admits_nobody_and_banks_only_the_burst() {
    let mut sale = busy_sale();
    sale.patch(json!({ "state": "paused" }));
    assert!(sale.play(6..=100, 10 * MINUTE).is_empty());
    sale.patch(json!({ "state": "open" }));
    assert_eq!(rush(&mut sale), 5);
}

#[test]
fn an_alarm_that_is_late_and_rings_twice_banks_only_the_burst() {
    let mut sale = busy_sale();
    sale.now = sale.now + 10 * MINUTE;
    sale.ring();
    sale.ring();
    assert_eq!(rush(&mut sale), 5);
}

#[test]
fn a_restart_does_not_refill_the_burst() {
    let mut sale = busy_sale();
    sale.crash_for(0);
    assert_eq!(rush(&mut sale), 0);
}

#[test]
fn lowering_the_cap_ends_no_session_and_admits_nobody_until_there_is_room() {
    let mut sale = busy_sale();
    sale.patch(json!({ "maxActive": 2 }));
    assert_eq!(sale.play(1..=100, 10 * SECOND), [1, 2, 3, 4, 5]);

    (1..=3).for_each(|visitor| sale.leave(visitor));
    assert!(sale.play(6..=100, 10 * SECOND).is_empty());
    sale.leave(4);
    assert_eq!(sale.play(6..=100, 10 * SECOND), [6]);
}
