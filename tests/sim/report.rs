//! The report's waits, held against those that the simulated visitors really had.

use anteroom::engine::base::{HOUR, MINUTE, SECOND, Timestamp};
use anteroom::sim::{Action, Crowd, Habit, START, Scenario};
use serde_json::{Value, json};

use crate::{play, settings};

fn assert_waits_are_close(name: &str, scenario: &Scenario) {
    let measures = play(scenario);
    let waits = &measures.totals.waits;
    let reported = [0.5, 0.9, 0.99].map(|share| (share, waits.at(share)));
    for (share, reported) in reported.into_iter().chain([(1.0, waits.longest())]) {
        let truth = measures.wait_at(share).unwrap();
        let error = reported.unwrap().abs_diff(truth) as f64 / truth as f64;
        println!("{name}: {share} waited {truth} ms, and the report is {:.1}% out", 100.0 * error);
        assert!(error < 0.05, "{name}: {reported:?} for {truth} at {share}");
    }
}

fn sale(document: Value, crowds: Vec<Crowd>) -> Scenario {
    Scenario { data_centres: 3, isolates: 1, ..Scenario::new(settings(document), crowds, 2 * HOUR) }
}

#[test]
fn in_a_rush_with_leavers_and_a_crash() {
    let habits = [Habit::Prompt, Habit::Drowsy, Habit::Leaves(0, 5 * MINUTE)];
    let mut sale =
        sale(json!({ "ratePerMinute": 300 }), habits.map(|it| Crowd::new(800, it, MINUTE)).into());
    sale.actions = vec![(30 * SECOND, Action::Crash { down_for: SECOND, hangs: false })];
    assert_waits_are_close("rush", &sale);
}

#[test]
fn when_waits_are_short_and_the_sale_is_long() {
    let waves =
        (0..30).map(|wave| Crowd::new(50, Habit::Prompt, 5 * SECOND).delayed_by(wave * 3 * MINUTE));
    assert_waits_are_close("waves", &sale(json!({ "ratePerMinute": 60 }), waves.collect()));
}

#[test]
fn in_a_draw() {
    let draw =
        json!({ "ratePerMinute": 600, "order": "draw", "opensAt": Timestamp(START + 10 * MINUTE) });
    assert_waits_are_close(
        "draw",
        &sale(draw, vec![Crowd::new(2_000, Habit::Prompt, 10 * MINUTE)]),
    );
}

#[test]
fn in_a_ranked_sale_with_more_members_than_are_timed() {
    let ranked = json!({
        "ratePerMinute": 1_200, "order": "ranked", "board": "club", "invites": { "secret": "s".repeat(32) },
        "opensAt": Timestamp(START + 3 * MINUTE),
    });
    assert_waits_are_close(
        "ranked",
        &sale(ranked, vec![Crowd::new(5_000, Habit::Prompt, 4 * MINUTE)]),
    );
}
