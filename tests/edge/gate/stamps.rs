//! The stamp beside a token, which spares a new isolate the check of its signature.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::{Reply, Sent, Site, Visitor};
use crate::steps::{assert_from_origin, assert_kept_out, brisk};

const STAMP: &str = "anteroom_stamp_sale";

fn inside() -> (Site, Visitor) {
    let site = Site::with_sale(brisk(json!({})));
    let shopper = site.visitor("sale");
    assert_from_origin(&shopper.navigate("/tickets/a"));
    (site, shopper)
}

/// Sends these cookies to a new isolate, and also returns how many signatures it has checked.
fn show(site: &Site, token: &str, stamp: &str) -> (Reply, u32) {
    site.world().restart("edge");
    site.world().signatures_checked.take();
    let cookies = format!("anteroom_token_sale={token}; {STAMP}={stamp}");
    let reply = site.send(Sent::get("/tickets/a").with("cookie", &cookies));
    (reply, site.world().signatures_checked.take())
}

#[test]
fn a_browser_is_let_in_by_its_stamp_at_first_and_after_each_renewal() {
    let (site, shopper) = inside();
    let mut tokens = Vec::new();
    for _ in 0..3 {
        let token = shopper.token().unwrap();
        let (reply, checked) = show(&site, &token, &shopper.cookie(STAMP).unwrap());
        assert!(reply.is_from_origin() && checked == 0 && !tokens.contains(&token));
        tokens.push(token);
        site.pass(100 * SECOND);
        assert_from_origin(&shopper.navigate("/tickets/a"));
    }
}

#[test]
fn a_token_with_no_stamp_or_a_wrong_one_is_judged_by_its_signature() {
    let (site, shopper) = inside();
    let stamp = shopper.cookie(STAMP).unwrap();
    for wrong in ["", "!", &stamp[..4], &"A".repeat(stamp.len())] {
        let (reply, checked) = show(&site, &shopper.token().unwrap(), wrong);
        assert!(reply.is_from_origin() && checked == 1, "{wrong}");
    }
}

#[test]
fn a_stamp_vouches_for_no_other_claims_and_no_other_signature() {
    let (site, shopper) = inside();
    let other = site.visitor("sale").enter().token().unwrap();
    let (token, stamp) = (shopper.token().unwrap(), shopper.cookie(STAMP).unwrap());
    let [own, others] = [&token, &other].map(|token| token.rsplit_once('.').unwrap());
    for forged in [format!("{}.{}", others.0, own.1), format!("{}.{}", own.0, others.1)] {
        assert_kept_out(&show(&site, &forged, &stamp).0);
    }
}
