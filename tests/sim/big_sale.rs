//! 100,000 visitors at 3,000 a minute for 15 minutes. `--nocapture` prints the figures.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::sim::{Action, Crowd, Habit, Measures, Scenario};
use serde_json::json;

use crate::{measure, settings};

fn sale(crowds: Vec<Crowd>) -> Scenario {
    Scenario::new(settings(json!({ "ratePerMinute": 3000 })), crowds, 15 * MINUTE)
}

fn everyone_waits() -> Vec<Crowd> {
    vec![Crowd::new(100_000, Habit::Prompt, MINUTE)]
}

fn half_are_gone() -> Vec<Crowd> {
    vec![Crowd::new(50_000, Habit::Prompt, MINUTE), Crowd::new(50_000, Habit::Script, MINUTE)]
}

fn assert_steady(measures: &Measures) {
    assert!(measures.rate_used() >= 0.97);
    assert!(measures.room_ops_per_admission() <= 6.0);
    assert!(measures.median_eta_error(0).unwrap() < 0.1);
}

#[test]
fn with_everyone_waiting_the_rate_is_used_cheaply_and_etas_hold() {
    assert_steady(&measure("everyone waits", &sale(everyone_waits())));
}

#[test]
fn with_half_gone_the_rate_is_used_cheaply_and_etas_hold() {
    assert_steady(&measure("half are gone", &sale(half_are_gone())));
}

#[test]
fn a_block_of_20_000_no_shows_costs_under_a_tenth_of_the_rate() {
    let crowds = vec![
        Crowd::new(15_000, Habit::Prompt, 10 * SECOND),
        Crowd::new(20_000, Habit::Script, 5 * SECOND).delayed_by(11 * SECOND),
        Crowd::new(65_000, Habit::Prompt, 43 * SECOND).delayed_by(17 * SECOND),
    ];
    let measures = measure("a block of no-shows", &sale(crowds));
    assert!(measures.rate_used() >= 0.9);
    assert!(measures.room_ops_per_admission() <= 6.0);
}

#[test]
fn a_tenfold_rate_rise_overtakes_nobody() {
    let actions = vec![(5 * MINUTE, Action::Patch(json!({ "ratePerMinute": 30_000 })))];
    let measures = measure("a tenfold rise", &Scenario { actions, ..sale(half_are_gone()) });
    assert_eq!(measures.stats.admitted, 50_000);
}

#[test]
fn a_ten_minute_pause_banks_nothing_and_overtakes_nobody() {
    let state = |state| Action::Patch(json!({ "state": state }));
    let actions = vec![(2 * MINUTE, state("paused")), (12 * MINUTE, state("open"))];
    let measures = measure("a pause", &Scenario { actions, ..sale(half_are_gone()) });
    assert!(measures.rate_used() >= 0.95);
}

#[test]
fn a_binding_cap_is_kept_and_stays_nearly_full() {
    let capped = settings(json!({ "ratePerMinute": 3000, "maxActive": 1000 }));
    let measures =
        measure("a binding cap", &Scenario { settings: capped, ..sale(half_are_gone()) });
    assert!(measures.peak(|second| second.active) <= 1000);
    assert!(measures.total(|second| second.active) > 900 * measures.seconds.len() as u64);
}
