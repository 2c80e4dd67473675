//! `addScript` adds `shop.js` to the guarded pages that a person sees, and to nothing else.

use serde_json::json;

use crate::host::{Reply, SITE, Sent, Site};
use crate::steps::brisk;

fn html() -> Reply {
    Reply::new(200, "").with("content-type", "text/html; charset=utf-8")
}

/// Returns what the gate adds to the origin's empty answer.
fn added(settings: serde_json::Value, request: Sent, answer: Reply) -> String {
    let site = Site::with_sale(brisk(settings));
    site.world().serve(SITE, move |_| answer.clone());
    site.run(site.visitor("sale").follow(request)).body
}

#[test]
fn a_guarded_page_gets_it_in_a_session_or_on_a_quiet_site_if_the_event_asks() {
    let boosted = Sent::get("/tickets/a").with("x-turbo-request-id", "1");
    for request in [Sent::page("/tickets/a"), boosted] {
        for (settings, is_added) in [
            (json!({ "addScript": true }), true),
            (json!({ "addScript": true, "queueing": "atPeak" }), true),
            (json!({ "addScript": true, "state": "off" }), false),
            (json!({}), false),
        ] {
            let body = added(settings.clone(), request.clone(), html());
            assert_eq!(
                body.starts_with("<script src=\"/_anteroom/shop.js?v="),
                is_added,
                "{settings}"
            );
        }
    }
}

#[test]
fn no_fragment_download_or_other_page_gets_it() {
    let page = || Sent::page("/tickets/a");
    for (request, answer) in [
        (Sent::page("/tour"), html()),
        (Sent::get("/tickets/a").with("hx-request", "true"), html()),
        (Sent::get("/tickets/a").with("sec-fetch-site", "same-origin"), html()),
        (page(), Reply::new(200, "").with("content-type", "application/pdf")),
        (page(), html().with("content-disposition", "attachment")),
        (page(), html().with("content-encoding", "zstd")),
        (page(), Reply { status: 206, ..html() }),
        (page(), Reply { status: 304, ..html() }),
    ] {
        assert_eq!(added(json!({ "addScript": true }), request, answer.clone()), "", "{answer:?}");
    }
}

#[test]
fn the_tag_has_the_nonce_that_the_pages_policy_asks_of_scripts() {
    for (policy, nonce) in [
        ("style-src 'nonce-css'; Script-Src 'strict-dynamic' 'nonce-aB+/9='", Some("aB+/9=")),
        ("default-src 'nonce-all'", Some("all")),
        ("default-src 'nonce-all'; script-src 'self'", None),
        ("script-src 'nonce-\"><b>'", None),
    ] {
        let answer = html().with("content-security-policy", policy);
        let body = added(json!({ "addScript": true }), Sent::page("/tickets/a"), answer);
        assert_eq!(body.split(" nonce=\"").nth(1).and_then(|rest| rest.split('"').next()), nonce);
    }
}
