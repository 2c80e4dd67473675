//! What has changed in the catalog lately, so that a copy can catch up without fetching all of it.

use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

use super::item::CatalogItem;
use super::one_copy::{Part, Shared};
use crate::engine::base::{EventId, Version};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::pool::PoolListing;
use crate::engine::settings::team::Team;

/// A copy that has missed changes to more items than this fetches the whole catalog.
const MAX_LOGGED: usize = 64;

/// Brings a catalog to `version` from `since`, or from any version between.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CatalogChanges {
    pub since: Version,
    pub version: Version,
    #[serde(deserialize_with = "read_changed")]
    pub(super) events: Changed<Event>,
    #[serde(deserialize_with = "read_changed")]
    pub(super) boards: Changed<BoardListing>,
    #[serde(default, deserialize_with = "read_changed", skip_serializing_if = "Vec::is_empty")]
    pub(super) pools: Changed<PoolListing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) team: Option<Rc<Team>>,
}

/// Each id, the version at which it last changed, and what it is now. `None` is a deletion.
pub(super) type Changed<T> = Vec<(EventId, Version, Option<Rc<T>>)>;

/// Reads changes without copying what the isolate has already. A note is read every second, and after a burst of
/// edits its changes can be the whole catalog.
fn read_changed<'de, T: Part + Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Changed<T>, D::Error> {
    let changed: Vec<(_, _, Option<Shared<T>>)> = Vec::deserialize(from)?;
    Ok(changed.into_iter().map(|(id, at, part)| (id, at, part.map(|Shared(part)| part))).collect())
}

impl CatalogChanges {
    pub fn none(version: Version) -> Self {
        let (events, boards, pools, team) = Default::default();
        Self { since: version, version, events, boards, pools, team }
    }
}

/// When each of the latest items changed. It travels with the whole catalog, so that a relay that has
/// just started can answer with changes too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChangeLog {
    /// It has every change after this version.
    since: Option<Version>,
    items: Vec<(CatalogItem, Version)>,
}

impl ChangeLog {
    pub fn begin(&mut self, since: Version) {
        self.since.get_or_insert(since);
    }

    /// Logs a change. A log that has not begun covers only what follows this change, because a Directory that was
    /// restored from storage cannot know what readers with an earlier version have been told.
    pub fn add(&mut self, item: CatalogItem, version: Version) {
        self.begin(version);
        self.items.retain(|(other, _)| *other != item);
        self.items.push((item, version));
        if self.items.len() > MAX_LOGGED {
            self.since = self.since.max(self.items.iter().map(|(_, at)| *at).min());
            self.items.retain(|(_, at)| Some(*at) > self.since);
        }
    }

    pub fn reaches_back_to(&self, version: Version) -> bool {
        self.since.is_some_and(|since| since <= version)
    }

    pub fn after(&self, version: Version) -> impl Iterator<Item = (&CatalogItem, Version)> {
        self.items.iter().map(|(item, at)| (item, *at)).filter(move |(_, at)| *at > version)
    }
}
