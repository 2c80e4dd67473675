//! A first visit to an event that has a slot free waits for the Room once.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::{FAR, Fault, Sent, Site};
use crate::steps::{assert_from_origin, assert_has, assert_waiting_page, at, brisk, location};

const PAGE: &str = "/tickets/a";

/// The sale has been idle, and the site's other pages have kept the catalog at hand.
fn idle_sale(isolates: u32, settings: Value) -> Site {
    let site = Site::on_network(1, isolates);
    site.create_event("sale", brisk(settings));
    site.pass(10 * MINUTE);
    (0..isolates).for_each(|isolate| drop(site.send(Sent::get("/about").at(at(0, isolate)))));
    site.pass(10 * SECOND);
    site
}

#[test]
fn a_first_visit_to_an_idle_event_takes_one_round_trip_to_the_objects() {
    for (isolates, settings) in [(1, json!({})), (5, json!({})), (5, json!({ "oneBrowser": true }))]
    {
        let site = idle_sale(isolates, settings);
        let (visitor, began) = (site.visitor("sale"), site.now());
        assert_from_origin(&visitor.navigate(PAGE));
        let round_trips = (site.now() - began) as f64 / (2 * FAR) as f64;
        assert!((1.0..1.5).contains(&round_trips), "{round_trips}");
        assert_has(&site.stats("sale"), json!({ "joined": 1, "active": 1 }));

        site.pass(MINUTE);
        assert_from_origin(&visitor.navigate(PAGE));
        assert_has(&site.stats("sale"), json!({ "joined": 1, "forks": 0 }));
    }
}

#[test]
fn if_that_answer_is_lost_a_reload_gets_the_same_session() {
    for lost_by_relay in [false, true] {
        let site = idle_sale(1, json!({ "maxActive": 1 }));
        let visitor = site.visitor("sale");
        let enter = location(&visitor.send(Sent::page(PAGE)));
        if lost_by_relay {
            site.world().inject(&[("Room", Fault::LosesReplies)]);
        }
        site.send(visitor.prepare(Sent::page(&enter)));
        site.world().inject(&[]);
        site.pass(10 * SECOND);

        assert_from_origin(&visitor.navigate(PAGE));
        assert_has(&site.stats("sale"), json!({ "joined": 1, "active": 1 }));
    }
}

#[test]
fn two_tabs_that_open_together_share_one_session() {
    let site = idle_sale(5, json!({ "maxActive": 1 }));
    let visitor = site.visitor("sale");
    let tabs = [(); 2].map(|()| visitor.prepare(Sent::page(PAGE))).map(|page| site.send(page));
    tabs.iter().for_each(|redirect| visitor.keep_cookies(redirect));
    site.together(tabs.iter().map(|redirect| visitor.fetch(Sent::page(&location(redirect)))));

    assert_from_origin(&visitor.navigate(PAGE));
    assert_has(&site.stats("sale"), json!({ "joined": 1, "active": 1 }));
}

#[test]
fn a_data_centre_that_wrongly_takes_a_full_event_for_idle_still_shows_the_queue() {
    let site = Site::on_network(2, 1);
    site.create_event("sale", brisk(json!({ "maxActive": 1 })));
    let [first, second] = [0, 1].map(|_| site.visitor("sale"));
    for (visitor, centre) in [(&first, 0), (&second, 1)] {
        let mut reply = visitor.send(Sent::page(PAGE).at(at(centre, 0)));
        assert!(location(&reply).contains("/enter?"));
        for _ in 0..2 {
            reply = visitor.send(Sent::page(&location(&reply)).at(at(centre, 0)));
        }
        if centre == 0 { assert_from_origin(&reply) } else { assert_waiting_page(&reply) }
    }
}
