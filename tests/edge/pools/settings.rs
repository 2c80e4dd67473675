//! A pool's settings, what they do to its events, and who may see and change them.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{Fault, INVITE_SECRET, Sent, Site};
use crate::steps::tour::{CHECKOUT, add_to_tour, patch_tour, tour, tour_stats};
use crate::steps::{add_colleague, assert_from_origin, assert_has, assert_problem};

fn get(site: &Site, path: &str) -> Value {
    site.admin("GET", path, Value::Null).ok()
}

#[test]
fn an_event_shows_only_its_own_settings_whatever_its_pool_sets() {
    let site = tour(json!({ "pacing": {} }), &["london"]);
    site.patch("london", json!({ "stock": 9, "share": 3 }));
    let before = get(&site, "/events/london");
    patch_tour(&site, json!({ "state": "paused", "stock": 4, "routes": ["/pay/*"], "burst": 7 }));
    site.world().crash();
    assert_eq!(get(&site, "/events/london"), before);
    assert_has(&before, json!({ "pool": "tour", "routes": ["/london/*"], "state": "open" }));
    assert!(before.get("ratePerMinute").is_none() && before.get("pacing").is_none());
    assert_eq!(site.admin("PUT", "/events/london", before.clone()).ok(), before);
    assert_has(&site.visitor("london").join(), json!({ "paused": true, "stock": 4 }));
    assert_eq!(get(&site, "/pools")["pools"], json!([get(&site, "/pools/tour")]));
}

#[test]
fn settings_that_do_not_fit_a_pool_are_refused_by_name() {
    let site = tour(json!({}), &["london"]);
    site.create_event("other", json!({ "routes": ["/other/*"] }));
    for (path, change, status, start) in [
        ("/events/london", json!({ "pool": "gone" }), 422, "pool: gone does not exist"),
        ("/events/london", json!({ "pool": null }), 422, "ratePerMinute: is required"),
        ("/events/london", json!({ "pacing": {} }), 422, "pacing: a pool has one"),
        ("/events/london", json!({ "queueing": "atPeak" }), 422, "queueing: atPeak"),
        ("/events/london", json!({ "share": 0 }), 422, "share: must be from 1"),
        (
            "/events/other",
            json!({ "routes": ["/checkout/x"] }),
            409,
            "routes: /checkout/x overlaps",
        ),
        ("/pools/tour", json!({ "routes": ["/other/x"] }), 409, "routes: /other/x overlaps"),
        ("/pools/tour", json!({ "ratePerMinute": null }), 422, "ratePerMinute: is required"),
        ("/pools/tour", json!({ "maxActive": 0 }), 422, "maxActive: must be from 1"),
        ("/pools/none", json!({}), 404, "there is no pool"),
    ] {
        let refusal = site.admin("PATCH", path, change);
        let detail = refusal.json()["detail"].as_str().unwrap().to_owned();
        assert!(refusal.status == status && detail.starts_with(start), "{refusal:?}");
    }
}

#[test]
fn a_lane_cannot_leave_its_pool_for_a_tie_with_another() {
    let site = tour(json!({}), &[]);
    for lane in ["a", "b"] {
        add_to_tour(&site, lane, json!({ "routes": ["/tickets/*"] }));
    }
    let left = site.admin("PATCH", "/events/a", json!({ "pool": null, "ratePerMinute": 60 }));
    assert_problem(&left, 409, "routes_overlap");
}

#[test]
fn a_pool_is_deleted_only_once_it_is_empty_and_leaves_no_rows() {
    let site = tour(json!({}), &["london"]);
    site.visitor("london").enter();
    assert_problem(&site.admin("DELETE", "/pools/tour", Value::Null), 409, "pool_in_use");
    assert_eq!(site.admin("DELETE", "/events/london", Value::Null).status, 204);
    assert_eq!(site.admin("DELETE", "/pools/tour", Value::Null).status, 204);
    site.pass(60 * SECOND);
    assert!(site.world().home("Pool", "tour").table.rows.borrow().is_empty());
}

#[test]
fn the_pools_switch_holds_for_every_event_and_gives_each_its_own_back() {
    let site = tour(json!({}), &["london", "paris", "rome"]);
    site.patch("paris", json!({ "state": "paused" }));
    site.patch("rome", json!({ "state": "closed" }));
    let states = |pool: &str| {
        patch_tour(&site, json!({ "state": pool }));
        site.pass(3 * SECOND);
        let summary = |id| site.send(Sent::get(&format!("/_anteroom/v1/events/{id}"))).ok();
        ["london", "paris", "rome"].map(|id| summary(id)["state"].clone())
    };
    assert_eq!(states("paused"), ["paused", "paused", "closed"]);
    assert_eq!(states("closed"), ["closed"; 3]);
    assert_eq!(states("off"), ["off"; 3]);
    assert_from_origin(&site.visitor("rome").navigate(CHECKOUT));
    assert_eq!(states("open"), ["open", "paused", "closed"]);
}

