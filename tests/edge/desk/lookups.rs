//! Support is told what the visitor is told, and whether a pass would help.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::Site;
use crate::steps::desk::*;
use crate::steps::{a_second_ago, assert_has, eventually, in_seconds, still};

const HOME: &str = "198.51.100.7";

#[test]
fn support_sees_what_the_visitor_sees_in_every_state_of_the_event() {
    let ended = json!({ "status": "CLOSED", "reason": "ended" });
    let paused = json!({ "status": "QUEUED", "position": 1, "etaMs": null, "paused": true });
    let past = a_second_ago(&Site::new());
    for (settings, seen, would_pass_help) in [
        (json!({}), json!({ "status": "QUEUED", "paused": false }), true),
        (json!({ "stock": 0 }), json!({ "status": "CLOSED", "reason": "soldOut" }), false),
        (json!({ "state": "closed" }), ended.clone(), false),
        (json!({ "closesAt": past }), ended, false),
        (json!({ "guardUntil": past }), json!({ "status": "CLOSED", "finished": true }), false),
        (json!({ "state": "paused" }), paused.clone(), true),
        (json!({ "stock": 0, "onSoldOut": "pause" }), paused, true),
        (json!({ "state": "off" }), json!({ "status": "QUEUED", "off": true }), false),
    ] {
        let site = Site::with_sale(still(json!({})));
        let (fan, reference) = join_from(&site, HOME);
        change(&site, settings.clone());
        assert_both_see(&site, &fan, &reference, seen);
        assert_eq!(look_up(&site, &reference)["passWouldHelp"], would_pass_help, "{settings}");
    }
}

#[test]
fn a_pass_is_no_help_before_places_are_fixed_or_to_someone_who_has_used_one() {
    let site = Site::new();
    site.create_event("sale", still(json!({ "order": "draw", "opensAt": in_seconds(&site, 60) })));
    let (fan, reference) = join_from(&site, HOME);
    assert_both_see(&site, &fan, &reference, json!({ "status": "PREQUEUE" }));
    assert_eq!(look_up(&site, &reference)["passWouldHelp"], false);
    site.pass(61 * SECOND);
    assert_eq!(look_up(&site, &reference)["passWouldHelp"], true);
    use_link(&fan, &issue_pass(&site, &reference));
    assert_eq!(look_up(&site, &reference)["passWouldHelp"], false);
}

#[test]
fn support_sees_a_sweep_before_the_fan_has_polled_and_a_pass_helps_until_the_event_closes() {
    let site = Site::with_sale(still(json!({})));
    let (fan, reference) = join_from(&site, VPN);
    let blocked = json!({ "status": "EXPIRED", "reason": "blocked" });
    sweep(&site);
    site.world().restart("Room");
    assert_both_see(&site, &fan, &reference, blocked.clone());
    let found = look_up(&site, &reference);
    assert_has(&found, json!({ "swept": true, "passWouldHelp": true, "position": null }));
    assert_eq!(found["story"][1]["what"], "swept");

    change(&site, json!({ "state": "closed" }));
    assert_both_see(&site, &fan, &reference, blocked);
    assert_eq!(look_up(&site, &reference)["passWouldHelp"], false);

    change(&site, json!({ "state": "open" }));
    use_link(&fan, &issue_pass(&site, &reference));
    assert_both_see(&site, &fan, &reference, json!({ "status": "QUEUED", "position": 1 }));
}

#[test]
fn a_pass_that_is_opened_on_another_device_leads_support_to_the_new_reference() {
    let site = Site::with_sale(still(json!({})));
    site.queue("sale", 2);
    let (laptop, reference) = join_from(&site, HOME);
    let phone = site.visitor("sale");
    use_link(&phone, &issue_pass(&site, &reference));
    let new_reference = phone.poll()["reference"].clone();
    let holder = || look_up(&site, &reference)["passHolder"].clone();
    assert_has(&holder(), json!({ "status": "QUEUED", "position": 1, "reference": new_reference }));

    site.admit("sale", 1);
    eventually(&site, || phone.poll()["status"] == "ADMITTED");
    assert_has(&holder(), json!({ "status": "ADMITTED", "reference": new_reference }));
    assert!(holder()["sid"].is_string());
    assert_eq!(look_up(&site, &reference)["passWouldHelp"], false);
    // A reference proves nothing, so whoever reads one out must not be able to end its ticket.
    assert_both_see(&site, &laptop, &reference, json!({ "status": "QUEUED", "position": 3 }));
}
