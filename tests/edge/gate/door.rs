//! A page's script goes through the door while a slot is free, and takes no place while there is a queue.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::host::{RawRequest, Received};
use serde_json::{Value, json};

use crate::host::{Reply, SITE, Sent, Site, Visitor};
use crate::steps::{
    assert_from_origin, at, brisk, claims_of, in_seconds, location, seen_by_origin,
};

const PAY: &str = "/tickets/pay";
const WAIT: &str = "/_anteroom/v1/events/sale/wait?return=";

/// What `fetch` sends from the page `/tour`.
fn fetch(method: &str, path: &str) -> Sent {
    Sent::new(method, path)
        .with("sec-fetch-site", "same-origin")
        .with("sec-fetch-mode", "cors")
        .with("sec-fetch-dest", "empty")
        .with("referer", &format!("{SITE}/tour"))
}

fn order() -> Sent {
    fetch("POST", PAY).json(json!({ "seat": 7 }))
}

fn sale(settings: Value) -> (Site, Visitor) {
    let site = Site::on_network(2, 2);
    site.create_event("sale", brisk(settings));
    let shopper = site.visitor("sale");
    (site, shopper)
}

/// A sale, and a shopper whose session in it has run out.
fn lapsed(settings: Value) -> (Site, Visitor) {
    let (site, shopper) = sale(settings);
    assert_from_origin(&shopper.navigate("/tickets/a"));
    site.pass(6 * MINUTE);
    (site, shopper)
}

fn start_queue(site: &Site) {
    site.patch("sale", json!({ "state": "paused" }));
    site.pass(4 * SECOND);
}

fn send(site: &Site, shopper: &Visitor, request: Sent) -> Reply {
    site.run(shopper.follow(request))
}

#[track_caller]
fn assert_refused(reply: &Reply, advice: Option<&str>) {
    assert_eq!(reply.problem(), (429, "admission_required".into()));
    assert_eq!(advice_in(reply).as_deref(), advice);
}

/// What an answer tells `shop.js`, but for the URL of a read.
fn advice_in(reply: &Reply) -> Option<String> {
    Some(reply.header("anteroom-queue")?.split("&read=").next()?.into())
}

#[test]
fn any_request_from_the_sites_own_page_goes_through_once_with_its_body() {
    for (site, shopper) in
        [sale(json!({})), lapsed(json!({})), lapsed(json!({ "oneBrowser": true }))]
    {
        let request =
            Sent { method: "PATCH".into(), ..order() }.with("x-next-years-framework", "1");
        assert_from_origin(&send(&site, &shopper, request.clone()));
        let [seen] = seen_by_origin(&site, PAY).try_into().unwrap();
        assert_eq!((&seen.method, &seen.body), (&request.method, &request.body));
        assert_eq!(claims_of(&seen.header("anteroom-token").unwrap())["via"], "queue");
        assert_eq!(site.stats("sale")["active"], 1);
    }
}

#[test]
fn over_plain_http_the_referrer_shows_whose_page_it_is() {
    let (site, shopper) = sale(json!({}));
    let from = |page: &str| Sent::get("/tickets/seats").with("referer", page);
    assert_refused(&send(&site, &shopper, from("https://blog.test/")), None);
    assert_from_origin(&send(&site, &shopper, from(&format!("{SITE}/tour"))));
}

#[test]
fn requests_that_a_page_makes_at_once_share_one_place_even_the_last() {
    let settings = || json!({ "maxActive": 1 });
    for ((site, shopper), before) in [(sale(settings()), 0), (lapsed(settings()), 1)] {
        let requests = (0..12).map(|nth| fetch("GET", "/tickets/seats").at(at(nth % 2, nth / 6)));
        site.together(requests.map(|request| shopper.follow(request)))
            .iter()
            .for_each(assert_from_origin);
        assert_eq!(site.stats("sale")["joined"], before + 1);
    }
}

#[test]
fn two_browsers_that_look_alike_get_a_place_each() {
    let (site, first) = sale(json!({}));
    let shoppers = [first, site.visitor("sale")];
    site.together(shoppers.iter().map(|shopper| shopper.follow(order())));
    assert_eq!(site.stats("sale")["active"], 2);
}

