//! Lanes: a fan club with invites, card holders with codes, and the public, all on one URL.

use anteroom::engine::base::{HOUR, SECOND};
use serde_json::{Value, json};

use crate::host::{API, Fault, INVITE_SECRET, Reply, SITE, Sent, Site, Visitor};
use crate::steps::tour::{
    CHECKOUT, add_to_tour, assert_waits_in, claims_at_origin, patch_tour, tour, tour_stats,
};
use crate::steps::{assert_from_origin, in_seconds, location, seen_by_origin};

const PAGE: &str = "/tickets/a";

/// The pool is paused, so that everyone is shown their lane.
fn three_lanes() -> Site {
    let site = tour(json!({ "state": "paused" }), &[]);
    let invites =
        json!({ "secret": INVITE_SECRET, "required": true, "loginUrl": "/login?to={return}" });
    for (id, mut lane) in [
        ("fans", json!({ "title": "Fan <club>", "priority": 2, "invites": invites })),
        ("cards", json!({ "title": "Card holders", "priority": 1, "codes": { "required": true } })),
        ("public", json!({ "title": "General sale" })),
    ] {
        lane["routes"] = json!(["/tickets/*"]);
        add_to_tour(&site, id, lane);
    }
    site.send(Sent::admin("POST", "/events/cards/codes").body("text/csv", "code\nGOLD\n")).ok();
    site
}

fn sign_in(site: &Site, visitor: &Visitor, member: &str) {
    let invite = (site.invite("fans", member), site.now() + HOUR);
    visitor.jar.borrow_mut().insert("anteroom_invite_fans".into(), invite);
}

fn type_code(visitor: &Visitor, code: &str) -> Reply {
    let request = Sent::post(&format!("{API}/events/cards/code?return={PAGE}"));
    let sent =
        visitor.send(request.body("application/x-www-form-urlencoded", format!("code={code}")));
    visitor.navigate(&location(&sent))
}

fn joined(site: &Site) -> [Value; 3] {
    let stats = tour_stats(site);
    ["fans", "cards", "public"].map(|lane| stats["events"][lane]["joined"].clone())
}

/// Returns the page without its copy of all the wording.
fn shown(page: &Reply) -> &str {
    page.body.split_once("class=\"card\"").unwrap().1
}

#[test]
fn each_visitor_lands_in_the_best_lane_that_they_qualify_for_and_is_told_which() {
    let site = three_lanes();
    let (guest, member) = (site.visitor("public"), site.visitor("fans"));
    sign_in(&site, &member, "ada");
    let (guests, members) = (guest.navigate(PAGE), member.navigate(PAGE));
    assert_waits_in(&guests, "public");
    for text in
        ["Your lane: General sale", "Have a code for Card holders?", "Sign in for Fan &lt;club&gt;"]
    {
        assert!(shown(&guests).contains(text), "{text} is not in {}", shown(&guests));
    }
    assert_waits_in(&members, "fans");
    assert!(shown(&members).contains("Your lane: Fan &lt;club&gt;"));
    assert!(!shown(&members).contains("Have a code"));
    assert_eq!(joined(&site), [1, 0, 1]);

    patch_tour(&site, json!({ "state": "open" }));
    for (visitor, lane) in [(guest, "public"), (member, "fans")] {
        assert_eq!(visitor.wait()["status"], "ADMITTED");
        assert_from_origin(&visitor.navigate(PAGE));
        assert_eq!(claims_at_origin(&site, PAGE)["aud"], lane);
    }
}

#[test]
fn a_code_or_signing_in_adds_a_better_place_and_keeps_the_old_ones() {
    let site = three_lanes();
    let visitor = site.visitor("public");
    visitor.navigate(PAGE);
    assert_waits_in(&type_code(&visitor, "gold"), "cards");
    sign_in(&site, &visitor, "ada");
    for page in [visitor.navigate(PAGE), visitor.navigate(PAGE)] {
        assert_waits_in(&page, "fans");
        assert!(
            page.body.contains("data-kept=\"cards\"") && page.body.contains("data-kept=\"public\"")
        );
    }
    assert_eq!(joined(&site), [1, 1, 1]);

    // Whichever lane comes first lets them in, and no second session is started.
    site.patch("fans", json!({ "state": "paused" }));
    site.patch("cards", json!({ "state": "paused" }));
    patch_tour(&site, json!({ "state": "open" }));
    assert_eq!(visitor.wait()["status"], "ADMITTED");
    site.patch("fans", json!({ "state": "open" }));
    assert_from_origin(&visitor.navigate(PAGE));
    assert_eq!(tour_stats(&site)["admitted"], 1);
}

