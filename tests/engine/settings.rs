//! Settings are refused with the field named, or accepted and can be sent back as shown.

use anteroom::engine::base::{Code, EXAMPLE_SECRET, Problem, json};
use anteroom::engine::settings::{Change, Settings};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::arbitrary::{self, repeatable};
use crate::support::{catalog_with, changed};

fn patched(patch: &Value) -> Result<Settings, Problem> {
    Settings::parse(&json!({ "ratePerMinute": 60 }))?.patched(patch)
}

fn field_at_fault(patch: Value) -> String {
    let problem = patched(&patch).unwrap_err();
    assert_eq!(problem.code, Code::InvalidSettings);
    problem.detail.split_once(": ").unwrap().0.into()
}

#[test]
fn an_error_names_its_field() {
    for (patch, field) in [
        (json!({ "ratePerMinute": null }), "ratePerMinute"),
        (json!({ "ratePerMinute": "60" }), "ratePerMinute"),
        (json!({ "burst": 1.5 }), "burst"),
        (json!({ "maxactive": 5 }), "maxactive"),
        (json!({ "state": "shut" }), "state"),
        (json!({ "routes": ["/a", "b"] }), "routes[1]"),
        (json!({ "bypass": { "cidrs": ["192.0.2.0/33"] } }), "bypass.cidrs[0]"),
        (json!({ "poll": { "min": 200 } }), "poll.min"),
        (json!({ "poll": { "minMs": 199 } }), "poll.minMs"),
        (json!({ "poll": { "minMs": 900, "maxMs": 800 } }), "poll.maxMs"),
    ] {
        assert_eq!(field_at_fault(patch), field);
    }
}

/// Names the fields at fault in a whole set of settings.
fn fields_at_fault(mut settings: Value, with_rate: bool) -> String {
    if with_rate {
        settings["ratePerMinute"] = json!(60);
    }
    let problem = Settings::parse(&settings).unwrap_err();
    Vec::from_iter(problem.faults().map(|fault| fault.split_once(": ").unwrap().0)).join(" ")
}

#[test]
fn three_mistakes_are_given_a_line_each_in_the_words_that_each_has_by_itself() {
    let mistakes = [("maxActve", json!(5)), ("state", json!("shut")), ("sessionSeconds", json!(1))];
    let alone = mistakes
        .clone()
        .map(|(field, value)| patched(&json!({ field: value })).unwrap_err().detail);
    assert_eq!(alone[0], "maxActve: there is no such field");
    assert_eq!(patched(&Value::from_iter(mistakes)).unwrap_err().detail, alone.join("\n"));
}

#[test]
fn mistakes_of_one_kind_are_all_named() {
    let example = json!({ "secret": EXAMPLE_SECRET });
    let [late, early] = ["2030-01-02T00:00:00Z", "2030-01-01T00:00:00Z"];
    for (settings, fields) in [
        (json!({ "routes": ["a", "/b", 7, "/c, /d"] }), "routes[0] routes[2] routes[3]"),
        (json!({ "routes": ["/a, /b", "/c, /d"] }), "routes[0] routes[1]"),
        (
            json!({ "allowedOrigins": [7, "https://a.test", "b"] }),
            "allowedOrigins[0] allowedOrigins[2]",
        ),
        (
            json!({ "bypass": { "extensions": ["a b", "css", ""] } }),
            "bypass.extensions[0] bypass.extensions[2]",
        ),
        (
            json!({ "page": { "strings": { "a.b": "", "c": 7, "d": "" } } }),
            "page.strings.c page.strings.a.b page.strings.d",
        ),
        (json!({ "a": null, "poll": { "b": null, "c": 1 } }), "a poll.b poll.c"),
        (json!({ "a/b~": 1, "c.d": 1, "e\nf": 1, "burst": 0 }), "a/b~ c.d e\\nf burst"),
        (
            json!({ "invites": example, "originAccess": example }),
            "invites.secret originAccess.secret",
        ),
        (json!({ "opensAt": late, "closesAt": early, "guardUntil": early }), "closesAt guardUntil"),
        (
            json!({ "pool": "tour", "pacing": { "slowMs": "x" }, "queueing": "atPeak" }),
            "pacing.slowMs pacing queueing",
        ),
        (json!({ "burst": 0, "brust": 5 }), "brust burst"),
    ] {
        assert_eq!(fields_at_fault(settings, true), fields);
    }
    assert_eq!(fields_at_fault(json!({ "titel": "Tour" }), false), "titel ratePerMinute");
}

#[test]
fn one_mistake_causes_no_complaint_about_anything_else() {
    for name in ["ratePerMinuet", "rate", "rate_per_minute", "RatePerMinute", "pol"] {
        assert_eq!(fields_at_fault(json!({ name: 60 }), false), name);
    }
    assert_eq!(fields_at_fault(json!({ "pool": 5 }), false), "pool");
    assert_eq!(fields_at_fault(json!({ "ratePerMinute": "60" }), false), "ratePerMinute");

    let secret = format!("whsec_{}", "fake".repeat(8));
    let invites = json!({ "secret": secret, "loginUrl": "/login" });
    for (settings, field) in [
        (json!({ "order": "rankd", "board": "league", "ties": "draw" }), "order"),
        (json!({ "ordr": "ranked", "board": "league" }), "ordr"),
        (json!({ "order": "draw", "opensAt": "tomorrow" }), "opensAt"),
        (json!({ "order": "draw", "openAt": "2030-01-01T00:00:00Z" }), "openAt"),
        (json!({ "poll": { "minMs": "200", "maxMs": 500 } }), "poll.minMs"),
        (json!({ "poll": [200, 500, 900] }), "poll"),
        (json!({ "maxActive": { "a": 1, "b": 2 } }), "maxActive"),
        (json!({ "webhook": { "uri": "https://a.test", "secret": secret } }), "webhook.uri"),
        (json!({ "webhook": { "url": "x".repeat(3_000), "secret": secret } }), "webhook.url"),
        (
            json!({ "routes": ["/*"], "bypass": { "routes": ["login"] }, "invites": invites }),
            "bypass.routes[0]",
        ),
        (json!({ "page": { "template": 7, "strings": { "own": "Hello" } } }), "page.template"),
    ] {
        assert_eq!(fields_at_fault(settings, true), field);
    }
}

