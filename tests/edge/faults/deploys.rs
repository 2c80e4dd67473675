//! A deploy changes the code of each part at a moment of its own. Objects refuse calls from another build meanwhile.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{Place, Sent, Site};

const PARTS: [&str; 4] = ["edge", "Relay", "Room", "Directory"];

#[test]
fn nobody_loses_a_place_or_a_session_and_unguarded_pages_stay_up_whichever_parts_go_first() {
    for early in 1..(1 << PARTS.len()) - 1 {
        let (first, rest): (Vec<_>, Vec<_>) =
            (0..PARTS.len()).partition(|index| early & (1 << index) != 0);
        let [first, rest] = [first, rest]
            .map(|indexes| Vec::from_iter(indexes.into_iter().map(|index| PARTS[index])));
        let site = Site::with_sale(json!({ "poll": { "minMs": 1_000, "maxMs": 5_000 } }));
        let mut waiters = site.queue("sale", 4);
        site.admit("sale", 1);
        let shopper = waiters.remove(0).enter();

        site.world().deploy("second", &first);
        for second in 0..20 {
            // Each of these data centres has nothing in its cache.
            let place = Place { centre: 1 + second, isolate: 0 };
            assert!(site.send(Sent::page("/about").at(place)).is_from_origin(), "{first:?}");
            assert!(!site.send(Sent::page("/tickets/a").at(place)).is_from_origin(), "{first:?}");
            assert!(shopper.navigate("/tickets/a").is_from_origin(), "{first:?}");
            for (waiter, position) in waiters.iter().zip(1..) {
                // An isolate that has no snapshot can only tell them to try again.
                let poll = waiter.call("GET", "status");
                assert!(poll.status == 503 || poll.ok()["position"] == position, "{first:?}");
            }
            site.pass(SECOND);
        }

        site.world().deploy("second", &rest);
        site.pass(10 * SECOND);
        assert_eq!(shopper.call("POST", "renew").ok()["status"], "ADMITTED");
        site.admit("sale", 1);
        assert_eq!(waiters[0].wait()["status"], "ADMITTED", "{first:?}");
        assert_eq!(waiters[1].poll()["position"], 1, "{first:?}");
    }
}

#[test]
fn a_call_from_another_build_changes_nothing_and_may_be_tried_again() {
    let site = Site::with_sale(json!({}));
    site.world().deploy("second", &["Room"]);
    let admit = site.admin("POST", "/events/sale/admit", json!({ "count": 1 }));
    let join = site.visitor("sale").call("POST", "join");
    for refusal in [admit, join] {
        assert_eq!(refusal.problem(), (503, "unavailable".into()));
        assert!(refusal.json()["detail"].as_str().unwrap().contains("a deploy is under way"));
    }
    site.world().deploy("first", &["Room"]);
    assert_eq!(
        (&site.stats("sale")["available"], &site.stats("sale")["joined"]),
        (&json!(0), &json!(0))
    );
}

#[test]
fn a_change_that_a_room_on_another_build_has_refused_reaches_it_after_the_deploy() {
    let site = Site::with_sale(json!({}));
    let [visitor] = site.queue("sale", 1).try_into().ok().unwrap();
    site.world().deploy("second", &["edge", "Directory"]);
    assert_eq!(site.admin("PATCH", "/events/sale", json!({ "ratePerMinute": 60 })).status, 202);
    site.world().deploy("second", &["Relay", "Room"]);
    assert_eq!(visitor.wait()["status"], "ADMITTED");
    assert_eq!(site.admin("GET", "/events/sale", Value::Null).ok()["ratePerMinute"], 60);
}
