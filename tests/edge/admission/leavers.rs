//! People who leave, and clients that never come back, do not keep the door idle.

use serde_json::json;

use crate::host::{API, Sent, Site, Visitor};
use crate::steps::sale::GUARDED;
use crate::steps::{assert_has, brisk, eventually, has, location};

/// The first `leavers` check in and go. Then `steer` runs again and again until the next one is in.
fn steer_past(site: &Site, leavers: usize, steer: impl Fn(u32)) -> Vec<Visitor> {
    let crowd = site.queue("sale", leavers + 1);
    for visitor in &crowd {
        visitor.poll();
    }
    let (last, mut calls) = (&crowd[leavers], 0..);
    eventually(site, || {
        steer(calls.next().unwrap());
        last.poll()["status"] == "ADMITTED"
    });
    // Their turns end a moment apart, and the Room looks at them when it hears from a visitor.
    eventually(site, || {
        last.poll();
        has(&site.stats("sale"), &json!({ "admitted": 1, "gaveUp": leavers }))
    });
    crowd
}

#[test]
fn those_who_left_get_no_new_turn_from_orders_that_are_withdrawn_and_go_first_if_they_return() {
    let site = Site::with_sale(brisk(json!({ "turnSeconds": 4, "ratePerMinute": 0 })));
    let order = |count: u32| {
        site.admin("POST", "/events/sale/admit", json!({ "available": count })).ok();
    };
    let crowd = steer_past(&site, 10, |nth| order(if nth % 2 == 0 { 10 } else { 0 }));

    order(1);
    assert_eq!(crowd[0].poll()["status"], "ADMITTED");
    assert_eq!(site.stats("sale")["gaveUp"], 9);
}

#[test]
fn those_who_left_get_no_new_turn_from_changes_of_the_rate() {
    let site =
        Site::with_sale(brisk(json!({ "turnSeconds": 4, "ratePerMinute": 0, "maxActive": 3 })));
    steer_past(&site, 3, |nth| drop(site.patch("sale", json!({ "ratePerMinute": 600 - nth % 2 }))));
}

#[test]
fn after_2000_joins_that_never_poll_the_next_visitor_is_called_at_once_and_gets_in() {
    let site = Site::with_sale(brisk(json!({ "ratePerMinute": 60 })));
    let join = Sent::post(&format!("{API}/events/sale/join"));
    for _ in 0..20 {
        let replies = site.together((0..100).map(|_| site.fetch(join.clone())));
        assert!(replies.iter().all(|reply| reply.status == 200));
    }

    let visitor = site.visitor("sale");
    assert!(visitor.join()["nextPollMs"].as_u64().unwrap() <= 1_250);
    site.run(visitor.until_admitted());
    assert_has(&site.stats("sale"), json!({ "admitted": 1, "gaveUp": 2_000 }));
}

#[test]
fn a_visitor_on_their_way_to_a_free_slot_leaves_no_session_behind_if_the_answer_is_lost() {
    let site = Site::with_sale(brisk(json!({ "ratePerMinute": 60, "maxActive": 1 })));
    let visitor = site.visitor("sale");
    let enter = location(&visitor.send(Sent::page(GUARDED)));
    assert!(enter.starts_with(&format!("{API}/events/sale/enter?")));

    site.send(Sent::page(&enter).with("cookie", "anteroom_probe_sale=1"));
    assert_eq!(site.stats("sale")["active"], 0);
    eventually(&site, || visitor.navigate(GUARDED).is_from_origin());
}
