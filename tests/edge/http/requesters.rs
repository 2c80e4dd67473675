//! Who is behind a request, by the marks that browsers, frameworks and machines put on theirs.

use anteroom::edge::gate::arrival::Arrival;
use anteroom::edge::http::Framework::{Htmx, Inertia, Livewire, Next, Turbo};
use anteroom::edge::http::Requester::*;
use anteroom::edge::http::{Request, Requester};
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
        (Script, "GET", &["sec-fetch-site: same-origin", "user-agent: Googlebot/2.1"]),
        (OwnPage, "PUT", &["sec-fetch-site: same-origin", "sec-fetch-mode: cors"]),
        (OwnPage, "POST", &["origin: https://shop.test"]),
        (Framework(Next), "POST", &["next-action: 7f"]),
        (Framework(Livewire), "GET", &["x-livewire-navigate: 1"]),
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
