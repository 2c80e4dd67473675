//! The networks that the Room counts, and sweeps of them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anteroom::engine::base::{MINUTE, Network, Networks, SECOND, Subject};
use anteroom::engine::protocol::{Joiner, Op, Outcome, Refusal, SweepAction};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::sale::Sale;

pub fn join_from(address: IpAddr, asn: u32) -> Op {
    Joiner { networks: Networks::new(Some(address), Some(asn)), ..Joiner::default() }.into()
}

pub fn sweep(sale: &mut Sale, action: SweepAction) -> Value {
    sale.run(|room, _, now| room.sweep(action, now)).unwrap().0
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
    // Everything that the Room holds of networks is in its rows, so these bound its memory too.
    let rows = sale.rows();
    let bytes: usize = rows.values().map(String::len).sum();
    println!("{} rows, {bytes} bytes", rows.len());
    assert!(rows.len() < 10 && bytes < 100_000);

    sale.pass(MINUTE);
    sale.crash_for(SECOND);
    let first = &sweep(&mut sale, SweepAction::List)["networks"][0];
    assert_eq!(
        first,
        &json!({ "network": "203.0.113.0/24", "joined": 10_000, "atMost": 10_000, "swept": false })
    );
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
