//! The wait page tells a redirect loop from a visitor who passes it several times.

use serde_json::json;

use crate::host::{API, Reply, Sent, Site, Visitor};
use crate::steps::{assert_from_origin, brisk, location};

const ELSEWHERE: &str = "https://www.shop.test";

fn admitted() -> (Site, Visitor) {
    let site = Site::with_sale(brisk(json!({ "allowedOrigins": [ELSEWHERE] })));
    let visitor = site.visitor("sale").enter();
    (site, visitor)
}

fn wait_page(wanted: &str) -> String {
    format!("{API}/events/sale/wait?return={wanted}")
}

#[test]
fn tabs_that_go_on_one_after_another_are_no_loop() {
    let (_site, visitor) = admitted();
    for _ in 0..10 {
        assert_from_origin(&visitor.navigate(&wait_page("/tickets/a")));
    }
    for _ in 0..10 {
        let tab = Sent::page(&wait_page(ELSEWHERE)).with("sec-fetch-site", "same-origin");
        assert!(location(&visitor.send(tab)).starts_with(ELSEWHERE));
    }
}

#[test]
fn an_origin_that_keeps_sending_a_visitor_back_is_a_loop() {
    let (site, visitor) = admitted();
    site.world().serve("", |_| Reply::new(302, "").with("location", &wait_page("/tickets/a")));
    let last = visitor.navigate(&wait_page("/tickets/a"));
    assert_eq!(last.status, 503);
    assert!(last.body.contains("keeps refusing a good token"), "{}", last.body);
}

#[test]
fn another_site_that_keeps_sending_a_visitor_back_is_a_loop() {
    let (_site, visitor) = admitted();
    let back = || Sent::page(&wait_page(ELSEWHERE)).with("sec-fetch-site", "same-site");
    let statuses = Vec::from_iter((0..5).map(|_| visitor.send(back()).status));
    assert_eq!(statuses, [302, 302, 302, 302, 503]);
}
