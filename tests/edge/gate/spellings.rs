//! The other ways in which frameworks and servers reach a page are guarded as the page is.

use anteroom::edge::gate::guards::Guards;
use anteroom::edge::http::Request;
use anteroom::edge::http::form::Encoding;
use anteroom::engine::settings::routes::Posted;
use anteroom::engine::settings::{Catalog, Change};
use serde_json::{Value, json};

use crate::support::{START, catalog_with, changed};

const FORM: &str = "application/x-www-form-urlencoded";

fn request(line: &str, headers: &[(&str, &str)]) -> Request {
    let (method, path) = line.split_once(' ').unwrap_or(("GET", line));
    crate::request(method, &format!("https://shop.test{path}"), headers)
}

fn is_guarded(catalog: &Catalog, request: &Request) -> bool {
    Guards::of(catalog, request, START).unwrap().current.is_some()
}

/// Each line is a path, with a method before it unless that is `GET`.
#[track_caller]
fn assert_covers(settings: Value, guarded: &[&str], unguarded: &[&str]) {
    let catalog = catalog_with(settings);
    for (lines, expected) in [(guarded, true), (unguarded, false)] {
        for line in lines {
            assert_eq!(is_guarded(&catalog, &request(line, &[])), expected, "{line}");
        }
    }
}

#[test]
fn a_route_with_a_prefix_for_a_value_is_found_among_the_others() {
    let routes = json!({ "routes": ["/*?rest_route=/wc/store/*", "/*?id=7"] });
    let guarded =
        ["/?rest_route=/wc/store/v1/cart", "POST /index.php?rest_route=%2Fwc%2Fstore%2Fv1"];
    assert_covers(routes, &guarded, &["/?rest_route=/wp/v2/posts", "/?id=70"]);
}

#[test]
fn a_frameworks_data_is_guarded_as_its_page_is() {
    let guarded = [
        "/_next/data/BUILD/tickets/42.json",
        "/_next/data/BUILD/tickets.json?id=1",
        "/_next/data/BUILD/en-GB/tickets/42.json",
        "/_next/data/BUILD/%74ickets.json",
        "/tickets.rsc",
        "/tickets.prefetch.rsc",
        "/tickets.segments/_tree.segment.rsc",
        "/tickets.data",
        "POST /tickets.data",
        "/TICKETS.DATA?_routes=a",
        "/tickets/__data.json",
        "/tickets/_payload.json",
        "/page-data/tickets/page-data.json",
        "/tickets/q-data.json",
        "/tickets/index.pageContext.json",
    ];
    let unguarded = [
        "/_next/data/BUILD/about.json",
        "/_next/static/chunks/tickets.js",
        "/_.data",
        "/ticketsx.data",
    ];
    assert_covers(json!({ "routes": ["/tickets/*"] }), &guarded, &unguarded);
}

#[test]
fn so_is_the_data_of_a_home_page_and_of_an_app_under_a_base_path() {
    let home = [
        "/_next/data/B/index.json",
        "/_root.data",
        "/_.data",
        "/__data.json",
        "/index.html",
        "/index.php",
    ];
    assert_covers(json!({ "routes": ["/"] }), &home, &["/about.data", "/index.css"]);
    assert_covers(
        json!({ "routes": ["/shop/buy"] }),
        &["/shop/_next/data/B/buy.json"],
        &["/_next/data/B/buy.json"],
    );
}

#[test]
fn front_controllers_and_formats_are_guarded_and_a_stylesheet_stays_a_file() {
    let guarded = [
        "/index.php/tickets/42",
        "/app.php/checkout",
        "/index.php?/checkout",
        "/index.php/checkout.json",
        "POST /checkout.json",
        "POST /checkout.css",
        "/checkout.html",
        "/checkout/index",
        "/buy.php/anything",
        "/?rest_route=/wc/store/checkout",
    ];
    let routes = ["/tickets/*", "/checkout", "/buy.php", "/wp-json/wc/*"];
    let unguarded =
        ["/checkout.css", "/checkout.min.js", "/checkout.png", "/index.php/about", "/index.php"];
    assert_covers(json!({ "routes": routes }), &guarded, &unguarded);
}

