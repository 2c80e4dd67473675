//! Looking things up in the catalog, and changing it in place.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bulk::Bulk;
use super::changes::{CatalogChanges, ChangeLog};
use super::item::CatalogItem;
use super::one_copy::{one_copy, read_each, read_one};
use super::route_index::{Cover, RouteIndex};
use crate::engine::base::{
    BoardId, EventId, Generation, Instant, PoolId, Problem, SecretDigest, Version,
};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::site::TrustedProxy;
use crate::engine::settings::pool::PoolListing;
use crate::engine::settings::routes::Target;
use crate::engine::settings::team::Team;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub version: Version,
    #[serde(deserialize_with = "read_each")]
    pub(super) events: BTreeMap<EventId, Rc<Event>>,
    #[serde(default, deserialize_with = "read_each")]
    pub(super) boards: BTreeMap<BoardId, Rc<BoardListing>>,
    #[serde(default, deserialize_with = "read_each", skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) pools: BTreeMap<PoolId, Rc<PoolListing>>,
    #[serde(default, deserialize_with = "read_one", skip_serializing_if = "Team::is_unused")]
    team: Rc<Team>,
    #[serde(skip)]
    index: OnceCell<RouteIndex>,
    #[serde(skip)]
    bulk: OnceCell<Bulk>,
    #[serde(default)]
    log: ChangeLog,
}

impl Catalog {
    pub fn new(
        version: Version,
        events: impl IntoIterator<Item = Rc<Event>>,
        boards: impl IntoIterator<Item = Rc<BoardListing>>,
    ) -> Self {
        let events = events.into_iter().map(|event| (event.id.clone(), event)).collect();
        let boards = boards.into_iter().map(|board| (board.id.clone(), board)).collect();
        Self { version, events, boards, ..Self::default() }
    }

    pub fn events(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.events.values()
    }

    pub fn event(&self, id: &str) -> Result<&Rc<Event>, Problem> {
        self.events.get(id).ok_or_else(Problem::unknown_event)
    }

    /// Whether the event has been reset or deleted since `generation`. False for a generation newer than this copy.
    pub fn has_outlived(&self, id: &EventId, generation: Generation) -> bool {
        self.events
            .get(id)
            .map_or(generation.0 <= self.version.0, |event| generation < event.generation)
    }

    pub fn boards(&self) -> impl Iterator<Item = &Rc<BoardListing>> {
        self.boards.values()
    }

    pub fn board(&self, id: &str) -> Result<&Rc<BoardListing>, Problem> {
        self.boards.get(id).ok_or_else(Problem::unknown_board)
    }

    pub fn pools(&self) -> impl Iterator<Item = &Rc<PoolListing>> {
        self.pools.values()
    }

    pub fn pool(&self, id: &str) -> Result<&Rc<PoolListing>, Problem> {
        self.pools.get(id).ok_or_else(Problem::unknown_pool)
    }

    pub fn events_in<'a>(&'a self, pool: &'a PoolId) -> impl Iterator<Item = &'a Rc<Event>> {
        self.events().filter(move |event| event.settings.pool.as_ref() == Some(pool))
    }

    pub fn team(&self) -> &Team {
        &self.team
    }

    /// An item's own settings, with their secrets. Null if there is no such item.
    pub fn settings_of(&self, item: &CatalogItem) -> Value {
        match item {
            CatalogItem::Event(id) => json!(self.events.get(id).map(|event| event.own_settings())),
            CatalogItem::Board(id) => json!(self.boards.get(id).map(|board| &board.settings)),
            CatalogItem::Pool(id) => json!(self.pools.get(id).map(|pool| &pool.settings)),
        }
    }

    pub fn version_of(&self, item: &CatalogItem) -> Option<Version> {
        match item {
            CatalogItem::Event(id) => self.events.get(id).map(|event| event.version),
            CatalogItem::Board(id) => self.boards.get(id).map(|board| board.version),
            CatalogItem::Pool(id) => self.pools.get(id).map(|pool| pool.version),
        }
    }

    /// The version for the next change. Versions follow the clock, so even a Directory made from
    /// scratch repeats no generation.
    pub fn next_version(&self, now: Instant) -> Version {
        Version((self.version.0 + 1).max(now.0))
    }

    pub fn trusted_proxies(&self) -> &[(SecretDigest, TrustedProxy)] {
        &self.index().proxies
    }

    /// Returns the name of each `bypass.header` in any event, with the secrets that it accepts.
    pub fn bypass_headers(&self) -> &BTreeMap<String, Vec<SecretDigest>> {
        &self.index().bypass_headers
    }

