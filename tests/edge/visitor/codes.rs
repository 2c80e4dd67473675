//! What a fan is told of an access code that will not do.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::{INVITE_SECRET, Reply, Sent, Site, Visitor};
use crate::steps::{
    assert_from_origin, assert_problem, brisk, in_seconds, location, pass_a_second_beyond,
};

const PAGE: &str = "/tickets/a";

fn presale(site: &Site, mut settings: Value) {
    settings["codes"] = json!({ "required": true });
    site.create_event("sale", brisk(settings));
    site.send(Sent::admin("POST", "/events/sale/codes").body("text/csv", "code\nMINE\nLEAKED\n"))
        .ok();
}

fn type_code(fan: &Visitor, code: &str) -> Reply {
    let request = fan.request_to("POST", &format!("code?return={PAGE}"));
    let sent = fan.send(request.body("application/x-www-form-urlencoded", format!("code={code}")));
    fan.navigate(&location(&sent))
}

#[track_caller]
fn assert_says(page: &Reply, reason: &str, typed: &str) {
    assert!(page.body.contains(&format!("data-reason=\"{reason}\"\n")), "{page:?}");
    assert!(page.body.contains(&format!("name=\"code\" value=\"{typed}\"")), "{page:?}");
}

fn act_on(site: &Site, action: &str, code: &str) -> Value {
    site.admin("POST", &format!("/events/sale/codes/{action}"), json!({ "code": code })).ok()
}

#[test]
fn the_box_gives_the_true_reason_and_keeps_what_was_typed() {
    let site = Site::new();
    presale(&site, json!({}));
    act_on(&site, "revoke", "LEAKED");
    let fan = site.visitor("sale");
    assert_says(&type_code(&fan, "leaked"), "code_revoked", "leaked");
    assert_says(&type_code(&fan, "%22%3Eoops"), "invalid_code", "&quot;&gt;oops");
    let refusal = fan.try_join(json!({ "code": "LEAKED" }));
    assert_problem(&refusal, 403, "invalid_code");
    assert_eq!(refusal.json()["reason"], "code_revoked");
    assert_says(&fan.navigate(PAGE), "code_required", "");
}

#[test]
fn a_code_whose_visit_has_lapsed_is_spent_until_support_gives_the_use_back() {
    let site = Site::new();
    presale(&site, json!({ "sessionSeconds": 10 }));
    let (fan, friend) = (site.visitor("sale"), site.visitor("sale"));
    assert_from_origin(&type_code(&fan, "MINE"));
    site.pass(MINUTE);
    assert_says(&type_code(&fan, "MINE"), "code_spent", "MINE");
    assert_says(&type_code(&friend, "MINE"), "code_used_up", "MINE");

    assert_eq!(act_on(&site, "refund", "mine")["used"], 0);
    assert_eq!(act_on(&site, "refund", "mine")["used"], 0);
    assert_from_origin(&type_code(&fan, "MINE"));
    assert_says(&type_code(&friend, "MINE"), "code_used_up", "MINE");

    site.pass(5 * SECOND);
    let log = site.admin("GET", "/audit", Value::Null).ok();
    let entries = log["entries"].as_array().unwrap().iter();
    let refunds = Vec::from_iter(entries.filter(|entry| entry["action"] == "refundCode"));
    assert_eq!(refunds.len(), 1);
    assert_eq!(refunds[0]["changes"], json!({ "used": { "before": 1, "after": 0 } }));
}

#[test]
fn a_members_code_is_kept_if_the_session_that_they_get_in_its_place_ends_on_the_way_in() {
    let site = Site::new();
    presale(&site, json!({ "sessionSeconds": 10, "invites": { "secret": INVITE_SECRET } }));
    let [phone, laptop] = [site.visitor("sale"), site.visitor("sale")];
    for device in [&phone, &laptop] {
        let invite = format!("anteroom_invite_sale={}", site.invite("sale", "maria"));
        device.keep_cookies(&Reply::new(200, "").with("set-cookie", &invite));
    }
    assert_from_origin(&type_code(&phone, "LEAKED"));
    assert_eq!(phone.cookie("anteroom_code_sale"), None);

    let request = laptop.request_to("POST", &format!("code?return={PAGE}"));
    laptop.send(request.body("application/x-www-form-urlencoded", "code=MINE"));
    assert_eq!(laptop.send(Sent::page(PAGE)).status, 302);
    site.pass(20 * SECOND);
    assert_from_origin(&laptop.navigate(PAGE));
    assert_eq!(laptop.cookie("anteroom_code_sale"), None);
}

#[test]
fn a_page_says_that_its_sale_was_handed_over_only_to_those_who_were_waiting_for_that() {
    let site = Site::new();
    let handover = in_seconds(&site, 30);
    presale(&site, json!({ "priority": 1, "guardUntil": handover }));
    site.create_event("general", json!({ "guardFrom": handover }));
    let fan = site.visitor("sale");
    assert!(fan.navigate(PAGE).body.contains("http-equiv=\"refresh\" content=\"31;"));

    pass_a_second_beyond(&site, handover);
    let is_told = |visitor: &Visitor| visitor.navigate(PAGE).body.contains("id=\"handover\"");
    assert_eq!((is_told(&fan), is_told(&site.visitor("general"))), (true, false));
}

#[test]
fn someone_who_is_too_early_is_told_that_they_will_need_a_code() {
    let site = Site::new();
    let (joins, opening) = (in_seconds(&site, 60), in_seconds(&site, 120));
    presale(&site, json!({ "order": "draw", "preQueueAt": joins, "opensAt": opening }));
    let fan = site.visitor("sale");
    assert!(fan.navigate(PAGE).body.contains("starts taking people. Places will be drawn"));
    let join = || fan.try_join(json!({ "code": "MINE" })).ok();
    assert_eq!(join()["codeRequired"], true);

    pass_a_second_beyond(&site, joins);
    assert_eq!((&join()["status"], &join()["codeRequired"]), (&json!("PREQUEUE"), &Value::Null));
}
