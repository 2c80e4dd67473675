//! What the Directory and a Room leave in storage for the next deploy.

use anteroom::engine::base::{MINUTE, Number, SECOND, Version};
use anteroom::engine::directory::Directory;
use anteroom::engine::protocol::{AdmitRequest, Expiry, Operation, Outcome, VisitId};
use anteroom::engine::room::Room;
use anteroom::engine::settings::{CatalogItem, Event};
use serde_json::json;

use super::{assert_stable, stored_rows};
use crate::support::object::Object;
use crate::support::ops;
use crate::support::sale::Sale;
use crate::support::{START, catalog_with, id};

fn keyed_request() -> Operation {
    Operation::Admit { request: AdmitRequest::Count(1), idempotency_key: Some("key".into()) }
}

/// | Visitor | Has |
/// |---|---|
/// | 1 | Used up a session |
/// | 2 | Missed a turn |
/// | 3 | Been passed over |
/// | 4 | A session |
/// | 5 | Left early |
/// | 6 | A slot |
/// | 7 | Checked in |
/// | 8 to 100 | Only joined, the last with an invite |
pub fn sale_with_every_kind_of_row() -> Sale {
    let settings = json!({ "sessionSeconds": 2, "turnSeconds": 10, "poll": { "maxMs": 2_000 } });
    let mut sale = Sale::new(settings);
    sale.join(99);
    sale.join_as("member-7");
    sale.admit(AdmitRequest::Count(3));
    assert_eq!(sale.poll_all([1]), [1]);
    sale.admit(AdmitRequest::Available { count: 0, ttl: None });
    sale.patch(json!({ "sessionSeconds": 300 }));
    sale.poll(2);
    sale.admit(AdmitRequest::Count(2));
    assert_eq!(sale.play([4, 5, 6, 7], MINUTE), [4, 5]);
    sale.leave(5);
    sale.operate(keyed_request()).unwrap();
    sale
}

#[test]
fn a_stored_event_keeps_its_format() {
    let catalog = catalog_with(json!({
        "title": "Spring sale", "message": "Thank you for waiting.", "state": "paused",
        "routes": ["shop.example.com/tickets/*"],
        "bypass": { "routes": ["/tickets/img/*"], "cidrs": ["192.0.2.0/24"], "verifiedBots": true },
        "ratePerMinute": 600, "burst": 10, "maxActive": 500, "tokenSeconds": 60,
        "opensAt": "2027-03-01T10:00:00+01:00", "order": "draw", "stock": 5,
        "invites": { "secret": "not a real secret ".repeat(2), "loginUrl": "/login" },
    }));
    assert_stable::<Event>("event", json!(catalog.event("sale").unwrap()));
}

#[test]
fn a_stored_event_with_every_section_keeps_its_format() {
    let secret = "not a real secret ".repeat(2);
    let catalog = catalog_with(json!({
        "allowedOrigins": ["https://www.example.com", "https://*.example.org:8443"],
        "cookie": { "domain": "example.com", "sameSite": "none" },
        "trustedProxy": { "secret": secret, "ipHeader": "X-Real-IP", "hostHeader": "X-Host" },
        "originAccess": { "secret": secret },
        "page": {
            "lang": "de", "logoUrl": "/logo.svg", "color": "#087", "template": "{{ title }}",
            "strings": { "hint": "Always", "stock": { "ko": "재고" } },
        },
        "preQueueAt": "2027-03-01T09:30:00Z", "drawAt": "2027-03-01T09:50:00Z",
        "opensAt": "2027-03-01T10:00:00Z", "closesAt": "2027-03-01T18:00:00Z",
        "order": "ranked", "board": "club", "ties": "draw", "onSoldOut": "pause",
        "invites": { "secret": secret, "required": true, "maxSessions": 2 },
        "turnstile": { "siteKey": "key", "secret": secret, "hostnames": ["www.example.com"] },
        "joinsPerMinutePerIp": 5,
        "webhook": { "url": "https://example.com/hook", "secret": format!("whsec_{}", "fake".repeat(8)) },
    }));
    assert_stable::<Event>("full-event", json!(catalog.event("sale").unwrap()));
}

