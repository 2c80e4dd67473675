//! ETAs settle within two minutes of an upset. `--nocapture` prints the figures.

use crate::{play, settings};
use anteroom::engine::base::{MINUTE, Millis, SECOND};
use anteroom::engine::protocol::AdmitRequest;
use anteroom::sim::{Action, Crowd, Habit, Measures, Scenario};
use serde_json::json;

/// 30,000 wait, and as many again have gone, at 300 a minute.
fn sale(actions: Vec<(Millis, Action)>) -> Scenario {
    let crowds = [Habit::Prompt, Habit::Script].map(|habit| Crowd::new(30_000, habit, MINUTE));
    Scenario {
        actions,
        ..Scenario::new(settings(json!({ "ratePerMinute": 300 })), crowds.into(), 20 * MINUTE)
    }
}

fn assert_settled(name: &str, measures: &Measures, upset_at: Millis) {
    let error = measures.median_eta_error(upset_at + 2 * MINUTE).unwrap();
    println!("two minutes after {name}: median ETA error {:.1}%", 100.0 * error);
    assert!(error < 0.1);
}

#[test]
fn after_a_resume() {
    let state = |state| Action::Patch(json!({ "state": state }));
    let measures = play(&sale(vec![(2 * MINUTE, state("paused")), (7 * MINUTE, state("open"))]));
    assert_settled("a resume", &measures, 7 * MINUTE);
}

#[test]
fn after_a_tenfold_rise() {
    let measures =
        play(&sale(vec![(5 * MINUTE, Action::Patch(json!({ "ratePerMinute": 3_000 })))]));
    assert_settled("a tenfold rise", &measures, 5 * MINUTE);
}

#[test]
fn after_a_block_of_no_shows() {
    let crowds = vec![
        Crowd::new(1_000, Habit::Prompt, 10 * SECOND),
        Crowd::new(20_000, Habit::Script, 5 * SECOND).delayed_by(11 * SECOND),
        Crowd::new(10_000, Habit::Prompt, 10 * SECOND).delayed_by(17 * SECOND),
    ];
    let measures = play(&Scenario { crowds, ..sale(Vec::new()) });
    let mut admitted = 0;
    let passed_at = measures.seconds.iter().position(|second| {
        admitted += second.starts;
        admitted > 1_000
    });
    assert_settled("a block of no-shows", &measures, passed_at.unwrap() as Millis * SECOND);
}

#[test]
fn under_an_origin_that_orders_admissions_every_20_seconds() {
    let order = |nth: u64| (nth * 20 * SECOND, Action::Admit(AdmitRequest::Count(100)));
    let steered = Scenario {
        settings: settings(json!({ "ratePerMinute": 0 })),
        ..sale((0..60).map(order).collect())
    };
    assert_settled("the first order", &play(&steered), 0);
}
