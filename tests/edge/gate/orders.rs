//! One order for each visit, and the way to its confirmation.

use anteroom::engine::base::{MINUTE, Millis, SECOND};
use anteroom::host::{RawRequest, Received};
use futures_util::future::join;
use serde_json::{Value, json};

use crate::host::{Fault, INVITE_SECRET, Reply, SITE, Sent, Site, Visitor};
use crate::steps::{
    assert_from_origin, assert_kept_out, assert_waiting_page, at, brisk, claims_of, in_seconds,
    location, pass_a_second_beyond, seen_by_origin,
};

const CHECKOUT: &str = "/tickets/checkout";
const PAY: &str = "/tickets/pay";
const THANKS: &str = "/tickets/thanks?order=7";

fn form(path: &str) -> Sent {
    let request = Sent { method: "POST".into(), ..Sent::page(path) };
    request.with("sec-fetch-site", "same-origin").body("application/x-www-form-urlencoded", "a=1")
}

fn take_orders(site: &Site, delay: Millis) {
    let reply = Reply::new(303, "").with("location", THANKS).with("anteroom-release", "1");
    site.world().serve_slowly(&format!("{SITE}{PAY}"), move |_| (delay, Some(reply.clone())));
}

/// A sale on many isolates, whose shop takes `delay` over an order, and a shopper who is in.
fn shopping(settings: Value, delay: Millis) -> (Site, Visitor) {
    let site = Site::on_network(2, 2);
    site.create_event("sale", brisk(settings));
    take_orders(&site, delay);
    let shopper = site.visitor("sale");
    assert_from_origin(&shopper.navigate(CHECKOUT));
    (site, shopper)
}

fn orders(site: &Site) -> usize {
    seen_by_origin(site, PAY).len()
}

#[track_caller]
fn assert_visit_is_over(reply: &Reply) {
    assert!(reply.status == 409 && reply.body.contains("data-notice=\"over\""), "{reply:?}");
}

#[test]
fn a_second_tap_gets_the_confirmation_whenever_and_wherever_it_arrives() {
    for gap in [10, 500, 3 * SECOND, 3_500, 4 * SECOND, 10 * MINUTE] {
        let (site, shopper) = shopping(json!({}), 3 * SECOND);
        // The browser drops the first answer, and its cookies.
        site.start(shopper.prepare(form(PAY).at(at(0, 0))));
        site.pass(gap);
        let second = shopper.send(form(PAY).at(at(1, 1)));
        assert_eq!((second.status, orders(&site)), (303, 1), "after {gap} ms");

        site.patch("sale", json!({ "ratePerMinute": 0 }));
        assert_from_origin(&shopper.send(Sent::page(&location(&second))));
        assert_eq!(site.stats("sale")["joined"], 1);
    }
}

#[test]
fn the_room_remembers_a_confirmation_through_a_restart_and_for_a_ticket_alone_and_then_forgets() {
    let (site, shopper) = shopping(json!({}), SECOND);
    site.send(shopper.prepare(form(PAY)));
    site.world().crash();
    shopper.jar.borrow_mut().remove("anteroom_token_sale");
    assert_eq!(location(&shopper.send(form(PAY))), format!("{SITE}{THANKS}"));
    assert_eq!(orders(&site), 1);

    let has_row = || site.world().home("Room", "sale").table.rows.borrow().contains_key("order/1");
    assert!(has_row());
    site.pass(17 * MINUTE);
    assert!(!has_row());
}

#[test]
fn a_repeat_is_a_second_tap_until_the_confirmation_has_been_seen_and_then_the_visit_is_over() {
    let (site, shopper) = shopping(json!({}), SECOND);
    shopper.send(form(PAY));
    assert_eq!(location(&shopper.send(form(PAY))), format!("{SITE}{THANKS}"));
    assert_from_origin(&shopper.navigate(THANKS));

    let over = shopper.send(form(PAY));
    assert_visit_is_over(&over);
    assert!(over.body.contains("id=\"confirmation\""));
    assert_eq!(orders(&site), 1);

    assert_from_origin(&shopper.navigate(CHECKOUT));
    shopper.send(form(PAY));
    assert_eq!(orders(&site), 2);
}

