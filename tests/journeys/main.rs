//! Random journeys: a few shoppers go through a sale in model browsers, while an operator interferes and calls get
//! lost. The edge and the objects are the real ones, on the host in `tests/host`.
//!
//! Start at `journey`. A `sale` is drawn, each `shopper` uses a `browser` and its `tab`s to buy from the `shop`, and
//! the `checkers` watch. A failure prints its seed, the sale, and the story of the shopper whom it befell.

mod browser;
mod checkers;
#[path = "../host/mod.rs"]
mod host;
mod journey;
#[path = "../support/seeds.rs"]
mod many_seeds;
mod operator;
mod page;
mod sale;
mod shop;
mod shopper;
mod tab;

use std::collections::BTreeSet;
use std::panic;

use self::checkers::Promise;
use self::journey::{Sabotage, play};
use self::many_seeds::{STUCK_AFTER, chosen, faults_of};

fn fault_of(seed: u64) -> Option<String> {
    match panic::catch_unwind(|| play(seed, None)) {
        Ok(played) => played.fault.map(|fault| fault.report),
        Err(_) => Some(format!("seed {seed} panicked")),
    }
}

#[test]
fn every_random_journey_keeps_every_promise() {
    let seeds = Vec::from_iter(chosen(300));
    if let [seed] = seeds[..] {
        play(seed, None).story.iter().for_each(|(_, line)| println!("{line}"));
    }
    let faults = faults_of(seeds, fault_of, STUCK_AFTER);
    let count = faults.len();
    assert!(count == 0, "{}\n\n{count} failed; replay one with SEED=n", faults.join("\n\n"));
}

#[test]
fn each_checker_fails_when_its_rule_is_broken_on_purpose() {
    for (sabotage, promise) in [
        (Sabotage::ReleasesAreLost, Promise::OneOrder),
        (Sabotage::ConfirmationIsForgotten, Promise::OneOrder),
        (Sabotage::DeskSaysQueued, Promise::OneTruth),
        (Sabotage::PagesBlameTheStock, Promise::OneTruth),
        (Sabotage::PagesNeverAskAgain, Promise::NoDeadEnd),
        (Sabotage::PagesDropForms, Promise::NoDeadEnd),
    ] {
        let is_caught =
            |seed| play(seed, Some(sabotage)).fault.is_some_and(|fault| fault.promise == promise);
        assert!((0..100).any(is_caught), "{promise:?} did not notice {sabotage:?}");
    }
}

#[test]
fn the_journeys_reach_every_page_that_they_are_meant_to() {
    let mut missing = BTreeSet::from([
        "confirmation",
        "waiting queued",
        "waiting prequeue",
        "waiting paused",
        "waiting admitted held",
        "waiting closed soldOut",
        "waiting expired blocked",
        "waiting expired moved",
        "waiting expired reset",
        "waiting refused blocked",
        "waiting challenge",
        "waiting code code_revoked",
        "waiting code code_spent",
        "waiting unavailable",
        "notice over",
        "notice down",
        "notice pass",
        "notice move",
    ]);
    for seed in 0..300 {
        let shown = play(seed, None).shown;
        missing.retain(|page| !shown.contains(*page));
        if missing.is_empty() {
            return;
        }
    }
    panic!("no journey showed {missing:?}");
}

#[test]
fn one_seed_always_plays_the_same_journey() {
    assert_eq!(play(7, None).story, play(7, None).story);
}
