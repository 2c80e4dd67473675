//! What a member is told when they sign in, and have had a place as a guest or on another device.

use anteroom::engine::base::{HOUR, SECOND};
use serde_json::{Value, json};

use crate::host::{INVITE_SECRET, Site, Visitor};
use crate::steps::{assert_has, brisk, still};

fn sign_in(site: &Site, browser: &Visitor) {
    let cookie = (site.invite("sale", "ann"), site.now() + HOUR);
    browser.jar.borrow_mut().insert("anteroom_invite_sale".into(), cookie);
}

fn with_members() -> Value {
    json!({ "invites": { "secret": INVITE_SECRET, "required": false } })
}

#[test]
fn a_poll_with_a_spent_guest_ticket_takes_no_new_place_for_the_member() {
    let site = Site::with_sale(brisk(with_members()));
    let buyer = site.visitor("sale").enter();
    site.run(buyer.leave());
    sign_in(&site, &buyer);
    assert_has(&buyer.poll(), json!({ "status": "EXPIRED", "reason": "sessionEnded" }));
    assert_eq!(site.stats("sale")["joined"], 1);
}

#[test]
fn a_ticket_that_gives_way_to_the_members_better_one_has_moved_and_is_not_blocked() {
    let site = Site::with_sale(still(with_members()));
    let (laptop, phone) = (site.visitor("sale"), site.visitor("sale"));
    laptop.join();
    sign_in(&site, &phone);
    let reference = phone.join()["reference"].as_str().unwrap().to_owned();
    sign_in(&site, &laptop);
    assert_has(&laptop.poll(), json!({ "status": "QUEUED", "position": 1 }));

    site.world().crash();
    site.pass(3 * SECOND);
    let moved = json!({ "status": "EXPIRED", "reason": "moved" });
    assert_has(&phone.poll(), moved.clone());
    assert_has(
        &site.admin("GET", &format!("/events/sale/visitors/{reference}"), Value::Null).ok(),
        moved,
    );
    assert_has(&phone.join(), json!({ "status": "QUEUED", "position": 1 }));
}
