//! What the tests share: events, keys, generated input, and a Room on a clock that jumps.

pub mod arbitrary;
pub mod keys;
pub mod league;
pub mod sale;
pub mod webhooks;

use std::rc::Rc;

use anteroom::engine::directory::{Change, Directory};
use anteroom::engine::draw::Seed;
use anteroom::engine::ids::EventId;
use anteroom::engine::problem::Problem;
use anteroom::engine::time::Instant;
use serde_json::{Value, json};

/// 2027-03-01T09:00:00Z.
pub const START: Instant = Instant(1_803_891_600_000);

pub fn id(text: &str) -> EventId {
    text.parse().unwrap()
}

pub fn changed(directory: &Directory, event: &str, change: Change) -> Result<Directory, Problem> {
    let (event, version) = (id(event), directory.next_version(START));
    let planned = directory.plan(&event, change, version, Seed([version.0 as u8; 32]))?;
    Ok(directory.with(&event, planned.map(Rc::new), version))
}

/// A Directory with two boards and the one event `sale`, whose rate is 0 unless the settings say otherwise.
pub fn directory_with(mut settings: Value) -> Directory {
    settings.as_object_mut().unwrap().entry("ratePerMinute").or_insert(0.into());
    changed(&with_boards(Directory::default()), "sale", Change::Put(settings)).unwrap()
}

/// Adds the boards `club` and `other`, and keeps the version.
pub fn with_boards(directory: Directory) -> Directory {
    ["club", "other"].map(id).iter().fold(directory, |directory, board| {
        let listing = directory.plan_board(board, Change::Put(json!({})), directory.version);
        directory.with_board(board, listing.unwrap().map(Rc::new), directory.version)
    })
}
