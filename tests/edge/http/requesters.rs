//! Who is behind a request, by the marks that browsers, frameworks and machines put on theirs.

use anteroom::edge::gate::arrival::Arrival;
use anteroom::edge::http::Framework::{Htmx, Inertia, Turbo};
use anteroom::edge::http::Requester::*;
use anteroom::edge::http::{Request, Requester};
use anteroom::edge::pages::waiting::FormFate;
use serde_json::json;

use crate::support::catalog_with;

const PAGE: &str = "accept: text/html,application/xhtml+xml,*/*;q=0.8";

fn request(method: &str, lines: &[&str]) -> Request {
    let headers: Vec<_> = lines.iter().filter_map(|line| line.split_once(": ")).collect();
    crate::request(method, "https://shop.test/tickets/a", &headers)
}

#[test]
fn each_kind_is_told_by_its_headers() {
    let cases: &[(Requester, &str, &[&str])] = &[
        (Person, "GET", &["sec-fetch-mode: navigate"]),
        (Person, "POST", &["sec-fetch-mode: navigate", "sec-fetch-dest: iframe"]),
        (Person, "POST", &[PAGE]),
        (Person, "GET", &[PAGE, "sec-fetch-mode: same-origin", "sec-fetch-dest: empty"]),
        (Person, "GET", &[PAGE, "x-requested-with: com.example.app"]),
        (Person, "GET", &[PAGE, "user-agent: Mozilla/5.0 (Linux; Android 13; CUBOT P80)"]),
        (Person, "GET", &[PAGE, "user-agent: Mozilla/5.0 (iPhone) KAKAOTALK 10.8"]),
        (Script, "GET", &[]),
        (Script, "HEAD", &[PAGE]),
        (Script, "GET", &["accept: application/json, text/html"]),
        (Script, "GET", &[PAGE, "x-requested-with: XMLHttpRequest"]),
        (Script, "POST", &[PAGE, "sec-fetch-mode: cors", "sec-fetch-dest: empty"]),
        (Script, "GET", &["accept: text/html", "sec-fetch-mode: same-origin"]),
        (Script, "GET", &["hx-request: true", "origin: https://band.test"]),
        (Framework(Htmx), "DELETE", &["hx-request: true"]),
        (Framework(Turbo), "GET", &["x-turbo-request-id: 1"]),
        (Framework(Turbo), "POST", &["accept: text/vnd.turbo-stream.html, text/html"]),
        (Framework(Inertia), "GET", &["x-inertia: true", "x-requested-with: XMLHttpRequest"]),
        (Prefetch, "GET", &["sec-fetch-mode: navigate", "sec-purpose: prefetch;prerender"]),
        (Prefetch, "GET", &[PAGE, "purpose: prefetch"]),
        (Prefetch, "GET", &["x-turbo-request-id: 1", "x-sec-purpose: prefetch"]),
        (LinkPreview, "GET", &["user-agent: Slackbot-LinkExpanding 1.0"]),
        (LinkPreview, "GET", &[PAGE, "user-agent: WhatsApp/2.23.20.0"]),
        (Crawler, "GET", &[PAGE, "user-agent: Mozilla/5.0 (compatible; Googlebot/2.1)"]),
    ];
    for &(expected, method, headers) in cases {
        assert_eq!(Requester::of(&request(method, headers)), expected, "{method} {headers:?}");
    }
}

#[test]
fn only_a_form_from_the_sites_own_page_is_kept() {
    let catalog = catalog_with(json!({}));
    let may_keep = |source| {
        Arrival::new(&request("POST", &[PAGE, source]), catalog.event("sale").unwrap())
            .may_keep_form()
    };
    for source in ["sec-fetch-site: same-origin", "origin: https://shop.test"] {
        assert!(may_keep(source), "{source}");
    }
    let others = [
        "sec-fetch-site: same-site",
        "sec-fetch-site: cross-site",
        "origin: null",
        "origin: https://blog.shop.test",
        "",
    ];
    for source in others {
        assert!(!may_keep(source), "{source}");
    }
}

#[test]
fn a_framework_is_led_to_the_page_that_it_wanted_or_else_back_to_the_one_that_it_is_on() {
    let catalog = catalog_with(json!({}));
    let detour = |method, mark| {
        let request = request(method, &[mark, "referer: https://shop.test/tour?city=2"]);
        let arrival = Arrival::new(&request, catalog.event("sale").unwrap());
        let full_load = arrival.detour(FormFate::LeftBehind).unwrap();
        let [header] = full_load.head.added.try_into().unwrap();
        (full_load.head.status, header)
    };
    let back = || "/_anteroom/v1/events/sale/wait?return=%2Ftour%3Fcity%3D2&form=back".to_owned();
    assert_eq!(
        detour("GET", "x-inertia: true"),
        (409, ("x-inertia-location", "/tickets/a".into()))
    );
    assert_eq!(detour("PUT", "x-inertia: true"), (409, ("x-inertia-location", back())));
    assert_eq!(detour("GET", "hx-request: true"), (429, ("hx-redirect", back())));
    assert_eq!(detour("GET", "turbo-frame: basket"), (303, ("location", back())));
}
