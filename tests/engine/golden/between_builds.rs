//! What one build reads of another's during a deploy: the notes in a data centre's cache, and the catalog.
//!
//! A note in another format needs another `FORMAT` in `upstream/sharing.rs`.

use anteroom::edge::upstream::{ToDirectory, ToRelay};
use anteroom::engine::base::{Code, Instant, MINUTE, Problem, Timestamp, Version};
use anteroom::engine::protocol::{CatalogReply, Snapshot};
use anteroom::engine::relay::{Note, SharedCatalog};
use serde_json::json;

use super::assert_stable;
use super::stored::sale_with_every_kind_of_row;
use crate::support::sale::Sale;
use crate::support::{START, catalog_with};

#[test]
fn a_snapshot_keeps_its_format() {
    let snapshot = sale_with_every_kind_of_row().send([]).snapshot;
    assert_stable::<Snapshot>("cache-3/snapshot", json!(snapshot));
}

#[test]
fn a_snapshot_of_a_draw_keeps_its_format() {
    let [draw, opening] = [1, 2].map(|minutes| Timestamp(START + minutes * MINUTE));
    let mut sale = Sale::new(json!({ "order": "draw", "drawAt": draw, "opensAt": opening }));
    sale.join(3);
    sale.pass(MINUTE);
    let shared = json!([sale.send([]).snapshot, sale.now]);
    assert_stable::<(Snapshot, Instant)>("cache-3/shared-snapshot", shared);
}

#[test]
fn a_data_centres_note_keeps_its_format() {
    let changes = json!({ "since": 7, "version": 8, "events": [["sale", 8, null]], "boards": [] });
    let outage = json!({ "firstSent": 500, "lastSent": 1_000, "lastFailed": 3_000 });
    let note = json!({
        "copy": [{ "whole": 7, "changes": changes }, 900], "askedAt": 1_000,
        "outage": outage, "claim": { "by": 5, "at": 4_000 },
    });
    assert_stable::<Note<SharedCatalog>>("cache-3/note", note);
}

#[test]
fn a_read_of_the_catalog_keeps_its_format() {
    assert_stable::<ToRelay>("catalog-read/to-relay", json!({ "directory": { "known": 8 } }));
    assert_stable::<Vec<ToDirectory>>(
        "catalog-read/to-directory",
        json!([{ "read": { "known": 8 } }]),
    );

    let catalog = catalog_with(json!({}));
    assert_stable::<CatalogReply>("catalog-read/whole", json!({ "directory": catalog, "age": 40 }));
    let changes = json!({ "changes": catalog.changes_since(Version(0)), "age": 0 });
    let replies = json!([{ "Ok": changes }, { "Err": Code::Overloaded.because("too busy") }]);
    assert_stable::<Vec<Result<CatalogReply, Problem>>>("catalog-read/changes", replies);
}
