//! The calculated usage of a quiet month is about what the real edge and objects use, when they serve a part of one.

use anteroom::engine::base::{DAY, MINUTE, Millis, SECOND};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::host::{Place, Sent, Site};
use crate::rehearse::{figures, quantity};

const CENTRES: u32 = 10;
const ISOLATES: u32 = 20;
const SAMPLE: Millis = 10 * MINUTE;
const SAMPLES_IN_A_MONTH: u64 = 30 * DAY / SAMPLE;

struct Usage {
    object_requests: u64,
    rows_written: u64,
}

/// Serves pages at random times and places to 50 browsers, each page with two assets.
fn served(settings: &Value, pages: u64) -> Usage {
    let site = Site::on_network(CENTRES, ISOLATES);
    site.create_event("sale", settings.clone());
    site.pass(MINUTE);
    let room = site.world().home("Room", "sale");
    let rows_before = room.rows_written.get();
    site.world().calls.take();

    let mut rng = Rng::with_seed(1);
    let browsers = Vec::from_iter((0..50).map(|_| site.visitor("sale")));
    site.together((0..pages).map(|_| {
        let place = Place { centre: rng.u32(..CENTRES), isolate: rng.u32(..ISOLATES) };
        let browser = &browsers[rng.usize(..browsers.len())];
        let arrival = site.world().clock.sleep(rng.u64(..SAMPLE));
        async move {
            arrival.await;
            for request in [Sent::page("/about"), Sent::get("/a.css"), Sent::get("/b.css")] {
                assert!(browser.fetch(request.at(place)).await.is_from_origin());
            }
        }
    }));
    site.pass(10 * SECOND);
    let object_requests = site.world().calls.take().len() as u64;
    Usage { object_requests, rows_written: room.rows_written.get() - rows_before }
}

fn calculated(settings: &Value, pages: u64) -> Usage {
    let monthly = pages * SAMPLES_IN_A_MONTH;
    let options = json!({ "visitors": 1, "dataCentres": CENTRES, "monthlyPages": monthly });
    let month = &figures(&settings.to_string(), options)["quietMonth"];
    Usage {
        object_requests: quantity(month, "Object requests") / SAMPLES_IN_A_MONTH,
        rows_written: quantity(month, "Rows written") / SAMPLES_IN_A_MONTH,
    }
}

/// The calculation may be a tenth too low, or up to `most` times what was served.
fn assert_agrees(settings: Value, most: f64) {
    let mut misses = Vec::new();
    for pages in [30, 300, 6_000] {
        let (served, calculated) = (served(&settings, pages), calculated(&settings, pages));
        for (name, served, calculated) in [
            ("object requests", served.object_requests, calculated.object_requests),
            ("rows", served.rows_written, calculated.rows_written),
        ] {
            println!("{pages} pages: {served} {name} served, {calculated} calculated");
            let allowed = 0.9 * served as f64..=most * served as f64;
            if !allowed.contains(&(calculated as f64)) {
                misses.push((name, pages));
            }
        }
    }
    assert_eq!(misses, []);
}

#[test]
fn pages_that_no_event_guards_only_read_the_catalog() {
    assert_agrees(json!({ "ratePerMinute": 600, "routes": ["/tickets/*"] }), 1.1);
}

#[test]
fn pages_that_an_at_peak_event_guards_also_wake_its_room() {
    let settings = json!({
        "ratePerMinute": 6000,
        "routes": ["/*"],
        "queueing": "atPeak",
        "bypass": { "extensions": ["css"] },
    });
    // The host does not count alarms, and the calculation gives each report calls of its own, though some share one.
    assert_agrees(settings, 1.8);
}
