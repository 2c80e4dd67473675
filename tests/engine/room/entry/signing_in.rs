//! A guest who signs in becomes the member, and is no worse off for it.

use anteroom::engine::base::{Number, Subject, TicketId};
use anteroom::engine::protocol::{AdmitRequest, Expiry, MemberAction, Op, Outcome, Refusal};
use serde_json::json;

use crate::support::sale::Sale;

fn sale() -> Sale {
    Sale::new(json!({ "invites": { "secret": "s".repeat(32), "maxSessions": 1 } }))
}

pub fn sign_in(sale: &mut Sale, member: &str, guest: u32) -> Outcome {
    let ticket = TicketId::new(sale.generation(), Number(guest));
    sale.send([Op::sign_in(Subject::new(member).unwrap(), ticket)]).outcomes.remove(0)
}

#[test]
fn their_place_becomes_the_members_in_any_browser_and_a_repeat_changes_nothing() {
    let mut sale = sale();
    sale.join(3);
    for _ in 0..2 {
        assert_eq!(sign_in(&mut sale, "a", 2), sale.returned(2));
    }
    sale.crash_for(0);
    assert_eq!(sale.join_as("a"), sale.returned(2));
    assert_eq!(sale.stats().joined, 3);
}

#[test]
fn a_member_who_has_a_place_already_keeps_only_the_better_one() {
    let mut sale = sale();
    sale.join(1);
    sale.join_as("a");
    sale.join(1);
    assert_eq!(sign_in(&mut sale, "a", 3), sale.returned(2));
    assert_eq!(sign_in(&mut sale, "a", 1), sale.returned(1));
    assert_eq!(sale.poll(2), Outcome::Expired(Expiry::Moved));
}

#[test]
fn their_session_goes_on_and_counts_as_the_members() {
    let mut sale = sale();
    sale.join(2);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all([1]), [1]);
    sale.patch(json!({ "state": "closed" }));
    assert_eq!(sign_in(&mut sale, "a", 1), sale.returned(1));
    assert_eq!(sale.stats().active, 1);

    sale.leave(1);
    assert_eq!(sign_in(&mut sale, "a", 2), Outcome::Refused(Refusal::SessionLimit));
}

#[test]
fn it_is_no_way_round_a_block() {
    let mut sale = sale();
    sale.join(1);
    sale.manage("a", MemberAction::Block);
    assert_eq!(sign_in(&mut sale, "a", 1), Outcome::Refused(Refusal::Blocked));
}

#[test]
fn it_gives_no_new_place_if_the_guests_ticket_has_ended_meanwhile() {
    let mut sale = sale();
    sale.join(1);
    assert_eq!(sign_in(&mut sale, "a", 1), sale.returned(1));
    sale.manage("a", MemberAction::Block);
    assert_eq!(sign_in(&mut sale, "b", 1).number(), None);
}
