//! Counting the polls from far back gives the same sale as playing them.

use anteroom::engine::base::{HOUR, MINUTE};
use anteroom::sim::{Crowd, Habit, Measures, Scenario, Second};
use serde_json::{Value, json};

use crate::{play, settings};

fn sale(size: u32, document: Value) -> Scenario {
    let crowds = vec![
        Crowd::new(size / 5 * 4, Habit::Prompt, MINUTE),
        Crowd::new(size / 5, Habit::Leaves(0, 10 * MINUTE), MINUTE),
    ];
    Scenario { data_centres: 300, ..Scenario::new(settings(document), crowds, HOUR) }
}

/// Each figure of a rehearsal, and the share by which it may be off. Peaks are the noisiest.
fn figures(measures: &Measures) -> [(&'static str, u64, f64); 10] {
    [
        ("admitted", measures.stats.admitted.into(), 0.01),
        ("median wait", measures.wait_at(0.5).unwrap(), 0.02),
        ("longest wait", measures.wait_at(1.0).unwrap(), 0.02),
        ("edge requests", measures.total(Second::edge_requests), 0.02),
        ("relay requests", measures.total(|second| second.relay_requests), 0.05),
        ("Room calls", measures.total(|second| second.room_calls), 0.05),
        ("rows written", measures.total(|second| second.rows_written), 0.05),
        ("edge peak", measures.peak(Second::edge_requests).into(), 0.1),
        ("relay peak", measures.peak(|second| second.busiest_relay).into(), 0.15),
        ("Room peak", measures.peak(|second| second.room_calls).into(), 0.15),
    ]
}

fn assert_abridging_changes_little(sale: Scenario) {
    let played = figures(&play(&sale));
    let counted = figures(&play(&Scenario { abridged: true, ..sale }));
    for ((name, played, tolerance), (_, counted, _)) in played.into_iter().zip(counted) {
        println!("{name}: {played} played, {counted} abridged");
        assert!(played.abs_diff(counted) as f64 <= tolerance * played as f64, "{name} is off");
    }
}

#[test]
fn abridging_a_crowd_of_100_000_changes_no_figure_much() {
    assert_abridging_changes_little(sale(100_000, json!({ "ratePerMinute": 3000 })));
}

#[test]
fn abridging_also_holds_when_sleeps_are_short() {
    let document = json!({ "ratePerMinute": 1000, "poll": { "maxMs": 3000 } });
    assert_abridging_changes_little(sale(10_000, document));
}
