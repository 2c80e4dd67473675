//! A sale that stands still, with one shopper inside and a queue outside.

use serde_json::{Value, json};

use super::{eventually, still};
use crate::host::{Site, Visitor};

pub const GUARDED: &str = "/tickets/a";

pub struct Sale {
    pub site: Site,
    pub shopper: Visitor,
    pub waiters: Vec<Visitor>,
}

impl Sale {
    pub fn start(site: Site, waiting: usize, settings: Value) -> Self {
        site.create_event("sale", still(settings));
        let mut waiters = site.queue("sale", 1 + waiting);
        let shopper = waiters.remove(0);
        site.admit("sale", 1);
        eventually(&site, || shopper.poll()["status"] == "ADMITTED");
        let sale = Self { site, shopper, waiters };
        sale.assert_in_line(&sale.waiters);
        sale
    }

    /// Claims that the visitors come to stand at positions 1, 2, 3 and so on.
    #[track_caller]
    pub fn assert_in_line(&self, visitors: &[Visitor]) {
        let positions =
            || Vec::from_iter(visitors.iter().map(|one| one.poll()["position"].clone()));
        eventually(&self.site, || positions() == Vec::from_iter(1..=visitors.len()));
    }

    /// Claims that the queue is as it was, and that one more slot goes to its head alone.
    #[track_caller]
    pub fn assert_queue_intact(&self) {
        let Self { site, waiters, .. } = self;
        let admit = || site.admin("POST", "/events/sale/admit", json!({ "available": 1 }));
        eventually(site, || admit().status == 200);
        eventually(site, || waiters[0].poll()["status"] == "ADMITTED");
        self.assert_in_line(&waiters[1..]);
        assert_eq!(site.stats("sale")["admitted"], 2);
    }
}
