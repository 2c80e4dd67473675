//! Every guarded request that is let through has a token, and one that no session stands behind opens nothing.

use std::collections::BTreeSet;

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::host::{RawRequest, Received};
use serde_json::{Value, json};

use crate::host::{Reply, SITE, Sent, Site, Visitor};
use crate::steps::{a_second_ago, brisk, claims_of, in_seconds, pass_a_second_beyond};

const SECRET: &str = "7c1f0a9be4d34d6f8a52c7e90b13f6ad";
const PAY: &str = "/tickets/pay";

/// Each way through without a session, by its `via`.
fn open_sites() -> Vec<(&'static str, Site)> {
    type SettingsFor = fn(&Site) -> Value;
    let ways: [(_, SettingsFor); 5] = [
        ("off", |_| json!({ "state": "off" })),
        ("off", |site| json!({ "guardUntil": a_second_ago(site) })),
        ("off", |site| json!({ "guardFrom": in_seconds(site, 86_400) })),
        ("bypass", |_| json!({ "bypass": { "cidrs": ["198.51.100.0/24"] } })),
        ("visit", |_| json!({ "queueing": "atPeak" })),
    ];
    let open = |(via, settings): (_, SettingsFor)| {
        let site = Site::on_network(1, 2);
        site.create_event("sale", brisk(settings(&site)));
        let placed = Reply::new(303, "").with("location", "/tickets/thanks");
        let placed = placed.with("x-origin", "1").with("anteroom-release", "1");
        site.world().serve(&format!("{SITE}{PAY}"), move |_| placed.clone());
        (via, site)
    };
    ways.map(open).into()
}

/// Returns the token that the origin gets with a request.
#[track_caller]
fn token_of(site: &Site, shopper: &Visitor, request: Sent) -> Option<String> {
    let reply = shopper.send(request);
    assert!(reply.is_from_origin(), "{reply:?}");
    site.world().requests.borrow().last().unwrap().header("anteroom-token")
}

#[track_caller]
fn claims(site: &Site, shopper: &Visitor, request: Sent) -> Value {
    claims_of(&token_of(site, shopper, request).expect("a token"))
}

fn page() -> Sent {
    Sent::page("/tickets/a")
}

fn order() -> Sent {
    Sent::post(PAY).with("sec-fetch-site", "same-origin")
}

#[test]
fn the_token_says_why_and_each_browser_keeps_a_sid_of_its_own() {
    for (via, site) in open_sites() {
        let [first, second] = [site.visitor("sale"), site.visitor("sale")];
        let own = claims(&site, &first, page());
        assert_eq!((&own["via"], &own["aud"]), (&json!(via), &json!("sale")));
        assert_ne!(claims(&site, &second, page())["sid"], own["sid"]);
        for _ in 0..6 {
            site.pass(2 * MINUTE);
            let later = claims(&site, &first, Sent::get("/tickets/seats"));
            assert_eq!(later["sid"], own["sid"], "{via}");
            assert!(later["exp"].as_u64().unwrap() > (site.now() + MINUTE).unix());
        }
        assert_eq!((first.token(), &site.stats("sale")["joined"]), (None, &json!(0)));
    }
}

#[test]
fn an_order_its_repeat_and_its_confirmation_have_one_sid_and_the_next_visit_has_another() {
    for (via, site) in open_sites() {
        let shopper = site.visitor("sale");
        let sid = |request| claims(&site, &shopper, request)["sid"].clone();
        let first = sid(page());
        for request in [order(), order(), Sent::page("/tickets/thanks"), order()] {
            assert_eq!(sid(request), first, "{via}");
        }
        let next = sid(page());
        assert_ne!(next, first, "{via}");
        assert_eq!(sid(order()), next);
    }
}

#[test]
fn a_form_from_another_site_does_not_replace_the_sid_that_the_browser_has_withheld() {
    for (via, site) in open_sites() {
        let reply = site
            .visitor("sale")
            .send(Sent { method: "POST".into(), ..page() }.with("sec-fetch-site", "cross-site"));
        assert!(reply.is_from_origin() && !reply.cookies().concat().contains("_sid_"), "{via}");
    }
}

