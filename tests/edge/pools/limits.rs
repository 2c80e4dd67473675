//! A pool's limits on the real objects, which crash, lose calls, and join and leave it.

use std::cell::{Cell, RefCell};

use anteroom::engine::base::{HOUR, Instant, MINUTE, SECOND};
use fastrand::Rng;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::host::{Fault, Site, Visitor};
use crate::steps::tour::{add_to_tour, gets_in, patch_tour, tour, tour_stats};
use crate::steps::{assert_from_origin, assert_has, claims_of};

const DATES: [&str; 3] = ["london", "paris", "rome"];

fn waiting(site: &Site, event: &str) -> Visitor {
    site.queue(event, 1).remove(0)
}

fn calls_to_pool(site: &Site) -> usize {
    site.world().calls.borrow().iter().filter(|call| call.class == "Pool").count()
}

#[test]
fn a_lone_visitor_to_an_idle_pool_sees_no_waiting_page() {
    let dates = Vec::from_iter((1..=12).map(|nth| format!("date-{nth}")));
    let dates = Vec::from_iter(dates.iter().map(String::as_str));
    let site = tour(json!({ "ratePerMinute": 1, "burst": 1, "maxActive": 1 }), &dates);
    for date in dates {
        let visitor = site.visitor(date);
        assert_from_origin(&visitor.navigate(&format!("/{date}/seats")));
        assert_has(&claims_of(&visitor.token().unwrap()), json!({ "aud": date, "pool": "tour" }));
        site.pass(HOUR);
        site.world().crash();
    }
}

#[test]
fn an_idle_pool_and_an_event_in_none_make_no_calls_to_it() {
    let site = tour(json!({}), &DATES);
    site.visitor("london").enter();
    site.pass(10 * MINUTE);
    let before = calls_to_pool(&site);
    site.world().crash();
    site.create_event("alone", json!({ "ratePerMinute": 60 }));
    site.visitor("alone").enter();
    site.stats("london");
    site.pass(HOUR);
    assert_eq!(calls_to_pool(&site), before);
}

#[test]
fn a_seat_goes_to_another_event_when_its_session_is_released_or_runs_out() {
    let site = tour(json!({ "maxActive": 1 }), &DATES);
    site.patch("paris", json!({ "sessionSeconds": 30 }));
    let first = site.visitor("london").enter();
    let second = waiting(&site, "paris");
    assert!(!gets_in(&site, &second));
    site.run(first.leave());
    assert!(gets_in(&site, &second));

    let third = waiting(&site, "rome");
    assert!(!gets_in(&site, &third));
    site.pass(15 * SECOND);
    assert!(gets_in(&site, &third));
}

#[test]
fn an_event_brings_its_sessions_when_it_joins_and_takes_them_when_it_goes() {
    let ways_out: [fn(&Site); 3] = [
        |site| drop(site.admin("PATCH", "/events/alone", json!({ "pool": null }))),
        |site| drop(site.admin("DELETE", "/events/alone", Value::Null)),
        |site| drop(site.admin("POST", "/events/alone/reset", Value::Null)),
    ];
    for go in ways_out {
        let site = tour(json!({ "maxActive": 2 }), &["london"]);
        site.create_event("alone", json!({ "ratePerMinute": 600 }));
        let _inside = [(); 2].map(|()| site.visitor("alone").enter());
        site.patch("alone", json!({ "pool": "tour" }));
        let next = waiting(&site, "london");
        assert!(!gets_in(&site, &next));

        site.world().inject(&[("Pool", Fault::Errors)]);
        go(&site);
        site.world().crash();
        site.world().inject(&[]);
        assert!(gets_in(&site, &next));
    }
}

