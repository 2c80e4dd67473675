//! `JURISDICTION` holds for every object, and changing it never makes data seem to be gone.

use anteroom::engine::base::MINUTE;
use serde_json::{Value, json};

use crate::host::{Sent, Site};
use crate::steps::notifying::Notifying;
use crate::steps::receiver::Receiver;
use crate::steps::{
    add_colleague, assert_from_origin, assert_has, assert_problem, eventually, still,
};

fn deploy(site: &Site, jurisdiction: &str) {
    site.world().variables.borrow_mut().insert("JURISDICTION".into(), jurisdiction.into());
    site.world().crash();
}

#[test]
fn everything_is_stored_within_it_except_its_own_name() {
    let site = Site::new();
    deploy(&site, "EU");
    Receiver::start(&site);
    site.admin("PUT", "/pools/tour", json!({ "ratePerMinute": 600 })).ok();
    site.admin("PUT", "/boards/club", json!({})).ok();
    site.create_event(
        "sale",
        json!({ "pool": "tour", "ratePerMinute": 600, "webhook": Receiver::webhook() }),
    );
    site.admin("POST", "/events/sale/codes", json!({ "count": 1 })).ok();
    site.visitor("sale").enter();
    site.pass(MINUTE);

    let mut outside = site.world().all_rows();
    outside.retain(|object, _| !object.contains(" eu:"));
    assert_eq!(json!(outside), json!({ "Directory directory": { "jurisdiction": "\"eu\"" } }));
    let calls = site.world().calls.borrow();
    assert!(
        calls.iter().all(|call| call.name.starts_with("eu:") || call.message.contains("locate"))
    );
    drop(calls);
    assert_has(&site.admin("GET", "/me", Value::Null).ok(), json!({ "jurisdiction": "eu" }));
}

#[test]
fn a_change_is_refused_by_name_and_changing_back_finds_everything_as_it_was() {
    for (before, after) in [("", "eu"), ("eu", ""), ("eu", "us")] {
        let site = Site::new();
        // The relays there store an empty catalog.
        deploy(&site, after);
        assert_from_origin(&site.send(Sent::get("/tickets/a")));
        deploy(&site, before);
        let sale = Notifying { receiver: Receiver::start(&site), site };
        let site = &sale.site;
        site.create_event("sale", still(json!({ "webhook": Receiver::webhook() })));
        let token = add_colleague(site, "ops", "operator");
        let visitor = sale.subscribe("ann@example.com");

        site.pass(2 * MINUTE);
        deploy(site, after);
        for _ in 0..2 {
            let page = Sent::get("/tickets/a");
            let create = Sent::admin("PUT", "/events/sale").json(json!({ "ratePerMinute": 1 }));
            for request in [
                Sent::admin("GET", "/events"),
                Sent::admin("GET", "/events").bearer(&token),
                create,
                page,
            ] {
                let refusal = site.send(request);
                assert_problem(&refusal, 503, "misconfigured");
                assert!(refusal.body.contains("JURISDICTION is"), "{}", refusal.body);
            }
            site.pass(10 * MINUTE);
        }

        deploy(site, before);
        eventually(site, || visitor.call("GET", "status").status == 200);
        assert_has(&visitor.poll(), json!({ "status": "QUEUED", "position": 1 }));
        assert_eq!(visitor.call("GET", "notify").ok()["contact"], "ann@example.com");
    }
}

#[test]
fn it_can_be_changed_until_something_is_stored_and_a_mistyped_one_is_refused() {
    let site = Site::new();
    for jurisdiction in ["", "us", "eu"] {
        deploy(&site, jurisdiction);
        assert_eq!(site.admin("GET", "/events", Value::Null).ok()["events"], json!([]));
    }
    deploy(&site, "europe");
    assert_problem(&site.admin("GET", "/events", Value::Null), 503, "misconfigured");
}