#[test]
fn a_confirmation_opens_its_own_page_and_files_for_a_while_and_nothing_else() {
    let (site, shopper) = shopping(json!({}), SECOND);
    let sid = claims_of(&shopper.token().unwrap())["sid"].clone();
    shopper.send(form(PAY));
    site.patch("sale", json!({ "ratePerMinute": 0 }));
    site.pass(3 * SECOND);

    assert_from_origin(&shopper.navigate(THANKS));
    let token = seen_by_origin(&site, THANKS)[0].header("anteroom-token").unwrap();
    assert_eq!((&claims_of(&token)["sid"], shopper.token()), (&sid, None));
    let from_page = |request: Sent| request.with("referer", &format!("{SITE}{THANKS}"));
    assert_from_origin(&shopper.send(from_page(Sent::get("/tickets/order.json"))));
    assert_from_origin(&shopper.send(Sent::get("/tickets/a.woff2").with("sec-fetch-dest", "font")));

    let by_htmx = from_page(Sent::get("/tickets/status")).with("hx-request", "true");
    assert_from_origin(&shopper.send(by_htmx));

    assert_kept_out(&shopper.send(Sent::get("/tickets/order.json")));
    assert_kept_out(&shopper.send(from_page(Sent::get("/tickets/a")).by_address("192.0.2.1")));
    assert_kept_out(&shopper.send(from_page(Sent::post(THANKS))));
    assert_waiting_page(&shopper.clone().send(from_page(Sent::page(CHECKOUT))));
    assert_waiting_page(&site.visitor("sale").navigate(THANKS));
    // A copy of the cookie that ignores its end is no use either.
    shopper.jar.borrow_mut().values_mut().for_each(|(_, end)| *end = *end + 60 * MINUTE);
    site.pass(15 * MINUTE);
    assert_kept_out(&shopper.send(Sent::get(THANKS)));
}

#[test]
fn a_page_that_releases_can_be_reloaded_with_its_token_and_not_for_ever() {
    let (site, shopper) = shopping(json!({}), SECOND);
    let receipt = Reply::new(200, "").with("x-origin", "1").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}{THANKS}"), move |_| receipt.clone());
    site.patch("sale", json!({ "ratePerMinute": 0 }));
    for _ in 0..4 {
        assert_from_origin(&shopper.navigate(THANKS));
        site.pass(4 * MINUTE);
    }
    assert!(
        seen_by_origin(&site, THANKS).iter().all(|load| load.header("anteroom-token").is_some())
    );
    assert_waiting_page(&shopper.navigate(THANKS));
}

#[test]
fn a_confirmation_that_has_been_seen_opens_no_page_that_it_later_redirects_to() {
    let (site, shopper) = shopping(json!({}), SECOND);
    assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
    site.patch("sale", json!({ "ratePerMinute": 0 }));
    site.world()
        .serve(&format!("{SITE}{THANKS}"), |_| Reply::new(302, "").with("location", CHECKOUT));
    assert_waiting_page(&shopper.navigate(THANKS));
}

#[test]
fn a_frameworks_order_leads_to_its_confirmation_and_its_next_page_starts_a_new_visit() {
    let (site, shopper) = shopping(json!({ "queueing": "atPeak", "routes": ["/*"] }), SECOND);
    let paid = Reply::new(200, "").with("hx-redirect", THANKS).with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}{PAY}"), move |_| paid.clone());
    shopper.send(Sent::post(PAY).with("hx-request", "true"));
    assert_eq!(location(&shopper.send(form(PAY))), format!("{SITE}{THANKS}"));

    assert_from_origin(&shopper.send(Sent::get(CHECKOUT).with("x-turbo-request-id", "1")));
    shopper.send(form(PAY));
    assert_eq!(orders(&site), 2);
}

