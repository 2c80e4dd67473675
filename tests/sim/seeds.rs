//! Random sales in which everything goes wrong. `SEEDS=50000` plays more, and `SEED=n` says where to start.
//! Without `SEEDS`, it plays that one alone.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use anteroom::sim::{self, Scenario};

use crate::play;

/// A sale takes well under a second, so one that takes this long is in a loop.
const STUCK_AFTER: Duration = Duration::from_secs(300);

fn variable(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()
        .map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// What went wrong with a seed, if anything did.
fn fault_of(seed: u64) -> Option<String> {
    match panic::catch_unwind(|| sim::play(&Scenario::random(seed))) {
        Ok(played) => played.err().map(|violation| violation.to_string()),
        Err(_) => Some(format!("seed {seed} panicked")),
    }
}

/// Plays the seeds on every core, and returns their faults.
fn faults_of(
    seeds: Vec<u64>,
    fault_of: fn(u64) -> Option<String>,
    patience: Duration,
) -> Vec<String> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let start = |core| {
        let (sender, results) = mpsc::channel();
        let share: Vec<_> = seeds.iter().copied().skip(core).step_by(cores).collect();
        thread::spawn(move || share.into_iter().try_for_each(|seed| sender.send(fault_of(seed))));
        results
    };
    let (results, mut faults) = (Vec::from_iter((0..cores).map(start)), Vec::new());
    for (seed, results) in seeds.iter().zip(results.iter().cycle()) {
        match results.recv_timeout(patience) {
            Ok(fault) => faults.extend(fault),
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                faults.push(format!("seed {seed} never ended"));
                break;
            }
        }
    }
    faults
}

#[test]
fn every_random_sale_keeps_every_promise() {
    let first = variable("SEED").unwrap_or(0);
    let count = variable("SEEDS").unwrap_or(if variable("SEED").is_some() { 1 } else { 600 });
    if count == 1 {
        println!("{:?}", Scenario::random(first));
    }
    let faults = faults_of((first..first + count).collect(), fault_of, STUCK_AFTER);
    assert!(faults.is_empty(), "replay one with SEED=n:\n{}", faults.join("\n"));
}

#[test]
fn a_sale_that_never_ends_is_reported_by_its_seed() {
    let stuck = |_| loop {
        thread::park();
    };
    assert_eq!(faults_of(vec![7], stuck, Duration::from_millis(1)), ["seed 7 never ended"]);
}

#[test]
fn one_seed_always_plays_the_same_sale() {
    assert_eq!(play(&Scenario::random(7)), play(&Scenario::random(7)));
}
