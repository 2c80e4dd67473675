//! Imports of codes that are too long for one step: what others see meanwhile, and what can interrupt them.

use std::ops::Range;

use anteroom::engine::base::{MAX_CSV_BYTES, MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::http::BodyEnd;
use crate::host::{Reply, Sent, Site};
use crate::steps::assert_has;

/// A file of this many codes has three pieces and three batches.
const SOME: usize = 12_000;

/// A presale whose list has the code `OLD`.
fn presale() -> Site {
    let site = Site::with_sale(json!({ "codes": { "required": true } }));
    site.send(import("code,uses\nOLD,1000\n")).ok();
    site.pass(MINUTE);
    site
}

/// Codes are in no order, as real ones are.
fn code(index: usize) -> String {
    format!("{:044}", (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn file_of(indices: Range<usize>) -> String {
    indices.fold("code,uses\n".into(), |file, index| file + &code(index) + ",1\n")
}

fn import(file: &str) -> Sent {
    Sent::admin("POST", "/events/sale/codes").body("text/csv", file)
}

fn ask(site: &Site, action: &str, code: &str) -> Reply {
    site.admin("POST", &format!("/events/sale/codes/{action}"), json!({ "code": code }))
}

fn total(site: &Site) -> Value {
    site.admin("GET", "/events/sale/codes/stats", Value::Null).ok()["total"].take()
}

fn export(site: &Site) -> String {
    site.admin("GET", "/events/sale/codes", Value::Null).body
}

fn rows_under(site: &Site, prefix: &str) -> usize {
    let home = site.world().home("CodeList", "sale");
    let rows = home.table.rows.borrow();
    rows.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix)).count()
}

fn has_leftovers(site: &Site) -> bool {
    site.pass(MINUTE);
    rows_under(site, "import") + rows_under(site, "~import") > 0
}

fn imports_logged(site: &Site) -> Vec<Value> {
    let log = site.admin("GET", "/audit?event=sale", Value::Null).ok();
    let entries = log["entries"].as_array().unwrap().iter();
    let imports = entries.filter(|entry| entry["action"] == "importCodes");
    imports.map(|entry| entry["changes"]["codes"].clone()).collect()
}

fn run_until_first_batch(site: &Site) {
    assert!(site.run_until(site.now() + MINUTE, || rows_under(site, "~code/") > 1));
}

#[test]
fn an_import_of_any_size_writes_about_a_row_for_each_code_in_steps_that_stay_short() {
    for count in [SOME, 10 * SOME] {
        let site = presale();
        let answer = site.send(import(&file_of(0..count))).ok();
        assert_has(
            &answer,
            json!({ "imported": count, "total": count + 1, "rows": { "added": count } }),
        );
        assert!(!has_leftovers(&site));
        let home = site.world().home("CodeList", "sale");
        assert!(home.most_rows_at_once.get() < 5_100 && home.most_rows_in_a_step.get() < 51_000);
        // The rest are the rows in which the file is sorted.
        assert!(home.rows_written.get() < count as u64 * 106 / 100);
    }
}

#[test]
fn a_small_file_is_imported_without_the_alarm() {
    let site = presale();
    let home = site.world().home("CodeList", "sale");
    let before = home.rows_written.get();
    site.send(import(&file_of(0..1_000))).ok();
    assert_eq!(home.most_rows_in_a_step.get(), home.rows_written.get() - before);
}

#[test]
fn in_the_middle_of_an_import_the_list_is_as_it_was_and_takes_joins_and_revocations() {
    let site = presale();
    let last = 100_000;
    site.send(import("code\n0\nLAST\n")).ok();
    let before = export(&site);
    let importing = site.start(import(&(file_of(0..last) + "0,7\nLAST,7\n")));
    assert!(site.run_until(site.now() + MINUTE, || rows_under(&site, "~code/") > 3));

    let join = |code: &str| {
        let visitor = site.visitor("sale");
        site.start(
            visitor.prepare(visitor.request_to("POST", "join").json(json!({ "code": code }))),
        )
    };
    let written = (0..last).map(code).min().unwrap();
    let (old, new) = (join("OLD"), join(&written));
    let exporting = site.start(Sent::admin("GET", "/events/sale/codes"));
    let revoke = Sent::admin("POST", "/events/sale/codes/revoke").json(json!({ "code": "LAST" }));
    assert_eq!(exporting.wait().body, before);
    let revoking = site.start(revoke);
    assert_eq!(new.wait().problem().1, "invalid_code");
    assert!(!importing.is_done());
    assert_eq!(old.wait().ok()["status"], "QUEUED");
    revoking.wait().ok();

    assert_eq!(importing.wait().ok()["total"], last + 3);
    assert_eq!(join(&written).wait().ok()["status"], "QUEUED");
    assert_eq!(["0", "LAST"].map(|code| ask(&site, "lookup", code).ok()["uses"].take()), [7, 0]);
}

#[test]
fn a_crash_between_any_two_units_leaves_none_of_the_import_or_all_of_it() {
    let file = file_of(0..SOME);
    let mut totals = Vec::new();
    for cut_after in 1.. {
        let site = presale();
        let importing = site.start(import(&file));
        site.pass(cut_after);
        if importing.is_done() {
            break;
        }
        site.world().restart("CodeList");
        assert!(!has_leftovers(&site));
        let total = total(&site).as_u64().unwrap() as usize;
        assert_eq!(
            [rows_under(&site, "~code/"), imports_logged(&site).len()],
            [total, total.min(2)]
        );
        totals.push(total);
    }
    totals.dedup();
    assert_eq!(totals.last(), Some(&(SOME + 1)));
    assert!(totals.contains(&1) && totals.iter().all(|total| [1, SOME + 1].contains(total)));
}

#[test]
fn a_failure_of_storage_after_the_first_batch_only_delays_the_rest() {
    let site = presale();
    let importing = site.start(import(&file_of(0..SOME)));
    run_until_first_batch(&site);
    let home = site.world().home("CodeList", "sale");
    home.table.writes_left.set(Some(0));
    assert_eq!(importing.wait().status, 503);
    site.pass(MINUTE);
    assert_eq!(total(&site), 1);
    home.table.writes_left.set(None);
    assert!(!has_leftovers(&site));
    assert_eq!(imports_logged(&site)[0], json!({ "before": 1, "after": SOME + 1 }));
}

#[test]
fn a_bad_last_row_or_a_distant_repeat_changes_nothing() {
    // This is enough for one sorted run to be stored.
    let good = file_of(0..25_000);
    let site = presale();
    for (last, detail) in [
        ("X,many".into(), "row 25002: uses: ".into()),
        (code(3), format!("row 25002: code: {:?} is also in row 5", code(3))),
    ] {
        let refusal = site.send(import(&[&*good, &last].concat())).json();
        assert!(refusal["detail"].as_str().unwrap().starts_with::<&str>(&detail), "{refusal}");
        assert!(!has_leftovers(&site));
        assert_eq!(rows_under(&site, "~code/"), 1);
    }
}

#[test]
fn an_import_takes_nothing_from_a_refused_one_that_has_yet_to_be_deleted() {
    let site = presale();
    let short_codes = String::from_iter((0..6_000).map(|index| format!("A{index}\n")));
    assert_eq!(site.send(import(&format!("code\n{short_codes}Z\nZ\n"))).status, 422);
    assert!(rows_under(&site, "~import/batch/") > 1);
    site.send(import("code\nNEW")).ok();
    assert_eq!(rows_under(&site, "~code/"), 2);
}

#[test]
fn an_upload_that_stalls_or_is_cut_changes_nothing_and_gives_up_its_turn() {
    let site = presale();
    for body_end in [BodyEnd::Stalls, BodyEnd::HangsUp] {
        let began = site.now();
        let refusal = site.send(Sent { body_end, ..import(&file_of(0..30_000)) });
        assert_eq!(refusal.json()["detail"], "the body was cut short");
        assert!(site.now() - began < 31 * SECOND);
        assert!(!has_leftovers(&site));
    }
    assert_eq!(site.send(import("code\nNEW")).ok()["total"], 2);
}

#[test]
fn a_second_import_waits_for_the_first_but_not_for_long() {
    let site = presale();
    let first = site.start(import(&file_of(0..SOME)));
    run_until_first_batch(&site);
    let generated = site.admin("POST", "/events/sale/codes", json!({ "count": 5 })).ok();
    assert_eq!([&first.wait().ok()["total"], &generated["total"]], [SOME + 1, SOME + 6]);

    site.start(Sent { body_end: BodyEnd::Stalls, ..import("code\n") });
    site.pass(SECOND);
    assert_eq!(site.send(import("code\nNEW")).problem(), (503, "overloaded".into()));
}

#[test]
fn deleting_the_event_ends_its_import_and_leaves_nothing() {
    for stored in ["~import/run/", "~import/batch/", "import"] {
        let site = presale();
        let importing = site.start(import(&file_of(0..100_000)));
        assert!(site.run_until(site.now() + MINUTE, || rows_under(&site, stored) > 0));
        assert_eq!(site.admin("DELETE", "/events/sale", Value::Null).status, 204);
        assert_eq!(importing.wait().status, 503);
        site.pass(MINUTE);
        assert_eq!(rows_under(&site, ""), 0);
    }
}

#[test]
fn an_export_of_the_longest_codes_imports_back_and_two_million_would_fit() {
    let (site, copy) = (presale(), presale());
    // Each takes 256 bytes, and has as many characters as can be that an export doubles or marks.
    let longest =
        |index| format!("\"={index:05}{}{}\"\"\",10000000\n", "\"\"".repeat(57), "-".repeat(192));
    site.send(import(
        &(0..6_000).map(longest).fold("code,uses\n".into(), |file: String, row| file + &row),
    ))
    .ok();
    let file = export(&site);
    assert_eq!(copy.send(import(&file)).ok()["total"], 6_001);
    assert!(export(&copy) == file);
    assert!(file.len() / 6_000 * 2_000_000 < MAX_CSV_BYTES);
}
