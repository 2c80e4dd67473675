//! The largest burst that Anteroom is sized for, with every edge sending each request by itself.

use anteroom::engine::base::time::{MINUTE, Timestamp};
use anteroom::sim::{Crowd, Habit, START, Scenario, Second};
use serde_json::json;

use crate::{play, settings};

#[test]
fn a_million_in_a_minute_keep_the_room_under_300_calls_and_every_relay_under_700() {
    let event = settings(json!({ "ratePerMinute": 3000, "expectedCrowd": 1_000_000 }));
    let sale = Scenario::new(event, vec![Crowd::new(1_000_000, Habit::Prompt, MINUTE)], 2 * MINUTE);
    let measures = play(&Scenario { data_centres: 300, ..sale });

    let room = measures.peak(|second| second.room_calls);
    let relay = measures.peak(|second| second.busiest_relay);
    println!("at most {room} Room calls and {relay} requests to a relay in a second");
    assert_eq!(measures.stats.joined, 1_000_000);
    assert_eq!(measures.total(|second| second.failures), 0);
    assert!(room < 300 && relay < 700);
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
