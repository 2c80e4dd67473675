//! A path is guarded if any reading of it is covered, and bypassed only if every reading is.

use std::rc::Rc;

use anteroom::edge::gate::guards::Guards;
use anteroom::edge::http::Request;
use anteroom::engine::base::urls::local_location;
use anteroom::engine::base::{Code, Problem};
use anteroom::engine::settings::{Catalog, Change, Event};
use proptest::prelude::*;
use serde_json::json;

use crate::get;
use crate::support::arbitrary::repeatable;
use crate::support::{START, catalog_with, changed};

fn shop() -> Catalog {
    let routes = ["/tickets/*", "/café/*", "/ΟΔΟΣ*", "drop.test/*"];
    catalog_with(json!({ "routes": routes, "bypass": { "routes": ["/tickets/img/*"] } }))
}

fn guard(catalog: &Catalog, request: &Request) -> Result<Option<Rc<Event>>, Problem> {
    Guards::of(catalog, request, START).map(|guards| guards.current)
}

fn is_guarded(path: &str) -> Result<bool, Code> {
    let guarding = guard(&shop(), &get(&format!("https://shop.test{path}"), &[]));
    guarding.map(|event| event.is_some()).map_err(|problem| problem.code)
}

#[test]
fn every_spelling_of_a_covered_path_is_guarded() {
    for path in [
        "/tickets",
        "/TICKETS/a",
        "/%74ickets/a",
        "/%2574ickets/a",
        "//tickets/a",
        "/x/%2e%2e/tickets/a",
        "/tickets;v=1/a",
        "/tickets\\a",
        "/tickets./a",
        "/tickets%00",
        "/tickets/../about",
        "/CAF%C3%89/a",
    ] {
        assert_eq!(is_guarded(path), Ok(true), "{path}");
    }
}

#[test]
fn a_prefix_covers_longer_words_whose_lower_case_depends_on_what_follows() {
    for path in ["/ΟΔΟΣ", "/ΟΔΟΣΑ", "/οδος", "/οδοσα"] {
        assert_eq!(is_guarded(path), Ok(true), "{path}");
    }
}

#[test]
fn ordinary_paths_that_are_uncovered_or_bypassed_go_through() {
    for path in ["/", "/ticketsale", "/a/tickets", "/a%20b", "/tickets/img/a%20b.png"] {
        assert_eq!(is_guarded(path), Ok(false), "{path}");
    }
}

#[test]
fn a_path_that_only_some_origins_would_read_as_bypassed_is_guarded() {
    for path in ["/tickets/IMG/a", "/tickets/%69mg/a", "/tickets/img/..;/buy", "/tickets/img%2Fa"] {
        assert_eq!(is_guarded(path), Ok(true), "{path}");
    }
}

#[test]
fn the_case_port_and_final_dot_of_a_host_do_not_matter() {
    assert!(guard(&shop(), &get("https://Drop.test.:8443/", &[])).unwrap().is_some());
}

#[test]
fn a_path_that_could_belong_to_two_events_is_refused() {
    let other = Change::Put(json!({ "ratePerMinute": 1, "routes": ["shop.test/other/*"] }));
    let catalog = changed(&shop(), "other", other).unwrap();
    let refusal = guard(&catalog, &get("https://shop.test/other/..%2Ftickets/a", &[]));
    assert_eq!(refusal.unwrap_err().code, Code::AmbiguousPath);
}

/// Browsers drop tabs and newlines, and take two slashes of either kind as the start of a host.
fn stays_on_site(location: &str) -> bool {
    let read: String = location.chars().filter(|it| !matches!(it, '\t' | '\n' | '\r')).collect();
    read.starts_with('/') && !read[1..].starts_with(['/', '\\'])
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn disguises_in_combination_never_get_through(
        start in r"(/|//|/\./|/x/\.\./|/x/%2e%2E/|/x/\.\.;/)",
        rest in r"(t|T|%74|%2554)ickets(|;a|\.|%20)(/|//|\\|%2F|%5c)buy",
    ) {
        prop_assert_ne!(is_guarded(&(start + &rest)), Ok(false));
    }

    #[test]
    fn climbing_out_of_a_bypassed_folder_is_not_bypassed(
        path in r"/tickets/img/(\.|%2e|%252E){2}(|;a)(/|\\|%2f|%5C)buy",
    ) {
        prop_assert_ne!(is_guarded(&path), Ok(false));
    }

    #[test]
    fn whatever_follows_a_covered_folder_is_guarded_or_refused(rest in r".*|[/\\.;%2eE5 ]{0,24}") {
        let guarded = is_guarded(&format!("/café/{rest}"));
        prop_assert!(matches!(guarded, Ok(true) | Err(Code::AmbiguousPath)));
    }

    #[test]
    fn a_return_path_never_leaves_the_site(path in r".*|[/\\\t\n .:@aé]{0,6}|/[/\\\t]a\.test") {
        match local_location(&path) {
            Ok(location) => prop_assert!(location.is_ascii() && stays_on_site(&location)),
            Err(problem) => prop_assert_eq!(problem.code, Code::InvalidRequest),
        }
    }

    #[test]
    fn an_ordinary_return_path_is_kept_exactly(path in "/[a-z][!-~]*") {
        prop_assert_eq!(local_location(&path), Ok(path));
    }
}
