//! A script that outnumbers the fans, and an operator who sweeps it.

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::sim::{Action, Crowd, Habit, START, Scenario};
use serde_json::json;

use crate::{measure, settings};

const SCRIPT: usize = 0;
const FANS: usize = 1;

/// The script polls as well as any fan, so only the sweep keeps it out.
fn sale(order: &str) -> Scenario {
    let crowds = vec![
        Crowd { networks: 1..4, ..Crowd::new(10_000, Habit::Prompt, MINUTE) },
        Crowd { networks: 10..2_000, ..Crowd::new(3_000, Habit::Prompt, 2 * MINUTE) },
    ];
    let at = |time| Timestamp(START + time);
    let mut document = json!({ "ratePerMinute": 300, "order": order, "opensAt": at(4 * MINUTE) });
    if order == "draw" {
        document["drawAt"] = json!(at(3 * MINUTE));
    }
    Scenario::new(settings(document), crowds, 20 * MINUTE)
}

#[test]
fn a_script_that_is_swept_before_the_opening_gets_no_session_and_holds_nobody_up() {
    let (before_draw, after_draw) = (150 * SECOND, 230 * SECOND);
    for (order, time) in [("fifo", after_draw), ("draw", before_draw), ("draw", after_draw)] {
        let rate_used = |seed| {
            let actions = (1..4).map(|network| (time, Action::Sweep(network))).collect();
            let measures = measure(order, &Scenario { actions, seed, ..sale(order) });
            assert_eq!(measures.admitted_by_crowd, [(FANS, 3_000)].into());
            assert!(measures.median_eta_error(0).unwrap() < 0.1);
            measures.rate_used()
        };
        // One seed's share can be a point or more from the usual, which in order of arrival is 91%.
        assert!((0..3).map(rate_used).sum::<f64>() / 3.0 >= 0.9);
    }
}

#[test]
fn a_script_that_is_left_alone_wins_most_places() {
    let admitted = measure("no sweep", &sale("draw")).admitted_by_crowd;
    assert!(admitted[&SCRIPT] > 2 * admitted[&FANS]);
}
