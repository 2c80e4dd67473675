//! A site that queues only at a peak.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::host::RawRequest;
use serde_json::{Value, json};

use crate::host::{API, Reply, SITE, Sent, Site, Visitor};
use crate::steps::{
    UNTIL_IDLE, assert_from_origin, assert_has, assert_kept_out, assert_waiting_page,
    assert_waits_for_no_object, at, brisk, eventually, seen_by_origin, within,
};

/// The event `site` guards all of it.
fn site_with(mut settings: Value) -> Site {
    let site = Site::new();
    settings["routes"] = json!(["/*"]);
    settings["queueing"] = json!("atPeak");
    site.create_event("site", brisk(settings));
    site
}

/// A new visitor, who gets their first page with no redirect.
fn walk_in(site: &Site) -> Visitor {
    let visitor = site.visitor("site");
    assert_from_origin(&visitor.send(Sent::page("/")));
    visitor
}

#[test]
fn above_the_rate_a_queue_starts_those_who_were_browsing_go_on_and_it_stands_down() {
    let site = site_with(json!({ "ratePerMinute": 30, "turnSeconds": 2 }));
    let early = walk_in(&site);
    site.together((0..30).map(|_| site.fetch(Sent::page("/"))));
    let call_api = || site.send(Sent::get("/api"));
    eventually(&site, || call_api().status == 429);
    assert_kept_out(&call_api());

    assert_from_origin(&early.send(Sent::post("/basket")));
    let newcomers = vec![site.visitor("site"); 6];
    let pages = site.together(newcomers.iter().map(|newcomer| newcomer.follow(Sent::page("/"))));
    assert_waiting_page(pages.iter().find(|page| page.status == 429).unwrap());
    site.together(newcomers.iter().map(Visitor::until_admitted));
    assert_from_origin(&newcomers[0].send(Sent::get("/mine")));
    assert!(seen_by_origin(&site, "/mine")[0].header("anteroom-token").is_some());

    within(&site, MINUTE, || call_api().is_from_origin());
}

#[test]
fn a_visit_is_kept_going_by_the_shops_script_and_outlasts_a_pause_but_not_a_reset() {
    let site = site_with(json!({ "sessionSeconds": 4 }));
    let [typing, gone] = [walk_in(&site), walk_in(&site)];
    site.patch("site", json!({ "state": "paused" }));
    for _ in 0..6 {
        site.pass(SECOND);
        assert_eq!(typing.send(Sent::post(&format!("{API}/keepalive?event=site"))).status, 200);
    }
    assert_from_origin(&typing.send(Sent::get("/a")));
    assert_kept_out(&gone.send(Sent::get("/a")));

    site.admin("POST", "/events/site/reset", Value::Null).ok();
    assert_kept_out(&typing.send(Sent::get("/a")));
}

#[test]
fn the_shops_script_keeps_a_sales_session_going_on_a_page_that_only_the_site_guards() {
    let site = site_with(json!({ "sessionSeconds": 600 }));
    let gig = json!({ "routes": ["/gig/*"], "priority": 1, "sessionSeconds": 4 });
    site.create_event("gig", brisk(gig));
    let shopper = walk_in(&site).turn_to("gig").enter();
    let page =
        String::from_iter(form_urlencoded::byte_serialize(format!("{SITE}/basket").as_bytes()));
    for _ in 0..6 {
        site.pass(SECOND);
        shopper.send(Sent::post(&format!("{API}/keepalive?page={page}")));
    }
    assert_from_origin(&shopper.send(Sent::post("/gig/pay")));
}

#[test]
fn a_quiet_site_waits_for_no_object_on_any_isolate() {
    let site = Site::on_network(1, 3);
    site.create_event(
        "site",
        brisk(json!({ "routes": ["/*"], "queueing": "atPeak", "pacing": {} })),
    );
    site.send(Sent::get("/").at(at(0, 0)));
    site.pass(UNTIL_IDLE);

    let visitor = site.visitor("site");
    for place in [at(0, 0), at(0, 1), at(0, 2)] {
        assert_waits_for_no_object(&site, || {
            assert_from_origin(&visitor.send(Sent::page("/").at(place)));
            assert_from_origin(&visitor.send(Sent::post("/basket").at(place)));
            assert_from_origin(&site.send(Sent::post("/hook").at(place)));
        });
    }
}