#[test]
fn a_stored_room_keeps_its_format_and_carries_on() {
    let built = sale_with_every_kind_of_row();
    assert_carries_on(Sale::from_rows(
        stored_rows::<Room>("room", built.rows()),
        built.now + SECOND,
    ));
}

#[test]
fn a_stored_room_with_its_orders_rhythm_and_its_report_keep_their_format() {
    let built = sale_with_every_kind_of_row();
    assert_carries_on(Sale::from_rows(
        stored_rows::<Room>("room-2", built.rows()),
        built.now + SECOND,
    ));
}

fn assert_carries_on(mut sale: Sale) {
    let stats = sale.operate(keyed_request()).unwrap().stats;
    assert_eq!((stats.joined, stats.active, stats.offered, stats.available), (100, 1, 1, 1));
    for visitor in [1, 5] {
        assert_eq!(sale.poll(visitor), Outcome::Expired(Expiry::SessionEnded));
    }
    assert_eq!(sale.poll_all([2, 3, 4, 6, 8]), [4, 6]);

    sale.admit(AdmitRequest::Count(3));
    assert_eq!(sale.poll_all([2, 3, 8]), [2, 3], "the third slot is kept for visitor 7");
    assert_eq!(sale.poll_all([7]), [7]);
    assert_eq!(sale.join_as("member-7"), sale.returned(100));
    assert_eq!(sale.send([ops::join()]).outcomes[0].number(), Some(Number(101)));
}

#[test]
fn a_stored_directory_keeps_its_format_and_carries_on() {
    let rows = stored_rows::<Directory>(
        "directory-rows",
        crate::directory::directory_with_every_kind_of_row(),
    );
    let mut directory = Object::<Directory>::from_rows(rows, START + MINUTE);
    let unconfirmed = directory.run(|it, _, now| Ok(it.wake(now))).unwrap();
    assert_eq!(unconfirmed, [CatalogItem::Event(id("sale"))]);
    let catalog = directory.read(|it, _, _| it.catalog().clone());
    assert_eq!((catalog.version, catalog.boards().count()), (Version((START + MINUTE).0), 1));
    assert_eq!(catalog.event("sale").unwrap().settings.stock, Some(5));
}

#[test]
fn a_stored_room_at_a_peak_and_slowed_keeps_its_format_and_carries_on() {
    let header = json!({ "name": "X-Monitor", "secret": "not a real secret ".repeat(2) });
    let mut built = Sale::new(json!({
        "routes": ["/tour/*/buy?id=7"], "bypass": { "extensions": ["css"], "header": header }, "priority": 2,
        "guardFrom": "2027-03-01T08:00:00Z", "guardUntil": "2027-03-02T08:00:00Z",
        "ratePerMinute": 60, "queueing": "atPeak", "pacing": { "minRatePerMinute": 30 },
    }));
    let visits = (0..50).map(
        |browser| json!([VisitId::new(browser, 1), { "started": { "until": START + MINUTE } }]),
    );
    let gate = json!({
        "sample": { "served": {}, "unanswered": {}, "visitors": { "1": [1, 1, 0], "2": [1, 1, 0], "3": [1, 1, 0] } },
        "walkIns": Vec::from_iter(visits),
    });
    built.handle(
        &serde_json::from_value(json!({ "ops": [], "outage": 0, "telemetry": { "gate": gate } }))
            .unwrap(),
    );

    let stats =
        Sale::from_rows(stored_rows::<Room>("room-3", built.rows()), built.now + SECOND).stats();
    assert_eq!(
        (stats.at_peak, stats.browsing, stats.effective_rate_per_minute),
        (Some(true), Some(50), Some(30))
    );
}
