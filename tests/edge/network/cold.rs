//! Isolates and data centres that are cold or have been idle.

use serde_json::json;

use crate::host::{API, Sent, Site};
use crate::steps::sale::{GUARDED, Sale};
use crate::steps::{
    UNTIL_IDLE, assert_from_origin, assert_kept_out, assert_waits_for_no_object, at, eventually,
    still,
};

fn order() -> Sent {
    Sent { body: "seat=1".into(), ..Sent::post(GUARDED) }.with("content-length", "6")
}

/// A shopper orders in one data centre and leaves in the other, and both go idle. Returns the shopper's token.
fn after_a_session() -> (Site, String) {
    let Sale { site, shopper, .. } = Sale::start(Site::on_network(2, 2), 1, json!({}));
    let token = shopper.token().unwrap();
    assert_from_origin(&shopper.send(order().at(at(1, 0))));
    shopper.send(shopper.request_to("POST", "leave").at(at(0, 0)));
    site.pass(UNTIL_IDLE);
    (site, token)
}

#[test]
fn a_token_holder_on_an_isolate_that_has_been_idle_waits_for_no_object() {
    let Sale { site, shopper, .. } = Sale::start(Site::on_network(1, 1), 1, json!({}));
    let browse = || assert_from_origin(&shopper.send(Sent::get(GUARDED)));
    browse();
    site.pass(UNTIL_IDLE);
    assert_waits_for_no_object(&site, browse);
}

#[test]
fn a_session_that_has_ended_cannot_order_through_an_idle_isolate() {
    let (site, token) = after_a_session();
    assert_kept_out(&site.send(order().with("anteroom-token", &token).at(at(1, 0))));
}

#[test]
fn a_session_that_has_ended_cannot_read_through_an_idle_isolate_of_a_busy_data_centre() {
    let (site, token) = after_a_session();
    let read = |place| site.send(Sent::get(GUARDED).with("anteroom-token", &token).at(place));
    eventually(&site, || read(at(1, 1)).status == 429);
    assert_kept_out(&read(at(1, 1)));
    site.pass(UNTIL_IDLE);
    assert_waits_for_no_object(&site, || assert_kept_out(&read(at(1, 0))));
}

#[test]
fn an_event_is_not_called_unknown_on_the_word_of_an_old_copy() {
    let site = Site::on_network(2, 1);
    site.send(Sent::get("/about").at(at(1, 0)));
    site.send(Sent::admin("PUT", "/events/sale").json(still(json!({}))).at(at(0, 0)));
    site.pass(UNTIL_IDLE);
    site.send(Sent::get(&format!("{API}/events/sale")).at(at(1, 0))).ok();
}
