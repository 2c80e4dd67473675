//! The routes that a pool's events share.

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::host::Received;
use serde_json::{Value, json};

use crate::host::{API, Reply, SITE, START, Sent, Site, Visitor};
use crate::steps::tour::{
    CHECKOUT, assert_waits_in, claims_at_origin, patch_tour, tour, tour_stats,
};
use crate::steps::{
    a_second_ago, assert_from_origin, assert_has, assert_kept_out, assert_problem, location,
    seen_by_origin,
};

const PAY: &str = "/checkout/pay";

fn from_page(request: Sent, page: &str) -> Sent {
    request.with("sec-fetch-site", "same-origin").with("referer", &format!("{SITE}{page}"))
}

fn pay() -> Sent {
    let form = Sent { method: "POST".into(), ..Sent::page(PAY) };
    from_page(form, CHECKOUT).body("application/x-www-form-urlencoded", "a=1")
}

fn shopper_in(site: &Site, dates: &[&str]) -> Visitor {
    let order =
        Reply::new(303, "").with("location", "/checkout/thanks").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}{PAY}"), move |_| order.clone());
    let shopper = site.visitor(dates[0]);
    for date in dates {
        assert_from_origin(&shopper.navigate(&format!("/{date}/seats")));
        site.pass(2 * SECOND);
    }
    shopper
}

#[track_caller]
fn assert_offers(page: &Reply, dates: &[&str]) {
    assert!(page.status == 429 && page.body.contains("data-notice=\"choice\""), "{page:?}");
    let links = page.body.split("events&#x2f;").skip(1);
    assert_eq!(Vec::from_iter(links.filter_map(|rest| rest.split('&').next())), dates);
}

#[test]
fn a_token_of_any_date_opens_the_checkout_and_no_other_dates_page() {
    let site = tour(json!({}), &["london", "paris"]);
    site.patch("london", json!({ "priority": 5 }));
    let shoppers = ["london", "paris"].map(|date| (date, shopper_in(&site, &[date])));
    patch_tour(&site, json!({ "state": "paused" }));
    for (date, shopper) in &shoppers {
        assert_from_origin(&shopper.navigate(CHECKOUT));
        assert_has(&claims_at_origin(&site, CHECKOUT), json!({ "aud": date, "pool": "tour" }));
        let token = shopper.token().unwrap();
        assert_from_origin(&site.send(Sent::get(CHECKOUT).with("anteroom-token", &token)));
    }
    assert_waits_in(&shoppers[0].1.navigate("/paris/seats"), "paris");
    for path in ["/checkout/..%2Fparis/seats", "/paris/..%2Fcheckout/x"] {
        assert!(!shoppers[0].1.navigate(path).is_from_origin(), "{path}");
    }
}

#[test]
fn a_token_of_an_event_outside_the_pool_opens_nothing() {
    let site = tour(json!({}), &["london"]);
    site.create_event("other", json!({ "ratePerMinute": 600, "routes": ["/other/*"] }));
    assert_offers(&shopper_in(&site, &["other"]).navigate(CHECKOUT), &["london"]);
}

#[test]
fn someone_without_a_session_is_led_back_to_their_own_queue() {
    let site = tour(json!({}), &["london", "paris", "rome"]);
    let lapsed = shopper_in(&site, &["rome"]);
    site.pass(10 * MINUTE);
    patch_tour(&site, json!({ "state": "paused" }));
    let page = lapsed.navigate(CHECKOUT);
    assert_waits_in(&page, "rome");
    assert!(page.body.contains("data-rejoined=\"sessionEnded\""));

    let waiting = site.visitor("paris");
    waiting.navigate("/paris/seats");
    assert_waits_in(&waiting.navigate(CHECKOUT), "paris");
    assert_eq!(waiting.send(Sent::get(CHECKOUT)).json()["event"], "paris");
    waiting.navigate("/london/seats");
    assert_offers(&waiting.navigate(CHECKOUT), &["london", "paris", "rome"]);
    assert_waits_in(&waiting.send(from_page(Sent::page(CHECKOUT), "/paris/seats")), "paris");
    assert_eq!(tour_stats(&site)["joined"], 4);
}