#[test]
fn the_search_for_mistakes_stops_at_thirty() {
    let unknown = Value::from_iter((0..50_000).map(|index| (format!("field{index}"), index)));
    for settings in [unknown, json!({ "routes": vec![7; 50_000] })] {
        assert_eq!(Settings::parse(&settings).unwrap_err().faults().count(), 30);
    }
}

#[test]
fn a_number_is_accepted_at_its_limits_and_refused_just_past_them() {
    let counts = ["burst", "maxActive", "expectedCrowd"].map(|field| (field, 1, 10_000_000));
    let durations =
        ["sessionSeconds", "maxSessionSeconds", "tokenSeconds", "turnSeconds", "lateSeconds"];
    let limits = counts.into_iter().chain(durations.map(|field| (field, 2, 604_800)));
    for (field, least, most) in limits.chain([("ratePerMinute", 0, 10_000_000)]) {
        for (within, past) in [(least, least - 1), (most, most + 1)] {
            assert_eq!(json!(patched(&json!({ field: within })).unwrap())[field], within);
            assert_eq!(field_at_fault(json!({ field: past })), field);
        }
    }
}

#[test]
fn text_and_lists_are_accepted_at_their_limits_and_refused_just_past_them() {
    let check = |field, limit: usize, patch: fn(usize) -> Value| {
        assert!(patched(&patch(limit)).is_ok(), "{field}");
        assert_eq!(field_at_fault(patch(limit + 1)), field);
    };
    check("title", 200, |n| json!({ "title": "é".repeat(n) }));
    check("message", 2_000, |n| json!({ "message": "é".repeat(n) }));
    check("routes", 200, |n| json!({ "routes": vec!["/a"; n] }));
    check("bypass.routes", 200, |n| json!({ "bypass": { "routes": vec!["/a"; n] } }));
    check("bypass.cidrs", 500, |n| json!({ "bypass": { "cidrs": vec!["192.0.2.1"; n] } }));
}

#[test]
fn a_whole_number_may_be_written_as_a_float() {
    assert_eq!(patched(&json!({ "ratePerMinute": 6e2 })).unwrap().rate(), 600);
}

#[test]
fn a_patch_keeps_what_it_leaves_out_and_null_restores_a_default() {
    let before = patched(&json!({ "burst": 9, "poll": { "minMs": 300 } })).unwrap();
    let after = before.patched(&json!({ "burst": null, "poll": { "maxMs": 400 } })).unwrap();
    assert_eq!((after.burst(), after.poll.min_ms, after.poll.max_ms), (5, 300, 400));
}

#[test]
fn a_body_that_is_no_object_or_is_nested_without_end_is_refused() {
    for body in ["[]", "7", "{", &r#"{"a":"#.repeat(100_000)] {
        assert_eq!(json::object(body).unwrap_err().code, Code::InvalidRequest);
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn any_json_is_accepted_or_refused_by_the_name_of_a_field(patch in arbitrary::json()) {
        match patched(&patch) {
            Ok(settings) => prop_assert_eq!(Settings::parse(&json!(settings)), Ok(settings)),
            Err(Problem { detail, .. }) => {
                let mut fields = patch.as_object().unwrap().keys();
                prop_assert!(fields.any(|field| detail.starts_with(field)), "{}", detail);
            }
        }
    }

    #[test]
    fn putting_back_what_get_returns_changes_nothing(settings in arbitrary::settings()) {
        let catalog = catalog_with(settings);
        let before = catalog.event("sale").unwrap();
        let catalog = changed(&catalog, "sale", Change::Put(before.view())).unwrap();
        let after = catalog.event("sale").unwrap();
        prop_assert_eq!((&after.settings, after.generation), (&before.settings, before.generation));
    }
}

#[test]
fn a_misspelt_field_cannot_be_cleared() {
    let settings = Settings::parse(&json!({ "ratePerMinute": 60, "maxActive": 5 })).unwrap();
    for (patch, field) in [
        (json!({ "maxActve": null }), "maxActve"),
        (json!({ "poll": { "max": null } }), "poll.max"),
    ] {
        let detail = settings.patched(&patch).unwrap_err().detail;
        assert_eq!(detail, format!("{field}: there is no such field"));
    }
}

#[test]
fn a_login_url_may_hold_a_password() {
    let invites = json!({ "secret": "not a real secret ".repeat(2), "loginUrl": "https://a:b@shop.test/login" });
    assert!(Settings::parse(&json!({ "ratePerMinute": 1, "invites": invites })).is_ok());
}
