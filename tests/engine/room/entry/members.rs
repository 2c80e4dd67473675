//! Invited members, and the limit on an address.

use std::net::IpAddr;

use anteroom::engine::base::{MINUTE, Number, Subject};
use anteroom::engine::protocol::{AdmitRequest, Expiry, MemberAction, Outcome, Refusal};
use serde_json::json;

use crate::support::ops;
use crate::support::sale::Sale;

fn sale() -> Sale {
    Sale::new(json!({ "invites": { "secret": "not a real secret ".repeat(2), "maxSessions": 2 } }))
}

#[test]
fn a_member_has_one_place_within_a_batch_and_across_a_restart() {
    let mut sale = sale();
    let reply = sale.send(vec![ops::join_as(Subject::new("a"), None); 20]);
    assert!(reply.outcomes.iter().all(|outcome| outcome.number() == Some(Number(1))));
    sale.crash_for(0);
    assert_eq!(sale.join_as("a"), sale.returned(1));
    assert_eq!(sale.join_as("b").number(), Some(Number(2)));
}

#[test]
fn a_member_joins_again_until_they_have_had_their_sessions() {
    let mut sale = sale();
    sale.admit(AdmitRequest::Count(5));
    for number in [1, 2] {
        assert_eq!(sale.join_as("a").number(), Some(Number(number)));
        assert_eq!(sale.poll_all([number]), [number]);
        sale.leave(number);
    }
    assert_eq!(sale.join_as("a"), Outcome::Refused(Refusal::SessionLimit));
}

#[test]
fn blocking_frees_what_the_member_held_and_unblocking_gives_a_new_place() {
    let mut sale = sale();
    for member in ["inside", "waiting", "next"] {
        sale.join_as(member);
    }
    sale.admit(AdmitRequest::Count(2));
    assert_eq!(sale.poll_all([1]), [1]);
    assert_eq!(sale.manage("inside", MemberAction::Block).sessions, 1);
    sale.manage("waiting", MemberAction::Block);

    assert_eq!(sale.stats().active, 0);
    assert_eq!(sale.poll(2), Outcome::Expired(Expiry::Blocked));
    assert_eq!(sale.join_as("waiting"), Outcome::Refused(Refusal::Blocked));
    assert_eq!(sale.play([3], MINUTE), [3]);
    sale.manage("waiting", MemberAction::Unblock);
    assert_eq!(sale.join_as("waiting").number(), Some(Number(4)));
}

#[test]
fn an_address_or_a_whole_ipv6_subnet_gets_its_joins_each_minute() {
    let mut sale = Sale::new(json!({ "joinsPerMinutePerIp": 2 }));
    let joins = |sale: &mut Sale, address: &str| {
        let address = address.parse::<IpAddr>().unwrap().into();
        sale.send([ops::join_as(None, Some(address))]).outcomes[0].number().is_some()
    };
    let v6 = ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::1"];
    assert_eq!(v6.map(|address| joins(&mut sale, address)), [true, true, false, true]);
    let v4 = ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1", "192.0.2.2"];
    assert_eq!(v4.map(|address| joins(&mut sale, address)), [true, true, false, true]);
    sale.pass(2 * MINUTE);
    assert!(joins(&mut sale, "192.0.2.1"));
}