#[test]
fn a_pause_works_while_the_pool_is_down() {
    let site = tour(json!({}), &["london"]);
    site.world().inject(&[("Pool", Fault::Errors)]);
    assert_eq!(site.admin("PATCH", "/pools/tour", json!({ "state": "paused" })).status, 202);
    assert_eq!(site.visitor("london").join()["paused"], true);
    assert_has(&tour_stats(&site), json!({ "waiting": 1, "effectiveRatePerMinute": null }));
}

#[test]
fn a_limited_token_can_neither_see_a_pool_nor_take_more_of_it() {
    let site = tour(json!({}), &["london", "paris"]);
    let grant =
        json!({ "name": "promoter", "role": "operator", "events": ["london"], "routes": ["/*"] });
    let token = site.admin("POST", "/tokens", grant).ok()["token"].as_str().unwrap().to_owned();
    let send = |method, path, body| site.send(Sent::admin(method, path).bearer(&token).json(body));
    send("PATCH", "/events/london", json!({ "state": "paused", "maxActive": 5 })).ok();
    for change in [
        json!({ "share": 100 }),
        json!({ "state": "off" }),
        json!({ "pool": null, "ratePerMinute": 9_000 }),
        json!({ "routes": ["/london/*", "/paris/*"], "priority": -1 }),
    ] {
        assert_problem(&send("PATCH", "/events/london", change), 403, "forbidden");
    }
    for path in ["/pools", "/pools/tour/stats", "/audit?pool=tour", "/metrics?pool=tour"] {
        assert_problem(&site.send(Sent::admin("GET", path).bearer(&token)), 403, "forbidden");
    }
    let reader = add_colleague(&site, "watcher", "reader");
    site.send(Sent::admin("GET", "/pools/tour/stats").bearer(&reader)).ok();
    let pause = Sent::admin("PATCH", "/pools/tour").json(json!({ "state": "paused" }));
    assert_problem(&site.send(pause.bearer(&reader)), 403, "forbidden");
}

#[test]
fn the_shop_sets_the_pools_stock_and_nothing_else() {
    let site = tour(json!({ "originAccess": { "secret": INVITE_SECRET } }), &["fans", "public"]);
    let send =
        |body| site.send(Sent::admin("PATCH", "/pools/tour").bearer(INVITE_SECRET).json(body));
    assert_problem(&send(json!({ "maxActive": 9 })), 403, "forbidden");
    assert_eq!(send(json!({ "stock": 0 })).ok(), json!({ "id": "tour", "stock": 0 }));
    for lane in ["fans", "public"] {
        assert_has(&site.visitor(lane).join(), json!({ "status": "CLOSED", "reason": "soldOut" }));
    }
    assert_eq!(get(&site, "/pools/tour")["originAccess"], json!({}));
}

#[test]
fn stats_metrics_the_log_and_the_report_all_know_the_pool() {
    let site = tour(json!({ "maxActive": 2 }), &["london", "paris"]);
    let _inside = ["london", "paris"].map(|date| site.visitor(date).enter());
    site.visitor("paris").join();
    patch_tour(&site, json!({ "ratePerMinute": 600 }));

    let stats = tour_stats(&site);
    assert_has(
        &stats,
        json!({ "waiting": 1, "active": 2, "admitted": 2, "effectiveRatePerMinute": 600 }),
    );
    assert_has(&stats["events"]["paris"], json!({ "waiting": 1, "active": 1, "admitted": 1 }));

    for query in ["", "?pool=tour"] {
        let metrics = site.admin("GET", &format!("/metrics{query}"), Value::Null).body;
        for line in [
            "anteroom_pool_up{pool=\"tour\"} 1",
            "anteroom_pool_active{pool=\"tour\"} 2",
            "anteroom_pool_share{pool=\"tour\",event=\"paris\"} 1",
        ] {
            assert!(metrics.lines().any(|it| it == line), "{line} is not in {metrics}");
        }
    }

    let entry = &get(&site, "/audit?pool=tour")["entries"][0];
    let changes = json!({ "ratePerMinute": { "before": 6_000, "after": 600 } });
    assert_has(entry, json!({ "pool": "tour", "action": "patch", "changes": changes }));

    let report = get(&site, "/pools/tour/report");
    assert_has(&report, json!({ "pool": "tour", "joined": 3, "admitted": 2 }));
    assert_has(&report["events"]["london"], json!({ "joined": 1, "admitted": 1 }));
    for report in [report, get(&site, "/events/paris/report")] {
        assert_eq!(report["timeline"].as_array().unwrap().last(), Some(entry));
    }
    let csv = site.admin("GET", "/pools/tour/report?format=csv", Value::Null).body;
    assert!(csv.contains("events.paris.joined,2,no") && csv.contains("events.paris.gaveUp,0,yes"));
}
