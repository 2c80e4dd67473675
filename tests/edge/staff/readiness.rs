//! Why nobody is getting in, and what looks wrong before a sale.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{INVITE_SECRET, Sent, Site};
use crate::steps::tour::{patch_tour, tour};
use crate::steps::{brisk, in_seconds};

const LATER: &str = "2030-01-01T10:00:00Z";
const PAST: &str = "2020-01-01T10:00:00Z";

fn readiness(site: &Site, event: &str) -> Value {
    site.admin("GET", &format!("/events/{event}/readiness"), Value::Null).ok()
}

fn codes_in(answer: &Value) -> Vec<&str> {
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_says(site: &Site, event: &str, words: &str) {
    let flow = &readiness(site, event)["flow"];
    assert!(flow["message"].as_str().unwrap().contains(words), "{flow}");
}

#[test]
fn one_sentence_names_whatever_keeps_people_out() {
    for (settings, words) in [
        (json!({}), "Nobody is waiting"),
        (json!({ "state": "paused" }), "because it is paused"),
        (json!({ "state": "closed" }), "because it is closed"),
        (json!({ "state": "off" }), "Everyone goes straight in"),
        (json!({ "closesAt": PAST }), "it closed at 2020"),
        (json!({ "guardUntil": PAST }), "stopped guarding at 2020"),
        (json!({ "guardFrom": LATER }), "until it starts guarding, at 2030"),
        (json!({ "stock": 0 }), "it is sold out"),
        (json!({ "stock": 0, "onSoldOut": "pause" }), "waiting for a restock"),
        (json!({ "opensAt": LATER }), "Nobody gets in yet: it opens at 2030"),
        (json!({ "opensAt": LATER, "order": "draw" }), "the draw is at 2030"),
        (json!({ "ratePerMinute": 0 }), "its rate is 0"),
        (json!({ "codes": { "required": true } }), "asks for an access code and has none"),
        (json!({ "routes": [] }), "it guards no page"),
        (json!({ "queueing": "atPeak" }), "the traffic is under its limits"),
    ] {
        assert_says(&Site::with_sale(brisk(settings)), "sale", words);
    }
}

#[test]
fn it_tells_a_full_cap_from_a_moving_queue_and_a_pools_limits_from_the_events() {
    let site = Site::with_sale(brisk(json!({ "maxActive": 1, "ratePerMinute": 60 })));
    site.visitor("sale").enter();
    site.queue("sale", 20);
    assert_says(&site, "sale", "its cap of 1 is full");
    site.patch("sale", json!({ "maxActive": null }));
    assert_says(&site, "sale", "getting in at up to 60 a minute");

    let site = tour(json!({ "maxActive": 1 }), &["berlin", "paris"]);
    site.visitor("berlin").enter();
    site.queue("paris", 1);
    assert_says(&site, "paris", "the cap of 1 of its pool tour is full");
    patch_tour(&site, json!({ "state": "paused" }));
    assert_says(&site, "paris", "its pool tour is paused");
}

#[test]
fn a_sale_that_will_open_with_no_rate_is_not_ready_unless_its_origin_sets_the_pace() {
    let site = Site::with_sale(json!({ "ratePerMinute": 0, "opensAt": LATER, "routes": ["/a/*"] }));
    assert_eq!(codes_in(&readiness(&site, "sale")), ["opens_without_rate"]);
    site.patch("sale", json!({ "originAccess": { "secret": INVITE_SECRET } }));
    assert_eq!(readiness(&site, "sale")["findings"], json!([]));

    let site = tour(json!({ "ratePerMinute": 0 }), &["berlin"]);
    site.patch("berlin", json!({ "opensAt": LATER }));
    assert_eq!(codes_in(&readiness(&site, "berlin")), ["opens_without_rate"]);
}

#[test]
fn what_looks_wrong_is_listed_for_a_stored_event_and_for_one_that_is_yet_to_be_made() {
    let logo = json!({ "logoUrl": "/tickets/logo.png" });
    let test_keys = json!({ "siteKey": "1x00000000000000000000AA", "secret": "1x0000000000000000000000000000000AA" });
    for (mut settings, expected) in [
        (json!({}), None),
        (json!({ "routes": [] }), Some("no_routes")),
        (json!({ "routes": [], "allowedOrigins": ["https://shop.example.com"] }), None),
        (json!({ "routes": ["/vip/a/*"] }), Some("outranked")),
        (json!({ "routes": ["/vip/a/*"], "priority": 2 }), None),
        (json!({ "routes": ["/brief/*"] }), None),
        (json!({ "turnstile": test_keys }), Some("test_keys")),
        (json!({ "order": "draw", "preQueueAt": LATER, "opensAt": LATER }), Some("empty_draw")),
        (json!({ "page": logo }), Some("guarded_logo")),
        (json!({ "page": logo, "bypass": { "extensions": ["png"] } }), None),
        (json!({ "page": logo, "bypass": { "routes": ["/tickets/logo.png"] } }), None),
        (
            json!({ "routes": ["/*"], "page": { "logoUrl": "https://cdn.example.com/logo.png" } }),
            None,
        ),
    ] {
        let site = Site::new();
        site.create_event("vip", json!({ "routes": ["/vip/*"], "priority": 1 }));
        site.create_event(
            "brief",
            json!({ "routes": ["/brief/*"], "priority": 1, "guardUntil": LATER }),
        );
        settings["ratePerMinute"] = 60.into();
        settings.as_object_mut().unwrap().entry("routes").or_insert(json!(["/tickets/*"]));
        let draft = site.admin("POST", "/events/sale/readiness?new=true", settings.clone()).ok();
        site.create_event("sale", settings.clone());
        assert_eq!(codes_in(&draft), Vec::from_iter(expected), "{settings}");
        assert_eq!(readiness(&site, "sale")["findings"], draft["findings"]);
    }
}

#[test]
fn codes_are_missed_if_they_are_asked_for_and_remarked_on_if_they_are_not() {
    let site = Site::with_sale(json!({ "codes": { "required": true } }));
    assert_eq!(codes_in(&readiness(&site, "sale")), ["no_codes"]);
    site.admin("POST", "/events/sale/codes", json!({ "count": 1 })).ok();
    assert_eq!(codes_in(&readiness(&site, "sale")), [""; 0]);
    site.patch("sale", json!({ "codes": null }));
    assert_eq!(codes_in(&readiness(&site, "sale")), ["codes_not_required"]);
}

#[test]
fn a_board_that_has_changed_since_it_was_copied_is_listed_until_a_reset_copies_it_again() {
    let site = Site::new();
    let score = |member: &str| {
        site.admin("POST", "/boards/club/scores", json!({ "member": member, "set": 1 })).ok()
    };
    site.admin("PUT", "/boards/club", json!({})).ok();
    score("ann");
    let (opens_at, invites) = (in_seconds(&site, 600), json!({ "secret": INVITE_SECRET }));
    site.create_event(
        "sale",
        json!({ "order": "ranked", "board": "club", "opensAt": opens_at, "invites": invites }),
    );
    site.patch("sale", json!({ "ratePerMinute": 60 }));
    assert_eq!(codes_in(&readiness(&site, "sale")), [""; 0]);
    score("bob");
    site.world().crash();
    assert_eq!(codes_in(&readiness(&site, "sale")), ["stale_ranks"]);
    site.admin("POST", "/events/sale/reset", Value::Null).ok();
    site.pass(SECOND);
    assert_eq!(codes_in(&readiness(&site, "sale")), [""; 0]);
    assert_eq!(site.stats("sale")["ranked"], 2);
}

#[test]
fn a_limited_token_is_not_told_whose_event_outranks_its_own() {
    let site = Site::with_sale(json!({}));
    site.create_event("secret-gig", json!({ "priority": 1 }));
    let made = site
        .admin("POST", "/tokens", json!({ "name": "desk", "role": "reader", "events": ["sale"] }))
        .ok();
    let answer = site
        .send(Sent::admin("GET", "/events/sale/readiness").bearer(made["token"].as_str().unwrap()));
    assert_eq!(codes_in(&answer.ok()), ["outranked"]);
    assert!(!answer.body.contains("secret-gig"));
}

#[test]
fn a_limited_token_cannot_find_other_events_by_trying_their_routes() {
    let site = Site::with_sale(json!({}));
    site.create_event("secret-gig", json!({ "routes": ["/gig/*"], "priority": 1 }));
    let grant = json!({ "name": "promoter", "role": "operator", "events": ["sale"] });
    let made = site.admin("POST", "/tokens", grant).ok();
    let try_route = |route: &str| {
        let request = Sent::admin("POST", "/events/sale/readiness");
        let body = json!({ "routes": [route] }).to_string();
        site.send(request.bearer(made["token"].as_str().unwrap()).body("application/json", body))
    };
    assert_eq!(
        ["/gig/*", "/empty/*", "/tickets/a"].map(|route| try_route(route).status),
        [403, 403, 200]
    );
}
