//! A presale, a general sale and site-wide protection, on one site.

use anteroom::host::RawRequest;
use serde_json::json;

use crate::host::{API, Reply, SITE, Sent, Site};
use crate::steps::{
    a_second_ago, assert_from_origin, assert_has, assert_kept_out, assert_waiting_page, brisk,
    claims_of, in_seconds, pass_a_second_beyond, seen_by_origin,
};

#[test]
fn under_steady_requests_across_a_handover_none_reaches_the_origin_without_a_token() {
    let site = Site::new();
    let (handover, opening) = (in_seconds(&site, 5), a_second_ago(&site));
    let general =
        json!({ "priority": 1, "guardFrom": handover, "preQueueAt": opening, "opensAt": opening });
    site.create_event("general", brisk(general));
    site.create_event("presale", brisk(json!({ "priority": 2, "guardUntil": handover })));
    let [shopper, camper] = ["presale", "general"].map(|event| site.visitor(event).enter());
    let latecomer = site.visitor("presale");
    latecomer.join();

    let mut refused_by = Vec::new();
    assert_kept_out(&camper.send(Sent::get("/tickets/a")));
    while site.now() < handover.0 + 1_500 {
        refused_by.push(site.send(Sent::get("/tickets/a")).json()["event"].clone());
        assert_from_origin(&shopper.send(Sent::get("/tickets/b")));
    }
    refused_by.dedup();
    assert_eq!(refused_by, ["presale", "general"]);
    assert!(seen_by_origin(&site, "/tickets/a").is_empty());
    for request in seen_by_origin(&site, "/tickets/b") {
        assert_eq!(claims_of(&request.header("anteroom-token").unwrap())["aud"], "presale");
    }
    assert_from_origin(&camper.send(Sent::get("/tickets/c")));

    // Neither a ticket of the presale's nor its wait page gives a way in now.
    assert_has(&latecomer.poll(), json!({ "status": "CLOSED", "finished": true }));
    site.patch("general", json!({ "ratePerMinute": 0 }));
    assert_waiting_page(
        &latecomer.navigate(&format!("{API}/events/presale/wait?return=/tickets/d")),
    );
    assert!(seen_by_origin(&site, "/tickets/d").is_empty());

    let release = |_: &Sent| Reply::new(200, "").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}/tickets/pay"), release);
    assert_eq!(shopper.send(Sent::post("/tickets/pay")).status, 200);
    assert_eq!(shopper.send(Sent::get("/tickets/b")).json()["event"], "general");
}

#[test]
fn camping_on_a_page_with_the_sites_token_gains_nothing_and_a_finished_sale_stops_guarding() {
    let site = Site::new();
    site.create_event("site", brisk(json!({ "routes": ["/shop/*"] })));
    let camper = site.visitor("site").enter();
    let (from, until) = (in_seconds(&site, 2), in_seconds(&site, 5));
    let drop = json!({
        "routes": ["/shop/*/buy?sku=7"],
        "priority": 1,
        "ratePerMinute": 0,
        "guardFrom": from,
        "guardUntil": until,
    });
    site.create_event("drop", brisk(drop));
    let buy = |query| camper.send(Sent::post(&format!("/shop/shoes/buy?{query}")));

    assert_from_origin(&buy("sku=7"));
    pass_a_second_beyond(&site, from);
    for query in ["sku=7", "SKU=07"] {
        assert_eq!(buy(query).json()["event"], "drop");
    }
    assert_from_origin(&buy("sku=8"));
    pass_a_second_beyond(&site, until);
    assert_from_origin(&buy("sku=7"));
}
