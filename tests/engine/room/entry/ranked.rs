//! An event that a board orders.

use std::collections::BTreeSet;

use anteroom::engine::base::{Code, HOUR, LostRank, MINUTE, Number, Place, SECOND, Timestamp};
use anteroom::engine::protocol::{
    AdmitRequest, MemberAction, Operation, Outcome, Proposal, Refusal,
};
use anteroom::engine::settings::Change;
use serde_json::{Value, json};

use super::signing_in::sign_in;
use crate::support::START;
use crate::support::league::League;
use crate::support::ops;
use crate::support::sale::Sale;

/// Members `m1` to `m{count}`, in that order.
fn league(count: u32, score: impl Fn(u32) -> i64) -> League {
    let mut league = League::new(json!({}));
    let rows: String = (1..=count).map(|rank| format!("m{rank},{}\n", score(rank))).collect();
    league.import(&format!("member,score\n{rows}")).unwrap();
    league
}

/// It opens after a minute.
fn ranked(mut settings: Value) -> Sale {
    let ranked = json!({
        "order": "ranked", "board": "club", "opensAt": Timestamp(START + MINUTE),
        "invites": { "secret": "s".repeat(32) },
    });
    json_patch::merge(&mut settings, &ranked);
    Sale::new(settings)
}

fn club_sale(members: u32, settings: Value) -> Sale {
    let mut sale = ranked(settings);
    sale.read_ranks(&mut league(members, |rank| -i64::from(rank)));
    sale
}

fn number(sale: &mut Sale, member: &str) -> u32 {
    sale.join_as(member).number().unwrap().0
}

#[test]
fn members_go_in_by_rank_and_everyone_else_follows_in_order() {
    let mut sale = club_sale(5_000, json!({}));
    let numbers = ["stranger", "m4000", "m2", "m70"].map(|member| number(&mut sale, member));
    assert_eq!(numbers, [5_001, 4_000, 2, 70]);
    assert_eq!(sale.send([ops::join()]).outcomes[0].number(), Some(Number(5_002)));
    sale.crash_for(SECOND);
    let stats = sale.stats();
    assert_eq!((stats.ranked, stats.joined, stats.waiting), (Some(5_000), 5, 5));

    sale.pass(MINUTE);
    for next in [2, 70, 4_000, 5_001] {
        sale.admit(AdmitRequest::Count(1));
        assert_eq!(
            sale.play(
                [5_002, 5_001, 4_000, 70, 2].into_iter().filter(|it| *it >= next),
                2 * SECOND
            ),
            [next]
        );
    }
    let stats = sale.stats();
    assert_eq!((stats.waiting, stats.missed), (1, 0));
}

#[test]
fn the_ranks_are_those_of_the_moment_that_the_pre_queue_starts() {
    let mut league = league(3, |rank| -i64::from(rank));
    let mut sale = ranked(json!({ "preQueueAt": Timestamp(START + 30 * SECOND) }));
    sale.read_ranks(&mut league);
    assert_eq!(sale.alarm, Some(START + 30 * SECOND));
    for (member, score, after) in [("m3", 10, 30 * SECOND - 1), ("m2", 20, 30 * SECOND)] {
        league.now = START + after;
        league.set(member, score);
        league.restart();
    }
    sale.pass(40 * SECOND);
    assert_eq!(sale.join_as("m1"), Outcome::Refused(Refusal::OrderPending));

    sale.read_ranks(&mut league);
    assert_eq!(["m3", "m1", "m2"].map(|member| number(&mut sale, member)), [1, 2, 3]);
    assert!(!league.table.rows.borrow().keys().any(|key| key.starts_with("~copy")));
}

#[test]
fn a_rank_is_used_once() {
    let mut sale = club_sale(10, json!({ "ratePerMinute": 600 }));
    sale.pass(MINUTE);
    assert_eq!(sale.join_as("m7"), Outcome::JoinedAtFront(Number(7)));
    assert_eq!(sale.join_as("m7"), sale.returned(7));
    assert_eq!(sale.poll_all([7]), [7]);
    sale.leave(7);
    sale.crash_for(SECOND);
    assert_eq!(number(&mut sale, "m7"), 11);
}

#[test]
fn a_member_whose_rank_has_passed_goes_first_until_it_is_too_late() {
    let mut sale = club_sale(10, json!({ "lateSeconds": 60 }));
    for member in ["m5", "m6"] {
        sale.join_as(member);
    }
    sale.pass(MINUTE);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play([5, 6], 2 * SECOND), [5]);

    assert_eq!(number(&mut sale, "m2"), 2);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play([6, 2], 2 * SECOND), [2]);
    sale.play([6], 2 * MINUTE);
    assert_eq!([number(&mut sale, "m1"), number(&mut sale, "m9")], [11, 9]);
}