#[test]
fn a_confirmation_has_the_sid_of_its_order_and_not_that_of_an_old_token() {
    let (_, site) = open_sites().remove(0);
    site.patch("sale", json!({ "state": "open" }));
    site.pass(5 * SECOND);
    let shopper = site.visitor("sale").enter();
    site.pass(10 * MINUTE);
    site.patch("sale", json!({ "state": "off" }));
    site.pass(5 * SECOND);
    let sid = claims(&site, &shopper, order())["sid"].clone();
    assert_eq!(claims(&site, &shopper, Sent::page("/tickets/thanks"))["sid"], sid);
}

#[test]
fn a_confirmation_has_the_sid_of_its_session_and_not_that_of_an_earlier_spell_without_one() {
    let (_, site) = open_sites().remove(0);
    let shopper = site.visitor("sale");
    shopper.join();
    claims(&site, &shopper, page());
    site.patch("sale", json!({ "state": "open" }));
    site.pass(5 * SECOND);
    assert_eq!(shopper.wait()["status"], "ADMITTED");
    let sid = claims(&site, &shopper, order())["sid"].clone();
    assert_eq!(claims(&site, &shopper, Sent::page("/tickets/thanks"))["sid"], sid);
}

#[test]
fn writes_without_cookies_never_share_a_sid() {
    for (_, site) in open_sites() {
        let sid = || claims(&site, &site.visitor("sale"), Sent::post(PAY))["sid"].clone();
        assert_ne!(sid(), sid());
    }
}

#[test]
fn an_isolate_signs_once_for_a_browser_and_once_for_all_who_only_read_without_cookies() {
    for (via, site) in open_sites() {
        let shopper = site.visitor("sale");
        let tokens = |request: &dyn Fn() -> Option<String>| {
            let each = (0..40).map(|_| request()).inspect(|_| site.pass(SECOND));
            BTreeSet::from_iter(each).len()
        };
        assert_eq!(tokens(&|| token_of(&site, &shopper, page())), 2, "{via}");
        let monitor = || token_of(&site, &site.visitor("sale"), Sent::get("/tickets/a"));
        assert_eq!(tokens(&monitor), 2, "{via}");
    }
}

#[test]
fn such_a_token_passes_the_origins_calls_and_opens_nothing_later() {
    for (via, site) in open_sites() {
        let shopper = site.visitor("sale");
        let token = token_of(&site, &shopper, page()).unwrap();
        let with_token = |request: Sent| site.send(request.with("anteroom-token", &token));
        assert_eq!(with_token(shopper.request_to("GET", "session")).ok()["via"], via);
        let session =
            format!("/events/sale/sessions/{}", claims_of(&token)["sid"].as_str().unwrap());
        site.admin("POST", &format!("{session}/hold"), json!({ "seconds": 60 })).ok();
        site.admin("POST", &format!("{session}/release"), json!({})).ok();

        let strict = json!({ "routes": ["/tickets/*"], "ratePerMinute": 0 });
        site.admin("PUT", "/events/sale", strict).ok();
        site.pass(5 * SECOND);
        assert_eq!(with_token(Sent::get("/tickets/a")).status, 429, "{via}");
        assert_eq!(with_token(shopper.request_to("POST", "renew")).status, 401, "{via}");
        assert!(shopper.navigate("/tickets/a").is_waiting_page(), "{via}");
    }
}

