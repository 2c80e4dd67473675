//! Copies of one visitor's cookies, at the gate of an event with `oneBrowser`.

use anteroom::engine::base::SECOND;
use anteroom::host::Received;
use serde_json::json;

use crate::host::{API, Reply, Sent, Site, Visitor};
use crate::steps::sale::GUARDED;
use crate::steps::{assert_from_origin, brisk, eventually, for_a_minute, location};

fn admitted() -> (Site, Visitor) {
    let site = Site::with_sale(brisk(json!({ "oneBrowser": true })));
    let visitor = site.visitor("sale").enter();
    assert_from_origin(&visitor.navigate(GUARDED));
    (site, visitor)
}

/// Claims that a page says that the session is elsewhere, and returns its link for taking the session over.
fn link_in_notice(page: &Reply) -> String {
    assert_eq!(page.status, 409);
    assert!(page.header("content-type").unwrap().starts_with("text/html"));
    assert!(page.body.contains(r#"data-notice="elsewhere""#));
    let html = page.body.replace("&amp;", "&").replace("&#x2f;", "/");
    let anchors = html.split("<a ").skip(1).filter_map(|rest| rest.split('>').next());
    let mut links = anchors.filter_map(|tag| tag.split_once("href=\"")?.1.split('"').next());
    links.find(|link| link.contains(&format!("{API}/events/sale/link"))).unwrap().into()
}

#[test]
fn one_of_ten_copies_is_left_in_after_a_minute_and_another_can_take_the_session_over() {
    let (site, first) = admitted();
    let copies = vec![first; 10];
    let browse = || site.together(copies.iter().map(|copy| copy.follow(Sent::page(GUARDED))));
    for_a_minute(&site, SECOND, || drop(browse()));
    let (winners, losers): (Vec<_>, Vec<_>) =
        copies.iter().zip(browse()).partition(|(_, page)| page.status == 200);
    assert_eq!(winners.len(), 1);
    assert_eq!(site.stats("sale")["forks"], 1);

    let ((winner, _), (loser, notice)) = (&winners[0], &losers[0]);
    let link = link_in_notice(notice);
    loser.navigate(&link);
    let form = Sent { method: "POST".into(), ..Sent::page(&link) };
    let moved = loser.send(form.body("application/x-www-form-urlencoded", ""));
    assert_from_origin(&loser.navigate(&location(&moved)));
    eventually(&site, || winner.send(Sent::get(GUARDED)).status != 200);
}

#[test]
fn a_script_that_keeps_going_back_to_one_old_token_is_shut_out() {
    let (site, first) = admitted();
    let browse = || first.clone().navigate(GUARDED);
    for_a_minute(&site, SECOND, || drop(browse()));
    assert_ne!(browse().status, 200);
}

#[test]
fn a_browser_with_parallel_requests_lost_replies_and_ever_new_addresses_stays_in() {
    let (site, visitor) = admitted();
    let mut step = 0;
    for_a_minute(&site, SECOND, || {
        let page = Sent::page(GUARDED).by_address(&format!("198.51.{step}.1"));
        step += 1;
        // The cookies that a copy is sent never reach the browser.
        let sender = if step % 16 > 11 { &visitor.clone() } else { &visitor };
        let loads = (0..6).map(|_| sender.follow(page.clone()));
        site.together(loads).iter().for_each(assert_from_origin);
    });
    assert_eq!(site.stats("sale")["forks"], 0);
}

#[test]
fn a_phone_that_has_slept_through_its_token_stays_in() {
    let (site, visitor) = admitted();
    for seconds in [13, 40, 0] {
        site.pass(seconds * SECOND);
        assert_from_origin(&visitor.navigate(GUARDED));
    }
    assert_eq!(site.stats("sale")["forks"], 0);
}