#[test]
fn the_page_follows_a_lower_lane_whose_turn_is_clearly_sooner() {
    let site = three_lanes();
    for nth in 0..30 {
        site.visitor("fans")
            .try_join(json!({ "invite": site.invite("fans", &format!("fan-{nth}")) }))
            .ok();
    }
    patch_tour(&site, json!({ "state": "open", "ratePerMinute": 1, "burst": 1 }));
    site.visitor("public").enter();
    let visitor = site.visitor("public");
    visitor.navigate(PAGE);
    sign_in(&site, &visitor, "ada");
    let page = visitor.navigate(PAGE);
    assert_waits_in(&page, "public");
    assert!(page.body.contains("data-kept=\"fans\""));
}

#[test]
fn a_change_that_fails_says_why_and_costs_nothing() {
    let site = three_lanes();
    let visitor = site.visitor("public");
    visitor.navigate(PAGE);
    let says = |page: Reply, text: &str| {
        assert_waits_in(&page, "public");
        assert!(shown(&page).contains(text), "{text} is not in {}", shown(&page));
    };
    says(type_code(&visitor, "wrong"), "That code isn’t valid");
    assert!(!shown(&visitor.navigate(PAGE)).contains("isn’t valid"));
    site.world().inject(&[("CodeList", Fault::Errors)]);
    says(type_code(&visitor, "gold"), "That didn’t work just now");
    site.admin("POST", "/events/fans/subjects/ada/block", Value::Null).ok();
    sign_in(&site, &visitor, "ada");
    says(visitor.navigate(PAGE), "can’t join this queue");
    assert_eq!(joined(&site), [0, 0, 1]);
}

#[test]
fn a_lane_that_has_sold_out_or_is_off_hands_its_visitors_to_the_next() {
    for change in [json!({ "stock": 0 }), json!({ "state": "off" })] {
        let site = three_lanes();
        patch_tour(&site, json!({ "state": "open", "ratePerMinute": 0 }));
        let member = site.visitor("fans");
        sign_in(&site, &member, "ada");
        assert_waits_in(&member.navigate(PAGE), "fans");
        site.patch("fans", change);
        site.pass(3 * SECOND);
        assert_waits_in(&member.navigate(PAGE), "public");
    }
}

#[test]
fn in_a_presale_a_guest_waits_for_the_public_lane_and_is_offered_the_others() {
    let site = three_lanes();
    let start = in_seconds(&site, 3_600);
    site.patch("public", json!({ "preQueueAt": start, "opensAt": start }));
    let guest = site.visitor("public");
    for page in [guest.navigate(PAGE), type_code(&guest, "wrong")] {
        assert_waits_in(&page, "public");
        assert!(
            page.body.contains("data-state=\"scheduled\"") && shown(&page).contains("Have a code")
        );
    }
    assert_waits_in(&type_code(&guest, "gold"), "cards");
    assert_eq!(joined(&site), [0, 1, 0]);
}

#[test]
fn with_no_lane_for_guests_the_lowest_says_what_it_needs_and_offers_the_others() {
    let site = three_lanes();
    site.admin("DELETE", "/events/public", Value::Null);
    let page = site.visitor("cards").navigate(PAGE);
    assert!(page.body.contains("data-state=\"code\"") && shown(&page).contains("Sign in for Fan"));
    let page = type_code(&site.visitor("cards"), "wrong");
    assert!(shown(&page).contains("That code isn’t valid"), "{}", shown(&page));
}

#[test]
fn the_wait_page_and_scripts_use_the_same_lanes() {
    let site = three_lanes();
    let member = site.visitor("fans");
    assert_eq!(member.send(Sent::get(PAGE)).json()["event"], "public");
    sign_in(&site, &member, "ada");
    assert_eq!(member.send(Sent::get(PAGE)).json()["event"], "fans");
    assert_waits_in(&member.navigate(&format!("{API}/events/public/wait?return={PAGE}")), "fans");
}

