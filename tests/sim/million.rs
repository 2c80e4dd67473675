//! The largest burst that Anteroom is sized for, on a network like Cloudflare's.

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::sim::{
    Action, ArrivalPattern, Crowd, Faults, Habit, Measures, START, Scenario, Second,
};
use serde_json::{Value, json};

use crate::{play, settings};

/// Cloudflare's soft limit on one object's requests in a second.
const SOFT_LIMIT: u32 = 1_000;

fn worldwide(event: Value, crowd: Crowd) -> Scenario {
    let sale = Scenario::new(settings(event), vec![crowd], 2 * MINUTE);
    Scenario { data_centres: 300, isolates: 20, ..sale }
}

fn a_million_in_a_minute(faults: Faults) -> Measures {
    let event = json!({ "ratePerMinute": 3000, "expectedCrowd": 1_000_000 });
    let crowd = Crowd::new(1_000_000, Habit::Prompt, MINUTE).on_the_page();
    let stock = |at| (at, Action::Patch(json!({ "stock": 1_000_000 - at })));
    let actions = (0..2 * MINUTE).step_by(20).map(stock).collect();
    play(&Scenario { actions, faults, ..worldwide(event, crowd) })
}

/// The objects that write are held to 300 requests a second, and the two kinds of relay to these limits.
#[track_caller]
fn assert_all_joined_within(measures: &Measures, crowd: u32, [relay, directory_relay]: [u32; 2]) {
    let peaks = [
        ("the Room", measures.peak(|second| second.room_calls), 300),
        ("the list of codes", measures.peak(|second| second.code_list_calls), 300),
        ("a relay", measures.peak(|second| second.busiest_relay), relay),
        ("the Directory", measures.peak(|second| second.directory_calls), 300),
        ("its relay", measures.peak(|second| second.busiest_directory_relay), directory_relay),
    ];
    println!("the most requests in a second: {:?}", peaks.map(|(name, peak, _)| (name, peak)));
    assert_eq!(measures.stats.joined, crowd);
    assert_eq!(measures.total(|second| second.failures), 0);
    assert!(peaks.iter().all(|(_, peak, limit)| peak < limit));
}

#[test]
fn a_million_in_a_minute_keep_every_object_well_under_its_limit() {
    assert_all_joined_within(&a_million_in_a_minute(Faults::default()), 1_000_000, [700, 300]);
}

#[test]
fn a_million_keep_every_object_under_its_limit_with_no_shared_cache() {
    let measures = a_million_in_a_minute(Faults { cache_misses: 1.0, ..Faults::default() });
    assert_all_joined_within(&measures, 1_000_000, [SOFT_LIMIT; 2]);
}

#[test]
fn a_million_keep_every_object_under_its_limit_with_a_cache_that_takes_two_seconds() {
    let measures = a_million_in_a_minute(Faults { cache_lag: 2 * SECOND, ..Faults::default() });
    assert_all_joined_within(&measures, 1_000_000, [SOFT_LIMIT; 2]);
}

#[test]
fn a_rush_of_200_000_with_codes_keeps_every_object_under_its_limit() {
    for turnstile in [Value::Null, json!({ "siteKey": "site", "secret": "s".repeat(32) })] {
        let event = json!({
            "ratePerMinute": 3000, "expectedCrowd": 200_000,
            "codes": { "required": true }, "turnstile": turnstile,
        });
        let crowd = Crowd::new(200_000, Habit::Prompt, MINUTE).on_the_page();
        let measures = play(&worldwide(event, Crowd { arrival: ArrivalPattern::Rush, ..crowd }));
        assert!(measures.total(|second| second.code_list_calls) > 0);
        assert_all_joined_within(&measures, 200_000, [SOFT_LIMIT; 2]);
    }
}

#[test]
fn a_draw_of_a_million_keeps_every_promise_and_causes_no_stampede() {
    let event = settings(json!({
        "ratePerMinute": 3000, "expectedCrowd": 1_000_000,
        "order": "draw", "opensAt": Timestamp(START + 5 * MINUTE),
    }));
    let crowd = Crowd::new(1_000_000, Habit::Prompt, 2 * MINUTE);
    let measures = play(&Scenario::new(event, vec![crowd], 8 * MINUTE));

    let polls = |second: &Second| second.polls;
    let while_waiting = measures.seconds[200..300].iter().map(polls).sum::<u32>() / 100;
    let peak = measures.peak(polls);
    println!("{while_waiting} polls a second before the draw, and {peak} at the peak");
    assert!(2 * peak < 3 * while_waiting);
    assert!(measures.stats.admitted > 5_000, "{:?}", measures.stats);
}
