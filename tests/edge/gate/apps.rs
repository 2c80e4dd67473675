//! A native app, which has no cookies and an address with a scheme of its own.

use anteroom::engine::base::SECOND;
use anteroom::engine::base::urls::encode;
use anteroom::host::Received;
use serde_json::json;

use crate::host::{Reply, SITE, Sent, Site};
use crate::steps::{assert_from_origin, brisk, location};

#[test]
fn an_app_that_keeps_calling_is_handed_each_new_token_and_stays_in() {
    for settings in [json!({}), json!({ "tokenSeconds": 20 }), json!({ "oneBrowser": true })] {
        let site = Site::on_network(2, 2);
        site.create_event("sale", brisk(settings));
        let mut token = site.visitor("sale").enter().token().unwrap();
        for call in 0..600 {
            // A phone changes network on the way.
            let address = if call < 300 { "198.51.100.7" } else { "203.0.113.9" };
            let request = Sent::get("/tickets/seats").with("anteroom-token", &token);
            let reply = site.send(request.by_address(address));
            assert_from_origin(&reply);
            assert_eq!(reply.cookies(), [""; 0]);
            token = reply.header("anteroom-token").unwrap_or(token);
            site.pass(2 * SECOND);
        }
        assert_eq!(site.stats("sale")["forks"], 0);
    }
}

#[test]
fn a_browser_and_an_app_that_has_ordered_are_handed_no_token_in_a_header() {
    let site = Site::with_sale(brisk(json!({})));
    let placed = Reply::new(201, "").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}/tickets/pay"), move |_| placed.clone());
    let [browser, app] = [site.visitor("sale").enter(), site.visitor("sale").enter()];
    site.pass(100 * SECOND);
    let renewed = browser.navigate("/tickets/a");
    assert_eq!((renewed.cookies().len(), renewed.header("anteroom-token")), (2, None));
    let order = Sent::post("/tickets/pay").with("anteroom-token", &app.token().unwrap());
    let placed = site.send(order);
    assert_eq!((placed.status, placed.header("anteroom-token")), (201, None));
}

#[test]
fn the_wait_page_returns_to_an_allowed_app_and_to_no_other() {
    let allowed = ["Com.Example.Shop://", "myapp://checkout/"];
    let site = Site::with_sale(brisk(json!({ "allowedOrigins": allowed })));
    let wait = |address: &str| {
        let shopper = site.visitor("sale").enter();
        let route = format!("wait?return={}", encode(address));
        shopper.send(Sent::page(&shopper.request_to("GET", &route).url))
    };
    for address in ["com.example.shop:/in", "com.example.shop://a/b", "myapp://checkout/7?a=1"] {
        assert_eq!(location(&wait(address)), address);
    }
    for address in ["myapp://admin", "myapp://me@checkout", "other://checkout", "javascript:go()"] {
        assert_eq!(wait(address).status, 400, "{address}");
    }
}

#[test]
fn a_scheme_that_is_no_apps_own_cannot_be_allowed() {
    let site = Site::with_sale(brisk(json!({})));
    for origin in
        ["javascript://", "data://", "file://", "htps://shop.test", "shop.test:8080", "myapp://a/b"]
    {
        let reply = site.admin("PATCH", "/events/sale", json!({ "allowedOrigins": [origin] }));
        assert_eq!(reply.problem(), (422, "invalid_settings".into()), "{origin}");
    }
}
