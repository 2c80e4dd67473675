//! The bounds on writes, and what one costs.

use anteroom::engine::base::{Code, DAY, MINUTE, SECOND, Timestamp};
use anteroom::engine::board::MAX_MEMBERS;
use serde_json::{Value, json};

use crate::support::START;
use crate::support::league::League;

fn add(points: i64) -> Value {
    json!({ "member": "a", "add": points })
}

fn sheet_of(members: impl Iterator<Item = usize>) -> String {
    members.fold("member,score\n".into(), |text, member| text + &format!("{member},{member}\n"))
}

#[test]
fn a_retried_add_counts_once_even_after_a_restart_or_the_end() {
    let mut league = League::new(json!({ "endsAt": Timestamp(START + MINUTE) }));
    let first = league.write(add(5), Some("key"));
    league.set("b", 9);
    league.restart();
    league.now = START + MINUTE;
    assert_eq!(league.write(add(5), Some("key")), first);
    assert_eq!(league.write(add(6), Some("key")).unwrap_err().code, Code::IdempotencyKeyReused);
    assert_eq!(league.write(add(5), Some("other")).unwrap_err().code, Code::BoardEnded);
    assert_eq!(league.top(), [("b".into(), 9), ("a".into(), 5)]);
}

#[test]
fn receipts_are_kept_for_a_day_and_do_not_pile_up() {
    let mut league = League::new(json!({}));
    for hour in 0..100 {
        league.now = START + hour * DAY / 24;
        league.write(add(1), Some(&hour.to_string())).unwrap();
    }
    assert_eq!(league.write(add(1), Some("75")).unwrap()["score"], 76);
    assert_eq!(
        league.table.rows.borrow().keys().filter(|it| it.starts_with("~receipt")).count(),
        25
    );
}

#[test]
fn writes_past_the_rate_are_refused_and_a_retry_is_not() {
    let mut league = League::new(json!({ "writesPerMinute": 60 }));
    league.write(add(1), Some("key")).unwrap();
    let taken =
        |league: &mut League| (0..20).filter(|_| league.write(add(1), None).is_ok()).count();
    assert_eq!(taken(&mut league), 9);
    assert_eq!(league.write(add(1), None).unwrap_err().code, Code::TooManyWrites);
    assert_eq!(league.write(add(1), Some("key")).unwrap()["score"], 1);
    league.now = league.now + 3 * SECOND;
    assert_eq!(taken(&mut league), 3);
}

#[test]
fn a_sum_that_json_could_not_keep_exact_is_refused() {
    let mut league = League::new(json!({}));
    for limit in [(1 << 53) - 1, 1 - (1 << 53)] {
        league.set("a", limit);
        let refusal = league.write(add(limit.signum()), None).unwrap_err();
        assert!(refusal.detail.starts_with("add: the sum is outside"), "{refusal}");
        assert_eq!(league.top(), [("a".into(), limit)]);
    }
    assert!(league.write(add(i64::MIN), None).is_err());
}

#[test]
fn stats_read_no_member_after_a_restart() {
    let mut league = League::new(json!({}));
    league.import(&sheet_of(0..100)).unwrap();
    league.restart();
    league.table.rows_read.set(0);
    assert_eq!(league.stats().members, 100);
    assert!(league.table.rows_read.get() < 5);
}

#[test]
fn a_full_board_refuses_newcomers_and_updates_as_cheaply_as_ever() {
    let mut league = League::new(json!({}));
    league.import(&sheet_of(0..MAX_MEMBERS)).unwrap();
    for refused in
        [league.write(add(1), None), league.import(&sheet_of(MAX_MEMBERS - 5..MAX_MEMBERS + 1))]
    {
        assert_eq!(
            refused.unwrap_err().detail,
            "that would make 1000001 members, and a board holds 1000000"
        );
    }
    assert_eq!(league.import(&sheet_of(0..5)).unwrap()["members"], MAX_MEMBERS);

    let written = league.stats().rows_written;
    league.table.rows_read.set(0);
    assert_eq!(league.set("0", 499_999)["rank"], 500_002);
    assert_eq!(league.table.rows_read.get(), 1);
    assert_eq!(league.stats().rows_written - written, 4);
}
