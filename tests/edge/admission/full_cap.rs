//! While the cap is full, an ETA goes by when the sessions and visits in it will end.

use anteroom::engine::base::{MINUTE, Millis, SECOND};
use serde_json::json;

use crate::host::{Sent, Site, Visitor};
use crate::steps::assert_from_origin;

const CAP: usize = 60;
const IDLE: Millis = 5 * MINUTE;

fn capped(queueing: &str) -> Site {
    Site::with_sale(json!({
        "ratePerMinute": 6_000, "maxActive": CAP, "sessionSeconds": IDLE / SECOND, "queueing": queueing,
    }))
}

fn fill(site: &Site) -> Vec<Visitor> {
    (0..CAP).map(|_| site.visitor("sale").enter()).collect()
}

/// Polls when told, and claims that each ETA was right to within 10 seconds, and the last sleep, which may have outlasted it.
async fn wait_and_check_etas(site: &Site, visitor: &Visitor) {
    let (mut told, mut last_sleeps) = (Vec::new(), [0; 2]);
    loop {
        let standing = visitor.fetch(visitor.request_to("GET", "status")).await.ok();
        let Some(sleep) = standing["nextPollMs"].as_u64() else {
            assert_eq!(standing["status"], "ADMITTED");
            break;
        };
        told.push(site.now() + standing["etaMs"].as_u64().unwrap());
        last_sleeps = [last_sleeps[1], sleep];
        site.world().clock.sleep(sleep).await;
    }
    let overslept = last_sleeps[0].max(last_sleeps[1]);
    let (soonest, latest) = (*told.iter().min().unwrap(), *told.iter().max().unwrap());
    let (too_short, too_long) = (site.now() - soonest, latest - site.now());
    assert!(too_short <= 10 * SECOND + overslept, "an ETA was {too_short} ms too short");
    assert!(too_long <= 10 * SECOND, "an ETA was {too_long} ms too long");
}

#[track_caller]
fn assert_etas_hold(site: &Site, waiting: usize) {
    let waiters = site.queue("sale", waiting);
    site.together(waiters.iter().map(|visitor| wait_and_check_etas(site, visitor)));
}

#[test]
fn behind_idle_sessions_the_eta_is_their_end_and_further_back_that_of_the_next_sessions() {
    let site = capped("always");
    fill(&site);
    site.pass(MINUTE);
    assert_etas_hold(&site, CAP + 5);
}

#[test]
fn quick_checkouts_earlier_in_the_sale_do_not_shorten_it() {
    let site = capped("always");
    for shopper in fill(&site) {
        site.run(shopper.leave());
    }
    fill(&site);
    site.pass(MINUTE);
    assert_etas_hold(&site, 3);
}

#[test]
fn a_few_old_sessions_do_not_shorten_it_for_those_who_wait_for_the_newer_ones() {
    let site = capped("always");
    for (count, then) in [(5, 3 * MINUTE), (CAP - 5, 90 * SECOND)] {
        (0..count).for_each(|_| drop(site.visitor("sale").enter()));
        site.pass(then);
    }
    assert_etas_hold(&site, 10);
}

#[test]
fn sessions_beyond_a_lowered_cap_free_no_slot() {
    let site = capped("always");
    site.visitor("sale").enter();
    site.pass(2 * MINUTE);
    site.visitor("sale").enter();
    site.patch("sale", json!({ "maxActive": 1 }));
    assert_etas_hold(&site, 1);
}

#[test]
fn behind_idle_visits_the_eta_is_their_end() {
    let site = capped("atPeak");
    for nth in 0..CAP {
        assert_from_origin(
            &site.send(Sent::page("/tickets/a").by_address(&format!("10.0.{nth}.1"))),
        );
    }
    site.pass(MINUTE);
    assert_etas_hold(&site, 3);
}

#[test]
fn while_shoppers_keep_checking_out_the_eta_goes_by_their_pace() {
    let site = capped("always");
    let shoppers = fill(&site);
    let waiters = site.queue("sale", 20);
    for (shopper, next) in shoppers.iter().zip(&waiters[..10]) {
        site.pass(2 * SECOND);
        site.run(shopper.leave());
        waiters.iter().for_each(|waiter| drop(waiter.poll()));
        assert!(next.token().is_some());
    }
    let eta = waiters[19].poll()["etaMs"].as_u64().unwrap();
    assert!((15 * SECOND..40 * SECOND).contains(&eta), "{eta}");
}
