//! Nothing is handed out before an event is in force, or after it has finished.

use serde_json::json;

use crate::host::{API, Site};
use crate::steps::{
    assert_from_origin, assert_waiting_page, brisk, claims_of, in_seconds, pass_a_second_beyond,
};

#[test]
fn a_script_gets_no_place_before_the_event_guards_so_the_first_real_visitor_is_first() {
    let site = Site::new();
    let guard_from = in_seconds(&site, 4);
    site.create_event("sale", brisk(json!({ "ratePerMinute": 0, "guardFrom": guard_from })));
    let script = site.visitor("sale");
    let standing = script.join();
    assert_eq!(standing["status"], "SCHEDULED");
    script.navigate(&format!("{API}/events/sale/wait?return=/tickets/a"));
    assert_eq!((standing.get("ticket"), script.token()), (None, None));
    assert_eq!(site.stats("sale")["joined"], 0);

    pass_a_second_beyond(&site, guard_from);
    site.patch("sale", json!({ "ratePerMinute": 6_000 }));
    let first = site.visitor("sale").enter();
    assert_eq!(site.stats("sale")["joined"], 1);
    assert_eq!(claims_of(&first.token().unwrap())["via"], "queue");
}

#[test]
fn a_visit_to_a_site_whose_protection_ends_as_a_sale_starts_does_not_skip_the_sales_queue() {
    let site = Site::new();
    let handover = in_seconds(&site, 3);
    let protection = json!({ "routes": ["/shop/*"], "queueing": "atPeak", "guardUntil": handover });
    site.create_event("site", brisk(protection));
    let drop = json!({ "routes": ["/shop/drop"], "priority": 1, "ratePerMinute": 0, "guardFrom": handover });
    site.create_event("drop", brisk(drop));
    let visitor = site.visitor("site");
    assert_from_origin(&visitor.navigate("/shop/drop"));
    assert!(visitor.cookie("anteroom_visit_site").is_some());

    pass_a_second_beyond(&site, handover);
    assert_waiting_page(&visitor.navigate("/shop/drop"));
    assert_from_origin(&visitor.navigate("/shop/shoes"));
}
