//! Each checker fails when the rule that it guards is broken, and only then.

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::engine::protocol::AdmitRequest;
use anteroom::sim::{
    self, Action, CodeHabit, Crowd, Faults, Habit, Promise, START, Sabotage, Scenario,
};
use serde_json::{Value, json};

use crate::{play, settings};

fn sale(document: Value) -> Scenario {
    let crowds = vec![
        Crowd::new(2000, Habit::Prompt, 30 * SECOND),
        Crowd::new(2000, Habit::Script, 30 * SECOND),
    ];
    Scenario::new(settings(document), crowds, 10 * MINUTE)
}

fn steady() -> Scenario {
    sale(json!({ "ratePerMinute": 120 }))
}

fn crashing(down_for: u64) -> Scenario {
    let actions = vec![(90 * SECOND, Action::Crash { down_for, hangs: false })];
    Scenario { actions, ..sale(json!({ "ratePerMinute": 600 })) }
}

fn assert_caught(scenario: Scenario, sabotage: Sabotage, promise: Promise) {
    play(&scenario);
    let violation = sim::play(&Scenario { sabotage: Some(sabotage), ..scenario }).err();
    assert_eq!(violation.as_ref().map(|it| it.promise), Some(promise), "{violation:?}");
}

#[test]
fn cap_catches_one_session_too_many() {
    assert_caught(
        sale(json!({ "ratePerMinute": 600, "maxActive": 10 })),
        Sabotage::LooseCap,
        Promise::Cap,
    );
}

#[test]
fn rate_catches_five_percent_too_much() {
    assert_caught(steady(), Sabotage::LooseRate, Promise::Rate);
}

#[test]
fn a_shared_code_buys_just_its_uses_and_one_more_is_caught() {
    let mut presale = sale(json!({ "ratePerMinute": 600, "codes": { "required": true } }));
    (presale.crowds[0].code, presale.crowds[1].code) = (CodeHabit::Shared(500), CodeHabit::Wrong);
    let measures = play(&presale);
    assert_eq!((measures.stats.joined, measures.refused_codes), (500, 3_500));
    assert_caught(presale, Sabotage::LooseCodes, Promise::CodeUses);
}

#[test]
fn order_catches_sleeps_that_the_room_does_not_allow_for() {
    assert_caught(steady(), Sabotage::Oversleep, Promise::Order);
}

#[test]
fn flow_catches_slots_given_to_no_shows() {
    assert_caught(
        Scenario { least_flow: Some(0.95), ..steady() },
        Sabotage::GhostCheckIns,
        Promise::Flow,
    );
}

#[test]
fn no_needless_wait_catches_a_wait_in_an_empty_room() {
    let quiet = Scenario { crowds: vec![Crowd::new(20, Habit::Prompt, 5 * MINUTE)], ..steady() };
    assert_caught(quiet, Sabotage::AlwaysQueue, Promise::NoNeedlessWait);
}

#[test]
fn place_catches_writes_that_did_not_survive_a_restart() {
    assert_caught(crashing(0), Sabotage::LostWrites, Promise::Place);
}

#[test]
fn place_catches_an_honest_browser_that_is_taken_for_a_copy() {
    let shoppers =
        Crowd { stays: 2 * MINUTE..=5 * MINUTE, ..Crowd::new(300, Habit::Prompt, 30 * SECOND) };
    for (one_browser, roaming) in [(true, 0.0), (false, 1.0)] {
        let mut tabs = Scenario::new(
            settings(json!({ "ratePerMinute": 600, "oneBrowser": one_browser })),
            vec![shoppers.clone()],
            10 * MINUTE,
        );
        tabs.faults = Faults { other_tabs: 1.0, replies_lost: 0.1, roaming, ..tabs.faults };
        assert_caught(tabs, Sabotage::HastyTokens, Promise::Place);
    }
}

#[test]
fn one_session_catches_a_ticket_spent_twice() {
    assert_caught(crashing(0), Sabotage::ForgottenSessions, Promise::OneSession);
}

#[test]
fn fail_closed_catches_an_outage_counted_against_visitors() {
    assert_caught(crashing(2 * MINUTE), Sabotage::UnnoticedOutage, Promise::FailClosed);
}

