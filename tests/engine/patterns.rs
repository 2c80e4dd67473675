//! What a route pattern matches, which are refused, and when two overlap.

use anteroom::engine::settings::routes::{Pattern, Target};
use proptest::prelude::*;

use crate::support::arbitrary::repeatable;

/// So few patterns that the hosts and paths below hold a witness for every overlap.
const PATTERNS: &str =
    r"(|a\.test|b\.a\.test|\*\.a\.test|\*\.b\.a\.test)(/[aAb]{1,2}|/\*){0,2}(/|/\*|/a|/a\*)";
const HOSTS: [&str; 3] = ["a.test", "b.a.test", "c.b.a.test"];

fn pattern(text: &str) -> Pattern {
    Pattern::try_from(text.to_owned()).unwrap()
}

fn paths() -> Vec<String> {
    let segments = ["", "/a", "/b", "/aa", "/ab", "/ba", "/bb"];
    let deeper = |paths: Vec<String>| {
        paths.iter().flat_map(|path| segments.map(|segment| format!("{path}{segment}"))).collect()
    };
    deeper(deeper(deeper(vec![String::new()])))
}

#[test]
fn a_pattern_names_a_page_a_folder_or_a_prefix() {
    let paths = ["/drop", "/drop/", "/drop/a", "/drops", "/dro"];
    let matched = |text| paths.map(|path| pattern(text).matches("a.test", path));
    assert_eq!(matched("/drop"), [true, true, false, false, false]);
    assert_eq!(matched("/drop/*"), [true, true, true, false, false]);
    assert_eq!(matched("/drop*"), [true, true, true, true, false]);
}

#[test]
fn a_bypass_for_the_pages_in_a_folder_does_not_open_the_folder_itself() {
    for bypass in ["/tour/*/", "/tour/*/*"] {
        let is_bypassed = |path| {
            let target = Target::new("a.test", path).unwrap();
            target.is_bypassed(&[pattern("/tour/*")], &[pattern(bypass)])
        };
        let paths = ["/tour", "/tour/", "/tour//", "/tour/info", "/tour/info/"];
        assert_eq!(paths.map(is_bypassed), [false, false, false, true, true], "{bypass}");
    }
}

#[test]
fn a_parameters_value_may_be_a_prefix() {
    let store = pattern("/*?route=/store/*");
    let judge = |query: &str| {
        let url = format!("/?{query}");
        let target = Target::new("a.test", &url).unwrap();
        let is_bypassed = target.is_bypassed(&[pattern("/*")], std::slice::from_ref(&store));
        (target.coverage_by(&store).is_some(), is_bypassed)
    };
    for query in ["route=/store/", "a=1&route=%2Fstore%2Fcart"] {
        assert_eq!(judge(query), (true, true), "{query}");
    }
    for query in ["route=/STORE/cart", "route=/store/../admin", "route=/store/a&route=/admin"] {
        assert_eq!(judge(query), (true, false), "{query}");
    }
    assert_eq!(judge("route=/stores"), (false, false));

    let related = |other| {
        let other = pattern(&format!("/*?route={other}"));
        (store.overlaps(&other), store.contains(&other), other.contains(&store))
    };
    assert_eq!(related("/store/cart"), (true, true, false));
    assert_eq!(related("/store/"), (true, true, false));
    assert_eq!(related("/st*"), (true, false, true));
    assert_eq!(related("*"), (true, false, true));
    assert_eq!(related("/st"), (false, false, false));
    assert_eq!(related("/posts/*"), (false, false, false));
}

#[test]
fn a_wildcard_host_covers_subdomains_only() {
    let hosts = ["a.shop.test", "b.a.shop.test", "shop.test", "myshop.test"];
    let matched = hosts.map(|host| pattern("*.Shop.test/*").matches(host, "/"));
    assert_eq!(matched, [true, true, false, false]);
}

#[test]
fn a_pattern_that_would_not_do_what_it_seems_to_is_refused_with_the_reason() {
    for (text, reason) in [
        ("https://shop.test/*", "scheme"),
        ("shop.test", "no path"),
        ("tickets/*", "neither a slash nor"),
        ("shop.test:8080/*", "no port"),
        ("/a*/buy", "whole segment"),
        ("/a/**", "whole segment"),
        ("/a*/*", "whole segment"),
        ("/buy?", "query like"),
        ("/buy?id=*7", "query like"),
        ("/buy?id=7**", "query like"),
        ("/buy#now", "fragment"),
        ("/a/../b", "dot segment"),
        ("/%FF", "UTF-8"),
        ("/_Anteroom/*", "Anteroom's own"),
        (&"/a".repeat(257), "at most 512"),
    ] {
        let fault = Pattern::try_from(text.to_owned()).unwrap_err();
        assert!(fault.contains(reason), "{fault}");
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn patterns_overlap_just_when_some_request_matches_both(a in PATTERNS, b in PATTERNS) {
        let (a, b) = (pattern(&a), pattern(&b));
        let both = |host, path| a.matches_folded(host, path) && b.matches_folded(host, path);
        let paths = paths();
        let shared = paths.iter().any(|path| HOSTS.iter().any(|host| both(host, path)));
        prop_assert_eq!((a.overlaps(&b), b.overlaps(&a)), (shared, shared));
    }

    #[test]
    fn a_final_slash_makes_no_difference_to_any_pattern(text in PATTERNS) {
        let pattern = pattern(&text);
        for path in paths() {
            let matched = |path| HOSTS.map(|host| pattern.matches(host, path));
            let with_slash = format!("{path}/");
            prop_assert_eq!(matched(&with_slash), matched(&path), "{}", path);
        }
    }

    #[test]
    fn any_text_is_kept_as_written_or_refused_as_a_route(text in ".*|[/a.*%2é ]{0,8}") {
        match Pattern::try_from(text.clone()) {
            Ok(pattern) => prop_assert_eq!(pattern.as_str(), text.trim()),
            Err(fault) => prop_assert!(fault.contains("route")),
        }
    }
}