#[test]
fn a_confirmation_outside_the_sale_opens_nothing_in_it_unless_it_leads_there() {
    let (site, shopper) = shopping(json!({}), SECOND);
    let redirect = |to| Reply::new(303, "").with("location", to);
    site.world()
        .serve(&format!("{SITE}{PAY}"), move |_| redirect("/paid").with("anteroom-release", "1"));
    site.world().serve(&format!("{SITE}/paid"), move |_| redirect(THANKS));
    shopper.send(form(PAY));
    site.patch("sale", json!({ "ratePerMinute": 0 }));
    assert_kept_out(
        &shopper.send(Sent::get("/tickets/a").with("referer", &format!("{SITE}/paid"))),
    );
    assert_from_origin(&shopper.navigate("/paid"));
    assert_eq!(seen_by_origin(&site, THANKS).len(), 1);
}

#[test]
fn a_buyer_who_walked_in_sees_their_confirmation_at_a_peak() {
    let (site, shopper) = shopping(json!({ "queueing": "atPeak", "routes": ["/*"] }), SECOND);
    site.patch("sale", json!({ "state": "paused" }));
    site.pass(3 * SECOND);
    assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
    assert_visit_is_over(&shopper.send(form(PAY)));
    assert_eq!((orders(&site), &site.stats("sale")["joined"]), (1, &json!(0)));
}

#[test]
fn a_visit_that_runs_out_while_the_origin_works_still_leads_to_the_confirmation() {
    let settings = json!({ "queueing": "atPeak", "routes": ["/*"], "sessionSeconds": 10 });
    let (site, shopper) = shopping(settings, 20 * SECOND);
    let answer = shopper.send(form(PAY));
    site.patch("sale", json!({ "state": "paused" }));
    site.pass(3 * SECOND);
    assert_from_origin(&shopper.navigate(&location(&answer)));
}

#[test]
fn a_quiet_site_stops_only_the_orders_own_form_and_only_until_the_next_page() {
    let (site, shopper) = shopping(json!({ "queueing": "atPeak", "routes": ["/*"] }), SECOND);
    assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
    assert_visit_is_over(&shopper.send(form(PAY)));
    assert_from_origin(&shopper.send(form("/newsletter")));
    assert_from_origin(&shopper.navigate(CHECKOUT));
    shopper.send(form(PAY));
    assert_eq!(orders(&site), 2);
}

#[test]
fn after_a_handover_a_second_tab_is_stopped_whatever_guards_the_page_now() {
    for next in [Some("always"), Some("atPeak"), None] {
        for is_answer_lost in [false, true] {
            let handover = in_seconds(&Site::new(), 20);
            let (site, shopper) =
                shopping(json!({ "priority": 2, "guardUntil": handover }), SECOND);
            if let Some(queueing) = next {
                let general = json!({ "guardFrom": handover, "queueing": queueing });
                site.create_event("general", brisk(general));
            }
            pass_a_second_beyond(&site, handover);
            if is_answer_lost {
                site.send(shopper.prepare(form(PAY)));
            }
            assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
            assert_visit_is_over(&shopper.send(form(PAY)));
            assert_eq!(orders(&site), 1, "under {next:?}");

            assert_from_origin(&shopper.navigate(CHECKOUT));
            shopper.send(form(PAY));
            assert_eq!(orders(&site), 2, "under {next:?}");
        }
    }
}

#[test]
fn an_order_on_a_quiet_site_is_not_repeated_in_a_sale_that_then_takes_the_page_over() {
    let (site, shopper) = shopping(json!({ "queueing": "atPeak", "routes": ["/*"] }), SECOND);
    assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
    site.create_event("drop", brisk(json!({ "priority": 1 })));
    site.pass(2 * MINUTE);
    assert_visit_is_over(&shopper.send(form(PAY)));
    assert_from_origin(&shopper.navigate(CHECKOUT));
    shopper.send(form(PAY));
    assert_eq!(orders(&site), 2);
}

