//! With no setting, a session that is copied to other networks dies, and one that roams does not.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::{Reply, Sent, Site, Visitor};
use crate::steps::sale::GUARDED;
use crate::steps::{assert_from_origin, brisk, eventually, for_a_minute};

fn from(network: usize, request: Sent) -> Sent {
    request.by_address(&format!("198.51.{network}.1"))
}

fn page_from(network: usize) -> Sent {
    from(network, Sent::page(GUARDED))
}

fn admitted() -> (Site, Visitor) {
    let site = Site::with_sale(brisk(json!({ "maxActive": 1 })));
    let visitor = site.visitor("sale");
    eventually(&site, || site.run(visitor.follow(page_from(0))).status == 200);
    (site, visitor)
}

/// `load` loads a page as the copy in a network does.
#[track_caller]
fn assert_one_is_left(site: &Site, networks: usize, load: impl AsyncFn(usize) -> Reply) {
    let browse = || site.together((0..networks).map(|network| load(network)));
    for_a_minute(site, 3 * SECOND, || drop(browse()));
    let left = browse().iter().filter(|page| page.status == 200).count();
    assert!(left <= 1, "{left} are left");
    assert_eq!(site.stats("sale")["forks"], 1);
}

#[test]
fn of_copies_in_200_networks_at_most_one_is_left_after_a_minute_and_the_figures_show_it() {
    let (site, first) = admitted();
    let copies = vec![first; 200];
    assert_one_is_left(&site, 200, async |network| {
        copies[network].follow(page_from(network)).await
    });
}

#[test]
fn at_most_one_is_left_of_scripts_that_keep_sending_the_cookies_that_they_were_given() {
    let (site, first) = admitted();
    assert_one_is_left(&site, 20, async |network| {
        first.clone().fetch(from(network, Sent::get(GUARDED))).await
    });
}

#[test]
fn at_most_one_is_left_of_scripts_that_send_the_token_in_a_header() {
    let (site, first) = admitted();
    let request = Sent::get(GUARDED).with("anteroom-token", &first.token().unwrap());
    assert_one_is_left(&site, 20, async |network| site.fetch(from(network, request.clone())).await);
}

#[test]
fn at_most_one_is_left_of_copies_that_have_only_the_ticket() {
    let (site, first) = admitted();
    first.jar.borrow_mut().retain(|name, _| name == "anteroom_ticket_sale");
    assert_eq!(first.jar.borrow().len(), 1);
    let copies = vec![first; 20];
    assert_one_is_left(&site, 20, async |network| copies[network].follow(page_from(network)).await);
}

#[test]
fn a_phone_that_keeps_changing_network_and_loses_replies_never_notices() {
    let (site, phone) = admitted();
    let mut step = 0;
    for_a_minute(&site, SECOND, || {
        // The cookies that a copy is sent never reach the phone.
        let sender = if step % 16 > 11 { &phone.clone() } else { &phone };
        step += 1;
        let loads = [0, 0, 1].map(|ahead| sender.follow(page_from((step + ahead) % 5)));
        site.together(loads).iter().for_each(assert_from_origin);
    });
    assert_eq!(site.stats("sale")["forks"], 0);
}
