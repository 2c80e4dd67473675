//! An ETA is steady, is never 0 while the door is stalled, and is unknown when nothing lets anyone in.

use anteroom::engine::base::{HOUR, MINUTE, Millis, SECOND};
use anteroom::engine::protocol::{AdmitRequest, Outcome, Vacancies};
use serde_json::json;

use crate::support::sale::Sale;

fn eta(sale: &mut Sale, visitor: u32) -> Option<Millis> {
    match sale.poll(visitor) {
        Outcome::CheckedIn { eta, .. } => eta,
        other => panic!("{other:?}"),
    }
}

#[test]
fn it_does_not_drop_for_whoever_happens_to_check_in_first() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 1, "burst": 1 }));
    sale.join(20);
    let at_joining = sale.send([]).snapshot.eta(20).unwrap();
    sale.pass(SECOND);
    let alone = eta(&mut sale, 20).unwrap();
    sale.poll_all(1..20);
    for eta in [alone, eta(&mut sale, 20).unwrap()] {
        assert!(eta.abs_diff(at_joining) <= 62 * SECOND, "{eta} after {at_joining}");
    }
}

#[test]
fn while_no_shows_stall_the_door_it_is_no_shorter_than_the_stall() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60_000, "burst": 5 }));
    sale.join(7);
    let told = eta(&mut sale, 7).unwrap();
    assert_eq!(sale.play([7], told + 2 * SECOND), [7]);
    assert!(told >= 3 * SECOND, "{told}");
}

#[test]
fn with_no_rate_it_is_unknown_beyond_a_single_order() {
    let mut sale = Sale::new(json!({ "maxActive": 5 }));
    sale.join(20);
    sale.admit(AdmitRequest::Count(10));
    assert_eq!(sale.play(1..=20, 2 * SECOND).len(), 5);
    assert!(eta(&mut sale, 10).is_some());
    assert_eq!((eta(&mut sale, 11), sale.send([]).snapshot.eta(6)), (None, None));
}

#[test]
fn it_follows_regular_orders_until_they_stop() {
    let mut sale = Sale::new(json!({}));
    sale.join(20);
    for first in [1, 3, 5] {
        sale.admit(AdmitRequest::Count(2));
        sale.play(first..=20, 30 * SECOND);
    }
    assert_eq!(eta(&mut sale, 10), Some(MINUTE));
    sale.play(7..=20, 70 * SECOND);
    assert_eq!(eta(&mut sale, 10), None);
}

#[test]
fn a_trial_order_long_ago_and_orders_for_nobody_do_not_distort_it() {
    let mut sale = Sale::new(json!({ "lateSeconds": 7_200 }));
    sale.join(20);
    let order = |count| AdmitRequest::Available { count, ttl: None };
    for (first, gap) in [(1, HOUR), (3, 30 * SECOND), (5, 30 * SECOND), (7, 30 * SECOND)] {
        sale.admit(order(2));
        sale.play(first..=20, gap);
    }
    assert_eq!(eta(&mut sale, 12), Some(MINUTE));
    for _ in 0..7 {
        sale.admit(order(0));
        sale.play(9..=20, 10 * SECOND);
    }
    assert_eq!(eta(&mut sale, 12), None);
}

#[test]
fn it_leaves_out_a_block_of_no_shows_once_many_behind_it_have_waited_for_it() {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 600, "burst": 1, "poll": { "minMs": 20_000 } }));
    sale.join(2_100);
    sale.poll_all(2_001..=2_035);
    let at_first = sale.send([]).snapshot.eta(2_100).unwrap();
    assert!(at_first > 3 * MINUTE, "early polls are no evidence: {at_first}");

    sale.pass(3 * SECOND);
    sale.send([]);
    sale.pass(3 * SECOND);
    let (far_back, at_front) = (sale.send([]).snapshot.eta(2_100), eta(&mut sale, 2_010));
    for told in [far_back.unwrap(), at_front.unwrap()] {
        assert!((10 * SECOND..90 * SECOND).contains(&told), "{told}");
    }
}

#[test]
fn it_counts_only_the_claimed_ranks_and_everyone_behind_them() {
    let vacancies = Vacancies { ranks: 1_000, unclaimed: 900, ..Vacancies::default() };
    for (places, tickets) in [(0, 0.0), (500, 50.0), (1_000, 100.0), (1_050, 150.0)] {
        assert_eq!(vacancies.tickets_in(places), tickets);
        assert_eq!(vacancies.places_for(tickets), places);
    }
}
