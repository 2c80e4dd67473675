//! A token pushed down a connection is no proof that anyone is there.

use anteroom::engine::base::{MINUTE, Number, Place, SECOND};
use anteroom::engine::protocol::{AdmitRequest, Expiry, Outcome};
use serde_json::json;

use crate::support::ops;
use crate::support::sale::Sale;

/// Two visitors, room for one, and a token pushed to the first.
fn after_a_push() -> Sale {
    let mut sale = Sale::new(json!({ "turnSeconds": 10 }));
    sale.join(2);
    sale.admit(AdmitRequest::Count(1));
    assert!(push(&mut sale));
    sale
}

fn push(sale: &mut Sale) -> bool {
    let outcome = sale.send([ops::push(sale.generation(), Number(1))]).outcomes.remove(0);
    matches!(outcome, Outcome::Admitted(admission) if admission.pushed)
}

#[test]
fn any_sign_of_its_holder_makes_it_a_full_session() {
    for sign in 0..3 {
        let mut sale = after_a_push();
        let generation = sale.generation();
        let signs = [
            ops::poll(generation, Number(1)),
            ops::renew(generation, Place(1)),
            ops::check(generation, Place(1)),
        ];
        sale.send([signs[sign].clone()]);
        sale.pass(MINUTE);
        assert_eq!(sale.stats().active, 1);
    }
}

#[test]
fn pushing_it_again_does_not_keep_it_alive() {
    let mut sale = after_a_push();
    sale.pass(9 * SECOND);
    assert!(push(&mut sale));
    sale.pass(2 * SECOND);
    assert_eq!(sale.stats().active, 0);
}

#[test]
fn unused_its_slot_goes_to_the_next_visitor_and_its_holder_is_late_only_once() {
    let mut sale = after_a_push();
    assert_eq!(sale.play([2], 15 * SECOND), [2]);
    sale.admit(AdmitRequest::Count(1));
    assert!(push(&mut sale));
    sale.pass(15 * SECOND);
    assert_eq!(sale.poll(1), Outcome::Expired(Expiry::SessionEnded));
}

#[test]
fn an_order_that_has_been_replaced_gets_nothing_back() {
    let mut sale = after_a_push();
    sale.pass(SECOND);
    sale.admit(AdmitRequest::Available { count: 0, ttl: None });
    assert_eq!(sale.play([2], MINUTE), [0; 0]);
}
