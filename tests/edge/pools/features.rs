//! What an event's other features do when its capacity comes from a pool.

use anteroom::engine::base::MINUTE;
use serde_json::{Value, json};

use crate::host::{Site, Visitor};
use crate::steps::assert_from_origin;
use crate::steps::desk::{VPN, issue_pass, join_from, lift, move_link, sweep, use_link};
use crate::steps::notifying::leave_contact;
use crate::steps::receiver::Receiver;
use crate::steps::tour::{CHECKOUT, gets_in, tour};

/// A pool with one seat, and the visitor of another date who has it.
fn full_pool(sale: Value) -> (Site, Visitor) {
    let site = tour(json!({ "maxActive": 1 }), &["london", "sale"]);
    site.patch("sale", sale);
    let inside = site.visitor("london").enter();
    (site, inside)
}

#[test]
fn a_pass_goes_to_the_front_and_not_over_the_pools_cap() {
    let (site, inside) = full_pool(json!({}));
    let ((first, _), (last, reference)) = (join_from(&site, VPN), join_from(&site, VPN));
    use_link(&last, &issue_pass(&site, &reference));
    assert!(!gets_in(&site, &first) && !gets_in(&site, &last));
    site.run(inside.leave());
    assert!(gets_in(&site, &last) && !gets_in(&site, &first));
}

#[test]
fn a_swept_visitor_takes_no_seat_from_the_other_dates() {
    let (site, inside) = full_pool(json!({}));
    let (swept, _) = join_from(&site, VPN);
    swept.poll();
    sweep(&site);
    site.run(inside.leave());
    let next = site.queue("london", 1).remove(0);
    assert!(!gets_in(&site, &swept) && gets_in(&site, &next));
    lift(&site);
    assert!(!gets_in(&site, &swept));
    site.run(next.leave());
    assert!(gets_in(&site, &swept));
}

#[test]
fn a_place_that_has_moved_to_another_device_ends_at_the_checkout() {
    let (site, inside) = full_pool(json!({ "routes": ["/tickets/*"] }));
    let ((laptop, _), phone) = (join_from(&site, VPN), site.visitor("sale"));
    use_link(&phone, &move_link(&laptop));
    site.run(inside.leave());
    assert!(gets_in(&site, &phone));
    assert_from_origin(&phone.navigate(CHECKOUT));
    assert!(!laptop.navigate(CHECKOUT).is_from_origin());
}

#[test]
fn someone_who_has_left_a_contact_is_called_when_another_date_frees_a_seat() {
    let (site, inside) = full_pool(json!({}));
    let receiver = Receiver::start(&site);
    site.patch("sale", json!({ "webhook": Receiver::webhook() }));
    let away = site.queue("sale", 1).remove(0);
    leave_contact(&away, "fan@example.com");
    site.pass(MINUTE);
    assert!(receiver.of("visitor.called").is_empty());
    site.run(inside.leave());
    receiver.until("visitor.called");
    assert!(gets_in(&site, &away));
}
