//! Random sales in which everything goes wrong. `SEEDS=20000` plays more, and `SEED=n` plays one.

use anteroom::sim::{self, Scenario};

use crate::play;

fn variable(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()
        .map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[test]
fn every_random_sale_keeps_every_promise() {
    let seeds = variable("SEED").map_or(0..variable("SEEDS").unwrap_or(300), |seed| seed..seed + 1);
    if let Some(seed) = variable("SEED") {
        println!("{:?}", Scenario::random(seed));
    }
    let broken: Vec<_> = seeds
        .filter_map(|seed| sim::play(&Scenario::random(seed)).err())
        .map(|it| it.to_string())
        .collect();
    assert!(broken.is_empty(), "replay one with SEED=n:\n{}", broken.join("\n"));
}

#[test]
fn one_seed_always_plays_the_same_sale() {
    assert_eq!(play(&Scenario::random(7)), play(&Scenario::random(7)));
}
