//! People who close their tabs cost a small event little, however it is steered. `--nocapture` prints the figures.

use crate::{play, settings};
use anteroom::engine::base::{HOUR, MINUTE, Millis, SECOND};
use anteroom::engine::protocol::AdmitRequest;
use anteroom::sim::{Action, Crowd, Habit, Measures, Scenario};
use serde_json::{Value, json};

const SALE: Millis = HOUR;

/// Half of them leave 20 to 60 seconds after joining. There are more than the sale can admit.
fn half_leaving(document: Value, seed: u64) -> Measures {
    let crowd = |habit| Crowd {
        uses_page: seed.is_multiple_of(2),
        ..Crowd::new(1_500, habit, 10 * MINUTE)
    };
    let crowds = [Habit::Prompt, Habit::Leaves(20 * SECOND, MINUTE)].map(crowd).into();
    play(&Scenario { seed, abridged: true, ..Scenario::new(settings(document), crowds, SALE) })
}

#[test]
fn with_half_leaving_a_small_cap_stays_nine_tenths_full() {
    for (cap, seed) in [1, 3, 10].into_iter().flat_map(|cap| (0..4).map(move |seed| (cap, seed))) {
        let measures = half_leaving(json!({ "ratePerMinute": 600, "maxActive": cap }), seed);
        let used = measures.total(|second| second.active) as f64 / (cap * SALE / SECOND) as f64;
        println!("cap {cap}: {:.1}% used", 100.0 * used);
        assert!(used >= 0.9);
    }
}

#[test]
fn with_half_leaving_nine_tenths_of_a_low_rate_is_used() {
    for (rate, seed) in [1, 2, 6].into_iter().flat_map(|rate| (0..4).map(move |seed| (rate, seed)))
    {
        let measures = half_leaving(json!({ "ratePerMinute": rate }), seed);
        let used = f64::from(measures.stats.admitted) / (rate * SALE / MINUTE + 5) as f64;
        println!("rate {rate}: {:.1}% used", 100.0 * used);
        assert!(used >= 0.9);
    }
}

/// When the first session starts, if the first `leavers` check in during a pause and go as it ends.
fn first_start(
    document: Value,
    leavers: u32,
    every: Millis,
    steer: impl Fn(u64) -> Action,
) -> Millis {
    const OPENS_AT: Millis = 10 * SECOND;
    let crowds = vec![
        Crowd::new(leavers, Habit::Leaves(OPENS_AT - SECOND, OPENS_AT - SECOND), 0),
        Crowd::new(100, Habit::Prompt, SECOND).delayed_by(SECOND),
    ];
    let mut actions = vec![(OPENS_AT, Action::Patch(json!({ "state": "open" })))];
    actions.extend((0..10 * MINUTE / every).map(|nth| (OPENS_AT + nth * every, steer(nth))));
    let paused = settings(document).patched(&json!({ "state": "paused" })).unwrap();
    let measures = play(&Scenario { actions, ..Scenario::new(paused, crowds, 10 * MINUTE) });
    measures.seconds.iter().position(|second| second.starts > 0).unwrap() as Millis * SECOND
        - OPENS_AT
}

#[test]
fn orders_that_lapse_or_are_withdrawn_give_nobody_a_second_turn() {
    let lapsing = |_| Action::Admit(AdmitRequest::Available { count: 10, ttl: Some(30 * SECOND) });
    let withdrawn = |nth| {
        Action::Admit(AdmitRequest::Available { count: [10, 0][nth as usize % 2], ttl: None })
    };
    // The first order after the turn of 90 seconds comes at 120.
    assert!(first_start(json!({ "ratePerMinute": 0 }), 10, MINUTE, lapsing) <= 125 * SECOND);
    assert!(first_start(json!({ "ratePerMinute": 0 }), 10, 5 * SECOND, withdrawn) <= 95 * SECOND);
}

#[test]
fn changes_of_the_rate_or_the_cap_give_nobody_a_second_turn() {
    for (setting, values) in
        [("ratePerMinute", [60, 59]), ("ratePerMinute", [60, 0]), ("maxActive", [3, 1])]
    {
        let patch = |nth| Action::Patch(json!({ setting: values[nth as usize % 2] }));
        let start =
            first_start(json!({ "ratePerMinute": 60, "maxActive": 3 }), 3, 3 * SECOND, patch);
        assert!(start <= 95 * SECOND, "{setting}: {start}");
    }
}