#[test]
fn a_bypassed_pages_data_is_bypassed_and_an_extension_opens_no_page() {
    let bypass = json!({ "routes": ["/tickets/faq"], "extensions": ["json", "css", "data"] });
    let guarded = ["/_next/data/B/tickets/42.json", "/tickets.data", "/tickets/__data.json"];
    let unguarded = ["/_next/data/B/tickets/faq.json", "/tickets/faq.data", "/tickets/site.css"];
    assert_covers(json!({ "routes": ["/tickets/*"], "bypass": bypass }), &guarded, &unguarded);
}

#[test]
fn a_navigation_is_not_a_file() {
    let catalog =
        catalog_with(json!({ "routes": ["/cart/*"], "bypass": { "extensions": ["css"] } }));
    let is_guarded_with = |headers: &[_]| is_guarded(&catalog, &request("/cart/x.css", headers));
    assert!(is_guarded_with(&[("sec-fetch-mode", "navigate"), ("sec-fetch-dest", "document")]));
    assert!(is_guarded_with(&[("accept", "text/html,*/*;q=0.8")]));
    assert!(!is_guarded_with(&[("sec-fetch-dest", "style"), ("accept", "text/css,*/*;q=0.1")]));
}

#[test]
fn a_parameter_counts_in_a_body_too() {
    let catalog = catalog_with(json!({ "routes": ["/event.php?id=7"] }));
    let is_guarded = |content_type: &str, body: &str| {
        let request = request("POST /event.php", &[("content-type", content_type)]);
        assert!(
            Guards::of(&catalog, &request, START)
                .unwrap()
                .may_depend_on_body(&catalog, &request, START)
        );
        let parameters = Encoding::of(&request).unwrap().parameters(body.as_bytes());
        let posted = parameters.as_deref().map_or(Posted::Unread, Posted::Parameters);
        Guards::with_body(&catalog, &request, posted, START).unwrap().current.is_some()
    };
    let multipart =
        |id| format!("--x\r\nContent-Disposition: form-data; name=\"id\"\r\n\r\n{id}\r\n--x--\r\n");
    for (id, expected) in [(7, true), (8, false)] {
        assert_eq!(is_guarded(FORM, &format!("seat=1&id={id}")), expected);
        assert_eq!(is_guarded("application/json", &json!({ "id": id }).to_string()), expected);
        assert_eq!(is_guarded("multipart/form-data; boundary=x", &multipart(id)), expected);
    }
    // What cannot be read for certain might say anything.
    assert!(is_guarded(&format!("{FORM}; charset=utf-16"), "id=8"));
    assert!(is_guarded(FORM, &"a&".repeat(5_000)));
    assert!(is_guarded("multipart/form-data; boundary=x", &multipart(8).replace("\r\n", "\n")));
}

#[test]
fn an_unreadable_form_that_could_be_for_either_of_two_events_is_refused() {
    let other = Change::Put(json!({ "ratePerMinute": 0, "routes": ["/event.php?id=8"] }));
    let catalog = catalog_with(json!({ "routes": ["/event.php?id=7"] }));
    let catalog = changed(&catalog, "other", other).unwrap();
    let request = request("POST /event.php", &[("content-type", FORM)]);
    let refusal = Guards::with_body(&catalog, &request, Posted::Unread, START).unwrap_err();
    assert_eq!(refusal.code.status(), 413);
    assert!(refusal.detail.ends_with("too large or too unusual to tell which it is for"));
}

#[test]
fn no_body_is_read_where_no_route_asks_for_a_parameter() {
    let catalog = catalog_with(json!({ "routes": ["/event.php?id=7", "/tickets/*"] }));
    for line in ["POST /upload", "POST /tickets/buy", "POST /event.php?id=7"] {
        let request = request(line, &[("content-type", FORM)]);
        let guards = Guards::of(&catalog, &request, START).unwrap();
        assert!(!guards.may_depend_on_body(&catalog, &request, START), "{line}");
    }
}
