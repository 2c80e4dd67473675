//! An operator who is limited to some events stays within what they were given.

use anteroom::engine::base::Code;
use anteroom::engine::directory::Directory;
use anteroom::engine::protocol::Edit;
use anteroom::engine::settings::Change;
use serde_json::{Value, json};

use crate::audit::{directory_with, edit, make};
use crate::support::id;
use crate::support::object::Object;

/// Another's `sale` on `/tickets/*`, protection for the site, and the operator's own `tour` on `/tour/*`.
struct Shop {
    directory: Object<Directory>,
    /// What their token lists.
    routes: Value,
}

impl Shop {
    fn new(routes: Value) -> Self {
        let directory = directory_with(json!({ "ratePerMinute": 60, "routes": ["/tickets/*"] }));
        let mut shop = Self { directory, routes };
        shop.admin_puts("site", json!({ "routes": ["/*"], "priority": -1, "queueing": "atPeak" }));
        shop.admin_puts("tour", json!({ "routes": ["/tour/*"] }));
        shop
    }

    fn admin_puts(&mut self, event: &str, settings: Value) {
        make(&mut self.directory, put(event, settings)).unwrap();
    }

    fn operator_puts(&mut self, event: &str, settings: Value) -> Result<(), Code> {
        let own_events = Some([id("tour"), id("encore")].into());
        let own_routes = serde_json::from_value(self.routes.clone()).unwrap();
        let edit = Edit { own_events, own_routes, ..put(event, settings) };
        make(&mut self.directory, edit).map(drop).map_err(|it| it.code)
    }

    fn operator_guards(&mut self, event: &str, route: &str) -> Result<(), Code> {
        let priority = if event == "tour" { 5 } else { 6 };
        self.operator_puts(event, json!({ "routes": [route], "priority": priority }))
    }
}

fn put(event: &str, mut settings: Value) -> Edit {
    settings["ratePerMinute"] = json!(1);
    edit("someone", event, Change::Put(settings))
}

#[test]
fn they_cannot_guard_more_than_their_events_were_given() {
    let mut shop = Shop::new(json!([]));
    for route in ["/*", "/tours/*", "/shoes/*", "/*/paris", "/", "shop.test/*"] {
        for event in ["tour", "encore"] {
            assert_eq!(shop.operator_guards(event, route), Err(Code::Forbidden), "{event} {route}");
        }
    }
    for route in ["/tour/paris/*", "shop.test/tour/*", "/tour/buy?night=2"] {
        assert_eq!(shop.operator_guards("encore", route), Ok(()), "{route}");
    }
}

#[test]
fn they_can_undo_their_own_narrowing_and_not_an_admins() {
    let mut shop = Shop::new(json!([]));
    assert_eq!(shop.operator_guards("tour", "/tour/paris"), Ok(()));
    shop.admin_puts("tour", json!({ "routes": ["/tour/paris"], "title": "Tour" }));
    shop.directory.restart();
    assert_eq!(shop.operator_guards("tour", "/tour/*"), Ok(()));

    shop.admin_puts("tour", json!({ "routes": ["/tour/rome"] }));
    assert_eq!(shop.operator_guards("tour", "/tour/*"), Err(Code::Forbidden));
}

#[test]
fn an_event_that_they_make_gives_them_nothing() {
    let mut shop = Shop::new(json!(["/encore/*"]));
    assert_eq!(shop.operator_guards("encore", "/encore/*"), Ok(()));
    shop.routes = json!([]);
    assert_eq!(shop.operator_guards("encore", "/encore/*"), Ok(()));
    assert_eq!(shop.operator_guards("tour", "/encore/a"), Err(Code::Forbidden));
}

#[test]
fn no_grant_lets_them_outrank_another_sale_or_trust_a_proxy() {
    let mut shop = Shop::new(json!(["/*"]));
    assert_eq!(shop.operator_guards("tour", "/shoes/*"), Ok(()));
    assert_eq!(shop.operator_guards("tour", "/tickets/vip"), Err(Code::Forbidden));
    let proxy = json!({ "trustedProxy": { "secret": "s".repeat(32) } });
    assert_eq!(shop.operator_puts("tour", proxy), Err(Code::Forbidden));
}
