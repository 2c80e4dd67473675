//! The origin is measured, and the rate follows its health.

use anteroom::engine::base::{Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{HOP, Reply, SITE, Sent, Site, Visitor};
use crate::steps::assert_has;
use crate::steps::notifying::Notifying;
use crate::steps::receiver::Receiver;

const RATE: u64 = 6_000;
const PAGE: &str = "/tickets/page";

/// A sale whose six visitors each load a page twice a second.
struct Shop {
    site: Site,
    receiver: Receiver,
    visitors: Vec<Visitor>,
}

impl Shop {
    fn start(pacing: Value) -> Self {
        let Notifying { site, receiver } =
            Notifying::start(json!({ "ratePerMinute": RATE, "pacing": pacing }));
        let visitors = (0..6).map(|_| site.visitor("sale").enter()).collect();
        Self { site, receiver, visitors }
    }

    fn answer(&self, path: &str, status: u16, delay: Millis) {
        let answer = move |_: &Sent| (delay, Some(Reply::new(status, "")));
        self.site.world().serve_slowly(&format!("{SITE}{path}"), answer);
    }

    /// Has each visitor load the page once.
    fn load_pages(&self) {
        self.site.together(self.visitors.iter().map(|visitor| visitor.fetch(Sent::get(PAGE))));
    }

    fn browse(&self, duration: Millis) {
        let end = self.site.now() + duration;
        self.browse_until(duration, || self.site.now() >= end);
    }

    #[track_caller]
    fn browse_until(&self, limit: Millis, is_done: impl Fn() -> bool) {
        let deadline = self.site.now() + limit;
        while !is_done() {
            assert!(self.site.now() < deadline, "still not so after {limit} ms");
            let next = self.site.now() + SECOND / 2;
            self.load_pages();
            self.site.pass(next - self.site.now());
        }
    }

    fn rate(&self) -> u64 {
        self.site.stats("sale")["effectiveRatePerMinute"].as_u64().unwrap()
    }

    fn metric(&self, name: &str) -> f64 {
        let page = self.site.admin("GET", "/metrics?event=sale", Value::Null).body;
        page.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().parse().unwrap()
    }

    fn errors(&self) -> f64 {
        self.metric(r#"anteroom_origin_responses_total{event="sale",class="5xx"}"#)
    }
}

#[test]
fn an_origin_that_fails_has_the_rate_cut_and_restored_once_it_is_well() {
    let shop = Shop::start(json!({ "minRatePerMinute": 1_500 }));
    let has_heard = |kind| !shop.receiver.of(kind).is_empty();
    shop.browse(4 * SECOND);
    shop.answer(PAGE, 503, HOP);
    shop.browse_until(30 * SECOND, || shop.rate() <= RATE / 2);
    shop.browse_until(30 * SECOND, || has_heard("event.slowed"));
    let slowed = shop.receiver.until("event.slowed");
    assert_has(&slowed.data, json!({ "effectiveRatePerMinute": 1_500, "ratePerMinute": RATE }));
    shop.browse(7 * SECOND);

    shop.answer(PAGE, 200, HOP);
    shop.browse_until(90 * SECOND, || has_heard("event.recovered"));
    assert_eq!(shop.rate(), RATE);
    assert_eq!(shop.receiver.kinds(), ["event.slowed", "event.recovered"]);
}

#[test]
fn one_visitor_who_hammers_a_failing_url_changes_nothing() {
    let shop = Shop::start(json!({ "slowMs": 20_000 }));
    shop.answer("/tickets/broken", 500, HOP);
    for hit in 0..300 {
        if hit % 20 == 0 {
            shop.load_pages();
        }
        shop.visitors[0].send(Sent::get("/tickets/broken"));
        shop.site.pass(25 - HOP);
    }
    shop.browse_until(30 * SECOND, || shop.errors() == 300.0);
    assert_eq!(shop.rate(), RATE);
    assert!(shop.receiver.all().is_empty());
}

#[test]
fn without_pacing_the_origin_shows_in_metrics_and_history_and_the_rate_stands() {
    let shop = Shop::start(Value::Null);
    shop.answer(PAGE, 503, 120);
    shop.browse_until(30 * SECOND, || shop.errors() > 30.0);
    assert!(shop.metric(r#"anteroom_origin_latency_seconds_sum{event="sale"}"#) > 3.0);
    let history = shop.site.admin("GET", "/events/sale/history", Value::Null).ok();
    let shows_trouble =
        |minute: &Value| minute["originErrors"].as_u64() > Some(0) && minute["originMeanMs"] == 120;
    assert!(history["minutes"].as_array().unwrap().iter().any(shows_trouble), "{history}");
    assert_eq!(shop.rate(), RATE);
}
