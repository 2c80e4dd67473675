//! Which session `keepalive.js` keeps going, when a browser has several tokens.

use anteroom::engine::base::SECOND;
use anteroom::engine::base::urls::encode;
use serde_json::json;

use crate::host::{API, SITE, Sent, Site};
use crate::steps::brisk;

#[test]
fn a_sales_dead_token_does_not_keep_the_sites_session_from_being_renewed() {
    for (page, is_released) in [("/basket", true), ("/basket", false), ("/tickets/a", true)] {
        let site = Site::new();
        let whole_site = json!({ "routes": ["/*"], "queueing": "atPeak", "sessionSeconds": 20 });
        site.create_event("site", brisk(whole_site));
        let life = if is_released { 600 } else { 2 };
        site.create_event("sale", brisk(json!({ "priority": 1, "sessionSeconds": life })));
        let shopper = site.visitor("site").enter().turn_to("sale").enter();
        if is_released {
            site.run(shopper.clone().leave());
        }

        let keepalive = format!("{API}/keepalive?page={}", encode(&format!("{SITE}{page}")));
        for _ in 0..12 {
            site.pass(5 * SECOND);
            assert_eq!(shopper.send(Sent::post(&keepalive)).status, 200);
        }
        assert_eq!(shopper.turn_to("site").call("GET", "session").status, 200, "on {page}");
    }
}
