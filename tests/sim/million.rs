//! The largest burst that Anteroom is sized for, on a network like Cloudflare's.

use anteroom::engine::base::{MINUTE, Timestamp};
use anteroom::sim::{Action, Crowd, Habit, START, Scenario, Second};
use serde_json::json;

use crate::{play, settings};

#[test]
fn a_million_in_a_minute_keep_every_object_well_under_its_limit() {
    let event = settings(json!({ "ratePerMinute": 3000, "expectedCrowd": 1_000_000 }));
    let crowd = Crowd::new(1_000_000, Habit::Prompt, MINUTE).on_the_page();
    let stock = |at| (at, Action::Patch(json!({ "stock": 1_000_000 - at })));
    let measures = play(&Scenario {
        data_centres: 300,
        isolates: 20,
        actions: (0..2 * MINUTE).step_by(20).map(stock).collect(),
        ..Scenario::new(event, vec![crowd], 2 * MINUTE)
    });

    let peaks = [
        ("the Room", measures.peak(|second| second.room_calls), 300),
        ("a relay", measures.peak(|second| second.busiest_relay), 700),
        ("the Directory", measures.peak(|second| second.directory_calls), 300),
        ("a relay of the Directory", measures.peak(|second| second.busiest_directory_relay), 100),
    ];
    println!("the most requests in a second: {:?}", peaks.map(|(name, peak, _)| (name, peak)));
    assert_eq!(measures.stats.joined, 1_000_000);
    assert_eq!(measures.total(|second| second.failures), 0);
    assert!(peaks.iter().all(|(_, peak, limit)| peak < limit));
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
