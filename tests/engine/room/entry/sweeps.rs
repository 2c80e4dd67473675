//! The networks that the Room counts, and sweeps of them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anteroom::engine::base::{MINUTE, Network, Networks, Number, SECOND, Subject};
use anteroom::engine::protocol::{Expiry, Joiner, Op, Outcome, Refusal, Sender, SweepAction};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::ops;
use crate::support::sale::Sale;

pub fn join_from(address: IpAddr, asn: u32) -> Op {
    Joiner { networks: Networks::new(Some(address), Some(asn)), ..Joiner::default() }.into()
}

pub fn sweep(sale: &mut Sale, action: SweepAction) -> Value {
    sale.run(|room, table, now| room.sweep(action, table, now).unwrap()).unwrap().0
}

#[test]
fn a_million_joins_from_random_addresses_leave_the_rows_bounded_and_the_script_in_view() {
    let (mut sale, mut rng) = (Sale::new(json!({ "ratePerMinute": 0 })), Rng::with_seed(1));
    for _ in 0..1_000 {
        sale.send((0..1_000).map(|index| match index {
            0..10 => join_from([203, 0, 113, index as u8].into(), rng.u32(1..)),
            10..500 => join_from(Ipv4Addr::from_bits(rng.u32(..)).into(), rng.u32(1..)),
            _ => join_from(Ipv6Addr::from_bits(rng.u128(..)).into(), rng.u32(1..)),
        }));
    }
    // A Room keeps no row in memory whose key starts with `~`, so the others bound its memory too.
    let bytes_under = |sale: &Sale, is_on_demand| -> usize {
        let rows = sale.rows().into_iter().filter(|(key, _)| key.starts_with('~') == is_on_demand);
        rows.map(|(_, value)| value.len()).sum()
    };
    assert!(bytes_under(&sale, false) < 100_000 && bytes_under(&sale, true) < 35_000_000);

    sale.pass(MINUTE);
    sale.crash_for(SECOND);
    let first = &sweep(&mut sale, SweepAction::List)["networks"][0];
    assert_eq!(
        first,
        &json!({ "network": "203.0.113.0/24", "joined": 10_000, "atMost": 10_000, "swept": false })
    );

    sweep(&mut sale, SweepAction::Start(Network::around([203, 0, 113, 0].into())));
    sale.crash_for(SECOND);
    assert_eq!(sale.send([]).snapshot.vacancies.tickets_in(1_000_000), 990_000.0);
    assert!(bytes_under(&sale, false) < 150_000);
}

#[test]
fn noting_networks_adds_one_row_for_200_joins_and_never_more_than_one_to_a_batch() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 0 }));
    let mut rows_for = |joins| {
        sale.send(vec![join_from([192, 0, 2, 9].into(), 64_496); joins]);
        sale.written
    };
    rows_for(1);
    assert_eq!([99, 99, 1, 1, 2_000].map(rows_for), [1, 1, 2, 1, 2]);
}

#[test]
fn a_ticket_of_which_the_room_has_no_note_is_swept_when_its_poll_names_a_swept_network() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 0 }));
    sale.join(1);
    let swept_network = Network::around([192, 0, 2, 1].into());
    let sender = Sender { swept_network, ..Sender::default() };
    let poll = Op::Poll(sale.generation(), Number(1), sender);
    sweep(&mut sale, SweepAction::Start(swept_network));
    assert_eq!(sale.send([poll.clone()]).outcomes, [Outcome::Swept(None)]);
    // The edge's snapshot may be from before the lift.
    sweep(&mut sale, SweepAction::Lift(1));
    assert!(matches!(sale.send([poll]).outcomes[0], Outcome::CheckedIn { .. }));
}

#[test]
fn swept_tickets_that_the_door_has_passed_are_kept_up_to_a_limit_and_poll_seldom() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600 }));
    sale.send(vec![join_from([192, 0, 2, 9].into(), 64_496); 20_001]);
    sweep(&mut sale, SweepAction::Start(Network::around([192, 0, 2, 1].into())));
    sale.pass(3 * MINUTE);
    let polls = Vec::from_iter((1..=20_001).map(|it| ops::poll(sale.generation(), Number(it))));
    for _ in 0..4 {
        sale.send(polls.clone());
        sale.pass(4 * MINUTE);
    }
    assert!(matches!(sale.poll(20_000), Outcome::Swept(Some(sleep)) if sleep.longest == MINUTE));
    assert_eq!(sale.poll(20_001), Outcome::Expired(Expiry::Late));
}

#[test]
fn a_sweep_refuses_its_network_alone_from_its_start_until_it_is_lifted() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 0 }));
    let joins = |sale: &mut Sale| {
        let ops = [[192, 0, 2, 9], [192, 0, 3, 9]].map(|it| join_from(it.into(), 64_496));
        let outcomes = sale.send(ops).outcomes;
        Vec::from_iter(outcomes.into_iter().map(|it| it == Outcome::Refused(Refusal::Swept)))
    };
    let network = Network::around([192, 0, 2, 1].into());
    joins(&mut sale);
    assert_eq!(sweep(&mut sale, SweepAction::Try(network))["tickets"], 1);
    assert_eq!(joins(&mut sale), [false, false]);

    let started = sweep(&mut sale, SweepAction::Start(network));
    sale.crash_for(SECOND);
    assert_eq!(sweep(&mut sale, SweepAction::Start(network)), started);
    assert_eq!(joins(&mut sale), [true, false]);

    sweep(&mut sale, SweepAction::Lift(1));
    assert_eq!(joins(&mut sale), [false, false]);
}

#[test]
fn a_member_who_is_waiting_is_refused_from_a_swept_network_too() {
    let mut sale = Sale::new(json!({ "invites": { "secret": "not a real secret ".repeat(2) } }));
    let networks = Networks::new(Some([192, 0, 2, 1].into()), None);
    let join = Op::from(Joiner { subject: Subject::new("a"), networks, ..Joiner::default() });
    sale.send([join.clone()]);
    sweep(&mut sale, SweepAction::Start(networks.0[0]));
    assert_eq!(sale.send([join]).outcomes, [Outcome::Refused(Refusal::Swept)]);
}
