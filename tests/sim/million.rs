//! The largest burst that Anteroom is sized for, with every edge sending each request by itself.

use anteroom::engine::time::MINUTE;
use anteroom::sim::{Crowd, Habit, Scenario};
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
