//! Tickets and tokens are found among a site's own cookies, and hidden from scripts.

use anteroom::edge::http::cookies::{Credential, parts};
use proptest::prelude::*;
use serde_json::json;

use crate::support::arbitrary::repeatable;
use crate::support::{catalog_with, id};

fn tickets_in(header: &str) -> Vec<&str> {
    Credential::Ticket.find(&id("sale"), header).collect()
}

fn set_cookie(credential: Credential, value: &str, is_https: bool) -> String {
    let catalog = catalog_with(json!({ "maxSessionSeconds": 600 }));
    credential.set_cookie(catalog.event("sale").unwrap(), value, "shop.example.com", is_https)
}

#[test]
fn each_event_and_kind_has_its_own_cookie() {
    let header = "anteroom_ticket_sale-2=a; anteroom_token_sale=b; anteroom_ticket_sale=c";
    assert_eq!(tickets_in(header), ["c"]);
}

#[test]
fn quotes_are_dropped_and_empty_cookies_skipped() {
    assert_eq!(tickets_in(r#"anteroom_ticket_sale=; anteroom_ticket_sale="a""#), ["a"]);
}

#[test]
fn cookies_that_came_as_two_lines_are_all_found_and_the_sites_own_stay_whole() {
    assert_eq!(tickets_in("cart=1, anteroom_ticket_sale=a, theme=dark; b=2"), ["a"]);
    let header = "list=1, 2; anteroom_token_old=x, session=7";
    assert_eq!(Vec::from_iter(parts(header)), ["list=1, 2", "anteroom_token_old=x", "session=7"]);
}

#[test]
fn only_a_few_cookies_of_one_name_are_considered() {
    assert_eq!(tickets_in(&"anteroom_ticket_sale=a; ".repeat(1_000)).len(), 4);
}

#[test]
fn a_ticket_cookie_outlives_the_browser_and_is_hidden_from_scripts() {
    let expected =
        "anteroom_ticket_sale=a; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=2592000";
    assert_eq!(set_cookie(Credential::Ticket, "a", true), expected);
    assert!(!set_cookie(Credential::Ticket, "a", false).contains("Secure"));
}

#[test]
fn a_token_cookie_outlives_the_longest_session_until_it_is_emptied() {
    assert!(set_cookie(Credential::Token, "a", true).ends_with("Max-Age=4200"));
    assert!(set_cookie(Credential::Token, "", true).ends_with("Max-Age=0"));
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn malformed_neighbours_do_not_hide_a_ticket(
        before in "[;=\" a]*|.*",
        value in "[a-zA-Z0-9._-]+",
        after in ".*",
    ) {
        let header = format!("{before}; anteroom_ticket_sale={value}; {after}");
        prop_assert_eq!(tickets_in(&header), [&value]);
    }
}
