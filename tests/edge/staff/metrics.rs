//! The metrics that say what state a sale is in, what its limits are, and how long people wait.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::Site;
use crate::steps::tour::{patch_tour, tour};
use crate::steps::{eventually, still};

const LATER: &str = "2030-01-01T10:00:00Z";

fn scrape(site: &Site) -> String {
    site.admin("GET", "/metrics", Value::Null).body
}

/// The value of the series that starts like this, after `anteroom_`.
fn value(page: &str, series: &str) -> Option<f64> {
    let line = page.lines().find(|line| line.starts_with(&format!("anteroom_{series}")))?;
    line.rsplit(' ').next()?.parse().ok()
}

/// The states that a metric has at 1.
fn states<'a>(page: &'a str, metric: &str) -> Vec<&'a str> {
    let lines = page.lines().filter(|line| line.starts_with(&format!("anteroom_{metric}{{")));
    lines.filter_map(|line| line.strip_suffix("\"} 1")?.rsplit('"').next()).collect()
}

#[test]
fn an_event_is_in_exactly_one_state() {
    for (settings, state) in [
        (json!({}), "open"),
        (json!({ "state": "paused" }), "paused"),
        (json!({ "state": "paused", "stock": 0, "onSoldOut": "pause" }), "paused"),
        (json!({ "stock": 0 }), "sold_out"),
        (json!({ "stock": 0, "onSoldOut": "pause" }), "sold_out"),
        (json!({ "state": "closed" }), "closed"),
        (json!({ "guardUntil": "2020-01-01T10:00:00Z" }), "closed"),
        (json!({ "state": "off" }), "off"),
        (json!({ "guardFrom": LATER }), "scheduled"),
        (json!({ "opensAt": LATER }), "prequeue"),
    ] {
        assert_eq!(states(&scrape(&Site::with_sale(settings)), "state"), [state]);
    }
}

#[test]
fn a_cap_and_a_stock_have_a_series_only_while_they_are_set() {
    let site = Site::with_sale(json!({}));
    let limits = || ["max_active", "stock", "webhook_up"].map(|name| value(&scrape(&site), name));
    assert_eq!(limits(), [None; 3]);
    site.patch("sale", json!({ "maxActive": 50, "stock": 0 }));
    assert_eq!(limits(), [Some(50.0), Some(0.0), None]);
}

#[test]
fn a_pool_has_its_own_state_cap_and_stock_and_its_events_follow() {
    let site = tour(json!({ "ratePerMinute": 60, "maxActive": 9, "stock": 7 }), &["paris"]);
    patch_tour(&site, json!({ "state": "paused" }));
    eventually(&site, || states(&scrape(&site), "pool_state") == ["paused"]);
    let page = scrape(&site);
    assert_eq!(states(&page, "state"), ["paused"]);
    let limits = ["pool_max_active", "pool_stock", "max_active", "stock"];
    assert_eq!(limits.map(|name| value(&page, name)), [Some(9.0), Some(7.0), None, Some(7.0)]);
}

#[test]
fn the_expected_wait_follows_the_rate_and_is_unknown_in_a_pause() {
    let site = Site::with_sale(json!({ "ratePerMinute": 1, "burst": 1, "state": "paused" }));
    site.queue("sale", 10);
    assert_eq!(value(&scrape(&site), "expected_wait_seconds"), None);
    site.patch("sale", json!({ "state": "open" }));
    let wait = value(&scrape(&site), "expected_wait_seconds").unwrap();
    assert!((400.0..=700.0).contains(&wait), "{wait}");
}

#[test]
fn the_waits_of_those_who_got_in_are_a_histogram() {
    let site = Site::with_sale(still(json!({})));
    let visitors = site.queue("sale", 2);
    for visitor in &visitors {
        site.pass(20 * SECOND);
        site.admit("sale", 1);
        site.pass(2 * SECOND);
        eventually(&site, || visitor.poll()["status"] == "ADMITTED");
    }
    let page = scrape(&site);
    let up_to =
        |bound| value(&page, &format!("wait_seconds_bucket{{event=\"sale\",le=\"{bound}\""));
    assert_eq!(["10", "30", "60", "+Inf"].map(up_to), [0.0, 1.0, 2.0, 2.0].map(Some));
    assert!((64.0..72.0).contains(&value(&page, "wait_seconds_sum").unwrap()));
}
