//! Sales that are ordered by a board. `--nocapture` prints the figures.

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::sim::{Action, Crowd, Habit, START, Scenario};
use serde_json::json;

use crate::{measure, settings};

/// At 1,000 a minute, from two minutes in.
fn sale(absent_members: u32, crowds: Vec<Crowd>) -> Scenario {
    let ranked = json!({
        "ratePerMinute": 1_000, "opensAt": Timestamp(START + 2 * MINUTE),
        "order": "ranked", "board": "club", "invites": { "secret": "s".repeat(32) },
    });
    Scenario { absent_members, ..Scenario::new(settings(ranked), crowds, 30 * MINUTE) }
}

#[test]
fn with_nine_in_ten_members_absent_nobody_is_overtaken_and_the_rate_is_used() {
    let measures =
        measure("90% absent", &sale(90_000, vec![Crowd::new(10_000, Habit::Prompt, MINUTE)]));
    assert_eq!((measures.stats.admitted, measures.stats.missed), (10_000, 0));
    assert!(measures.rate_used() >= 0.9);
    assert!(measures.room_ops_per_admission() <= 6.0);
}

#[test]
fn with_one_member_in_a_thousand_present_the_rate_is_still_used() {
    let crowds = vec![
        Crowd::new(200, Habit::Prompt, MINUTE),
        Crowd { are_members: false, ..Crowd::new(5_000, Habit::Prompt, MINUTE) },
    ];
    let measures = measure("99.9% absent", &sale(200_000, crowds));
    assert_eq!(measures.stats.admitted, 5_200);
    assert!(measures.median_eta_error(0).unwrap() < 0.05);
    assert!(measures.rate_used() >= 0.9);
}

#[test]
fn latecomers_leavers_outsiders_and_a_crash_overtake_nobody() {
    let crowds = vec![
        Crowd::new(5_000, Habit::Prompt, MINUTE),
        Crowd::new(2_000, Habit::Script, MINUTE),
        Crowd::new(3_000, Habit::Prompt, 8 * MINUTE).delayed_by(2 * MINUTE),
        Crowd { are_members: false, ..Crowd::new(3_000, Habit::Prompt, 5 * MINUTE) },
    ];
    let actions = vec![(4 * MINUTE, Action::Crash { down_for: 5 * SECOND, hangs: false })];
    let measures = measure("a mixed crowd", &Scenario { actions, ..sale(90_000, crowds) });
    assert_eq!(measures.stats.admitted, 11_000);
    assert!(measures.median_eta_error(0).unwrap() < 0.13);
    assert!(measures.rate_used() >= 0.9);
}

/// The guest's turn passes every rank, so all the members are late, and wait at the front.
#[test]
fn members_who_all_come_after_a_guest_has_gone_in_still_go_by_rank() {
    let crowds = vec![
        Crowd { are_members: false, ..Crowd::new(1, Habit::Prompt, MINUTE) },
        Crowd::new(5_000, Habit::Prompt, MINUTE).delayed_by(3 * MINUTE + 30 * SECOND),
    ];
    let measures = measure("everyone is late", &sale(95_000, crowds));
    assert_eq!(measures.stats.admitted, 5_001);
    assert!(measures.rate_used() >= 0.9);
}