#[test]
fn a_shopper_keeps_their_sid_when_the_event_is_turned_off_and_that_token_is_no_session() {
    let site = Site::with_sale(brisk(json!({})));
    let shopper = site.visitor("sale").enter();
    let sid = claims(&site, &shopper, page())["sid"].clone();
    site.patch("sale", json!({ "state": "off" }));
    site.pass(5 * SECOND);
    let token = token_of(&site, &shopper, page()).unwrap();
    assert_eq!((&claims_of(&token)["sid"], &claims_of(&token)["via"]), (&sid, &json!("off")));

    site.patch("sale", json!({ "state": "open" }));
    site.pass(5 * SECOND);
    for request in [Sent::get("/tickets/a"), shopper.request_to("POST", "renew")] {
        assert!(site.send(request.with("anteroom-token", &token)).status > 400);
    }
    site.patch("sale", json!({ "state": "off" }));
    site.pass(20 * MINUTE);
    assert_eq!(claims(&site, &shopper, page())["sid"], sid);
}

#[test]
fn nobody_can_choose_a_sid_or_a_token() {
    let site = Site::with_sale(brisk(json!({ "state": "off" })));
    let [victim, other] = [site.visitor("sale"), site.visitor("sale")];
    let sid = claims(&site, &victim, page())["sid"].clone();
    let cookie = victim.cookie("anteroom_sid_sale").unwrap();
    let forged = format!("anteroom_sid_sale={}.AAAA", cookie.rsplit_once('.').unwrap().0);
    let request = page().with("cookie", &forged).with("anteroom-token", "mine");
    assert_ne!(claims(&site, &other, request)["sid"], sid);
}

#[test]
fn a_page_that_the_event_never_guards_has_no_token_and_no_cookie() {
    for state in ["open", "off"] {
        let bypass = json!({ "routes": ["/tickets/hook"], "extensions": ["css"] });
        let site = Site::with_sale(brisk(json!({ "state": state, "bypass": bypass })));
        let shopper = site.visitor("sale");
        for request in
            [Sent::page("/tour"), Sent::post("/tickets/hook"), Sent::get("/tickets/a.css")]
        {
            assert_eq!(token_of(&site, &shopper, request), None);
        }
        assert!(shopper.jar.borrow().is_empty());
    }
}

#[test]
fn a_form_that_names_its_page_in_its_body_has_a_token_too() {
    let site = Site::with_sale(brisk(json!({ "state": "off", "routes": ["/event.php?id=7"] })));
    let has_token = |body| {
        let form = Sent::post("/event.php").body("application/x-www-form-urlencoded", body);
        token_of(&site, &site.visitor("sale"), form).is_some()
    };
    assert_eq!(["id=7", "id=8"].map(has_token), [true, false]);
}

#[test]
fn between_sales_the_token_is_for_the_nearest_and_a_bypass_is_for_the_one_in_force() {
    let site = Site::new();
    let routes = json!(["/tickets/*"]);
    let [end, start] = [in_seconds(&site, 60), in_seconds(&site, 3_600)];
    let bypass = json!({ "header": { "name": "x-staff", "secret": SECRET } });
    site.create_event(
        "presale",
        brisk(json!({ "routes": routes, "priority": 1, "guardUntil": end })),
    );
    site.create_event(
        "sale",
        brisk(json!({ "routes": routes, "guardFrom": start, "bypass": bypass })),
    );
    let why = || {
        let claims = claims(&site, &site.visitor("sale"), page().with("x-staff", SECRET));
        (claims["aud"].clone(), claims["via"].clone())
    };
    pass_a_second_beyond(&site, end);
    assert_eq!(why(), (json!("presale"), json!("off")));
    site.pass(50 * MINUTE);
    assert_eq!(why(), (json!("sale"), json!("off")));
    pass_a_second_beyond(&site, start);
    assert_eq!(why(), (json!("sale"), json!("bypass")));
}

#[test]
fn an_event_that_is_off_needs_no_room_and_leaves_caching_to_the_origin_once_the_cookie_is_set() {
    let site = Site::with_sale(brisk(json!({ "state": "off" })));
    let shopper = site.visitor("sale");
    site.pass(5 * SECOND);
    site.world().calls.borrow_mut().clear();
    assert_eq!(shopper.send(page()).header("cache-control").as_deref(), Some("private"));
    assert_eq!(shopper.send(page()).header("cache-control"), None);
    assert!(site.world().calls.borrow().iter().all(|call| call.class != "Room"));
}
