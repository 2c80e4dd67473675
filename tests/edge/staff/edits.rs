//! Changes of settings beside other people's, and what is said of them.

use serde_json::{Value, json};

use crate::host::Site;
use crate::steps::{assert_has, assert_problem};

#[test]
fn a_patch_is_made_only_if_the_values_that_it_expects_are_there_whatever_else_has_changed() {
    let site = Site::with_sale(json!({ "pacing": { "errorShare": 1.0 } }));
    let pause = json!({ "state": "paused", "expected": { "/state": "open", "/maxActive": null, "/pacing/errorShare": 1 } });
    site.patch("sale", json!({ "state": "closed" }));
    assert_problem(&site.admin("PATCH", "/events/sale", pause.clone()), 412, "precondition_failed");
    site.patch("sale", json!({ "state": "open", "stock": 7, "message": "Hello" }));
    assert_has(&site.patch("sale", pause), json!({ "state": "paused", "stock": 7 }));
}

#[test]
fn a_secret_cannot_be_guessed_at_by_expecting_it() {
    let secret = "not-a-real-secret-not-a-real-secret";
    let site = Site::with_sale(json!({ "originAccess": { "secret": secret } }));
    let guess = json!({ "stock": 1, "expected": { "/originAccess/secret": secret } });
    assert_problem(&site.admin("PATCH", "/events/sale", guess), 412, "precondition_failed");
}

#[test]
fn every_fault_in_some_settings_is_given_at_once() {
    let settings = json!({
        "routes": ["/a*/b"],
        "maxActive": "many",
        "sessionSeconds": 1,
        "order": "draw",
        "invites": { "secret": "short" },
        "page": { "color": "green", "strings": { "queued.heading": 7 } },
        "webhook": { "url": "ftp://example.com" },
    });
    let refusal = Site::new().admin("PUT", "/events/sale", settings);
    assert_problem(&refusal, 422, "invalid_settings");
    let errors = refusal.json()["errors"].clone();
    let field = |error: &Value| error.as_str().unwrap().split(':').next().unwrap().to_owned();
    let mut fields = Vec::from_iter(errors.as_array().unwrap().iter().map(field));
    fields.sort();
    let expected = "invites.secret maxActive opensAt page.color page.strings.queued.heading ratePerMinute routes[0] \
        sessionSeconds webhook.secret webhook.url";
    assert_eq!(fields.join(" "), expected);
    assert_eq!(Value::from_iter(refusal.json()["detail"].as_str().unwrap().lines()), errors);
}

#[test]
fn a_pool_and_a_board_have_every_fault_named_too() {
    let site = Site::new();
    for (path, settings, fields) in [
        (
            "/pools/tour",
            json!({ "ratePerMinute": "60", "cap": 5, "burst": 0 }),
            ["cap", "ratePerMinute", "burst"],
        ),
        (
            "/boards/league",
            json!({ "top": 0, "name": "A", "endsAt": 5 }),
            ["endsAt", "name", "top"],
        ),
    ] {
        let refusal = site.admin("PUT", path, settings).json();
        let faults = refusal["detail"].as_str().unwrap().lines();
        assert_eq!(Vec::from_iter(faults.map(|fault| fault.split_once(':').unwrap().0)), fields);
    }
}

#[test]
fn the_log_shows_what_has_changed_in_a_list_that_is_too_long_to_show() {
    let mut routes =
        Vec::from_iter((0..150).map(|index| format!("/a-rather-long-name-for-a-date/{index}")));
    let site = Site::with_sale(json!({ "routes": routes }));
    let last = std::mem::replace(&mut routes[149], "/encore".into());
    site.patch("sale", json!({ "routes": routes }));
    let log = site.admin("GET", "/audit", Value::Null).ok();
    assert_eq!(
        log["entries"][0]["changes"]["routes"],
        json!({ "before": [last, "…"], "after": ["/encore", "…"] })
    );
}

#[test]
fn a_plain_address_stands_for_its_network_in_a_sweep() {
    let site = Site::with_sale(json!({}));
    for (address, network) in
        [("203.0.113.9", "203.0.113.0/24"), (" 2001:db8:1::7", "2001:db8:1::/48")]
    {
        let sweep = site.admin("POST", "/events/sale/sweeps", json!({ "network": address }));
        assert_eq!(sweep.ok()["network"], network);
    }
}
