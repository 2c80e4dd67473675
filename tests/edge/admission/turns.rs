//! Who is let in and when: the rate, the order, and visitors who are not there.

use anteroom::engine::base::SECOND;
use futures_util::future::{join, join_all};
use serde_json::{Value, json};

use crate::host::{Site, Visitor};
use crate::steps::{assert_has, brisk, within};

#[test]
fn the_rate_holds_and_a_quiet_spell_banks_no_more_than_the_burst() {
    let (per_second, burst) = (4, 3);
    let site = Site::with_sale(brisk(json!({ "ratePerMinute": per_second * 60, "burst": burst })));
    site.pass(2 * SECOND);

    let began = site.now();
    let mut waits = site.together((0..20).map(async |_| {
        let visitor = site.visitor("sale");
        visitor.fetch(visitor.request_to("POST", "join")).await.ok();
        visitor.until_admitted().await;
        site.now() - began
    }));

    waits.sort();
    for (wait, inside) in waits.into_iter().zip(1..) {
        assert!(inside <= burst + per_second * wait / SECOND, "{inside} were in after {wait} ms");
    }
}

#[test]
fn visitors_who_closed_their_tabs_hold_nobody_up() {
    let site =
        Site::with_sale(brisk(json!({ "maxActive": 10, "turnSeconds": 2, "state": "paused" })));
    let visitors = site.queue("sale", 30);
    site.patch("sale", json!({ "state": "open" }));

    let front = visitors[..10].iter().map(async |visitor| {
        visitor.until_admitted().await;
        visitor.leave().await;
    });
    let back = visitors[20..].iter().map(Visitor::until_admitted);
    site.run(join(join_all(front), join_all(back)));
    assert_has(&site.stats("sale"), json!({ "active": 10, "admitted": 20 }));
}

#[test]
fn a_visitor_who_was_passed_over_goes_first_on_coming_back() {
    let site = Site::with_sale(brisk(json!({ "maxActive": 1, "turnSeconds": 2 })));
    let [away, inside, behind] = site.queue("sale", 3).try_into().ok().unwrap();
    site.run(inside.until_admitted());
    behind.poll();
    away.poll();
    site.run(inside.leave());

    site.run(away.until_admitted());
    assert_eq!(behind.poll()["status"], "QUEUED");
}

#[test]
fn a_visitor_who_comes_back_too_late_is_told_so() {
    let site =
        Site::with_sale(brisk(json!({ "maxActive": 1, "turnSeconds": 2, "lateSeconds": 2 })));
    let [away, present] = site.queue("sale", 2).try_into().ok().unwrap();
    site.run(present.until_admitted());
    // Any poll before then would count as coming back in time.
    site.pass(8 * SECOND);

    let mut standing = Value::Null;
    within(&site, 10 * SECOND, || {
        standing = away.poll();
        standing["status"] != "QUEUED"
    });
    assert_has(&standing, json!({ "status": "EXPIRED", "reason": "late" }));
}
