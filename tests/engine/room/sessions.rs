//! A ticket buys one session, which ends once.

use anteroom::edge::gate::admission::{TokenState, token_state};
use anteroom::engine::base::{HOUR, MINUTE, Network, Number, Place, SECOND};
use anteroom::engine::credentials::Claims;
use anteroom::engine::protocol::{Expiry, Operation, Outcome};
use anteroom::engine::settings::Change;
use serde_json::json;

use crate::support::id;
use crate::support::ops;
use crate::support::sale::Sale;

/// Visitors 1 and 2 fill the room, and 3 and 4 wait.
fn full_room() -> Sale {
    let settings = json!({
        "ratePerMinute": 600, "maxActive": 2, "sessionSeconds": 60, "maxSessionSeconds": 120,
    });
    let mut sale = Sale::new(settings);
    sale.join(4);
    assert_eq!(sale.poll_all(1..=4), [1, 2]);
    sale
}

fn claims_of(sale: &mut Sale, visitor: u32) -> Claims {
    let Outcome::Admitted(admission) = sale.poll(visitor) else { panic!("{visitor} is not in") };
    Claims::new(&id("sale"), sale.generation(), &admission, None)
}

fn at_the_gate(sale: &mut Sale, claims: &Claims) -> TokenState {
    let snapshot = sale.send([]).snapshot;
    token_state(claims, Network::default(), sale.room.event(), Some(&snapshot), sale.now)
}

#[test]
fn asking_again_returns_the_same_session() {
    let mut sale = full_room();
    let first = claims_of(&mut sale, 1);
    sale.pass(10 * SECOND);
    assert_eq!(claims_of(&mut sale, 1).sid, first.sid);
    assert_eq!(sale.stats().admitted, 2);
}

#[test]
fn releasing_twice_frees_one_slot() {
    let mut sale = full_room();
    let claims = claims_of(&mut sale, 1);
    for _ in 0..2 {
        sale.leave(1);
        sale.operate(Operation::Release(sale.generation(), Place(1))).unwrap();
    }
    assert_eq!(sale.play(3..=4, 10 * SECOND), [3]);
    assert_eq!(sale.stats().released, 1);
    assert_eq!(at_the_gate(&mut sale, &claims), TokenState::Ended);
}

#[test]
fn a_ticket_whose_session_has_ended_is_expired_and_does_not_go_first() {
    let mut sale = full_room();
    sale.leave(1);
    assert_eq!(sale.play([1, 3], 10 * SECOND), [3]);
    assert_eq!(sale.play([1, 4], MINUTE), [4]);

    sale.crash_for(HOUR);
    let (released, timed_out) = (sale.poll(1), sale.poll(2));
    assert_eq!(released, Outcome::Expired(Expiry::SessionEnded));
    assert_eq!(timed_out, Outcome::Expired(Expiry::SessionEnded));
}

#[test]
fn renewals_keep_a_session_alive_up_to_its_total_life() {
    let mut sale = full_room();
    let renewed = [(); 3].map(|()| {
        sale.pass(45 * SECOND);
        let reply = sale.send([ops::renew(sale.generation(), Place(1))]);
        matches!(reply.outcomes[0], Outcome::Admitted(_))
    });
    assert_eq!(renewed, [true, true, false]);
}

#[test]
fn a_reset_or_a_new_event_of_the_same_id_voids_old_tickets_and_tokens() {
    let remake = vec![Change::Delete, Change::Put(json!({ "ratePerMinute": 600 }))];
    for changes in [vec![Change::Reset], remake] {
        let mut sale = full_room();
        let (old, claims) = (sale.generation(), claims_of(&mut sale, 1));
        changes.into_iter().for_each(|change| sale.change(change));
        sale.join(1);
        assert_eq!(sale.poll_all([1]), [1]);

        let reply = sale.send([ops::poll(old, Number(1)), ops::renew(old, Place(1))]);
        assert_eq!(reply.outcomes, vec![Outcome::Expired(Expiry::Reset); 2]);
        assert_eq!(at_the_gate(&mut sale, &claims), TokenState::Ended);
    }
}
