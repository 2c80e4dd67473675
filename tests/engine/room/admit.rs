//! `admit` lets people in on top of the rate and under the cap.

use anteroom::engine::base::{Code, SECOND};
use anteroom::engine::protocol::AdmitRequest::{Available, Count};
use anteroom::engine::protocol::Operation;
use serde_json::{Value, json};

use crate::support::sale::Sale;

fn ten_waiting(settings: Value) -> Sale {
    let mut sale = Sale::new(settings);
    sale.join(10);
    sale.poll_all(1..=10);
    sale
}

#[test]
fn counts_add_up() {
    let mut sale = ten_waiting(json!({}));
    sale.admit(Count(2));
    sale.admit(Count(1));
    assert_eq!(sale.play(1..=10, 10 * SECOND), [1, 2, 3]);
}

#[test]
fn an_order_comes_on_top_of_the_rate() {
    let mut sale = ten_waiting(json!({ "ratePerMinute": 1, "burst": 1 }));
    sale.admit(Count(2));
    assert_eq!(sale.play(1..=10, 10 * SECOND), [1, 2, 3]);
}

#[test]
fn an_order_waits_for_room_under_the_cap() {
    let mut sale = ten_waiting(json!({ "maxActive": 2 }));
    sale.admit(Count(5));
    assert_eq!(sale.play(1..=10, 10 * SECOND), [1, 2]);
    sale.leave(1);
    assert_eq!(sale.play(3..=10, 10 * SECOND), [3]);
}

#[test]
fn available_replaces_what_is_outstanding_including_uncollected_slots() {
    let mut sale = ten_waiting(json!({}));
    sale.admit(Count(5));
    sale.admit(Available { count: 2, ttl: None });
    assert_eq!(sale.play(1..=10, 10 * SECOND), [1, 2]);
}

#[test]
fn an_order_that_runs_out_admits_nobody_and_costs_nobody_their_place() {
    let mut sale = ten_waiting(json!({}));
    sale.admit(Available { count: 3, ttl: Some(2 * SECOND) });
    sale.pass(2 * SECOND);
    assert!(sale.poll_all(1..=10).is_empty());
    sale.admit(Count(1));
    assert_eq!(sale.poll_all(1..=10), [1]);
}

#[test]
fn an_idempotency_key_is_good_for_one_order_even_across_a_restart() {
    let keyed = |request| Operation::Admit { request, idempotency_key: Some("a/b".into()) };
    let mut sale = ten_waiting(json!({}));
    sale.operate(keyed(Count(2))).unwrap();
    sale.crash_for(SECOND);
    sale.operate(keyed(Count(2))).unwrap();
    assert_eq!(sale.operate(keyed(Count(3))).unwrap_err().code, Code::IdempotencyKeyReused);
    assert_eq!(sale.play(1..=10, 10 * SECOND), [1, 2]);
}
