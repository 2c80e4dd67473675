//! A move to another device, where it meets a handover, a sweep and a place that has ended.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::json;

use crate::host::{Fault, Sent, Site, Visitor};
use crate::steps::desk::*;
use crate::steps::*;

/// The event `sale` has handed its routes over, and one shopper is still in.
fn after_a_handover() -> (Site, Visitor) {
    let site = Site::new();
    let handover = in_seconds(&site, 30);
    site.create_event("sale", brisk(json!({ "guardUntil": handover })));
    site.create_event("next", still(json!({ "priority": -1 })));
    let laptop = site.visitor("sale").enter();
    pass_a_second_beyond(&site, handover);
    (site, laptop)
}

#[test]
fn a_session_moves_after_its_event_has_finished() {
    let (site, laptop) = after_a_handover();
    let phone = site.visitor("sale");
    let moved = use_link(&phone, &move_link(&laptop));
    assert_from_origin(&phone.navigate(&location(&moved)));
    site.pass(UNTIL_IDLE);
    assert_waiting_page(&laptop.navigate("/tickets/a"));
}

#[test]
fn a_move_that_fails_at_any_point_after_a_handover_works_at_the_next_press() {
    for calls_answered in 0..2 {
        let (site, laptop) = after_a_handover();
        let (phone, url) = (site.visitor("sale"), move_link(&laptop));
        phone.send(Sent::page(&url));
        let world = site.world();
        world.calls.take();
        let press = site.start(phone.prepare(Sent::post(&url)));
        let answered = || {
            let calls = world.calls.borrow();
            calls.iter().filter(|call| call.class == "Room" && call.reply_length.get() > 0).count()
        };
        assert!(site.run_until(site.now() + SECOND, || answered() >= calls_answered));
        world.inject(&[("Room", Fault::Errors)]);
        assert_eq!(press.wait().status, 503);

        world.inject(&[]);
        site.pass(10 * SECOND);
        assert_from_origin(&phone.navigate(&location(&phone.send(Sent::post(&url)))));
    }
}

#[test]
fn a_dead_link_is_refused_with_its_reason_and_the_browser_keeps_its_own_place() {
    for reason in ["swept", "session has ended", "turn went by"] {
        let site = Site::with_sale(brisk(json!({ "lateSeconds": 20 })));
        let (laptop, _) = join_from(&site, VPN);
        let url = move_link(&laptop);
        match reason {
            "swept" => sweep(&site),
            "session has ended" => site.run(laptop.clone().enter().leave()),
            _ => {
                site.visitor("sale").enter();
                site.pass(MINUTE);
            }
        }
        change(&site, json!({ "ratePerMinute": 0 }));
        let (phone, reference) = join_from(&site, "198.51.100.7");

        let refusal = use_link(&phone, &url);
        assert_problem(&refusal, 410, "link_expired");
        assert!(refusal.json()["detail"].as_str().unwrap().contains(reason), "{}", refusal.body);
        assert_has(&phone.poll(), json!({ "status": "QUEUED", "reference": reference }));
    }
}