#[test]
fn a_second_tap_gets_the_confirmation_although_a_sale_has_outranked_the_first_taps_event() {
    for has_token in [true, false] {
        let (site, shopper) = shopping(json!({}), 10 * SECOND);
        let opening = in_seconds(&site, 70);
        site.create_event("drop", brisk(json!({ "priority": 1, "guardFrom": opening })));
        site.pass(65 * SECOND);
        site.start(shopper.prepare(form(PAY)));
        pass_a_second_beyond(&site, opening);
        if !has_token {
            shopper.jar.borrow_mut().remove("anteroom_token_sale");
        }
        assert_eq!(location(&shopper.send(form(PAY))), format!("{SITE}{THANKS}"));
        assert_eq!((orders(&site), &site.stats("drop")["joined"]), (1, &json!(0)));

        assert_from_origin(&shopper.navigate(CHECKOUT));
        shopper.send(form(PAY));
        assert_eq!(orders(&site), 2);
    }
}

#[test]
fn a_second_tap_with_only_a_ticket_gets_the_confirmation_although_the_site_has_become_quiet() {
    let site = Site::on_network(2, 2);
    site.create_event("sale", brisk(json!({ "queueing": "atPeak", "state": "paused" })));
    take_orders(&site, SECOND);
    let shopper = site.visitor("sale");
    assert_waiting_page(&shopper.navigate(CHECKOUT));
    site.patch("sale", json!({ "state": "open" }));
    site.pass(3 * SECOND);
    // The first tap collects the session, and its token is lost with the answer.
    site.send(shopper.prepare(form(PAY)));
    site.pass(MINUTE);
    let passer_by = site.visitor("sale");
    assert_from_origin(&passer_by.navigate(CHECKOUT));
    assert_eq!((orders(&site), passer_by.token()), (1, None));

    assert_eq!(location(&shopper.send(form(PAY))), format!("{SITE}{THANKS}"));
    assert_eq!(orders(&site), 1);
}

#[test]
fn a_second_tap_takes_no_new_place_if_the_first_orders_while_it_is_being_checked() {
    let site = Site::on_network(2, 2);
    let outranked = ["a", "b", "c", "d"];
    for (priority, id) in outranked.iter().enumerate() {
        site.create_event(id, json!({ "priority": priority }));
    }
    site.create_event("sale", brisk(json!({ "priority": 9 })));
    take_orders(&site, 1);
    site.pass(2 * MINUTE);
    let shopper = site.visitor("sale");
    shopper.join();
    let first = shopper.prepare(form(PAY).at(at(0, 0)));
    // The second tap is the slower, since it has other events' tickets to ask about.
    for id in outranked {
        let holder = site.visitor(id);
        holder.join();
        shopper.jar.borrow_mut().extend(holder.jar.take());
    }
    site.start(first);
    assert_eq!(location(&shopper.send(form(PAY).at(at(1, 1)))), format!("{SITE}{THANKS}"));
    assert_eq!((orders(&site), &site.stats("sale")["joined"]), (1, &json!(1)));
}

#[test]
fn a_second_tap_that_overtakes_the_first_and_is_queued_leads_to_the_confirmation() {
    for fate in ["held", "framing"] {
        let site = Site::on_network(2, 2);
        site.create_event("sale", brisk(json!({ "state": "paused" })));
        take_orders(&site, SECOND);
        let shopper = site.visitor("sale");
        assert_waiting_page(&shopper.navigate(CHECKOUT));
        let first = shopper.prepare(form(PAY));
        assert_waiting_page(&shopper.send(form(PAY)));
        site.patch("sale", json!({ "state": "open" }));
        site.pass(3 * SECOND);
        site.send(first);

        assert_eq!(shopper.poll()["reason"], "sessionEnded");
        let reload = format!("/_anteroom/v1/events/sale/wait?return=%2F&form={fate}&action={PAY}");
        let over = shopper.navigate(&reload);
        assert_visit_is_over(&over);
        assert!(over.body.contains("id=\"confirmation\""));
        assert_visit_is_over(&shopper.send(form(PAY)));
        assert_eq!((orders(&site), &site.stats("sale")["joined"]), (1, &json!(1)));
    }
}