#[test]
fn the_ticket_of_a_member_who_has_lost_their_rank_says_why() {
    let mut sale = club_sale(10, json!({ "lateSeconds": 60 }));
    for member in ["m3", "m5", "m6"] {
        sale.join_as(member);
    }
    sale.pass(MINUTE);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play([5, 6], 2 * MINUTE), [5]);
    sale.leave(5);
    sale.play([6], 3 * MINUTE);

    let generation = sale.generation();
    let why = |outcome: Outcome| outcome.ticket(generation).unwrap().lost_rank;
    let (late, used) = (Some(LostRank::Late), Some(LostRank::Used));
    // The second join of each is from another browser.
    for _ in 0..2 {
        let members = ["m1", "m3", "m5", "m9", "stranger"];
        assert_eq!(members.map(|member| why(sale.join_as(member))), [late, late, used, None, None]);
    }
    let as_guest = sale.send([ops::join()]).outcomes[0].number().unwrap();
    assert_eq!(why(sign_in(&mut sale, "m2", as_guest.0)), late);
}

#[test]
fn a_quiet_opening_costs_nobody_their_rank() {
    let mut sale = club_sale(10, json!({ "ratePerMinute": 600 }));
    for _ in 0..3 {
        sale.pass(HOUR);
        sale.stats();
    }
    assert_eq!(sale.alarm, None);
    assert_eq!(number(&mut sale, "m3"), 3);
}

#[test]
fn a_draw_shuffles_equal_scores_fairly_and_no_others() {
    // Seniors are ranks 1 to 4 and juniors 5 to 8. Each reset brings a new seed.
    let (mut league, mut sale) =
        (league(8, |rank| i64::from(rank <= 4)), ranked(json!({ "ties": "draw" })));
    let (mut firsts, mut alike) = ([0; 4], 0);
    for _ in 0..240 {
        sale.change(Change::Reset);
        sale.read_ranks(&mut league);
        let places: Vec<_> = (1..=8).map(|rank| number(&mut sale, &format!("m{rank}"))).collect();
        let (seniors, juniors) = places.split_at(4);
        assert_eq!(BTreeSet::from_iter(seniors.to_vec()), (1..=4).collect());
        assert_eq!(BTreeSet::from_iter(juniors.to_vec()), (5..=8).collect());
        firsts[seniors.iter().position(|&place| place == 1).unwrap()] += 1;
        alike +=
            u32::from(seniors.iter().zip(juniors).all(|(senior, junior)| senior + 4 == *junior));
    }
    assert!(firsts.iter().all(|count| (40..=80).contains(count)), "{firsts:?}");
    assert!(alike < 25, "{alike}");
}

#[test]
fn a_member_blocked_before_the_copy_stays_blocked_and_keeps_their_rank() {
    let mut sale = ranked(json!({}));
    sale.manage("m2", MemberAction::Block);
    sale.read_ranks(&mut league(3, |_| 0));
    assert_eq!(sale.join_as("m2"), Outcome::Refused(Refusal::Blocked));
    assert_eq!(sale.manage("m2", MemberAction::Unblock).rank, Some(Place(2)));
    assert_eq!(number(&mut sale, "m2"), 2);
}

#[test]
fn another_board_replaces_the_ranks_only_while_nobody_has_joined() {
    let mut sale = club_sale(10, json!({}));
    sale.patch(json!({ "board": "other" }));
    sale.read_ranks(&mut league(2, i64::from));
    assert_eq!(["m9", "m2"].map(|member| number(&mut sale, member)), [3, 1]);

    for patch in [json!({ "board": "club" }), json!({ "ties": "draw" })] {
        let next = sale.room.event().settings.patched(&patch).unwrap();
        let refusal = sale
            .operate(Operation::Consider(Box::new(Proposal { settings: next, version: None })))
            .unwrap_err();
        assert_eq!(refusal.code, Code::WouldReorder);
    }
}

#[test]
fn a_guest_who_signs_in_gets_their_rank_unless_they_are_in_already() {
    let mut sale = club_sale(3, json!({}));
    sale.join(2);
    sale.pass(MINUTE);
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.play([4, 5], MINUTE), [4]);
    assert_eq!(sign_in(&mut sale, "m1", 4), sale.returned(4));
    assert_eq!(sign_in(&mut sale, "m2", 5), sale.returned(2));
}