#[test]
fn nothing_that_nobody_has_asked_for_takes_a_place() {
    let (site, shopper) = sale(json!({}));
    for (name, value) in [
        ("sec-purpose", "prefetch"),
        ("next-router-prefetch", "1"),
        ("user-agent", "Mozilla/5.0 (compatible; Googlebot/2.1)"),
        ("sec-fetch-site", "same-site"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-dest", "image"),
        ("sec-fetch-mode", "no-cors"),
        ("upgrade", "websocket"),
        ("anteroom-token", "a client that queues by itself"),
        ("anteroom-joins", "itself"),
    ] {
        let reply = send(&site, &shopper, fetch("GET", "/tickets/a").with(name, value));
        assert_eq!(reply.problem(), (429, "admission_required".into()), "{name}: {value}");
    }
    assert_eq!(site.stats("sale")["joined"], 0);
}

#[test]
fn a_client_without_cookies_is_refused_after_one_redirect_and_takes_no_place() {
    let (site, _) = sale(json!({}));
    let first = site.send(order());
    assert_eq!(first.status, 307);
    let second = site.send(Sent { url: Sent::get(&location(&first)).url, ..order() });
    assert_eq!(second.problem(), (429, "admission_required".into()));
    assert_eq!(site.stats("sale")["joined"], 0);
}

#[test]
fn a_file_goes_through_for_a_shopper_who_has_been_in() {
    let (site, shopper) = lapsed(json!({}));
    let chunk = fetch("GET", "/tickets/chunk.js").with("sec-fetch-dest", "script");
    assert_from_origin(&send(&site, &shopper, chunk));
}

#[test]
fn with_a_queue_a_script_takes_no_place_and_goes_through_once_its_visitor_has_had_their_turn() {
    for ((site, shopper), before) in [(sale(json!({})), 0), (lapsed(json!({})), 1)] {
        start_queue(&site);
        assert_refused(&send(&site, &shopper, order()), Some("event=sale"));
        assert_eq!(site.stats("sale")["joined"], before);

        shopper.join();
        assert_refused(&send(&site, &shopper, order()), Some("event=sale"));
        site.patch("sale", json!({ "state": "open" }));
        site.pass(4 * SECOND);
        assert_from_origin(&send(&site, &shopper, order()));
        assert_eq!(seen_by_origin(&site, PAY).len(), 1);
        assert_eq!(site.stats("sale")["joined"], before + 1);
    }
}

#[test]
fn a_service_worker_that_fetches_the_wait_page_takes_a_place() {
    let (site, shopper) = sale(json!({ "ratePerMinute": 0 }));
    assert!(send(&site, &shopper, fetch("GET", &format!("{WAIT}/tickets/a"))).is_waiting_page());
    assert_eq!(site.stats("sale")["joined"], 1);
}

#[test]
fn a_slot_that_has_gone_on_the_way_to_the_door_leaves_no_place_behind() {
    let (site, shopper) = sale(json!({ "maxActive": 1 }));
    let to_door = location(&shopper.send(order()));
    site.visitor("sale").enter();
    let reply = send(&site, &shopper, Sent { url: Sent::get(&to_door).url, ..order() });
    assert_refused(&reply, Some("event=sale"));
    assert_eq!(site.stats("sale")["joined"], 1);
}

#[test]
fn a_script_gets_round_no_access_code_and_no_invite() {
    let invites = json!({ "secret": crate::host::INVITE_SECRET, "required": true });
    for settings in [json!({ "codes": { "required": true } }), json!({ "invites": invites })] {
        let (site, shopper) = sale(settings);
        assert_refused(&send(&site, &shopper, order()), Some("event=sale"));
        assert_eq!(site.stats("sale")["joined"], 0);
    }
}

#[test]
fn after_an_order_no_script_takes_a_place_even_if_it_has_missed_the_answer_but_a_link_does() {
    for has_missed_answer in [false, true] {
        let (site, shopper) = lapsed(json!({}));
        let placed = Reply::new(201, "").with("anteroom-release", "1");
        site.world().serve(&format!("{SITE}{PAY}"), move |_| placed.clone());
        assert_from_origin(&send(&site, &shopper, fetch("GET", "/tickets/seats")));
        let answer = site.send(shopper.prepare(order()));
        if !has_missed_answer {
            shopper.keep_cookies(&answer);
        }
        site.pass(4 * SECOND);

        for request in [fetch("GET", "/tickets/seats"), order()] {
            assert_refused(&send(&site, &shopper, request), Some("event=sale&over"));
        }
        assert_eq!(
            (seen_by_origin(&site, PAY).len(), &site.stats("sale")["joined"]),
            (1, &json!(2))
        );
        assert_from_origin(&send(&site, &shopper, fetch("GET", "/tickets/a.data")));
        assert_eq!(site.stats("sale")["joined"], 3);
    }
}

#[test]
fn after_an_order_no_script_takes_a_place_in_the_event_that_has_taken_over() {
    let (site, shopper) = sale(json!({}));
    site.create_event("next", brisk(json!({ "routes": ["/tickets/*"], "priority": -1 })));
    let placed = Reply::new(201, "").with("anteroom-release", "1");
    site.world().serve(&format!("{SITE}{PAY}"), move |_| placed.clone());
    assert_eq!(send(&site, &shopper, order()).status, 201);
    site.patch("sale", json!({ "guardUntil": in_seconds(&site, 1) }));
    site.pass(5 * SECOND);
    for request in [fetch("GET", "/tickets/seats"), order()] {
        assert_eq!(send(&site, &shopper, request).status, 429);
    }
    assert_eq!(site.stats("next")["joined"], 0);
}

#[test]
fn a_routers_request_for_the_confirmation_takes_no_place() {
    let (site, shopper) = sale(json!({}));
    let placed = Reply::new(202, "")
        .with("anteroom-release", "1")
        .with("anteroom-confirmation", "/tickets/thanks?order=7");
    site.world().serve(&format!("{SITE}{PAY}"), move |_| placed.clone());
    send(&site, &shopper, fetch("POST", "/tickets/pay.data"));
    start_queue(&site);
    for path in ["/tickets/thanks.data?order=7&_routes=root", "/tickets/thanks?order=7&_rsc=1x"] {
        let request = fetch("GET", path);
        let request = if path.contains("_rsc") { request.with("rsc", "1") } else { request };
        assert_from_origin(&shopper.send(request));
    }
    assert_from_origin(&shopper.navigate("/tickets/thanks?order=7"));
    assert_eq!(shopper.send(fetch("GET", "/tickets/thanks.data?order=8")).status, 204);
    assert_eq!(site.stats("sale")["joined"], 1);
}

#[test]
fn a_refused_read_is_named_so_that_no_write_which_led_to_it_is_repeated() {
    let (site, shopper) = sale(json!({ "ratePerMinute": 0 }));
    let read = || fetch("GET", "/tickets/basket?a=1");
    for request in [read(), read().with("hx-request", "true"), read().with("turbo-frame", "a")] {
        let advice = send(&site, &shopper, request).header("anteroom-queue").unwrap();
        assert!(advice.ends_with("&read=%2Ftickets%2Fbasket%3Fa%3D1"), "{advice}");
    }
    assert_eq!(shopper.send(order()).header("anteroom-queue").unwrap(), "event=sale");
}

#[test]
fn a_router_whose_referrer_is_hidden_starts_no_visit_after_an_order() {
    for referrer in ["", "https://shop.test/"] {
        let (site, shopper) = sale(json!({}));
        let placed = Reply::new(200, "").with("anteroom-release", "1");
        site.world().serve(&format!("{SITE}{PAY}"), move |_| placed.clone());
        let router =
            |method, path| send(&site, &shopper, fetch(method, path).with("referer", referrer));
        assert_eq!(router("POST", "/tickets/pay.data").status, 200);
        let refresh = router("GET", "/tickets/a.data");
        assert_eq!(refresh.header("x-remix-redirect").as_deref(), Some("/tickets/a"));
        assert_eq!(router("POST", "/tickets/pay.data").status, 204);
        assert_eq!(site.stats("sale")["joined"], 1);
    }
}

#[test]
fn a_page_load_and_a_script_at_once_share_one_place() {
    let (site, shopper) = lapsed(json!({ "maxActive": 1 }));
    let requests =
        [fetch("GET", "/tickets/seats").at(at(0, 0)), Sent::page("/tickets/a").at(at(1, 1))];
    site.together(requests.map(|request| shopper.follow(request)))
        .iter()
        .for_each(assert_from_origin);
    assert_eq!(site.stats("sale")["joined"], 2);
}

#[test]
fn a_livewire_update_goes_through_with_no_redirect() {
    let (site, shopper) = lapsed(json!({}));
    assert_from_origin(&shopper.send(order().with("x-livewire", "")));
    assert_from_origin(&shopper.send(order().with("x-livewire", "")));
    assert_eq!(site.stats("sale")["joined"], 2);
}

#[test]
fn with_a_queue_each_framework_is_told_in_its_own_way_to_load_the_page_of_a_link() {
    let (site, shopper) = sale(json!({ "ratePerMinute": 0 }));
    let link = |path, marks: &[&str]| {
        let request =
            marks.iter().fold(fetch("GET", path), |request, mark| request.with(mark, "1"));
        shopper.send(request)
    };
    let told = |reply: Reply, name| (reply.status, reply.header(name).unwrap());
    let page = "/tickets/a?day=2";

    let htmx = link(page, &["hx-request", "hx-boosted"]);
    assert_eq!(told(htmx, "hx-redirect"), (429, page.into()));
    for marks in [&["x-inertia"][..], &["x-inertia", "purpose"]] {
        assert_eq!(told(link(page, marks), "x-inertia-location"), (409, page.into()));
    }
    assert!(link(page, &["x-turbo-request-id"]).body.contains("turbo-visit-control"));
    assert!(link(page, &["x-livewire-navigate"]).body.contains("http-equiv=\"refresh\""));
    assert_refused(&link("/tickets/a?_rsc=1x", &["rsc"]), None);
    assert_refused(&link("/_next/data/build/tickets/a.json", &["x-nextjs-data"]), None);
    assert!(link("/tickets/a/_payload.json?build", &[]).ok()[0]["buildId"].is_u64());
    for (data, page) in
        [("/tickets/a.data?day=2&_routes=a", page), ("/tickets/_.data", "/tickets/")]
    {
        assert_eq!(told(link(data, &[]), "x-remix-redirect"), (204, page.into()));
    }
    let svelte = link("/tickets/a/__data.json?day=2&x-sveltekit-invalidated=01", &[]).ok();
    assert_eq!(svelte["location"], format!("{WAIT}%2Ftickets%2Fa%3Fday%3D2"));
    assert_eq!(site.stats("sale")["joined"], 0);
}

#[test]
fn with_a_queue_a_frameworks_form_leads_to_the_wait_page_and_back_unless_shop_js_holds_it() {
    let (site, shopper) = sale(json!({ "ratePerMinute": 0 }));
    let back = format!("{WAIT}%2Ftour&form=back");
    for (request, header) in [
        (order().with("hx-request", "true"), "hx-redirect"),
        (fetch("GET", "/tickets/basket").with("hx-request", "true"), "hx-redirect"),
        (order().with("x-inertia", "true"), "x-inertia-location"),
        (order().with("next-action", "7f"), "x-action-redirect"),
        (fetch("POST", "/tickets/pay.data"), "x-remix-redirect"),
        (order().with("turbo-frame", "basket"), "location"),
        (order().with("x-livewire", ""), "location"),
    ] {
        let reply = shopper.send(request);
        assert_eq!(reply.header(header).unwrap().trim_end_matches(";push"), back);
        let flag =
            if matches!(header, "x-action-redirect" | "x-remix-redirect") { "" } else { "&leaves" };
        assert_eq!(advice_in(&reply).unwrap(), format!("event=sale{flag}"));
    }
    assert_eq!(shopper.send(order().with("x-sveltekit-action", "true")).ok()["location"], back);

    let redirected = shopper.send(fetch("GET", &back).with("x-turbo-request-id", "1"));
    assert!(redirected.body.contains("turbo-visit-control"));
    assert_eq!(redirected.header("anteroom-queue").unwrap(), "event=sale&leaves");
    assert_eq!(site.stats("sale")["joined"], 0);
}
