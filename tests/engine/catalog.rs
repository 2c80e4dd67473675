//! The Directory keeps events apart, and within what every edge isolate can hold.

use std::rc::Rc;

use anteroom::engine::base::json::fields;
use anteroom::engine::base::{Code, EventId, Problem};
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

fn listing(count: usize, item: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(item).collect()
}

/// Whether there is room for one more event with these settings, beside this many.
fn fits(count: usize, mut settings: Value) -> bool {
    let catalog = copies(count, settings.clone());
    json_patch::merge(&mut settings, &json!({ "ratePerMinute": 1, "priority": 1 }));
    let refusal = changed(&catalog, "new", Change::Put(settings)).err();
    assert!(refusal.iter().all(|problem| problem.code == Code::LimitReached), "{refusal:?}");
    refusal.is_none()
}

#[test]
fn all_settings_together_are_limited_by_their_length_and_by_the_memory_that_they_take() {
    let template = json!({ "page": { "template": "t".repeat(64_000) } });
    assert!(fits(60, template.clone()) && !fits(66, template));
    let routes = json!({ "routes": listing(200, |nth| format!("/{nth}")) });
    assert!(fits(300, routes.clone()) && !fits(400, routes));
}

#[test]
fn a_thousand_events_of_a_generous_usual_size_fit() {
    let strings =
        json!({ "queued.heading": { "en": "Hold on", "de": "Moment" }, "hint": "Stay here." });
    let settings = json!({
        "title": "t".repeat(60),
        "message": "m".repeat(300),
        "routes": listing(20, |nth| format!("shop.example.com/tickets/show-{nth}/*")),
        "bypass": { "routes": listing(10, |nth| format!("/tickets/assets-{nth}/*")), "cidrs": vec!["192.0.2.0/24"; 20] },
        "allowedOrigins": vec!["https://www.example.com"; 5],
        "page": { "strings": strings },
    });
    assert!(fits(MAX_EVENTS - 1, settings));
}

#[test]
fn a_stored_catalog_that_is_too_large_opens_and_takes_every_change_that_adds_nothing_long() {
    let routes = listing(200, |nth| format!("/{nth}"));
    let stored = json!(copies(MAX_EVENTS, json!({ "routes": routes }))).to_string();
    let catalog: Catalog = serde_json::from_str(&stored).unwrap();
    let patch = |patch| changed(&catalog, "sale-1", Change::Patch(patch)).map(drop);
    let urgent = json!({ "state": "paused", "ratePerMinute": 1_000, "stock": 5, "closesAt": "2031-01-01T00:00:00Z" });
    assert_eq!((patch(urgent), patch(json!({ "routes": ["/new"] }))), (Ok(()), Ok(())));
    assert_eq!(patch(json!({ "message": "m".repeat(100) })).unwrap_err().code, Code::LimitReached);
}

#[test]
fn one_event_cannot_be_patched_until_it_is_too_large_to_send_back() {
    let mut catalog = catalog_with(json!({ "page": { "template": "" } }));
    let mut add_wording = |batch| {
        let keys = listing(90, |nth| format!("{batch}-{nth}")).into_iter();
        let strings: Value = keys.map(|key| (key, "한".repeat(1_000))).collect();
        catalog =
            changed(&catalog, "sale", Change::Patch(json!({ "page": { "strings": strings } })))?;
        Ok::<_, Problem>(())
    };
    assert_eq!(add_wording(1), Ok(()));
    assert_eq!(add_wording(2).unwrap_err().detail, "one event's settings may take 500 KiB");
}

#[test]
fn a_route_may_ask_for_eight_parameters() {
    let asking = |count| format!("/a?{}", listing(count, |nth| format!("p{nth}=1")).join("&"));
    let add = |count| changed(&Catalog::default(), "sale", put(&[&asking(count)])).map(drop);
    assert_eq!(add(8), Ok(()));
    assert_eq!(add(9).unwrap_err().detail, "routes[0]: has 9 parameters, and the limit is 8");
}

#[test]
fn catalogs_in_one_isolate_share_their_equal_events_and_no_others() {
    let read = |rate: u32| {
        let text = json!(catalog_with(json!({ "ratePerMinute": rate }))).to_string();
        serde_json::from_str::<Catalog>(&text).unwrap().event("sale").unwrap().clone()
    };
    let (first, same, other) = (read(1), read(1), read(2));
    assert!(Rc::ptr_eq(&first, &same));
    assert_eq!((first.settings.rate(), other.settings.rate()), (1, 2));
}

#[test]
fn only_put_makes_an_event() {
    for change in [Change::Patch(json!({ "ratePerMinute": 1 })), Change::Reset, Change::Delete] {
        let problem = changed(&Catalog::default(), "sale", change).unwrap_err();
        assert_eq!(problem.code, Code::UnknownEvent);
    }
}
