//! What a sweep does to a real fan: when it is lifted, when they have a pass, and on two devices.

use anteroom::engine::base::{HOUR, MINUTE, SECOND};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::host::{Fault, Site, Visitor};
use crate::steps::desk::*;
use crate::steps::notifying::{Notifying, leave_contact};
use crate::steps::{assert_has, eventually, in_seconds, still};

const HOME: &str = "198.51.100.7";
const INVITE_SECRET: &str = "not a real secret, and it protects nothing";

/// Polls a swept ticket, and returns how long it is told to sleep.
#[track_caller]
fn check_again(fan: &Visitor) -> u64 {
    let standing = fan.poll();
    assert_has(&standing, json!({ "status": "EXPIRED", "reason": "blocked" }));
    assert!(standing.get("nextPollMs").is_none());
    standing["checkAgainMs"].as_u64().unwrap()
}

fn for_members() -> Site {
    Site::with_sale(still(json!({ "invites": { "secret": INVITE_SECRET } })))
}

/// Has the member `maria` join on a new device, and returns that with her reference.
fn sign_in(site: &Site, address: &str) -> (Visitor, String) {
    let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let claims = json!({ "sub": "maria", "aud": "sale", "exp": (site.now() + HOUR).unix() });
    let signed = [json!({ "alg": "HS256" }), claims].map(encode).join(".");
    let mac = Hmac::<Sha256>::new_from_slice(INVITE_SECRET.as_bytes()).unwrap();
    let signature = mac.chain_update(&signed).finalize().into_bytes();
    let invite = format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature));
    let device = visitor_at(site, address);
    let standing = device.try_join(json!({ "invite": invite })).ok();
    (device, standing["reference"].as_str().unwrap().into())
}

#[test]
fn a_fan_who_asks_when_told_goes_first_after_a_lift_however_long_ago_the_door_passed() {
    let site = Site::with_sale(json!({ "ratePerMinute": 60, "lateSeconds": 30 }));
    let (fan, reference) = join_from(&site, VPN);
    let (script, scripts_reference) = join_from(&site, VPN);
    sweep(&site);
    let (behind, _) = join_from(&site, HOME);
    let until = site.now() + 20 * MINUTE;
    while site.now() < until {
        behind.poll();
        site.pass(check_again(&fan));
    }
    assert_eq!(site.stats("sale")["admitted"], 1);
    site.world().restart("Room");
    change(&site, json!({ "ratePerMinute": 0 }));
    let (newcomer, _) = join_from(&site, HOME);

    lift(&site);
    newcomer.poll();
    assert_both_see(&site, &fan, &reference, json!({ "status": "QUEUED", "position": 1 }));
    site.admit("sale", 1);
    assert_eq!(newcomer.poll()["status"], "QUEUED");
    assert_eq!(fan.wait()["status"], "ADMITTED");
    assert_both_see(&site, &script, &scripts_reference, json!({ "reason": "late" }));
}

#[test]
fn a_swept_ticket_is_told_when_to_ask_again_before_a_draw_and_in_an_outage() {
    let site = Site::new();
    site.create_event("sale", json!({ "order": "draw", "opensAt": in_seconds(&site, 20) }));
    let (fan, _) = join_from(&site, VPN);
    sweep(&site);
    assert!(check_again(&fan) <= 20 * SECOND, "it would sleep through the draw");

    site.world().inject(&[("Room", Fault::Errors)]);
    for _ in 0..5 {
        site.pass(check_again(&fan));
    }
}

#[test]
fn a_blocked_member_is_not_told_to_ask_again_and_is_offered_no_pass() {
    let site = for_members();
    let (member, reference) = sign_in(&site, HOME);
    site.admin("POST", "/events/sale/subjects/maria/block", Value::Null).ok();
    site.pass(3 * SECOND);
    assert_both_see(&site, &member, &reference, json!({ "reason": "blocked" }));
    assert!(member.poll().get("checkAgainMs").is_none());
    assert_has(&look_up(&site, &reference), json!({ "swept": false, "passWouldHelp": false }));
}

#[test]
fn a_member_with_a_pass_keeps_their_slot_on_a_second_device_in_a_swept_network() {
    let site = for_members();
    let (laptop, reference) = sign_in(&site, VPN);
    sweep(&site);
    let member = || site.admin("GET", "/events/sale/subjects/maria", Value::Null).ok();
    assert_has(&member(), json!({ "status": "EXPIRED", "reason": "blocked" }));
    use_link(&laptop, &issue_pass(&site, &reference));
    site.admit("sale", 1);

    let (phone, _) = sign_in(&site, VPN);
    assert_eq!(phone.poll()["status"], "ADMITTED");
    assert_eq!(member()["status"], "ADMITTED");
    assert_eq!(site.stats("sale")["missed"], 0);
}

#[test]
fn a_pass_beats_a_sweep_that_came_while_the_fan_had_a_slot() {
    let site = Site::with_sale(still(json!({})));
    let (fan, reference) = join_from(&site, VPN);
    fan.poll();
    site.admit("sale", 1);
    sweep(&site);
    use_link(&fan, &issue_pass(&site, &reference));
    assert_eq!(fan.poll()["status"], "ADMITTED");
}

#[test]
fn a_member_who_has_also_joined_from_another_network_has_their_place_on_both_devices() {
    for is_swept_first in [false, true] {
        let site = for_members();
        let (phone, reference) = sign_in(&site, VPN);
        if is_swept_first {
            sweep(&site);
            check_again(&phone);
        }
        let (laptop, _) = sign_in(&site, HOME);
        sweep(&site);
        site.world().restart("Room");
        for device in [&laptop, &phone] {
            assert_both_see(&site, device, &reference, json!({ "status": "QUEUED" }));
        }
    }
}

#[test]
fn a_swept_fan_gets_no_reminder_until_the_sweep_is_lifted() {
    let Notifying { site, receiver } = Notifying::start(json!({}));
    let (fan, _) = join_from(&site, VPN);
    leave_contact(&fan, "fan@example.com");
    sweep(&site);
    change(&site, json!({ "ratePerMinute": 60 }));
    site.visitor("sale").enter();
    site.pass(MINUTE);
    assert!(receiver.all().iter().all(|message| !message.kind.starts_with("visitor.")));
    lift(&site);
    site.pass(30 * SECOND);
    eventually(&site, || !receiver.of("visitor.called").is_empty());
}
