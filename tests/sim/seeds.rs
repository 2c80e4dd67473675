//! Random sales in which everything goes wrong.

use std::time::Duration;
use std::{panic, thread};

use anteroom::sim::{self, Scenario};

use crate::many_seeds::{STUCK_AFTER, chosen, faults_of};
use crate::play;

/// What went wrong with a seed, if anything did.
fn fault_of(seed: u64) -> Option<String> {
    match panic::catch_unwind(|| sim::play(&Scenario::random(seed))) {
        Ok(played) => played.err().map(|violation| violation.to_string()),
        Err(_) => Some(format!("seed {seed} panicked")),
    }
}

#[test]
fn every_random_sale_keeps_every_promise() {
    let seeds = Vec::from_iter(chosen(600));
    if let [seed] = seeds[..] {
        println!("{:?}", Scenario::random(seed));
    }
    let faults = faults_of(seeds, fault_of, STUCK_AFTER);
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