#[test]
fn a_stranger_chooses_among_the_open_dates_and_takes_no_place_until_then() {
    let site = tour(json!({}), &["london", "paris", "rome"]);
    site.patch("london", json!({ "stock": 0 }));
    let stranger = site.visitor("rome");
    assert_offers(&stranger.navigate(CHECKOUT), &["paris", "rome"]);
    assert_offers(&stranger.send(pay()), &["paris", "rome"]);
    let refusal = stranger.send(Sent::get(CHECKOUT));
    assert_kept_out(&refusal);
    assert_has(&refusal.json(), json!({ "pool": "tour", "events": ["london", "paris", "rome"] }));
    assert_offers(
        &stranger.navigate(refusal.json()["choose"].as_str().unwrap()),
        &["paris", "rome"],
    );
    let htmx = stranger.send(from_page(Sent::get(CHECKOUT).with("hx-request", "true"), "/"));
    assert_offers(&stranger.navigate(&htmx.header("hx-redirect").unwrap()), &["paris", "rome"]);
    assert_eq!(tour_stats(&site)["joined"], 0);

    assert_from_origin(&stranger.navigate(&format!("{API}/events/rome/wait?return={CHECKOUT}")));
    assert_eq!(claims_at_origin(&site, CHECKOUT)["aud"], "rome");
    let elsewhere = format!("{API}/events/rome/choose?return=https://evil.test/");
    assert_problem(&site.send(Sent::get(&elsewhere)), 400, "invalid_request");
}

#[test]
fn when_every_date_is_closed_the_checkout_says_so() {
    let site = tour(json!({ "stock": 0 }), &["london", "paris"]);
    assert!(site.visitor("london").navigate(CHECKOUT).body.contains("data-reason=\"soldOut\""));
}

#[test]
fn the_checkout_goes_by_the_date_that_the_shopper_has_come_from() {
    let site = tour(json!({}), &["london", "paris"]);
    let shopper = shopper_in(&site, &["london", "paris"]);
    let date_at_checkout = |request| {
        assert_from_origin(&shopper.send(request));
        claims_at_origin(&site, CHECKOUT)["aud"].clone()
    };
    assert_eq!(date_at_checkout(Sent::page(CHECKOUT)), "paris");
    assert_eq!(date_at_checkout(from_page(Sent::page(CHECKOUT), "/london/seats")), "london");
    assert_eq!(date_at_checkout(from_page(Sent::page(CHECKOUT), "/checkout/address")), "london");
}

#[test]
fn a_second_tap_does_not_spend_the_session_of_another_date() {
    for is_answer_lost in [false, true] {
        let site = tour(json!({}), &["london", "paris"]);
        let shopper = shopper_in(&site, &["london", "paris"]);
        let first = site.send(shopper.prepare(pay()));
        if !is_answer_lost {
            shopper.keep_cookies(&first);
        }
        site.pass(5 * SECOND);
        assert_from_origin(&shopper.navigate(&location(&shopper.send(pay()))));
        assert_eq!(seen_by_origin(&site, PAY).len(), 1);

        assert_eq!(claims_at_origin(&site, "/checkout/thanks")["aud"], "paris");

        // The other date's tab loads by itself when its turn comes. That makes no new order of the old form.
        assert_from_origin(&shopper.navigate("/london/seats"));
        assert_eq!(shopper.send(pay()).status, 409);
        assert_eq!(shopper.send(from_page(pay(), "/london/seats")).status, 303);
        assert_eq!(claims_at_origin(&site, PAY)["aud"], "london");
        assert_has(&tour_stats(&site), json!({ "active": 0, "admitted": 2 }));
    }
}

