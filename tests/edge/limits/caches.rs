//! Data centres whose caches are slow or absent.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::{CacheKind, Sent, Site};
use crate::steps::{UNTIL_IDLE, assert_from_origin, assert_kept_out, at, still};

const POOR: [CacheKind; 4] = [
    CacheKind::Lags(SECOND),
    CacheKind::Lags(2 * SECOND),
    CacheKind::Takes(2 * SECOND),
    CacheKind::Absent,
];

#[test]
fn polls_are_answered_within_their_grace_and_a_change_is_seen_whatever_the_cache_does() {
    for kind in POOR {
        let site = Site::on_network(1, 5);
        site.world().cache_kind.set(kind);
        site.create_event("sale", still(json!({ "state": "paused" })));
        let waiter = site.queue("sale", 1).remove(0);
        for round in 0..60 {
            let began = site.now();
            assert_eq!(waiter.poll()["status"], "QUEUED");
            assert!(site.now() - began < 3 * SECOND / 2, "{kind:?}: {}", site.now() - began);
            site.pass(if round % 10 == 0 { UNTIL_IDLE } else { 100 });
        }

        let browse = |isolate| site.send(Sent::get("/tickets/a").at(at(0, isolate)));
        assert_kept_out(&browse(0));
        site.patch("sale", json!({ "state": "off" }));
        let changed_at = site.now();
        while site.now() < changed_at + 3 * SECOND {
            (0..5).for_each(|isolate| drop(site.start(Sent::get("/about").at(at(0, isolate)))));
            site.pass(100);
        }
        (0..5).for_each(|isolate| assert_from_origin(&browse(isolate)));
    }
}

#[test]
fn with_no_cache_an_isolate_does_not_write_the_whole_catalog_every_second() {
    let site = Site::with_sale(json!({}));
    site.world().cache_kind.set(CacheKind::Absent);
    site.world().caches.take();
    site.world().cache_writes.take();
    for _ in 0..50 {
        assert_from_origin(&site.send(Sent::get("/about")));
        site.pass(SECOND);
    }
    let writes = site.world().cache_writes.take();
    assert!(writes.len() >= 50 && writes.iter().filter(|url| url.ends_with("whole")).count() <= 1);
}

#[test]
fn with_no_cache_the_relays_have_thousands_of_isolates_read_the_catalog_less_often() {
    const ISOLATES: u32 = 5_000;
    let site = Site::on_network(1, ISOLATES);
    site.world().cache_kind.set(CacheKind::Absent);
    let reads_in_a_second = || {
        site.world().calls.take();
        for tenth in 0..10 {
            for isolate in (tenth..ISOLATES).step_by(10) {
                site.start(Sent::get("/about").at(at(0, isolate)));
            }
            site.pass(101);
        }
        site.world().calls.take().iter().filter(|call| call.class == "Relay").count()
    };
    let reads = [(); 7].map(|()| reads_in_a_second());
    assert!(reads[0] > 4_000 && reads[3..].iter().sum::<usize>() / 4 < 3_000, "{reads:?}");
}