    /// Every event that covers some reading of the request, by priority from the highest.
    pub fn covering(&self, target: &Target) -> Vec<Cover<'_>> {
        self.index().covering(target, &self.events)
    }

    /// The other events whose routes overlap this one's.
    pub fn overlapping(&self, event: &Event) -> impl Iterator<Item = &Rc<Event>> {
        self.index().overlapping(event, &self.events).into_iter()
    }

    /// Replaces or adds an event, or with `None` removes it.
    pub fn set_event(&mut self, id: &EventId, event: Option<Rc<Event>>, version: Version) {
        let event = event.map(one_copy);
        let old = replace(&mut self.events, id, event.clone());
        let (old, new) = (old.as_deref(), event.as_deref());
        if old.map(RouteIndex::input) != new.map(RouteIndex::input) {
            self.index.take();
        }
        change_bulk(&mut self.bulk, old, new, Bulk::of_event);
        self.log.add(CatalogItem::Event(id.clone()), version);
        self.version = version;
    }

    pub fn set_board(&mut self, id: &BoardId, board: Option<Rc<BoardListing>>, version: Version) {
        let board = board.map(one_copy);
        let old = replace(&mut self.boards, id, board.clone());
        change_bulk(&mut self.bulk, old.as_deref(), board.as_deref(), Bulk::of_board);
        self.log.add(CatalogItem::Board(id.clone()), version);
        self.version = version;
    }

    pub fn set_pool(&mut self, id: &PoolId, pool: Option<Rc<PoolListing>>, version: Version) {
        let pool = pool.map(one_copy);
        let old = replace(&mut self.pools, id, pool.clone());
        change_bulk(&mut self.bulk, old.as_deref(), pool.as_deref(), Bulk::of_pool);
        self.log.add(CatalogItem::Pool(id.clone()), version);
        self.version = version;
    }

    pub fn set_team(&mut self, team: Rc<Team>) {
        self.version = self.version.max(team.version);
        self.log.begin(self.version);
        change_bulk(&mut self.bulk, Some(&*self.team), Some(&*team), Bulk::of_team);
        self.team = one_copy(team);
    }

    /// What has changed after a version. `None` if this copy's log does not reach back that far.
    pub fn changes_since(&self, since: Version) -> Option<CatalogChanges> {
        if since < self.version && !self.log.reaches_back_to(since) {
            return None;
        }
        let team = (self.team.version > since).then(|| self.team.clone());
        let mut changes = CatalogChanges { since, team, ..CatalogChanges::none(self.version) };
        for (item, at) in self.log.after(since) {
            match item {
                CatalogItem::Event(id) => {
                    changes.events.push((id.clone(), at, self.events.get(id).cloned()))
                }
                CatalogItem::Board(id) => {
                    changes.boards.push((id.clone(), at, self.boards.get(id).cloned()))
                }
                CatalogItem::Pool(id) => {
                    changes.pools.push((id.clone(), at, self.pools.get(id).cloned()))
                }
            }
        }
        Some(changes)
    }

    /// How many items have changed since this version, as far as is known here.
    pub fn count_changed_since(&self, version: Version) -> usize {
        self.log.after(version).count()
    }

    /// Brings this copy up to date. The changes must start at or before its version, and end after.
    pub fn apply(&mut self, changes: &CatalogChanges) {
        let known = self.version;
        debug_assert!((changes.since..changes.version).contains(&known));
        self.log.begin(known);
        for (id, at, event) in changes.events.iter().filter(|(_, at, _)| *at > known) {
            self.set_event(id, event.clone(), *at);
        }
        for (id, at, board) in changes.boards.iter().filter(|(_, at, _)| *at > known) {
            self.set_board(id, board.clone(), *at);
        }
        for (id, at, pool) in changes.pools.iter().filter(|(_, at, _)| *at > known) {
            self.set_pool(id, pool.clone(), *at);
        }
        if let Some(team) = &changes.team {
            self.set_team(team.clone());
        }
        self.version = changes.version;
    }

    pub(super) fn bulk(&self) -> Bulk {
        *self.bulk.get_or_init(|| {
            let events = self.events().map(|event| Bulk::of_event(event));
            let boards = self.boards().map(|board| Bulk::of_board(board));
            let pools = self.pools().map(|pool| Bulk::of_pool(pool));
            events.chain(boards).chain(pools).sum::<Bulk>() + Bulk::of_team(&self.team)
        })
    }

    fn index(&self) -> &RouteIndex {
        self.index.get_or_init(|| RouteIndex::of(&self.events))
    }
}

/// Keeps a total up to date, if it has been worked out. Only the Directory does that.
fn change_bulk<T>(
    total: &mut OnceCell<Bulk>,
    old: Option<&T>,
    new: Option<&T>,
    of: fn(&T) -> Bulk,
) {
    if let Some(total) = total.get_mut() {
        *total = *total - old.map(of).unwrap_or_default() + new.map(of).unwrap_or_default();
    }
}

fn replace<T>(map: &mut BTreeMap<EventId, T>, id: &EventId, value: Option<T>) -> Option<T> {
    match value {
        Some(value) => map.insert(id.clone(), value),
        None => map.remove(id),
    }
}
