//! A pool called `tour`, whose events share `/checkout/*`.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use super::{over, seen_by_origin};
use crate::host::{Reply, Sent, Site, Visitor};

pub const CHECKOUT: &str = "/checkout/basket";

/// A site with the pool, and with these dates in it. Each guards the folder of its own name.
pub fn tour(pool: Value, dates: &[&str]) -> Site {
    let site = Site::new();
    let usual = json!({ "title": "The tour", "ratePerMinute": 6_000, "routes": ["/checkout/*"] });
    site.admin("PUT", "/pools/tour", over(usual, pool)).ok();
    for date in dates {
        add_to_tour(&site, date, json!({ "routes": [format!("/{date}/*")] }));
    }
    site
}

pub fn add_to_tour(site: &Site, id: &str, settings: Value) -> Value {
    let usual = json!({ "pool": "tour", "poll": { "minMs": 200, "maxMs": 1_000 } });
    site.admin("PUT", &format!("/events/{id}"), over(usual, settings)).ok()
}

#[track_caller]
pub fn patch_tour(site: &Site, changes: Value) -> Value {
    let reply = site.admin("PATCH", "/pools/tour", changes);
    assert_eq!(reply.status, 200, "{reply:?}");
    reply.json()
}

pub fn tour_stats(site: &Site) -> Value {
    site.admin("GET", "/pools/tour/stats", Value::Null).ok()
}

/// Polls for a while, and returns whether the visitor has been let in.
pub fn gets_in(site: &Site, visitor: &Visitor) -> bool {
    (0..20).any(|_| {
        site.pass(SECOND / 2);
        visitor.poll()["status"] == "ADMITTED"
    })
}

/// The claims of the token that the origin got with the last request for this path.
pub fn claims_at_origin(site: &Site, path: &str) -> Value {
    let request: Sent = seen_by_origin(site, path).pop().unwrap();
    let (_, token) = request.headers.iter().find(|(name, _)| *name == "anteroom-token").unwrap();
    super::claims_of(token)
}

#[track_caller]
pub fn assert_waits_in(page: &Reply, event: &str) {
    super::assert_waiting_page(page);
    assert!(page.body.contains(&format!("data-event=\"{event}\"")), "{}", page.body);
}
