//! A visitor's way from the first page load to the shop, through the real edge, relays and Room.

use anteroom::engine::base::{HOUR, MINUTE, SECOND};
use anteroom::host::{Closing, RawRequest, Received};
use serde_json::{Value, json};

use crate::host::{Fault, Sent, Site};

#[test]
fn a_page_load_joins_waits_and_is_let_through_with_a_token() {
    let site = Site::with_sale(json!({}));
    let visitor = site.visitor("sale");
    assert!(visitor.navigate("/tickets/a").is_waiting_page());
    assert_eq!(visitor.poll()["position"], 1);
    assert!(site.world().requests.borrow().is_empty());

    site.admit("sale", 1);
    assert_eq!(visitor.wait()["status"], "ADMITTED");
    let page = visitor.navigate("/tickets/a");
    assert!(page.is_from_origin());
    assert_eq!(page.header("cache-control").as_deref(), Some("private"));
    assert_eq!(
        site.world().requests.borrow()[0].header("anteroom-token"),
        visitor.cookie("anteroom_token_sale")
    );
}

#[test]
fn with_a_slot_free_a_browser_goes_straight_in_and_a_client_without_cookies_takes_no_place() {
    let site = Site::with_sale(json!({ "ratePerMinute": 600 }));
    let to_enter = site.send(Sent::page("/tickets/a")).header("location").unwrap();
    assert!(site.send(Sent::page(&to_enter)).body.contains(r#"data-state="cookies""#));
    assert_eq!(site.stats("sale")["joined"], 0);

    assert!(site.visitor("sale").navigate("/tickets/a").is_from_origin());
    assert_eq!(site.stats("sale")["admitted"], 1);
}

#[test]
fn visitors_go_in_by_their_order_and_at_the_rate() {
    let site = Site::with_sale(json!({}));
    let visitors = site.queue("sale", 5);
    site.admin("PATCH", "/events/sale", json!({ "ratePerMinute": 2, "burst": 1 })).ok();
    let began = site.now();
    let mut admitted = Vec::new();
    while admitted.len() < visitors.len() {
        site.pass(SECOND);
        let is_new = |index: &usize| {
            !admitted.contains(index) && visitors[*index].poll()["status"] == "ADMITTED"
        };
        let newly: Vec<_> = (0..visitors.len()).rev().filter(is_new).collect();
        admitted.extend(newly);
    }
    assert_eq!(admitted, [0, 1, 2, 3, 4]);
    assert!(site.now() - began >= 2 * MINUTE);
}

#[test]
fn a_long_poll_a_stream_and_a_socket_are_each_told_of_their_admission() {
    let site = Site::with_sale(json!({}));
    let [poller, streamer, listener] = site.queue("sale", 3).try_into().ok().unwrap();
    let seen = poller.poll()["revision"].clone();
    let long_poll =
        site.start(poller.prepare(poller.request_to("GET", &format!("status?cursor={seen}"))));
    let stream = streamer.call("GET", "stream").wire.unwrap();
    let socket = listener
        .send(listener.request_to("GET", "socket").with("upgrade", "websocket"))
        .wire
        .unwrap();
    site.pass(5 * SECOND);
    assert!(!long_poll.is_done());

    site.admit("sale", 3);
    site.pass(2 * SECOND);
    assert_eq!(long_poll.wait().ok()["status"], "ADMITTED");
    for wire in [stream, socket] {
        assert!(wire.unread.borrow().last().unwrap().contains("ADMITTED"));
        assert_eq!(wire.closed.get(), Some(Closing::Done));
    }
}

#[test]
fn a_long_poll_whose_relay_fails_is_answered_as_a_plain_one() {
    let site = Site::with_sale(json!({}));
    let [visitor] = site.queue("sale", 1).try_into().ok().unwrap();
    let long_poll = site.start(visitor.prepare(visitor.request_to("GET", "status?waitMs=20000")));
    site.pass(SECOND);
    site.world().inject(&[("Relay", Fault::Errors)]);
    site.world().restart("Relay");
    let standing: Value = long_poll.wait().ok();
    assert_eq!((&standing["position"], &standing["held"]), (&json!(1), &json!(false)));
}

#[test]
fn a_shopper_who_is_away_for_an_hour_finds_their_session_over() {
    let site = Site::with_sale(json!({ "ratePerMinute": 60, "sessionSeconds": 300 }));
    let shopper = site.visitor("sale").enter();
    site.pass(HOUR);
    assert_eq!(shopper.poll()["status"], "EXPIRED");
}
