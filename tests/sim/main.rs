//! The promises, shown in the crowd simulator.

mod abridged;
mod big_sale;
mod checkers;
mod crowds;
mod estimates;
mod leavers;
#[path = "../support/seeds.rs"]
mod many_seeds;
mod million;
mod pacing;
mod ranked;
mod report;
mod seeds;
mod sweeps;
mod tours;

use anteroom::engine::settings::Settings;
use anteroom::sim::{self, Measures, Scenario};
use serde_json::Value;

fn settings(document: Value) -> Settings {
    Settings::parse(&document).unwrap()
}

/// Plays a sale that must keep every promise.
fn play(scenario: &Scenario) -> Measures {
    sim::play(scenario).unwrap_or_else(|violation| panic!("{violation}"))
}

/// Plays it, and prints its figures.
fn measure(name: &str, scenario: &Scenario) -> Measures {
    let measures = play(scenario);
    println!(
        "{name}: {:.1}% of the rate, {:.2} Room ops an admission, median ETA error {:.1}%",
        100.0 * measures.rate_used(),
        measures.room_ops_per_admission(),
        100.0 * measures.median_eta_error(0).unwrap_or(f64::NAN),
    );
    measures
}
