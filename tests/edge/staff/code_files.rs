//! Files of access codes, as people really keep them.

use serde_json::{Value, json};

use crate::host::{Reply, Sent, Site};
use crate::steps::{assert_has, assert_problem, still};

fn presale() -> Site {
    Site::with_sale(still(json!({ "codes": { "required": true } })))
}

fn import(site: &Site, file: &str) -> Reply {
    site.send(Sent::admin("POST", "/events/sale/codes").body("text/csv", file))
}

/// The rows of an export, with spaces between them.
fn listed(site: &Site) -> String {
    let file = site.admin("GET", "/events/sale/codes", Value::Null).body;
    Vec::from_iter(file.lines().skip(1)).join(" ")
}

fn join(site: &Site, code: &str) -> u16 {
    site.visitor("sale").try_join(json!({ "code": code })).status
}

const PRETIX: &str = "\"Voucher code\",\"Valid until\",\"Product\",\"Reserve quota\",\"Bypass quota\",\"Price effect\",\
    \"Value\",\"Tag\",\"Redeemed\",\"Maximum usages\",\"Seat\",\"Comment\"\n\
    \"A1\",\"\",\"Ticket\",\"No\",\"No\",\"No effect\",\"\",\"\",0,500,\"\",\"\"\n";

#[test]
fn a_file_is_read_as_it_was_meant() {
    for (file, codes) in [
        ("A1\nB2\n", "A1,1 B2,1"),
        ("\u{feff}A1;;\r\n\r\nB2;;\r\n", "A1,1 B2,1"),
        ("summer\nwinter", "summer,1 winter,1"),
        ("Promo Code\nA1\n", "A1,1"),
        ("Vouchers\n\nvoucher_code;Max. uses\nA1;500\n", "A1,500"),
        ("sep=;\nExported:;2027-01-05\ncode;uses\nA1;2\n", "A1,2"),
        (PRETIX, "A1,500"),
        ("Code,Max uses\nA1,500\n", "A1,500"),
        ("Code,Quantity,Times used\nA1,500,3\n", "A1,500"),
        (
            "code,Zip code\n=\"00123\",10115\n\"=\"\"00124\"\"\",\n'00125,\n",
            "00123,1 00124,1 00125,1",
        ),
        ("code,uses\nCODE,2\n1e5,1\nMAR-25,1\n#1fan,1\n", "#1fan,1 1e5,1 CODE,2 MAR-25,1"),
    ] {
        let site = presale();
        import(&site, file).ok();
        assert_eq!(listed(&site), codes, "{file:?}");
    }
}

#[test]
fn a_file_that_could_be_misread_is_refused_by_its_row_or_its_column() {
    let site = presale();
    for (file, fault) in [
        (
            "Code,Tickets per code\nA1,4\n",
            "row 1: the column \"Tickets per code\" looks like a limit",
        ),
        ("code,uses,Quantity\nA1,1,4\n", "row 1: the column \"Quantity\" looks like a limit"),
        ("Code,Max uses,Quantity\nA1,1,4\n", "row 1: either \"Max uses\" or \"Quantity\""),
        ("code,usageLimitPerCode\nA1,4\n", "row 1: the column \"usageLimitPerCode\""),
        ("code,Max times used\nA1,4\n", "row 1: the column \"Max times used\""),
        ("code,使用回数\nA1,4\n", "row 1: the column \"使用回数\""),
        ("code,uses\nA1,unlimited\n", "row 2: uses: \"unlimited\" must be a whole number"),
        ("A1,500\nB2,500\n", "row 1: expected a header"),
        ("email,Zip code\nann@example.com,10115\n", "row 1: expected a header"),
        ("Passwort\nA1\nB2\n", "row 1: \"Passwort\" looks like a heading"),
        (
            "# Exported: 2027-01-05\n# By: Ana\nA1\nB2\n",
            "row 2: \"# By: Ana\" looks like a heading",
        ),
        ("Spring 2027\nA1\nB2\n", "row 1: \"Spring 2027\" looks like a heading"),
        ("A1\nB2\nVOUCHER\nC3\n", "row 3: looks like a header, but there are codes above it"),
        ("VIP\nVOUCHER\nSTAFF\n", "row 2: looks like a header, but there are codes above it"),
        ("VIP,5\nCOUPON,3\n", "row 2: looks like a header, but there are codes above it"),
        ("Promo Code\nABC\ncode\nDEF\n", "row 3: looks like a header, but there are codes"),
        ("code\nA1\nCode\nB2\n", "row 3: code: \"Code\" looks like a second header"),
        ("code,uses\nA1,1\ncode,uses\n", "row 3: code: \"code\" looks like a second header"),
        ("code\n1.23457e+11\n", "row 2: code: \"1.23457e+11\" is a number that has lost digits"),
        ("1.23457E11\n", "row 1: code: \"1.23457E11\" is a number"),
        ("code\n#N/A\n", "row 2: code: \"#N/A\" is a spreadsheet's error"),
        ("code\n#REF!\n", "row 2: code: \"#REF!\" is a spreadsheet's error"),
        ("code\n1-Mar\n", "row 2: code: \"1-Mar\" has been turned into a date"),
        ("code\n12345.0\n", "row 2: code: \"12345.0\" has been turned into a fraction"),
        ("code\nNULL\n", "row 2: code: \"NULL\" stands for a missing value"),
        ("", "row 1: expected a header"),
    ] {
        let refusal = import(&site, file);
        assert_problem(&refusal, 422, "invalid_csv");
        assert!(
            refusal.json()["detail"].as_str().unwrap().starts_with(fault),
            "{file:?}: {}",
            refusal.body
        );
    }
    assert_eq!(listed(&site), "");
}