#[test]
fn forms_that_are_no_orders_all_go_through_one_after_another() {
    let (site, shopper) = shopping(json!({}), SECOND);
    let added = Reply::new(200, "").with("x-origin", "1").with("anteroom-release", "0");
    site.world()
        .serve_slowly(&format!("{SITE}/tickets/add"), move |_| (SECOND, Some(added.clone())));
    let (began, first_token) = (site.now(), shopper.token());
    let add = || shopper.fetch(form("/tickets/add"));
    let (first, second) = site.run(join(add(), add()));
    [first, second].iter().for_each(assert_from_origin);
    assert!((2 * SECOND..6 * SECOND).contains(&(site.now() - began)));

    // A release of anything but 1 is ignored, so the renewed token arrives.
    site.pass(2 * MINUTE);
    assert_from_origin(&shopper.send(form("/tickets/add")));
    assert!(shopper.token().is_some() && shopper.token() != first_token);
}

#[test]
fn an_order_goes_through_while_the_room_is_down_and_its_cookies_stop_a_repeat() {
    let (site, shopper) = shopping(json!({}), SECOND);
    site.world().inject(&[("Room", Fault::Hangs)]);
    assert_from_origin(&shopper.navigate(&location(&shopper.send(form(PAY)))));
    assert_visit_is_over(&shopper.send(form(PAY)));
    assert_eq!(orders(&site), 1);
}

#[test]
fn a_release_counts_although_the_place_has_moved_while_the_origin_was_working() {
    let (site, shopper) = shopping(json!({}), 10 * SECOND);
    let paying = site.start(shopper.prepare(form(PAY)));
    site.pass(SECOND);
    let link = shopper.send(shopper.request_to("POST", "move").json(json!({}))).ok();
    let (phone, link) = (site.visitor("sale"), link["url"].as_str().unwrap());
    phone.send(Sent::page(link));
    phone.send(form(link));
    assert_eq!(phone.poll()["status"], "ADMITTED");

    paying.wait();
    assert_eq!(location(&phone.send(form(PAY))), format!("{SITE}{THANKS}"));
    assert_eq!((orders(&site), &site.stats("sale")["active"]), (1, &json!(0)));
}

#[test]
fn a_device_that_a_place_has_just_left_places_no_order_on_an_isolate_that_has_yet_to_hear() {
    let (site, shopper) = shopping(json!({}), SECOND);
    site.patch("sale", json!({ "ratePerMinute": 0 }));
    let link = shopper.send(shopper.request_to("POST", "move").json(json!({}))).ok();
    let (phone, link) = (site.visitor("sale"), link["url"].as_str().unwrap());
    phone.send(Sent::page(link));
    assert_from_origin(&shopper.send(Sent::post("/tickets/add").at(at(1, 1))));
    phone.send(form(link).at(at(0, 0)));

    assert_waiting_page(&shopper.send(form(PAY).at(at(1, 1))));
    assert_eq!(orders(&site), 0);
}

#[test]
fn a_guest_who_signs_in_as_a_member_who_is_inside_too_orders_once_with_two_taps() {
    let (site, guest) = shopping(json!({ "invites": { "secret": INVITE_SECRET } }), SECOND);
    let other_device = site.visitor("sale");
    for browser in [&other_device, &guest] {
        let invite = (site.invite("sale", "ann"), site.now() + 60 * MINUTE);
        browser.jar.borrow_mut().insert("anteroom_invite_sale".into(), invite);
    }
    assert_from_origin(&other_device.navigate(CHECKOUT));

    site.send(guest.prepare(form(PAY)));
    assert_eq!(location(&guest.send(form(PAY))), format!("{SITE}{THANKS}"));
    assert_eq!(orders(&site), 1);
}

#[test]
fn a_form_from_the_wait_page_names_the_page_that_it_was_typed_on() {
    let (site, shopper) = shopping(json!({}), SECOND);
    let wait_page =
        format!("{SITE}/_anteroom/v1/events/sale/wait?return=%2Ftour%3Fa%3D1&form=held");
    let reply = shopper.send(form(PAY).with("referer", &wait_page));
    assert_eq!(reply.header("anteroom-release"), None);
    assert_eq!(seen_by_origin(&site, PAY)[0].header("referer"), Some(format!("{SITE}/tour?a=1")));
}
