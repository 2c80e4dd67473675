//! Copies of the catalog keep up with the Directory by its changes alone.

use std::rc::Rc;

use anteroom::engine::base::{DAY, HOUR, Instant, MINUTE, MemoryTable, SECOND};
use anteroom::engine::protocol::CatalogReply;
use anteroom::engine::relay::{CatalogLink, Need, Tier};
use anteroom::engine::settings::routes::Target;
use anteroom::engine::settings::{Catalog, CatalogChanges, Change};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{START, changed};

fn put(catalog: &Catalog, event: u32, route: u32) -> Rc<Catalog> {
    let settings = json!({ "ratePerMinute": 1, "routes": [format!("/{event}/{route}")] });
    Rc::new(changed(catalog, &format!("show-{event}"), Change::Put(settings)).unwrap())
}

fn season(events: u32) -> Rc<Catalog> {
    (0..events).fold(Rc::default(), |catalog, event| put(&catalog, event, 0))
}

/// Has `link` read `source` over the wire. Returns whether it was sent the whole catalog.
fn read(link: &mut CatalogLink, source: &Rc<Catalog>) -> bool {
    let (known, sent) = (link.version(), |known| json!(CatalogReply::of(source, known, 0)));
    let reply: CatalogReply = serde_json::from_value(sent(known)).unwrap();
    let is_whole = reply.catalog.is_some();
    link.land(known, Some(reply), START, START);
    is_whole
}

fn copy_of(catalog: &Rc<Catalog>) -> CatalogLink {
    let mut link = CatalogLink::new(Tier::Edge);
    read(&mut link, catalog);
    link
}

/// What it lists, and which event guards each path.
fn contents(catalog: &Catalog) -> (String, Vec<usize>) {
    let guards = |(event, route)| {
        catalog.covering(&Target::new("shop.test", &format!("/{event}/{route}")).unwrap()).len()
    };
    let paths = (0..4).flat_map(|event| [(event, 0), (event, 1)]);
    (json!(Vec::from_iter(catalog.events())).to_string(), paths.map(guards).collect())
}

proptest! {
    #[test]
    fn an_edge_that_reads_relays_in_any_order_holds_what_the_directory_once_did(
        steps in prop::collection::vec((0..5_u32, 0..4_u32, 0..2_usize), 0..60),
    ) {
        let mut directory = season(1);
        let (mut edge, mut relays) = (copy_of(&directory), [(); 2].map(|()| copy_of(&directory)));
        let mut history = vec![contents(&directory)];
        for (step, event, choice) in steps {
            match step {
                0 => directory = put(&directory, event, choice as u32),
                1 => directory = changed(&directory, &format!("show-{event}"), Change::Delete).map_or(directory, Rc::new),
                2 => prop_assert!(!read(&mut relays[choice], &directory)),
                _ => prop_assert!(!read(&mut edge, relays[choice].last().unwrap())),
            }
            history.push(contents(&directory));
            prop_assert!(history.contains(&contents(edge.last().unwrap())));
        }
        read(&mut edge, &directory);
        prop_assert_eq!(contents(edge.last().unwrap()), contents(&directory));
    }
}

#[test]
fn a_copy_that_has_missed_too_much_gets_the_whole() {
    let (early, late) = (season(1), season(100));
    assert!(read(&mut copy_of(&early), &late));
    assert!(!read(&mut copy_of(&season(50)), &late));
}

#[test]
fn a_directory_whose_storage_was_restored_sends_the_whole() {
    let (backup, mut edge) = (season(1), copy_of(&season(2)));
    let restored = Catalog::new(season(2).version, backup.events().cloned(), []);
    let directory = put(&restored, 2, 0);
    assert!(read(&mut edge, &directory));
    assert!(edge.last().unwrap().event("show-1").is_err());
}

#[test]
fn reading_changes_that_an_isolate_has_already_makes_no_second_copy() {
    let before = season(1);
    let catalog = put(&before, 1, 0);
    let text = json!(catalog.changes_since(before.version).unwrap()).to_string();
    let holders = || Rc::strong_count(catalog.event("show-1").unwrap());
    let holders_before = holders();

    let _changes: CatalogChanges = serde_json::from_str(&text).unwrap();
    assert_eq!(holders(), holders_before + 1);
}

#[test]
fn a_note_holds_what_keeps_changing_and_sheds_what_has_gone_quiet() {
    let mut directory = season(100);
    let mut link = copy_of(&directory);
    let (mut shared, mut wholes) = (link.share(None, START).unwrap().0, 0);
    for second in 1..=100 {
        Rc::make_mut(&mut directory).version.0 += SECOND;
        directory = put(&put(&directory, 0, second), second - 1, 1);
        read(&mut link, &directory);

        let (next, whole) = link.share(Some(&shared), START).unwrap();
        assert!(next.changes.since <= shared.changes.version, "a busy isolate must read the whole");
        assert!(json!(next).to_string().len() < json!(directory).to_string().len() / 5);
        (shared, wholes) = (next, wholes + u32::from(whole.is_some()));
    }
    assert!((1..10).contains(&wholes), "{wholes}");
}

#[test]
fn no_request_waits_for_a_directory_that_the_relays_cannot_reach() {
    let (directory, later) = (season(1), START + 2 * MINUTE);
    let mut link = copy_of(&directory);
    let will_do = |link: &CatalogLink, now: Instant| link.catalog.will_do(Need::Usable, now, now);
    assert!(!will_do(&link, later));

    link.land(
        link.version(),
        Some(CatalogReply::of(&directory, link.version(), 2 * MINUTE)),
        later,
        later,
    );
    assert!(will_do(&link, later + 2 * SECOND));
}

#[test]
fn an_idle_data_centres_copy_counts_only_once_a_relay_has_answered() {
    let (mut edge, now) = (copy_of(&season(1)), START + 20 * DAY);
    edge.land(edge.version(), None, now, now + 2 * SECOND);
    assert!(edge.trusted(now + 2 * SECOND).is_err());

    // The relay has just started, and the Directory is down.
    let (table, mut relay) = (MemoryTable::default(), CatalogLink::new(Tier::Relay));
    copy_of(&season(2)).store_spare(season(2).version, &table).unwrap();
    relay.take_spare(&table).unwrap();
    edge.land(edge.version(), relay.answer(edge.version(), now).ok(), now, now);
    assert_eq!(contents(edge.trusted(now).unwrap()), contents(&season(2)));
    assert!(!edge.is_confirmed(now));
}

#[test]
fn a_busy_data_centre_keeps_its_copy_for_as_long_as_an_outage_lasts() {
    let (mut edge, mut now) = (copy_of(&season(1)), START);
    while now < START + HOUR {
        now = now + 2 * SECOND;
        edge.land(edge.version(), None, now, now);
        assert!(edge.trusted(now).is_ok());
    }
    assert!(edge.trusted(now + HOUR).is_err());
}

#[test]
fn a_relays_spare_copy_follows_each_change() {
    let (table, mut directory) = (MemoryTable::default(), season(4));
    let mut relay = copy_of(&directory);
    for step in 0..8 {
        directory = match step {
            2 => Rc::new(changed(&directory, "show-0", Change::Delete).unwrap()),
            // More changes than the log holds.
            5 => (10..80).fold(directory, |catalog, event| put(&catalog, event, 0)),
            _ => put(&directory, 1, step % 2),
        };
        assert!(relay.store_spare(directory.version, &table).is_err());
        read(&mut relay, &directory);
        relay.store_spare(directory.version, &table).unwrap();
        assert_eq!(contents(&Catalog::restore(&table).unwrap().unwrap()), contents(&directory));
    }
}