#[test]
fn a_dry_run_says_what_the_import_then_says_and_stores_nothing() {
    let site = presale();
    import(&site, "code,uses\nSAME,1\nMORE,1\nGONE,1\nBACK,0\nLEAKED,1\n").ok();
    site.admin("POST", "/events/sale/codes/revoke", json!({ "code": "LEAKED" })).ok();
    let (before, log) = (listed(&site), || site.admin("GET", "/audit", Value::Null).ok());
    let log_before = log();

    let file = "Promo code,Max uses,Note\nNEW,2,\nSAME,1,\nMORE,5,\nGONE,0,\nBACK,3,\nLEAKED,1,\n";
    let mut tried = site
        .send(Sent::admin("POST", "/events/sale/codes?dryRun=true").body("text/csv", file))
        .ok();
    assert_eq!((log(), listed(&site)), (log_before, before));
    let sample = tried.as_object_mut().unwrap().remove("sample").unwrap();
    assert_eq!(sample[0], json!({ "row": 2, "code": "NEW", "uses": 2 }));
    assert_has(
        &tried,
        json!({
            "rows": { "added": 1, "unchanged": 1, "changed": 1, "revoked": 1, "restored": 1, "stillRevoked": 1 },
            "columns": { "code": "Promo code", "uses": "Max uses" },
            "ignoredColumns": ["Note"],
            "total": 6,
        }),
    );
    assert_eq!(import(&site, file).ok(), tried);
    assert_eq!(listed(&site), "BACK,3 GONE,0 LEAKED,0 MORE,5 NEW,2 SAME,1");

    site.admin("POST", "/events/sale/codes/restore", json!({ "code": "leaked", "uses": 1 })).ok();
    assert_eq!([join(&site, "LEAKED"), join(&site, "BACK"), join(&site, "GONE")], [200, 200, 403]);
}

#[test]
fn a_list_that_gives_no_uses_brings_no_revoked_code_back() {
    let site = presale();
    import(&site, "code,uses\nLEAKED,0\n").ok();
    let answer = import(&site, "LEAKED\nNEW\n").ok();
    assert_has(&answer, json!({ "rows": { "added": 1, "stillRevoked": 1 } }));
    assert_eq!(listed(&site), "LEAKED,0 NEW,1");
}