#[test]
fn lanes_of_one_priority_that_are_open_to_all_are_the_visitors_choice() {
    let site = three_lanes();
    add_to_tour(&site, "standing", json!({ "routes": ["/tickets/*"] }));
    let guest = site.visitor("standing");
    assert!(guest.navigate(PAGE).body.contains("data-notice=\"choice\""));
    assert_waits_in(
        &guest.navigate(&format!("{API}/events/standing/wait?return={PAGE}")),
        "standing",
    );
    assert_waits_in(&guest.navigate(PAGE), "standing");
    assert_eq!(tour_stats(&site)["joined"], 1);
}

#[test]
fn a_lane_that_is_not_for_everyone_is_better_than_an_open_one_of_its_priority() {
    let site = three_lanes();
    site.patch("cards", json!({ "priority": 0 }));
    let guest = site.visitor("public");
    assert_waits_in(&guest.navigate(PAGE), "public");
    assert_waits_in(&type_code(&guest, "gold"), "cards");
}

#[test]
fn a_newcomer_whom_their_lane_refuses_goes_to_the_next() {
    let site = three_lanes();
    site.admin("POST", "/events/fans/subjects/ada/block", Value::Null).ok();
    let member = site.visitor("fans");
    sign_in(&site, &member, "ada");
    assert_waits_in(&member.navigate(PAGE), "public");
}

#[test]
fn the_bot_check_of_a_better_lane_keeps_the_old_place_alive() {
    let site = three_lanes();
    site.patch("fans", json!({ "turnstile": { "siteKey": "key", "secret": "secret" } }));
    let visitor = site.visitor("public");
    visitor.navigate(PAGE);
    sign_in(&site, &visitor, "ada");
    let page = visitor.navigate(PAGE).body;
    assert!(page.contains("data-state=\"challenge\"") && page.contains("data-kept=\"public\""));
}

#[test]
fn at_the_checkout_someone_with_places_in_two_lanes_keeps_both_and_their_form() {
    let site = three_lanes();
    let visitor = site.visitor("public");
    visitor.navigate(PAGE);
    type_code(&visitor, "gold");
    let form = Sent { method: "POST".into(), ..Sent::page(CHECKOUT) }
        .with("sec-fetch-site", "same-origin");
    let held = visitor.send(form.body("application/x-www-form-urlencoded", "a=1"));
    assert!(held.body.contains("data-form=\"held\""));
    let reloaded =
        visitor.navigate(&format!("{API}/events/cards/wait?return=/&form=held&action={CHECKOUT}"));
    for page in [held, reloaded, visitor.navigate(CHECKOUT)] {
        assert_waits_in(&page, "cards");
        assert!(page.body.contains("data-kept=\"public\""));
    }
}

#[test]
fn a_lane_that_is_off_is_no_way_into_the_checkout() {
    let site = three_lanes();
    let member = site.visitor("fans");
    sign_in(&site, &member, "ada");
    member.navigate(PAGE);
    // While the whole pool is off, the highest lane's page lets everyone through.
    patch_tour(&site, json!({ "state": "off" }));
    assert_from_origin(&member.navigate(PAGE));
    patch_tour(&site, json!({ "state": "open", "ratePerMinute": 0 }));
    for lane in ["fans", "cards"] {
        site.patch(lane, json!({ "state": "off" }));
    }
    assert!(!member.navigate(CHECKOUT).is_from_origin());
}

#[test]
fn sessions_in_two_lanes_do_not_place_one_order_twice() {
    let site = three_lanes();
    let order = Reply::new(303, "").with("location", "/thanks").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}{CHECKOUT}"), move |_| order.clone());
    patch_tour(&site, json!({ "state": "open" }));
    let visitor = site.visitor("public").enter().turn_to("fans");
    sign_in(&site, &visitor, "ada");
    let visitor = visitor.enter();
    let form = Sent { method: "POST".into(), ..Sent::page(CHECKOUT) }
        .with("referer", &format!("{SITE}{PAGE}"));
    for _ in 0..2 {
        assert_eq!(location(&visitor.send(form.clone())).rsplit('/').next(), Some("thanks"));
    }
    assert_eq!(seen_by_origin(&site, CHECKOUT).len(), 1);
}
