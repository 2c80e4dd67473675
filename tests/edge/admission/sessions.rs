//! How long a session lasts.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::{Sent, Site};
use crate::steps::sale::GUARDED;
use crate::steps::{assert_from_origin, assert_has, assert_problem, brisk, claims_of, within};

#[test]
fn a_session_frees_its_slot_when_left_idle() {
    let site = Site::with_sale(brisk(json!({ "maxActive": 1, "sessionSeconds": 2 })));
    let idler = site.visitor("sale").enter();
    site.run(site.queue("sale", 1)[0].until_admitted());
    assert_problem(&idler.call("POST", "renew"), 401, "session_ended");
}

#[test]
fn a_session_outlives_its_first_token_while_the_visitor_browses() {
    let site = Site::with_sale(brisk(json!({ "sessionSeconds": 8 })));
    let visitor = site.visitor("sale").enter();
    let expiry = claims_of(&visitor.token().unwrap())["exp"].as_u64().unwrap();

    while site.now().unix() < expiry + 2 {
        assert_from_origin(&visitor.send(Sent::get(GUARDED)));
        site.pass(SECOND / 4);
    }
    assert_has(&site.stats("sale"), json!({ "active": 1, "admitted": 1 }));
}

#[test]
fn a_session_ends_at_its_total_life_however_often_it_is_renewed() {
    let site = Site::with_sale(brisk(json!({ "sessionSeconds": 3, "maxSessionSeconds": 4 })));
    let visitor = site.visitor("sale").enter();
    let renew = || visitor.call("POST", "renew");
    within(&site, 5 * SECOND, || renew().status != 200);
    assert_problem(&renew(), 401, "session_ended");
}