#[test]
fn an_export_can_be_imported_again_even_if_what_is_stored_looks_like_an_accident() {
    let site = presale();
    site.admin("PUT", "/boards/club", json!({})).ok();
    let texts = ["#N/A", "'#REF!", "#GOAT!", "###1", "May-25", "1.5E3", "-2.5E3"];
    for text in texts {
        import(&site, &format!("code\n=\"{text}\"\n")).ok();
        let score = json!({ "member": text, "name": text, "set": 1 });
        site.admin("POST", "/boards/club/scores", score).ok();
    }
    for path in ["/events/sale/codes", "/boards/club/scores"] {
        let file = site.admin("GET", path, Value::Null).body;
        let answer = site.send(Sent::admin("POST", path).body("text/csv", file)).ok();
        assert_eq!(answer["rows"], json!({ "unchanged": texts.len() }), "{path}");
    }
}

#[test]
fn a_dry_run_of_a_large_file_leaves_no_row_and_only_a_file_has_one() {
    let site = presale();
    site.admin("PUT", "/boards/club", json!({})).ok();
    let rows = String::from_iter((0..100_000).map(|index| format!("member-number-{index},1\n")));
    let board = "/boards/club/scores?dryRun=true";
    let tried =
        site.send(Sent::admin("POST", board).body("text/csv", format!("member,score\n{rows}")));
    assert_has(&tried.ok(), json!({ "rows": { "added": 100_000 }, "total": 100_000 }));
    site.pass(5_000);
    assert_eq!(Vec::from_iter(site.world().all_rows()["Board club"].keys()), ["listing"]);

    assert_problem(
        &site.admin("POST", board, json!({ "member": "a", "set": 1 })),
        400,
        "invalid_request",
    );
    let generate = site.admin("POST", "/events/sale/codes?dryRun=true", json!({ "count": 1 }));
    assert_problem(&generate, 400, "invalid_request");
}

#[test]
fn a_right_code_is_valid_however_a_keyboard_or_a_mail_program_has_spelt_it() {
    let site = presale();
    import(&site, "code,uses\nVIP,9\nCafé,9\nガイド1,9\n").ok();
    for typed in [
        "\u{200e}VIP\u{200f}",
        "VİP",
        "vıp",
        "ＶＩＰ",
        "V\u{2060}IP\u{feff}",
        "cafe\u{301}",
        "ｶﾞｲﾄﾞ１",
    ] {
        assert_eq!(join(&site, typed), 200, "{typed}");
    }
    assert_eq!(join(&site, "cafe"), 403);
    assert_has(
        &site.admin("POST", "/events/sale/codes/lookup", json!({ "code": "vip" })).ok(),
        json!({ "used": 5 }),
    );
}

#[test]
fn a_code_that_is_stored_under_its_literal_spelling_keeps_its_own_uses() {
    let site = presale();
    import(&site, "code,uses\nVIP,1\n").ok();
    let row = json!({ "code": "VİP", "uses": 1 }).to_string();
    site.world().home("CodeList", "sale").table.rows.borrow_mut().insert("~code/VİP".into(), row);

    assert_eq!([join(&site, "VİP"), join(&site, "VİP"), join(&site, "VIP")], [200, 403, 200]);
    assert_has(&import(&site, "code,uses\nVİP,2\n").ok(), json!({ "rows": { "changed": 1 } }));
    assert_eq!(listed(&site), "VIP,1 VİP,2");
    assert_eq!([join(&site, "VİP"), join(&site, "VİP")], [200, 403]);
}

#[test]
fn a_board_refuses_the_same_accidents_and_lists_its_rows() {
    let site = Site::new();
    site.admin("PUT", "/boards/club", json!({})).ok();
    let import =
        |file: &str| site.send(Sent::admin("POST", "/boards/club/scores").body("text/csv", file));
    for row in ["#N/A,Ann,1", "1.23457e+11,Ann,1", "a,#VALUE!,1", "member,name,score"] {
        assert_problem(&import(&format!("member,name,score\n{row}\n")), 422, "invalid_csv");
    }
    import("Member ID,Points\n=\"007\",5\nb,9\nc,1\n").ok();
    let second = site.admin("GET", "/boards/club/members?from=2&limit=1", Value::Null).ok();
    assert_eq!(
        second["members"],
        json!([{ "rank": 2, "member": "007", "name": null, "score": 5 }])
    );
    assert_eq!(
        site.admin("GET", "/boards/club/members?from=9", Value::Null).ok()["members"],
        json!([])
    );
}
