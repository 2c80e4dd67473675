//! An ETA leaves out the swept tickets that are ahead, wherever they are in the queue.

use anteroom::engine::base::{Instant, MINUTE, Millis, Network, Number, SECOND, Timestamp};
use anteroom::engine::protocol::{Outcome, Snapshot, SweepAction};
use fastrand::Rng;
use serde_json::{Value, json};

use super::entry::sweeps::{join_from, sweep};
use crate::support::sale::Sale;
use crate::support::{START, ops};

const SCRIPT: [u8; 4] = [203, 0, 113, 1];
const FAN: [u8; 4] = [198, 51, 100, 1];

/// Has everyone join, sweeps the script, and opens at one a second. Returns the fans in the order of their places.
fn open_after_a_sweep(is_fan: &[bool], mut settings: Value) -> (Sale, Vec<Number>) {
    settings["ratePerMinute"] = json!(60);
    settings["opensAt"] = json!(Timestamp(START + MINUTE));
    let mut sale = Sale::new(settings);
    for batch in is_fan.chunks(100) {
        let address = |is_fan| if is_fan { FAN } else { SCRIPT };
        sale.send(batch.iter().map(|&is_fan| join_from(address(is_fan).into(), 64_496)));
    }
    sweep(&mut sale, SweepAction::Start(Network::around(SCRIPT.into())));
    sale.crash_for(0);
    sale.pass(MINUTE);
    let snapshot = sale.send([]).snapshot;
    let fans = (1..).zip(is_fan).filter(|(_, is_fan)| **is_fan);
    let mut fans = Vec::from_iter(fans.map(|(number, _)| Number(number)));
    fans.sort_by_cached_key(|&number| snapshot.place_of(number));
    (sale, fans)
}

fn eta_of(number: Number, snapshot: &Snapshot) -> Millis {
    snapshot.eta(snapshot.position(snapshot.place_of(number))).unwrap()
}

/// Fans and the script take turns to join, so many at a time. The fans begin.
fn in_blocks(sizes: &[usize]) -> Vec<bool> {
    sizes.iter().enumerate().flat_map(|(index, &size)| vec![index % 2 == 0; size]).collect()
}

#[test]
fn every_fan_is_told_about_as_long_as_they_wait() {
    let mut mixed = in_blocks(&[600, 5_000]);
    Rng::with_seed(1).shuffle(&mut mixed);
    for (layout, is_fan, order) in [
        ("a block at the head", in_blocks(&[0, 5_000, 600]), "fifo"),
        ("two blocks", in_blocks(&[200, 2_500, 200, 2_500, 200]), "fifo"),
        ("mixed", mixed, "fifo"),
        ("drawn", in_blocks(&[0, 5_000, 600]), "draw"),
    ] {
        let (mut sale, mut waiting) = open_after_a_sweep(&is_fan, json!({ "order": order }));
        let mut told: Vec<(Number, Instant, Millis)> = Vec::new();
        for second in 0..20 * 60 {
            let generation = sale.generation();
            let reply = sale.send(waiting.iter().map(|&fan| ops::poll(generation, fan)));
            for (fan, outcome) in std::mem::take(&mut waiting).into_iter().zip(reply.outcomes) {
                let eta = match outcome {
                    Outcome::Admitted(_) => {
                        for (_, at, eta) in told.extract_if(.., |(whom, ..)| *whom == fan) {
                            let wait = sale.now - at;
                            // Finding a block absent can stall the door for the longest sleep.
                            let leeway = wait / 5 + 70 * SECOND;
                            assert!(wait.abs_diff(eta) <= leeway, "{layout}: {eta} for {wait}");
                        }
                        continue;
                    }
                    _ if second % 60 > 0 => None,
                    Outcome::CheckedIn { eta, .. } => eta,
                    _ => Some(eta_of(fan, &reply.snapshot)),
                };
                told.extend(eta.map(|eta| (fan, sale.now, eta)));
                waiting.push(fan);
            }
            sale.pass(SECOND);
        }
        assert!(waiting.is_empty(), "{layout}");
    }
}

#[test]
fn a_block_counts_only_for_those_behind_it_and_only_until_the_lift() {
    let (mut sale, fans) = open_after_a_sweep(&in_blocks(&[100, 5_000, 1]), json!({}));
    let seconds = |sale: &mut Sale| {
        let snapshot = sale.send([]).snapshot;
        [fans[99], fans[100]].map(|fan| eta_of(fan, &snapshot) / SECOND)
    };
    assert_eq!(seconds(&mut sale), [100, 101]);
    sweep(&mut sale, SweepAction::Lift(1));
    assert_eq!(seconds(&mut sale), [100, 5_101]);
}

#[test]
fn the_snapshot_stays_small_however_the_swept_tickets_lie() {
    let mut rng = Rng::with_seed(1);
    let sizes = Vec::from_iter((0..2_000).map(|_| rng.usize(1..100)));
    let (mut sale, _) = open_after_a_sweep(&in_blocks(&sizes), json!({}));
    let bytes = json!(sale.send([]).snapshot).to_string().len();
    assert!(bytes < 1_500, "{bytes}");
}
