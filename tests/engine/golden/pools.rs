//! What a pool leaves in storage: in the Directory, in the Room of each of its events, and in the Pool itself.

use std::collections::BTreeMap;

use anteroom::engine::base::SECOND;
use anteroom::engine::directory::Directory;
use anteroom::engine::pool::Pool;
use anteroom::engine::protocol::Roll;
use anteroom::engine::room::Room;
use anteroom::engine::settings::{CatalogItem, Change};
use serde_json::json;

use super::stored_rows;
use crate::audit::{edit, make};
use crate::support::object::Object;
use crate::support::sale::Sale;
use crate::support::{START, id, plain_edit};

/// A pool with two seats, and its events `sale` and `other`.
fn directory_with_a_pool() -> Object<Directory> {
    let mut directory = Object::from_rows(BTreeMap::new(), START);
    let pool = json!({
        "title": "The tour", "routes": ["/checkout/*"], "ratePerMinute": 600, "burst": 10, "maxActive": 2,
        "stock": 50, "pacing": {}, "originAccess": { "secret": "not a real secret ".repeat(2) },
    });
    make(&mut directory, plain_edit(CatalogItem::Pool(id("tour")), Change::Put(pool))).unwrap();
    for event in ["sale", "other"] {
        let settings = json!({ "pool": "tour", "share": 2, "stock": 80 });
        make(&mut directory, edit("first", event, Change::Put(settings))).unwrap();
    }
    directory
}

fn room_of(event: &str) -> Sale {
    Sale::of(directory_with_a_pool().read(|it, _, _| it.catalog().event(event).unwrap().clone()))
}

/// Three visitors poll for a few seconds, while their Room reports to the Pool. Returns those who are in.
fn admitted(sale: &mut Sale, pool: &mut Object<Pool>) -> Vec<u32> {
    for _ in 0..5 {
        sale.poll_all(1..=3);
        sale.pass(SECOND);
        pool.now = sale.now;
        let (_, request) = sale.run(|room, _, now| room.pool_request(now)).unwrap();
        let grant = pool.run(|it, _, now| Ok(it.hear(&request, now)?)).unwrap();
        sale.run(|room, _, now| room.hear_pool(&request, Some(grant), now));
    }
    sale.poll_all(1..=3)
}

/// Two visitors of `sale` have both seats, and a third waits.
fn full_pool() -> (Sale, Object<Pool>) {
    let mut sale = room_of("sale");
    let (_, limits) = sale.room.event().pool().unwrap();
    let roll =
        Roll { version: sale.room.event().version, events: [id("sale"), id("other")].into() };
    let mut pool = Object::starting_as(Pool::new(limits, START));
    pool.run(|it, _, now| Ok(it.configure(limits, roll, now))).unwrap();
    sale.join(3);
    assert_eq!(admitted(&mut sale, &mut pool), [1, 2]);
    (sale, pool)
}

#[test]
fn a_stored_directory_with_a_pool_keeps_its_format_and_carries_on() {
    let rows = stored_rows::<Directory>("directory-with-pool", directory_with_a_pool().rows());
    let mut directory = Object::<Directory>::from_rows(rows, START);
    let event = directory.read(|it, _, _| it.catalog().event("sale").unwrap().clone());
    assert_eq!((event.settings.stock, event.own_settings().stock), (Some(50), Some(80)));
    assert_eq!(event.pool().unwrap().1.max_active, Some(2));
}

#[test]
fn a_stored_pool_keeps_its_format_and_goes_on_counting_sessions() {
    let (_, built) = full_pool();
    let mut pool = Object::from_rows(stored_rows::<Pool>("pool", built.rows()), built.now);
    let mut other = room_of("other");
    other.pass(built.now - START);
    other.join(3);
    assert!(admitted(&mut other, &mut pool).is_empty());
}

#[test]
fn a_stored_room_in_a_pool_keeps_its_format_and_carries_on() {
    let (built, mut pool) = full_pool();
    let mut sale = Sale::from_rows(stored_rows::<Room>("room-in-pool", built.rows()), built.now);
    assert_eq!(admitted(&mut sale, &mut pool), [1, 2]);
    sale.leave(1);
    assert_eq!(admitted(&mut sale, &mut pool), [2, 3]);
}
