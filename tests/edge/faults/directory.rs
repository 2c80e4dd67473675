//! An unreachable Directory neither opens the gate nor takes the site down.

use anteroom::engine::base::{Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{Fault, Sent, Site};
use crate::steps::sale::{GUARDED, Sale};
use crate::steps::{
    add_colleague, assert_from_origin, assert_kept_out, assert_problem, eventually, seen_by_origin,
};

/// Longer than the edge and the relays together count a copy as fresh.
const UNTIL_STALE: Millis = 2_500;

/// Longer than an idle data centre goes by its copy.
const UNTIL_DISTRUSTED: Millis = 61 * SECOND;

fn sale() -> Sale {
    Sale::start(Site::new(), 4, json!({}))
}

#[test]
fn with_a_directory_that_errors_or_hangs_the_sale_goes_on_from_the_isolates_copy() {
    for fault in [Fault::Errors, Fault::Hangs] {
        let sale = sale();
        let site = &sale.site;
        site.world().inject(&[("Directory", fault)]);

        for _ in 0..2 {
            site.pass(UNTIL_STALE);
            assert_from_origin(&site.send(Sent::get("/about")));
            assert_from_origin(&sale.shopper.navigate(GUARDED));
            assert_kept_out(&site.send(Sent::get(GUARDED)));
            sale.assert_in_line(&sale.waiters);
        }
        assert_eq!(site.visitor("sale").join()["position"], 5);
        sale.assert_queue_intact();
    }
}

#[test]
fn an_idle_data_centre_guards_a_new_sale_and_accepts_no_revoked_token_during_an_outage() {
    let site = sale().site;
    let world = site.world();
    let gone = add_colleague(&site, "gone", "operator");
    eventually(&site, || site.send(Sent::admin("GET", "/me").bearer(&gone)).status == 200);
    site.pass(UNTIL_STALE);
    assert_from_origin(&site.send(Sent::get("/about")));
    world.crash();
    let idle_cache = world.caches.borrow().clone();
    assert!(!idle_cache.is_empty());

    site.create_event("drop", json!({ "routes": ["/drop/*"] }));
    site.admin("DELETE", "/tokens/gone", Value::Null);
    site.pass(UNTIL_DISTRUSTED);

    let wake_during = |fault| {
        world.crash();
        world.caches.replace(idle_cache.clone());
        world.inject(&[fault]);
        let pass = Sent::admin("POST", "/events/sale/passes").bearer(&gone).json(json!({}));
        [Sent::get("/drop/a"), pass, Sent::get("/about")].map(|request| site.send(request))
    };
    for fault in [Fault::Errors, Fault::Hangs] {
        let [guarded, pass, unguarded] = wake_during(("Directory", fault));
        assert_kept_out(&guarded);
        assert_problem(&pass, 401, "unauthorized");
        assert_from_origin(&unguarded);
    }
    for reply in wake_during(("Relay", Fault::Errors)) {
        assert_problem(&reply, 503, "unavailable");
    }
    assert!(seen_by_origin(&site, "/drop/a").is_empty());
}

#[test]
fn with_a_directory_that_errors_a_named_token_is_not_taken_on_trust_and_the_admin_token_works() {
    let site = sale().site;
    let colleague = add_colleague(&site, "desk", "operator");
    let ask = || site.send(Sent::admin("GET", "/me").bearer(&colleague));
    site.world().inject(&[("Directory", Fault::Errors)]);
    site.pass(2 * UNTIL_STALE);
    assert_problem(&ask(), 503, "unavailable");
    assert_eq!(site.admin("GET", "/me", Value::Null).status, 200);

    site.world().inject(&[("Relay", Fault::Errors)]);
    assert_eq!(ask().status, 200);
}
