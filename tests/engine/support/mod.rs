//! What the tests share: events, keys, generated input, and a Room on a clock that jumps.

pub mod arbitrary;
pub mod keys;
pub mod league;
pub mod object;
pub mod ops;
pub mod sale;
pub mod webhooks;

use std::rc::Rc;

use anteroom::engine::base::{EventId, Instant, Problem, Seed};
use anteroom::engine::protocol::Edit;
use anteroom::engine::settings::{Catalog, CatalogItem, Change};
use serde_json::{Value, json};

/// 2027-03-01T09:00:00Z.
pub const START: Instant = Instant(1_803_891_600_000);

pub fn id(text: &str) -> EventId {
    text.parse().unwrap()
}

pub fn changed(catalog: &Catalog, event: &str, change: Change) -> Result<Catalog, Problem> {
    let (event, version) = (id(event), catalog.next_version(START));
    let planned = catalog.plan(&event, change, None, version, Seed([version.0 as u8; 32]))?;
    let mut catalog = catalog.clone();
    catalog.set_event(&event, planned.map(Rc::new), version);
    Ok(catalog)
}

/// A Directory with two boards and the one event `sale`, whose rate is 0 unless the settings say otherwise.
pub fn catalog_with(mut settings: Value) -> Catalog {
    settings.as_object_mut().unwrap().entry("ratePerMinute").or_insert(0.into());
    changed(&with_boards(Catalog::default()), "sale", Change::Put(settings)).unwrap()
}

/// Adds the boards `club` and `other`, and keeps the version.
pub fn with_boards(mut catalog: Catalog) -> Catalog {
    for board in ["club", "other"].map(id) {
        let listing = catalog.plan_board(&board, Change::Put(json!({})), catalog.version);
        catalog.set_board(&board, listing.unwrap().map(Rc::new), catalog.version);
    }
    catalog
}

/// A change by an operator with no limits, on no terms.
pub fn plain_edit(item: CatalogItem, change: Change) -> Edit {
    let (own_events, own_routes, precondition, expected, is_dry_run) = Default::default();
    Edit {
        item,
        change,
        actor: "operator".into(),
        own_events,
        own_routes,
        precondition,
        expected,
        is_dry_run,
    }
}
