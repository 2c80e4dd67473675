//! Work on all of a large board's members: imports and frozen copies, which take many steps and look like one.

use anteroom::engine::base::{HOUR, MINUTE, SECOND, Timestamp};
use serde_json::{Value, json};

use crate::host::http::BodyEnd;
use crate::host::{INVITE_SECRET, Sent, Site};

/// An import of this many is applied in more than one alarm, and a Room reads its ranks in more than one.
const MANY: usize = 45_000;

fn club() -> Site {
    let site = Site::new();
    site.admin("PUT", "/boards/club", json!({})).ok();
    site.send(score("old", -1)).ok();
    site.pass(MINUTE);
    site
}

/// Member `m1` is first.
fn import(count: usize) -> Sent {
    let rows = (1..=count).map(|rank| format!("m{rank},Member number {rank},{}\n", count - rank));
    let file = format!("member,name,score\n{}", String::from_iter(rows));
    Sent::admin("POST", "/boards/club/scores").body("text/csv", file)
}

fn score(member: &str, score: i64) -> Sent {
    Sent::admin("POST", "/boards/club/scores").json(json!({ "member": member, "set": score }))
}

fn member(id: &str) -> Sent {
    Sent::admin("GET", &format!("/boards/club/members/{id}"))
}

fn has_row(site: &Site, key: &str) -> bool {
    site.world().home("Board", "club").table.rows.borrow().contains_key(key)
}

fn run_until_first_batch(site: &Site) {
    assert!(site.run_until(site.now() + MINUTE, || has_row(site, "~member/m1")));
}

#[test]
fn calls_in_the_middle_of_an_import_wait_and_see_all_of_it() {
    let site = club();
    let importing = site.start(import(MANY));
    run_until_first_batch(&site);
    let [read, write] = [member("old"), score("late", -2)].map(|request| site.start(request));
    assert_eq!(read.wait().ok()["rank"], MANY + 1);
    assert_eq!(write.wait().ok(), json!({ "score": -2, "rank": MANY + 2, "revision": 3 }));
    crate::steps::assert_has(
        &importing.wait().ok(),
        json!({ "imported": MANY, "members": MANY + 1, "revision": 2 }),
    );
    assert!(site.world().home("Board", "club").most_rows_at_once.get() < 10_100);
}

#[test]
fn a_file_that_is_still_arriving_holds_no_write_up() {
    let site = club();
    let importing = site.start(Sent { body_end: BodyEnd::Stalls, ..import(MANY) });
    site.pass(SECOND);
    assert_eq!(site.send(score("late", 0)).ok()["rank"], 1);
    assert!(!importing.is_done());
}

#[test]
fn an_import_outlives_a_crash_and_its_retry_under_the_same_key_counts_once() {
    let site = club();
    let keyed = |count| import(count).with("idempotency-key", "the same");
    let importing = site.start(keyed(MANY));
    run_until_first_batch(&site);
    site.world().restart("Board");
    assert_eq!(importing.wait().status, 503);
    site.pass(MINUTE);
    assert_eq!(site.send(score("m1", -5)).ok()["rank"], MANY + 1);

    assert_eq!(site.send(keyed(MANY)).ok()["revision"], 2);
    assert_eq!(site.send(member("m1")).ok()["score"], -5);
    assert_eq!(site.send(keyed(1)).problem().1, "idempotency_key_reused");
    let log = site.admin("GET", "/audit?board=club", Value::Null).ok();
    let entries = log["entries"].as_array().unwrap().iter();
    let imports = Vec::from_iter(entries.filter(|entry| entry["action"] == "import"));
    assert_eq!(imports.len(), 1);
    assert_eq!(imports[0]["changes"]["members"], json!({ "before": 1, "after": MANY + 1 }));
}

#[test]
fn a_call_that_cannot_wait_for_the_import_is_told_why_and_changes_nothing() {
    let site = club();
    site.start(import(MANY));
    run_until_first_batch(&site);
    let home = site.world().home("Board", "club");
    home.table.writes_left.set(Some(0));
    let refusal = site.send(score("late", 0)).json();
    assert!(refusal["detail"].as_str().unwrap().starts_with("the board is busy"), "{refusal}");
    home.table.writes_left.set(None);
    assert_eq!(site.send(member("late")).problem().1, "unknown_member");
}

#[test]
fn deleting_a_board_ends_its_import_and_leaves_nothing() {
    let site = club();
    let importing = site.start(import(2 * MANY));
    run_until_first_batch(&site);
    assert_eq!(site.admin("DELETE", "/boards/club", Value::Null).status, 204);
    assert_eq!(importing.wait().problem().1, "unknown_board");
    site.pass(MINUTE);
    assert!(site.world().home("Board", "club").table.rows.borrow().is_empty());
}

#[test]
fn events_that_share_a_board_and_a_time_get_exact_copies_in_short_steps() {
    let site = club();
    site.send(import(MANY)).ok();
    let at = site.now() + MINUTE;
    let events = ["one", "two", "three"];
    for event in events {
        let settings = json!({
            "routes": [format!("/{event}/*")], "order": "ranked", "board": "club",
            "invites": { "secret": INVITE_SECRET },
            "preQueueAt": Timestamp(at), "opensAt": Timestamp(at + HOUR),
        });
        site.create_event(event, settings);
    }
    site.pass(at - site.now());
    let board = site.world().home("Board", "club");
    board.most_rows_at_once.set(0);
    let writing = site.start(score("m9999", i64::from(u32::MAX)));
    assert_eq!(writing.wait().ok()["rank"], 1);
    // Each page is written with the row that counts the pages, and a whole copy is deleted in one write.
    assert!(board.most_rows_at_once.get() < 30);

    site.pass(SECOND);
    for event in events {
        let room = site.world().home("Room", event);
        assert!(room.most_rows_in_a_step.get() < 41_000);
        assert_eq!(site.stats(event)["ranked"], MANY + 1);
        let row = room.table.rows.borrow()["~member/m9999"].clone();
        assert!(row.contains(r#""rank":9999,"#), "{row}");
        assert!(!has_row(&site, &format!("~copy/{event}/0")));
    }
}