#[test]
fn cheap_polls_catches_a_room_that_is_asked_about_everyone() {
    assert_caught(steady(), Sabotage::AskEveryPoll, Promise::CheapPolls);
}

#[test]
fn flow_catches_a_slot_that_is_kept_for_longer_than_a_turn() {
    let crowds = vec![
        Crowd::new(1, Habit::Prompt, 0),
        Crowd::new(1, Habit::Leaves(10 * SECOND, 10 * SECOND), 0).delayed_by(SECOND),
        Crowd::new(1, Habit::Prompt, 0).delayed_by(2 * SECOND),
    ];
    let scenario = Scenario { crowds, ..sale(json!({ "ratePerMinute": 60, "maxActive": 1 })) };
    assert_caught(scenario, Sabotage::LongTurns, Promise::Flow);
}

/// The order pays for some sessions while the rate fills up, so the rate has more left than if it had paid.
#[test]
fn rate_allows_for_an_order_that_paid_for_sessions_before_it_was_withdrawn() {
    let order = |count| Action::Admit(AdmitRequest::Available { count, ttl: None });
    for seed in 0..20 {
        let actions = vec![(20 * SECOND, order(27)), (22 * SECOND, order(0))];
        let crowds = vec![Crowd::new(100, Habit::Prompt, 10 * SECOND)];
        let slow_polls =
            sale(json!({ "ratePerMinute": 60, "burst": 1, "poll": { "minMs": 3000 } }));
        play(&Scenario { seed, actions, crowds, ..slow_polls });
    }
}

#[test]
fn order_lets_a_member_who_joins_late_take_a_slot_that_was_kept_for_a_worse_rank() {
    let ranked = sale(json!({
        "ratePerMinute": 1200, "burst": 50, "poll": { "minMs": 3000 }, "opensAt": Timestamp(START + 20 * SECOND),
        "order": "ranked", "board": "club", "invites": { "secret": "s".repeat(32) },
    }));
    for seed in 0..20 {
        play(&Scenario {
            seed,
            crowds: vec![Crowd::new(500, Habit::Prompt, 40 * SECOND)],
            ..ranked.clone()
        });
    }
}

/// Such a poll reaches the Room more than 2.5 seconds late, which is outside the promise.
#[test]
fn order_does_not_cover_a_poll_that_waited_at_the_edge_for_a_lost_call() {
    let mut rush = Scenario::new(
        settings(json!({ "ratePerMinute": 1, "burst": 50, "poll": { "minMs": 200 } })),
        vec![Crowd::new(120, Habit::Prompt, SECOND)],
        20 * SECOND,
    );
    (rush.data_centres, rush.faults.lost) = (6, 0.03);
    for seed in 0..300 {
        play(&Scenario { seed, ..rush.clone() });
    }
}

/// The Room passes over those whom it has never heard. They come back late, and so go first.
#[test]
fn order_lets_a_visitor_whose_first_poll_was_delayed_take_a_slot_that_was_kept_for_a_later_place() {
    let crowd = |uses_page| Crowd { uses_page, ..Crowd::new(100, Habit::Prompt, 20 * SECOND) };
    let mut sale = Scenario::new(
        settings(json!({ "ratePerMinute": 600, "burst": 5, "poll": { "minMs": 200 } })),
        vec![crowd(true), crowd(false)],
        30 * SECOND,
    );
    sale.faults.delayed = 0.03;
    for seed in 0..200 {
        play(&Scenario { seed, ..sale.clone() });
    }
}

/// Its holder joins again, so nobody will ever ask for that place.
#[test]
fn flow_does_not_wait_for_a_ticket_that_was_on_its_way_during_a_reset() {
    let mut rush = Scenario::new(
        settings(json!({ "ratePerMinute": 6000, "poll": { "maxMs": 4000 } })),
        vec![Crowd::new(300, Habit::Prompt, 10 * SECOND)],
        2 * MINUTE,
    );
    rush.actions = vec![(9 * SECOND, Action::Reset)];
    for seed in 0..10 {
        play(&Scenario { seed, ..rush.clone() });
    }
}
