//! What the shop tells Anteroom during a sale: how much is left, and who is paying.

use anteroom::engine::base::{SECOND, Timestamp};
use serde_json::json;

use crate::host::{Sent, Site, Visitor};
use crate::steps::sale::GUARDED;
use crate::steps::{
    assert_from_origin, assert_has, assert_problem, brisk, claims_of, instant, pass_a_second_beyond,
};

#[test]
fn a_sale_that_sells_out_tells_every_waiter_front_or_back_and_sessions_go_on() {
    let site = Site::with_sale(brisk(json!({ "ratePerMinute": 1, "burst": 1, "stock": 3 })));
    let shopper = site.visitor("sale").enter();
    let waiters = vec![site.visitor("sale"); 100];
    for waiter in &waiters {
        assert_eq!(waiter.join()["stock"], 3);
    }

    site.patch("sale", json!({ "stock": 0 }));
    // A change is in force within three seconds.
    site.pass(3 * SECOND);
    for standing in waiters.iter().map(Visitor::poll).chain([site.visitor("sale").join()]) {
        assert_has(&standing, json!({ "status": "CLOSED", "reason": "soldOut" }));
    }
    assert_eq!(shopper.call("POST", "renew").ok()["status"], "ADMITTED");
}

#[test]
fn a_hold_keeps_a_slot_past_the_sessions_total_life_and_no_longer_than_asked() {
    let settings = json!({ "maxActive": 1, "sessionSeconds": 3, "maxSessionSeconds": 3 });
    let site = Site::with_sale(brisk(settings));
    let payer = site.visitor("sale");
    payer.join();
    let expiry = Timestamp(instant(&payer.wait()["expiresAt"]));
    let claims = claims_of(&payer.token().unwrap());
    let hold = format!("/events/sale/sessions/{}/hold", claims["sid"].as_str().unwrap());
    site.admin("POST", &hold, json!({ "seconds": 8 })).ok();
    let next = site.visitor("sale");
    next.join();

    pass_a_second_beyond(&site, expiry);
    assert_from_origin(&payer.send(Sent::get(GUARDED)));
    assert_eq!(next.poll()["status"], "QUEUED");
    site.run(next.until_admitted());
    assert_problem(&payer.call("POST", "renew"), 401, "session_ended");
}
