//! Crowds that have caught other waiting rooms out.

use anteroom::engine::base::time::{HOUR, MINUTE, SECOND};
use anteroom::sim::{Crowd, Faults, Habit, Scenario};
use serde_json::json;

use crate::{play, settings};

#[test]
fn half_a_crowd_gone_holds_nobody_up_at_any_rate() {
    for (rate, seed) in
        [30, 60, 200, 600].into_iter().flat_map(|rate| (0..5).map(move |seed| (rate, seed)))
    {
        let crowds =
            [Habit::Prompt, Habit::Script].map(|habit| Crowd::new(rate * 12, habit, 20 * SECOND));
        let sale =
            Scenario::new(settings(json!({ "ratePerMinute": rate })), crowds.into(), 10 * MINUTE);
        play(&Scenario { seed, least_flow: Some(0.95), ..sale });
    }
}

#[test]
fn a_script_that_keeps_no_tickets_takes_no_slot_and_delays_people_by_one_long_sleep_at_most() {
    let crowds = vec![
        Crowd::new(1000, Habit::Script, 2 * SECOND),
        Crowd::new(5, Habit::Prompt, SECOND).delayed_by(3 * SECOND),
    ];
    let measures = play(&Scenario::new(settings(json!({ "ratePerMinute": 60 })), crowds, HOUR));
    assert_eq!(measures.stats.admitted, 5);
    // Were the script's places served, this would be over 16 minutes.
    assert!(measures.waits.iter().all(|&wait| wait < 90 * SECOND), "{:?}", measures.waits);
}

#[test]
fn when_everyone_has_entered_or_left_nobody_is_waiting_or_active() {
    let habits = [Habit::Prompt, Habit::Drowsy, Habit::Leaves(MINUTE), Habit::Script];
    let crowds = habits.map(|habit| Crowd { check_out: 0.5, ..Crowd::new(200, habit, MINUTE) });
    let sale = Scenario::new(
        settings(json!({ "ratePerMinute": 120, "maxActive": 100 })),
        crowds.into(),
        HOUR,
    );
    let measures =
        play(&Scenario { faults: Faults { bad_alarms: 0.3, ..Faults::default() }, ..sale });
    assert_eq!((measures.stats.joined, measures.stats.waiting, measures.stats.active), (800, 0, 0));
}

#[test]
fn at_a_third_of_the_limits_under_one_percent_see_the_waiting_page() {
    for rate in [30, 120, 3000] {
        let limits = settings(json!({ "ratePerMinute": rate, "maxActive": rate / 2 }));
        let (size, within) = (3000, 3000 * 3 * MINUTE / rate);
        let measures = play(&Scenario::new(
            limits,
            vec![Crowd::new(size, Habit::Prompt, within)],
            within + MINUTE,
        ));
        assert!(measures.saw_the_page < size / 100, "{} at {rate} a minute", measures.saw_the_page);
    }
}
