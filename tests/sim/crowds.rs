//! Crowds that have caught other waiting rooms out.

use anteroom::engine::base::{HOUR, MINUTE, Millis, SECOND};
use anteroom::sim::{Action, Crowd, Faults, Habit, Scenario, Second};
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

/// The longest wait of five visitors who come `after` a script has begun to join.
fn wait_behind_script(joins: u32, rate: u32, after: Millis, seed: u64) -> Millis {
    let visitors = Crowd {
        uses_page: seed.is_multiple_of(2),
        ..Crowd::new(5, Habit::Prompt, 0).delayed_by(after)
    };
    let crowds = vec![Crowd::new(joins, Habit::Script, SECOND), visitors];
    let sale = Scenario::new(settings(json!({ "ratePerMinute": rate })), crowds, HOUR);
    let measures = play(&Scenario { seed, ..sale });
    assert_eq!(measures.stats.admitted, 5);
    measures.wait_at(1.0).unwrap()
}

#[test]
fn two_thousand_joins_that_never_poll_cost_the_next_visitor_under_15_seconds() {
    for (joins, limit) in [(2_000, 15 * SECOND), (10_000, 40 * SECOND)] {
        let cases =
            [1, 60, 3_000].into_iter().flat_map(|rate| (1..12).map(move |seed| (rate, seed)));
        let longest = cases
            .map(|(rate, seed)| wait_behind_script(joins, rate, seed * SECOND, seed))
            .max()
            .unwrap();
        println!("behind {joins} joins that never poll: {longest} ms at most");
        assert!(longest < limit);
    }
}

#[test]
fn page_loads_without_cookies_take_no_place_on_an_empty_site() {
    for (loads, within) in [(2_000, 0), (3_000, 5 * MINUTE)] {
        let visitors = Crowd::new(1, Habit::Prompt, 0).on_the_page();
        let mut crowds =
            Vec::from_iter([10, MINUTE, 2 * MINUTE].map(|at| visitors.clone().delayed_by(at)));
        crowds.push(Crowd::new(loads, Habit::Crawler, within).on_the_page());
        let measures = play(&Scenario::new(settings(json!({ "ratePerMinute": 10 })), crowds, HOUR));
        assert_eq!(
            (measures.stats.joined, measures.stats.admitted, measures.saw_the_page),
            (3, 3, 0)
        );
    }
}

#[test]
fn page_loads_without_cookies_do_not_keep_a_queue_going_once_the_real_one_has_gone() {
    let visitors = |count, at| Crowd::new(count, Habit::Prompt, 0).on_the_page().delayed_by(at);
    let crowds = vec![
        Crowd::new(6_000, Habit::Crawler, 10 * MINUTE).on_the_page(),
        visitors(8, 0),
        visitors(1, 5 * MINUTE),
    ];
    let measures = play(&Scenario::new(settings(json!({ "ratePerMinute": 10 })), crowds, HOUR));
    assert!(measures.stats.joined < 1_000, "{:?}", measures.stats);
    assert!(*measures.waits.last().unwrap() < 2 * SECOND, "{:?}", measures.waits);
}

#[test]
fn hidden_tabs_get_into_a_full_room() {
    let crowds = vec![
        Crowd::new(200, Habit::Prompt, MINUTE).on_the_page(),
        Crowd::new(20, Habit::Hidden, MINUTE),
    ];
    let measures = play(&Scenario::new(
        settings(json!({ "ratePerMinute": 60, "maxActive": 3 })),
        crowds,
        2 * HOUR,
    ));
    assert_eq!((measures.stats.admitted, measures.stats.gave_up), (220, 0));
}

/// Polling every 5 seconds, they would make 2,000 polls a second.
#[test]
fn ten_thousand_visitors_poll_80_percent_less_at_the_peak_than_on_a_fixed_timer() {
    for uses_page in [false, true] {
        let crowds = vec![Crowd { uses_page, ..Crowd::new(10_000, Habit::Prompt, 30 * SECOND) }];
        let measures =
            play(&Scenario::new(settings(json!({ "ratePerMinute": 600 })), crowds, 5 * MINUTE));
        let polls = |five: &[Second]| five.iter().map(|second| second.polls).sum::<u32>();
        let peak = measures.seconds.windows(5).map(polls).max().unwrap() / 5;
        println!("10,000 visitors: {peak} polls a second in the busiest five");
        assert!(peak <= 400);
    }
}

#[test]
fn when_everyone_has_entered_or_left_nobody_is_waiting_or_active() {
    let habits = [Habit::Prompt, Habit::Drowsy, Habit::Leaves(0, MINUTE), Habit::Script];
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

/// A quiet data centre sees a call fail, and makes its next when the Room has long been back.
#[test]
fn an_outage_makes_nobody_sleep_for_longer_than_the_room_waits() {
    let outages = [(100, true), (1_000, false), (1_000, true), (2_100, false), (9_000, true)];
    let edges = [(50, 1, 1_000), (15, 1, 3_000), (15, 4, 200), (5, 5, 1_000), (15, 1, 8_000)];
    for (down_for, hangs) in outages {
        for (data_centres, isolates, min_ms) in edges {
            let halted = json!({ "ratePerMinute": 0, "burst": 50, "poll": { "minMs": min_ms } });
            let crowds = vec![Crowd::new(100, Habit::Prompt, SECOND)];
            let mut sale = Scenario::new(settings(halted), crowds, MINUTE);
            sale.actions = vec![
                (20 * SECOND, Action::Crash { down_for, hangs }),
                (20 * SECOND + down_for, Action::Patch(json!({ "ratePerMinute": 30 }))),
            ];
            for seed in 0..15 {
                play(&Scenario { seed, data_centres, isolates, ..sale.clone() });
            }
        }
    }
}
