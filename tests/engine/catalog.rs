//! The Directory keeps events apart, and within what every edge isolate can hold.

use std::rc::Rc;

use anteroom::engine::base::json::fields;
use anteroom::engine::base::{Code, EventId};
use anteroom::engine::settings::{Catalog, Change, Event, MAX_CHECKED, MAX_EVENTS, check_planned};
use serde_json::{Value, json};

use crate::support::{catalog_with, changed, id};

fn put(routes: &[&str]) -> Change {
    Change::Put(json!({ "ratePerMinute": 1, "routes": routes }))
}

/// Events `sale-1` to `sale-{count}`, all with these settings.
fn copies(count: usize, settings: Value) -> Catalog {
    let one = catalog_with(settings);
    let event = Event::clone(one.event("sale").unwrap());
    let copy = |nth| Rc::new(Event { id: id(&format!("sale-{nth}")), ..event.clone() });
    Catalog::new(one.version, (1..=count).map(copy), [])
}

#[test]
fn an_event_id_is_safe_in_a_path_a_cookie_name_and_a_ticket() {
    for text in ["", "-a", "A", "a.b", "a_b", "a/b", "é", &"a".repeat(64)] {
        assert!(text.parse::<EventId>().is_err(), "{text}");
    }
}

#[test]
fn events_that_are_not_live_yet_are_kept_apart_too() {
    let check = |events: Value| check_planned(&fields::<Vec<_>>(events, Code::InvalidRequest)?);
    let beside_a_sale =
        |other: Value| check(json!([{ "id": "sale", "routes": ["/a/*", "/a/b"] }, other]));
    assert!(beside_a_sale(json!({ "id": "vip", "routes": ["/b/*"] })).is_ok());
    assert!(beside_a_sale(json!({ "id": "vip", "routes": ["/a/vip"], "priority": 1 })).is_ok());
    let problem = beside_a_sale(json!({ "id": "vip", "routes": ["/A/vip"] })).unwrap_err();
    assert_eq!(problem.code, Code::RoutesOverlap);

    let many = |count| check(json!([{ "id": "sale", "routes": vec!["/a"; count] }]));
    assert!(many(MAX_CHECKED).is_ok());
    assert_eq!(many(MAX_CHECKED + 1).unwrap_err().code, Code::InvalidRequest);
}

#[test]
fn routes_may_overlap_within_an_event_but_not_between_two() {
    let catalog = catalog_with(json!({ "routes": ["/tickets/*"] }));
    assert!(changed(&catalog, "sale", put(&["/tickets/*", "/tickets/vip"])).is_ok());
    assert!(changed(&catalog, "other", put(&["/ticketsale/*"])).is_ok());

    let problem = changed(&catalog, "other", put(&["shop.test/TICKETS/vip"])).unwrap_err();
    assert_eq!(problem.code, Code::RoutesOverlap);
    assert!(problem.detail.contains("/tickets/* of the event sale"), "{problem}");
}

#[test]
fn a_full_directory_refuses_a_new_event_but_not_a_change() {
    let full = changed(&copies(MAX_EVENTS - 1, json!({})), "last", put(&[])).unwrap();
    assert_eq!(changed(&full, "extra", put(&[])).unwrap_err().code, Code::LimitReached);
    assert!(changed(&full, "last", put(&["/a"])).is_ok());
}

#[test]
fn all_settings_together_are_limited_in_size() {
    let route = "/a".repeat(250);
    let bulky = json!({ "ratePerMinute": 1, "bypass": { "routes": vec![route; 200] } });
    let add_to = |count| changed(&copies(count, bulky.clone()), "new", Change::Put(bulky.clone()));
    assert!(add_to(40).is_ok());
    assert_eq!(add_to(41).unwrap_err().code, Code::LimitReached);
}

#[test]
fn only_put_makes_an_event() {
    for change in [Change::Patch(json!({ "ratePerMinute": 1 })), Change::Reset, Change::Delete] {
        let problem = changed(&Catalog::default(), "sale", change).unwrap_err();
        assert_eq!(problem.code, Code::UnknownEvent);
    }
}
