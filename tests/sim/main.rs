//! The promises, shown in the crowd simulator.

mod abridged;
mod big_sale;
mod checkers;
mod crowds;
mod million;
mod ranked;
mod rehearse;
mod seeds;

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
