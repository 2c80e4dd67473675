//! When an event opens again, those who waited go in before anyone who comes afterwards.

use anteroom::engine::base::{Instant, MINUTE, Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{INVITE_SECRET, Sent, Site, Visitor};
use crate::steps::a_second_ago;
use crate::steps::sale::GUARDED;

/// The Flow promise, at the default `poll`.
const FLOW: Millis = 140 * SECOND;
const SHUT_FOR: Millis = 3 * MINUTE;

/// The settings that shut an event, and those that open it again.
type Interruption = fn(&Site) -> [Value; 2];

const SOLD_OUT: Interruption = |_| [json!({ "stock": 0 }), json!({ "stock": 1 })];
const INTERRUPTIONS: [Interruption; 4] = [
    SOLD_OUT,
    |_| [json!({ "state": "closed" }), json!({ "state": "open" })],
    |_| [json!({ "state": "paused" }), json!({ "state": "open" })],
    |site| [json!({ "closesAt": a_second_ago(site) }), json!({ "closesAt": null })],
];

#[derive(Clone, Copy, Debug)]
enum Arrival {
    ByPage,
    ByApi,
}

/// Polls when told, and returns when the visitor was admitted. `None` if they left at `leaves_at`.
async fn wait(site: &Site, visitor: &Visitor, leaves_at: Option<Instant>) -> Option<Instant> {
    while leaves_at.is_none_or(|at| site.now() < at) {
        let standing = visitor.fetch(visitor.request_to("GET", "status")).await.ok();
        if standing["status"] == "ADMITTED" {
            return Some(site.now());
        }
        let sleep = standing["nextPollMs"].as_u64().or(standing["checkAgainMs"].as_u64());
        site.world().clock.sleep(sleep.unwrap_or_else(|| panic!("{standing}"))).await;
    }
    None
}

/// Returns when a newcomer got in.
async fn arrive(site: &Site, arrival: Arrival) -> Instant {
    let visitor = site.visitor("sale");
    loop {
        let reply = match arrival {
            Arrival::ByPage => visitor.follow(Sent::page(GUARDED)).await,
            Arrival::ByApi => visitor.fetch(visitor.request_to("POST", "join")).await,
        };
        if reply.is_from_origin() {
            return site.now();
        }
        if visitor.cookie("anteroom_ticket_sale").is_some() {
            return wait(site, &visitor, None).await.unwrap();
        }
        // The edge has yet to hear of the reopening.
        site.world().clock.sleep(SECOND / 4).await;
    }
}

/// Has `waiting` visitors sit through an interruption, of whom the first `leavers` go just before its end. Claims that
/// the others get in before two newcomers do. Returns how long after the reopening the last newcomer got in.
fn reopen(settings: &Value, interruption: Interruption, waiting: usize, leavers: usize) -> Millis {
    let site = Site::with_sale(json!({}));
    let waiters = site.queue("sale", waiting);
    let [shut, open] = interruption(&site);
    site.patch("sale", shut.clone());
    site.patch("sale", settings.clone());
    let reopens_at = site.now() + SHUT_FOR;

    let waits = waiters.iter().enumerate().map(|(nth, visitor)| {
        wait(&site, visitor, (nth < leavers).then_some(reopens_at.earlier_by(SECOND)))
    });
    let newcomers = async {
        site.world().clock.sleep(SHUT_FOR).await;
        site.fetch(Sent::admin("PATCH", "/events/sale").json(open)).await.ok();
        futures_util::future::join(arrive(&site, Arrival::ByPage), arrive(&site, Arrival::ByApi))
            .await
    };
    let (admitted, (by_page, by_api)) =
        site.run(futures_util::future::join(futures_util::future::join_all(waits), newcomers));

    let last_waiter = admitted.into_iter().flatten().max().unwrap_or(reopens_at);
    let story = format!("{waiting} waiting after {shut} under {settings}");
    let lead = last_waiter - by_page.min(by_api);
    assert_eq!(lead, 0, "a newcomer was in {lead} ms before the last of {story}");
    assert!(by_page.max(by_api) - last_waiter <= FLOW, "the door stood idle with {story}");
    by_page.max(by_api) - reopens_at
}

#[test]
fn a_few_who_waited_go_first_after_every_kind_of_reopening_and_delay_nobody_for_long() {
    for interruption in INTERRUPTIONS {
        for queueing in ["always", "atPeak"] {
            let settings = json!({ "ratePerMinute": 600, "queueing": queueing });
            assert!(reopen(&settings, interruption, 3, 0) < 10 * SECOND);
        }
    }
}

#[test]
fn those_who_first_came_while_it_was_sold_out_go_in_before_a_newcomer_too() {
    let site = Site::with_sale(json!({ "ratePerMinute": 600, "stock": 0 }));
    let fans = vec![site.visitor("sale"); 3];
    for fan in &fans {
        assert!(fan.navigate(GUARDED).body.contains("data-reason=\"soldOut\"\n"));
    }
    let newcomer = async {
        site.world().clock.sleep(SHUT_FOR).await;
        site.fetch(Sent::admin("PATCH", "/events/sale").json(json!({ "stock": 1 }))).await.ok();
        arrive(&site, Arrival::ByPage).await
    };
    let waits = futures_util::future::join_all(fans.iter().map(|fan| wait(&site, fan, None)));
    let (admitted, newcomer_in_at) = site.run(futures_util::future::join(waits, newcomer));
    assert!(admitted.into_iter().all(|at| at.unwrap() <= newcomer_in_at));
}

#[test]
fn a_sold_out_event_asks_nobody_for_a_code_or_an_invite_and_one_that_has_ended_gives_no_place() {
    let invites = json!({ "secret": INVITE_SECRET, "required": true });
    for settings in [
        json!({ "stock": 0, "codes": { "required": true } }),
        json!({ "stock": 0, "invites": invites }),
        json!({ "stock": 0, "state": "closed" }),
    ] {
        let standing = Site::with_sale(settings).visitor("sale").join();
        assert_eq!((&standing["status"], standing.get("ticket")), (&json!("CLOSED"), None));
    }
}

#[test]
fn many_who_waited_go_first_though_there_are_slots_for_all_and_some_sleep_for_a_minute() {
    for queueing in ["always", "atPeak"] {
        let settings = json!({ "ratePerMinute": 60, "burst": 300, "queueing": queueing });
        reopen(&settings, SOLD_OUT, 200, 0);
    }
}

#[test]
fn many_who_waited_go_first_when_the_rate_takes_a_while_to_let_them_in() {
    reopen(&json!({ "ratePerMinute": 300 }), SOLD_OUT, 200, 0);
}

#[test]
fn those_who_have_left_hold_a_newcomer_up_for_one_poll_and_not_for_their_whole_turn() {
    for leavers in [1, 3] {
        let waited = reopen(&json!({ "ratePerMinute": 600 }), SOLD_OUT, 3, leavers);
        assert!(waited < 20 * SECOND, "{waited}");
    }
}

#[test]
fn with_nobody_waiting_a_newcomer_goes_straight_in() {
    assert!(reopen(&json!({ "ratePerMinute": 600 }), SOLD_OUT, 0, 0) < 2 * SECOND);
}
