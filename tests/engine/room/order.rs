//! People who left hold nobody up, and people who come back keep their place.

use anteroom::engine::base::{MINUTE, Place, SECOND, Timestamp};
use anteroom::engine::protocol::{AdmitRequest, Outcome};
use serde_json::json;

use crate::support::START;
use crate::support::sale::Sale;

#[test]
fn closed_tabs_do_not_keep_those_behind_them_out_of_a_full_room() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "maxActive": 10 }));
    sale.join(30);
    assert_eq!(sale.play((1..=10).chain(21..=30), 30 * SECOND), Vec::from_iter(1..=10));

    (1..=10).for_each(|visitor| sale.leave(visitor));
    assert_eq!(sale.play(21..=30, 30 * SECOND), Vec::from_iter(21..=30));
}

#[test]
fn a_late_visitor_goes_first() {
    let mut sale = Sale::new(json!({}));
    sale.join(4);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play(2..=4, 30 * SECOND), [2]);

    sale.poll(1);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([3, 4, 1]), [1]);
}

#[test]
fn a_hundred_who_return_at_once_go_first_within_the_rate_and_the_cap() {
    let settings =
        json!({ "ratePerMinute": 300, "burst": 5, "maxActive": 30, "sessionSeconds": 10 });
    let mut sale = Sale::new(settings);
    sale.join(1_000);
    let mut inside = sale.play(101..=1_000, MINUTE);
    assert!(!inside.is_empty(), "the door has passed the first hundred");
    let had_slots = sale.stats().offered as usize;

    let already_in = inside.len();
    for second in 0..60 {
        let waiting: Vec<_> = (1..=1_000).filter(|visitor| !inside.contains(visitor)).collect();
        inside.extend(sale.play(waiting, SECOND));
        assert!(inside.len() - already_in <= 5 + 5 * second);
        assert!(sale.stats().active <= 30);
    }
    let next_in = &inside[already_in..][..100 + had_slots];
    assert!((1..=100).all(|visitor| next_in.contains(&visitor)));
}

#[test]
fn a_tab_that_polls_once_a_minute_gets_into_a_full_room_while_the_rate_doubles() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "maxActive": 5, "sessionSeconds": 10 }));
    let hidden = 40;
    let others = || (1..=300).filter(|visitor| *visitor != hidden);
    sale.join(300);
    sale.play(others(), MINUTE);
    assert!(sale.poll_all([hidden]).is_empty());

    sale.patch(json!({ "ratePerMinute": 120 }));
    let gets_in = (0..3).any(|_| {
        sale.play(others(), MINUTE);
        sale.poll_all([hidden]) == [hidden]
    });
    assert!(gets_in);
    assert!(sale.stats().waiting > 100);
}

#[test]
fn the_pre_queue_goes_in_before_someone_who_comes_after_the_opening_even_across_a_restart() {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 600, "opensAt": Timestamp(START + 10 * SECOND) }));
    sale.join(3);
    sale.pass(10 * SECOND);
    sale.join(1);
    assert_eq!(sale.poll_all([4, 3]), [3]);
    sale.crash_for(0);
    assert_eq!(sale.poll_all([4, 1, 2]), [1, 2]);
    assert_eq!(sale.poll_all([4]), [4]);

    // From then on, a later place goes first if there are slots for both.
    sale.join(2);
    assert_eq!(sale.poll_all([6]), [6]);
}

#[test]
fn someone_who_has_just_been_called_keeps_their_turn_through_a_sleep_from_an_old_snapshot() {
    let settings = json!({ "ratePerMinute": 1, "turnSeconds": 10, "lateSeconds": 10 });
    let mut sale = Sale::new(settings);
    sale.join(200);
    sale.play(1..=60, 2 * MINUTE);
    let old_sleep = sale.send([]).snapshot.timetable.sleep(Place(180)).longest;
    assert!(old_sleep > 30 * SECOND);

    sale.patch(json!({ "ratePerMinute": 6_000 }));
    sale.send([]);
    assert!(matches!(sale.poll(180), Outcome::CheckedIn { .. }));
    sale.play(1..=179, old_sleep);
    assert_eq!(sale.poll_all([180]), [180]);
}