/// A site of six isolates with room for 30, and 20 people at addresses of their own.
fn twenty_people() -> (Site, Vec<Visitor>) {
    let site = Site::on_network(1, 6);
    let settings = json!({
        "routes": ["/*"], "queueing": "atPeak", "ratePerMinute": 60, "burst": 30, "maxActive": 30, "sessionSeconds": 60,
    });
    site.create_event("site", settings);
    site.world()
        .serve(&format!("{SITE}/pay"), |_| Reply::new(200, "").with("anteroom-release", "1"));
    let people = Vec::from_iter((0..20).map(|nth| {
        let person = site.visitor("site");
        person.address.replace(format!("203.0.113.{nth}"));
        person
    }));
    (site, people)
}

/// Has each of them send the request to all six isolates at once, and waits for the Room to hear of it.
fn send_to_every_isolate(site: &Site, people: &[Visitor], request: &Sent) {
    let requests = people.iter().flat_map(|person| {
        (0..6).map(move |isolate| (person, person.prepare(request.clone().at(at(0, isolate)))))
    });
    site.together(Vec::from_iter(requests).into_iter().map(async |(person, request)| {
        let reply = site.fetch(request).await;
        assert_eq!(reply.status, 200);
        person.keep_cookies(&reply);
    }));
    site.pass(3 * SECOND);
}

#[track_caller]
fn assert_browsing(site: &Site, count: u32) {
    assert_has(&site.stats("site"), json!({ "browsing": count, "atPeak": false }));
}

#[test]
fn parallel_first_page_loads_are_one_visit_which_is_then_renewed_and_released_as_one() {
    let (site, people) = twenty_people();
    send_to_every_isolate(&site, &people, &Sent::page("/"));
    assert_browsing(&site, 20);
    site.pass(20 * SECOND);
    send_to_every_isolate(&site, &people[..10], &Sent::get("/file"));
    assert_browsing(&site, 20);
    send_to_every_isolate(&site, &people[5..15], &Sent::post("/pay"));
    assert_browsing(&site, 10);
}

#[test]
fn parallel_renewals_are_one_renewal() {
    let (site, people) = twenty_people();
    site.together(people.iter().map(|person| person.fetch(Sent::page("/"))));
    for _ in 0..8 {
        site.pass(20 * SECOND);
        send_to_every_isolate(&site, &people, &Sent::get("/file"));
        assert_browsing(&site, 20);
    }
    site.pass(MINUTE);
    assert_browsing(&site, 0);
}

#[test]
fn a_release_counts_once_however_often_it_is_repeated_and_across_a_restart() {
    let (site, people) = twenty_people();
    site.together(people.iter().map(|person| person.fetch(Sent::page("/"))));
    for _ in 0..3 {
        send_to_every_isolate(&site, &[people[0].clone()], &Sent::post("/pay"));
        assert_browsing(&site, 19);
        site.pass(10 * SECOND);
        site.world().restart("Room");
    }
}

#[test]
fn people_who_arrive_together_from_one_address_are_told_apart_once_they_renew() {
    let (site, _) = twenty_people();
    let people = vec![site.visitor("site"); 20];
    site.together(people.iter().map(|person| person.fetch(Sent::page("/"))));
    site.pass(20 * SECOND);
    send_to_every_isolate(&site, &people, &Sent::get("/file"));
    assert_browsing(&site, 20);
}

#[test]
fn a_flood_of_page_loads_from_one_address_still_starts_a_queue() {
    let (site, _) = twenty_people();
    site.together((0..300).map(|_| site.fetch(Sent::page("/").by_address("203.0.113.1"))));
    eventually(&site, || site.stats("site")["atPeak"] == true);
}

#[test]
fn the_report_counts_those_who_came_in_without_a_queue_and_a_restart_keeps_the_count() {
    let site = site_with(json!({}));
    for _ in 0..5 {
        walk_in(&site);
        site.pass(20 * SECOND);
    }
    site.pass(2 * MINUTE);
    site.world().crash();
    let report = site.admin("GET", "/events/site/report", Value::Null).ok();
    assert_has(&report, json!({ "visits": 5, "joined": 0 }));
}