#[test]
fn nobody_goes_in_while_the_pool_is_down_unless_their_event_is_taken_out() {
    for fault in [Fault::Errors, Fault::Hangs, Fault::LosesReplies] {
        let site = tour(json!({}), &DATES);
        site.world().inject(&[("Pool", fault)]);
        let [london, paris] = ["london", "paris"].map(|date| waiting(&site, date));
        assert!(!gets_in(&site, &london) && !gets_in(&site, &paris));
        site.admin("PATCH", "/events/london", json!({ "pool": null, "ratePerMinute": 60 }));
        assert!(gets_in(&site, &london) && !gets_in(&site, &paris));
        site.world().inject(&[]);
        assert!(gets_in(&site, &paris), "{fault:?}");
    }
}

#[test]
fn admit_adds_to_an_events_own_rate_and_not_to_the_pools() {
    let site = tour(json!({ "maxActive": 2 }), &[]);
    add_to_tour(&site, "steered", json!({ "ratePerMinute": 0 }));
    let queue = site.queue("steered", 3);
    assert!(!gets_in(&site, &queue[0]));
    site.admit("steered", 3);
    let admitted = Vec::from_iter(queue.iter().map(|visitor| gets_in(&site, visitor)));
    assert_eq!(admitted, [true, true, false]);
}

#[test]
fn a_lower_rate_holds_from_the_moment_that_the_change_is_answered() {
    let site = tour(json!({ "state": "paused" }), &DATES);
    let queue = Vec::from_iter(DATES.iter().flat_map(|date| site.queue(date, 3)));
    queue.iter().for_each(|visitor| drop(visitor.poll()));
    patch_tour(&site, json!({ "state": "open" }));
    site.pass(SECOND);
    patch_tour(&site, json!({ "ratePerMinute": 0 }));
    assert!(!queue.iter().any(|visitor| gets_in(&site, visitor)));
}

/// Each shopper stays for a few seconds and leaves, while objects of every class crash and lose calls.
#[test]
fn the_cap_and_the_rate_hold_whichever_object_fails() {
    const CAP: u32 = 4;
    for seed in 0..10 {
        let site = tour(json!({ "ratePerMinute": 60, "maxActive": CAP }), &DATES);
        let (inside, starts) = (Cell::new(0), RefCell::new(Vec::<Instant>::new()));
        let sleep = |duration| site.world().clock.sleep(duration);
        let shop = async |visitor: &Visitor| {
            let call = |method, route| visitor.fetch(visitor.request_to(method, route));
            while !call("POST", "join").await.body.contains("ADMITTED") {
                sleep(SECOND / 2).await;
            }
            inside.update(|count| count + 1);
            assert!(inside.get() <= CAP, "seed {seed}");
            starts.borrow_mut().push(site.now());
            sleep(3 * SECOND).await;
            inside.update(|count| count - 1);
            while call("POST", "leave").await.status >= 500 {
                sleep(SECOND / 2).await;
            }
        };
        let faults = async {
            let mut rng = Rng::with_seed(seed);
            for _ in 0..30 {
                let class = ["Pool", "Pool", "Room", "Relay", "Directory"][rng.usize(..5)];
                match [Fault::Errors, Fault::Hangs, Fault::LosesReplies].get(rng.usize(..6)) {
                    Some(&fault) => site.world().inject(&[(class, fault)]),
                    None => site.world().restart(class),
                }
                sleep(rng.u64(..2 * SECOND)).await;
                site.world().inject(&[]);
                sleep(rng.u64(..2 * SECOND)).await;
            }
        };
        let crowd = Vec::from_iter(DATES.iter().flat_map(|date| site.queue(date, 15)));
        site.run(futures_util::future::join(join_all(crowd.iter().map(&shop)), faults));

        assert_has(&tour_stats(&site), json!({ "admitted": 45, "active": 0 }));
        // A visitor whose answer was lost learns of their session late, so only longer spans can be checked from here.
        let starts = starts.into_inner();
        assert!(starts.windows(30).all(|it| it[29] - it[0] >= u64::from(30 - 5 - CAP) * SECOND));
    }
}
