//! An event's access codes while the Directory or the Room is down.

use anteroom::engine::base::MINUTE;
use serde_json::{Value, json};

use crate::host::{Fault, Sent, Site};
use crate::steps::eventually;

fn settings() -> Value {
    json!({ "ratePerMinute": 0, "codes": { "required": true } })
}

fn add_a_code(site: &Site) {
    site.send(Sent::admin("POST", "/events/sale/codes").body("text/csv", "code\nVIP\n")).ok();
}

#[test]
fn a_code_that_is_revoked_while_the_directory_is_down_gets_its_audit_entry() {
    let site = Site::with_sale(settings());
    add_a_code(&site);
    site.pass(MINUTE);
    site.world().inject(&[("Directory", Fault::Errors)]);
    site.admin("POST", "/events/sale/codes/revoke", json!({ "code": "VIP" })).ok();
    site.pass(MINUTE);
    site.world().restart("CodeList");
    site.pass(10 * MINUTE);
    site.world().inject(&[]);
    eventually(&site, || {
        let log = site.admin("GET", "/audit?event=sale", Value::Null).ok();
        log["entries"][0]["action"] == "revokeCode"
    });
}

#[test]
fn the_codes_of_an_event_are_deleted_with_it_though_its_room_never_heard_of_it() {
    let site = Site::new();
    let world = site.world();
    world.inject(&[("Room", Fault::Errors)]);
    site.admin("PUT", "/events/sale", settings());
    // This is over before the Directory tries the Room again.
    world.inject(&[]);
    add_a_code(&site);
    world.inject(&[("Room", Fault::Errors)]);
    site.admin("DELETE", "/events/sale", Value::Null);
    let is_empty = |class| world.home(class, "sale").table.rows.borrow().is_empty();
    assert!(is_empty("Room") && !is_empty("CodeList"));
    world.inject(&[]);
    eventually(&site, || is_empty("CodeList"));
}