#[test]
fn the_sessions_of_a_date_that_has_sold_out_or_finished_still_open_the_checkout() {
    let site = tour(json!({}), &["london", "paris", "rome"]);
    let shoppers = ["paris", "rome"].map(|date| shopper_in(&site, &[date]));
    site.patch("paris", json!({ "stock": 0 }));
    site.patch("rome", json!({ "guardUntil": a_second_ago(&site) }));
    shoppers.iter().for_each(|shopper| assert_from_origin(&shopper.navigate(CHECKOUT)));

    // Rome's own page is now open to all, and is no way into the checkout.
    assert_offers(&shopper_in(&site, &["rome"]).navigate(CHECKOUT), &["london"]);
}

#[test]
fn a_date_that_is_off_lets_its_own_shoppers_through_the_checkout() {
    let site = tour(json!({}), &["london", "paris"]);
    site.patch("paris", json!({ "state": "off" }));
    assert_from_origin(&shopper_in(&site, &["paris"]).navigate(CHECKOUT));
    assert_has(&claims_at_origin(&site, CHECKOUT), json!({ "aud": "paris", "via": "off" }));
    assert_offers(&site.visitor("paris").navigate(CHECKOUT), &["london"]);
}

#[test]
fn a_reload_of_a_payments_return_ends_no_other_session() {
    let site = tour(json!({}), &["london", "paris"]);
    let shopper = shopper_in(&site, &["london", "paris"]);
    let paid = Reply::new(200, "").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}/checkout/return"), move |_| paid.clone());
    for _ in 0..2 {
        assert_eq!(shopper.navigate("/checkout/return").status, 200);
        assert_eq!(claims_at_origin(&site, "/checkout/return")["aud"], "paris");
    }
    assert_eq!(site.stats("london")["active"], 1);
}

#[test]
fn after_an_order_for_one_date_a_form_for_another_waits_in_that_ones_queue() {
    let site = tour(json!({}), &["london", "paris"]);
    let shopper = shopper_in(&site, &["london"]);
    shopper.send(pay());
    site.patch("paris", json!({ "state": "paused" }));
    shopper.navigate("/paris/seats");
    assert_waits_in(&shopper.send(from_page(pay(), "/paris/seats")), "paris");
    assert_waits_in(&shopper.navigate(CHECKOUT), "paris");
}

#[test]
fn any_live_session_opens_the_checkout_whatever_has_become_of_the_others() {
    let finish = json!({ "guardUntil": Timestamp(START + SECOND) });
    let bypass = json!({ "bypass": { "cidrs": ["198.51.100.0/24"] } });
    for (date, change, expected) in [
        ("london", finish, "paris"),
        ("paris", bypass, "paris"),
        ("paris", json!({ "state": "off" }), "paris"),
        ("paris", json!(null), "london"),
    ] {
        let site = tour(json!({}), &["london", "paris"]);
        let shopper = shopper_in(&site, &["london", "paris"]);
        match change {
            Value::Null => drop(site.admin("POST", "/events/paris/reset", Value::Null)),
            change => drop(site.patch(date, change)),
        }
        assert_from_origin(&shopper.send(from_page(Sent::page(CHECKOUT), "/paris/seats")));
        assert_has(&claims_at_origin(&site, CHECKOUT), json!({ "aud": expected, "via": "queue" }));
    }
}

#[test]
fn the_shops_script_keeps_the_session_that_the_checkout_goes_by() {
    let site = tour(json!({}), &["london", "paris"]);
    let shopper = shopper_in(&site, &["london", "paris", "london"]);
    for _ in 0..10 {
        site.pass(MINUTE);
        shopper.send(Sent::post(&format!("{API}/keepalive?page={SITE}{CHECKOUT}"))).ok();
    }
    assert_eq!(["london", "paris"].map(|date| site.stats(date)["active"].clone()), [1, 0]);
}
