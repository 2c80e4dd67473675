//! The origin is measured, and the rate follows its health.

use std::cell::RefCell;

use anteroom::engine::base::{MINUTE, Millis, SECOND};
use futures_util::future::{join, join_all};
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

    /// Has each visitor send `request` again and again, a moment after each answer. Returns the lowest rate meanwhile.
    fn lowest_rate_while_sending(&self, request: &Sent, duration: Millis) -> u64 {
        let (site, end) = (&self.site, self.site.now() + duration);
        let send = async |visitor: &Visitor| {
            while site.now() < end {
                visitor.fetch(request.clone()).await;
                site.world().clock.sleep(SECOND / 2).await;
            }
        };
        let watch = async {
            let mut lowest = RATE;
            while site.now() < end {
                let stats = site.fetch(Sent::admin("GET", "/events/sale/stats")).await.ok();
                lowest = lowest.min(stats["effectiveRatePerMinute"].as_u64().unwrap());
                site.world().clock.sleep(SECOND).await;
            }
            lowest
        };
        site.run(join(join_all(self.visitors.iter().map(send)), watch)).1
    }

    /// Has each visitor send a request to which no answer comes for `duration`, and then send nothing more.
    fn hang(&self, request: &Sent, duration: Millis) {
        self.answer(PAGE, 200, duration);
        for visitor in &self.visitors {
            self.site.start(visitor.prepare(request.clone()));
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

#[test]
fn slow_uploads_change_nothing_even_where_uploads_have_been_quick() {
    let sized = Sent::post(PAGE).body("image/png", vec![0; 100_000]);
    let as_form = sized.clone().with("accept", "text/html").with("sec-fetch-mode", "navigate");
    let streamed = Sent::post(PAGE).with("transfer-encoding", "chunked");
    for upload in [sized, as_form, streamed] {
        let shop = Shop::start(json!({}));
        shop.lowest_rate_while_sending(&upload, 10 * SECOND);
        shop.answer(PAGE, 200, 3_500);
        assert_eq!(shop.lowest_rate_while_sending(&upload, MINUTE), RATE);
    }
}

#[test]
fn long_polls_change_nothing_though_many_are_answered_at_once() {
    for poll in [Sent::get("/tickets/news"), Sent::post("/tickets/news").json(json!({}))] {
        let shop = Shop::start(json!({}));
        shop.browse(10 * SECOND);
        // Each client's first polls are a handshake, and after that there is news half of the time.
        let (began, rng) = (shop.site.now(), RefCell::new(fastrand::Rng::with_seed(1)));
        let clock = shop.site.world().clock.clone();
        shop.site.world().serve_slowly(&format!("{SITE}/tickets/news"), move |_| {
            let has_news = clock.now() - began < 3 * SECOND / 2 || rng.borrow_mut().bool();
            (if has_news { HOP } else { 25 * SECOND }, Some(Reply::new(200, "")))
        });
        assert_eq!(shop.lowest_rate_while_sending(&poll, 5 * MINUTE), RATE);
    }
}

#[test]
fn requests_that_ask_to_be_held_change_nothing() {
    let marks = [("upgrade", "websocket"), ("accept", "text/event-stream"), ("prefer", "wait=30")];
    for (name, value) in marks {
        let shop = Shop::start(json!({}));
        shop.browse(10 * SECOND);
        shop.answer(PAGE, 200, 25 * SECOND);
        let held = Sent::get(PAGE).with(name, value);
        assert_eq!(shop.lowest_rate_while_sending(&held, MINUTE), RATE, "{name}");
    }
}

#[test]
fn uploads_that_fail_are_trouble() {
    let shop = Shop::start(json!({}));
    shop.answer(PAGE, 503, 5 * SECOND);
    let upload = Sent::post(PAGE).body("image/png", vec![0; 100_000]);
    assert!(shop.lowest_rate_while_sending(&upload, MINUTE) < RATE / 8);
}

#[test]
fn slow_pages_are_trouble_and_so_are_slow_calls_to_a_route_that_was_quick() {
    let small_form = Sent::post(PAGE).json(json!({ "seat": 1 }));
    for (request, well_for) in [(Sent::page(PAGE), 0), (Sent::get(PAGE), 10), (small_form, 10)] {
        let shop = Shop::start(json!({}));
        assert_eq!(shop.lowest_rate_while_sending(&request, well_for * SECOND), RATE);
        shop.answer(PAGE, 200, 3 * SECOND);
        assert_eq!(shop.lowest_rate_while_sending(&request, MINUTE), RATE / 100);
    }
}

#[test]
fn one_slow_page_in_seven_changes_nothing() {
    let mut shop = Shop::start(json!({}));
    shop.visitors.extend((0..24).map(|_| shop.site.visitor("sale").enter()));
    let rng = RefCell::new(fastrand::Rng::with_seed(1));
    shop.site.world().serve_slowly(&format!("{SITE}{PAGE}"), move |_| {
        let is_slow = rng.borrow_mut().u8(..7) == 0;
        (if is_slow { 5 * SECOND } else { HOP }, Some(Reply::new(200, "")))
    });
    assert_eq!(shop.lowest_rate_while_sending(&Sent::page(PAGE), 3 * MINUTE), RATE);
}

#[test]
fn an_origin_that_answers_nothing_keeps_the_rate_low_until_it_answers() {
    for request in [Sent::page(PAGE), Sent::get(PAGE)] {
        let shop = Shop::start(json!({}));
        shop.browse(10 * SECOND);
        shop.hang(&request, 4 * MINUTE);
        for _ in 0..7 {
            shop.site.pass(30 * SECOND);
            assert_eq!(shop.rate(), RATE / 100);
            shop.site.world().restart("Room");
        }
        shop.site.pass(2 * MINUTE);
        assert_eq!(shop.rate(), RATE);
    }
}

#[test]
fn calls_that_pile_up_unanswered_are_trouble_on_a_route_that_is_not_known() {
    let shop = Shop::start(json!({}));
    for _ in 0..12 {
        shop.hang(&Sent::get(PAGE), 4 * MINUTE);
        shop.site.pass(SECOND / 2);
    }
    shop.site.pass(MINUTE);
    assert_eq!(shop.rate(), RATE / 100);
}

#[test]
fn a_site_that_everyone_has_given_up_on_recovers_in_the_end() {
    let shop = Shop::start(json!({}));
    shop.hang(&Sent::page(PAGE), 60 * MINUTE);
    shop.site.pass(MINUTE);
    assert_eq!(shop.rate(), RATE / 100);
    shop.site.pass(6 * MINUTE);
    assert_eq!(shop.rate(), RATE);
}
