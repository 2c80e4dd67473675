//! What reaches the objects from many isolates, by counts.

use anteroom::engine::base::{Millis, SECOND};
use futures_util::future::{join, join_all};
use serde_json::{Value, json};

use crate::host::{API, SeenCall, Sent, Site, Visitor};
use crate::steps::{UNTIL_IDLE, at, eventually, still};

const EVENTS: usize = 200;

fn is_from_edge(call: &&SeenCall) -> bool {
    call.from.is_some()
}

fn reads_catalog(call: &SeenCall) -> bool {
    call.message.starts_with(r#"{"directory""#)
}

/// Has a waiter poll steadily, and returns the calls a second that the edge makes for it.
fn call_rate(site: &Site, waiter: &Visitor, every: Millis) -> f64 {
    let began = site.now();
    site.world().calls.take();
    let poll = |_| {
        let underway = site.start(waiter.prepare(waiter.request_to("GET", "status")));
        site.pass(every);
        underway
    };
    for underway in Vec::from_iter((0..5 * SECOND / every).map(poll)) {
        assert_eq!(underway.wait().ok()["status"], "QUEUED");
    }
    let calls = site.world().calls.take().iter().filter(is_from_edge).count();
    calls as f64 * SECOND as f64 / (site.now() - began) as f64
}

#[test]
fn a_data_centre_of_20_isolates_makes_at_most_5_calls_a_second_at_any_traffic() {
    let site = Site::on_network(1, 20);
    // Polls from within the call line go to the Room. The pause keeps it from racing past the silent.
    site.create_event("sale", json!({ "state": "paused" }));
    let join = Sent::post(&format!("{API}/events/sale/join"));
    site.together((0..5_000).map(|_| site.fetch(join.clone())));
    let waiter = site.visitor("sale");
    waiter.join();
    site.pass(UNTIL_IDLE);

    for every in [100, 10, 2] {
        let rate = call_rate(&site, &waiter, every);
        assert!(rate > 0.0 && rate <= 5.0, "{rate} calls a second, for a poll every {every} ms");
    }
}

fn season() -> Site {
    let site = Site::on_network(2, 3);
    for index in 0..EVENTS {
        let settings = still(json!({ "routes": [format!("/show-{index}/*")] }));
        site.create_event(&format!("show-{index}"), settings);
    }
    site
}

#[test]
fn among_200_events_a_change_of_stock_is_passed_on_alone() {
    let site = season();
    let summary = Sent::get(&format!("{API}/events/show-7"));
    let look_everywhere =
        || join_all((0..6).map(|index| site.fetch(summary.clone().at(at(index / 3, index % 3)))));
    let announce = |message: &str| {
        site.patch("show-7", json!({ "message": message }));
        eventually(&site, || {
            site.run(look_everywhere()).iter().all(|reply| reply.json()["message"] == message)
        });
    };
    site.pass(UNTIL_IDLE);
    announce("first");
    site.world().calls.take();

    for stock in (91..=100).rev() {
        let change = Sent::admin("PATCH", "/events/show-7").json(json!({ "stock": stock }));
        site.run(join(site.fetch(change), look_everywhere())).0.ok();
    }
    announce("last");

    let calls = site.world().calls.take();
    let one_event = site.admin("GET", "/events/show-7", Value::Null).ok().to_string().len();
    assert!(calls.iter().any(reads_catalog));
    let whole = || calls.iter().filter(|call| call.reply_length.get() > 4 * one_event);
    assert_eq!(whole().find(is_from_edge).map(|call| &call.message), None);
    // A relay that had not been asked before needs it once.
    assert!(whole().count() < 8, "{}", whole().count());
}

#[test]
fn a_scrape_of_200_events_has_six_calls_open_at_most_and_few_from_the_edge() {
    let site = season();
    site.admin("PUT", "/boards/league", json!({})).ok();
    let scrape = || site.send(Sent::admin("GET", "/metrics").at(at(0, 0))).body;
    eventually(&site, || scrape().contains(r#"board_up{board="league"} 1"#));
    site.world().calls.take();

    let is_up = |line: &&str| line.starts_with("anteroom_room_up{") && line.ends_with("} 1");
    assert_eq!(scrape().lines().filter(is_up).count(), EVENTS);
    let mut calls = site.world().calls.take();
    calls.retain(|call| !reads_catalog(call));
    assert_eq!(calls.iter().filter(|call| call.class == "Room").count(), EVENTS);
    assert_eq!(calls.iter().filter(is_from_edge).count(), 5);
    assert!(calls.iter().filter(is_from_edge).all(|call| call.open_calls <= 6));
}
