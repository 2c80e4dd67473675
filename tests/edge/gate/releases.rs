//! The origin's answer comes home by one road, so it is treated alike however its request was let through.

use anteroom::engine::base::{MINUTE, SECOND};
use anteroom::host::Received;
use serde_json::json;

use crate::host::{Reply, Sent, Site, Visitor};

const PAY: &str = "/tickets/pay";

/// A site whose origin has an address of its own, names it in every answer to a payment, and releases the payer.
fn site_with(settings: serde_json::Value) -> Site {
    let site = Site::new();
    site.world().variables.borrow_mut().insert("ORIGIN".into(), "https://app.internal".into());
    site.create_event("sale", settings);
    for path in [PAY, "/pay"] {
        site.world().serve(&format!("https://app.internal{path}"), |_| {
            Reply::new(303, "")
                .with("anteroom-release", "1")
                .with("location", "https://app.internal/thanks")
                .with("set-cookie", "order=1; Domain=app.internal")
                .with("cdn-cache-control", "max-age=60")
        });
    }
    site
}

/// Pays, checks that the answer shows nothing of the origin's, and returns the names of the cookies that it removes.
#[track_caller]
fn pay(shopper: &Visitor, path: &str) -> Vec<String> {
    let reply = shopper.send(Sent::page(path));
    assert_eq!(reply.header("location").as_deref(), Some("https://shop.test/thanks"));
    assert_eq!((reply.header("anteroom-release"), &reply.cookies()[0]), (None, &"order=1".into()));
    assert_eq!(reply.header("cdn-cache-control").is_none(), path == PAY);
    reply.cookies().iter().filter_map(|cookie| Some(cookie.split_once("=;")?.0.into())).collect()
}

#[test]
fn a_release_ends_a_session_whether_or_not_its_renewal_is_due() {
    for idle in [SECOND, 2 * MINUTE] {
        let site = site_with(json!({ "ratePerMinute": 600 }));
        let shopper = site.visitor("sale").enter();
        site.pass(idle);
        assert_eq!(pay(&shopper, PAY), ["anteroom_token_sale"]);
        assert_eq!(
            (&site.stats("sale")["active"], &site.stats("sale")["released"]),
            (&json!(0), &json!(1))
        );
    }
}

#[test]
fn a_release_ends_a_visit_that_is_new_or_running_or_due_for_renewal() {
    for idle in [None, Some(SECOND), Some(4 * MINUTE)] {
        let site =
            site_with(json!({ "ratePerMinute": 600, "maxActive": 100, "queueing": "atPeak" }));
        let shopper = site.visitor("sale");
        if let Some(idle) = idle {
            assert!(shopper.navigate("/tickets/a").is_from_origin());
            site.pass(idle);
            assert_eq!(site.stats("sale")["browsing"], 1);
        }
        assert_eq!(pay(&shopper, PAY), ["anteroom_visit_sale"]);
        site.pass(5 * SECOND);
        assert_eq!(site.stats("sale")["browsing"], 0, "after {idle:?}");
    }
}

#[test]
fn an_unguarded_page_releases_nobody_and_still_hides_the_origin() {
    let site = site_with(json!({ "ratePerMinute": 600 }));
    let shopper = site.visitor("sale").enter();
    assert!(pay(&shopper, "/pay").is_empty());
    assert_eq!(site.stats("sale")["active"], 1);
}

#[test]
fn a_shopper_keeps_the_token_that_they_were_just_given_if_the_origin_is_down() {
    let site = Site::with_sale(json!({ "ratePerMinute": 600 }));
    site.world().serve_slowly("https://shop.test/tickets/", |_| (SECOND, None));
    let shopper = site.visitor("sale");
    assert_eq!(shopper.navigate("/tickets/a").status, 502);
    assert_eq!(shopper.call("GET", "session").status, 200);
}
