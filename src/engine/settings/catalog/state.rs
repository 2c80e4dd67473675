//! Looking things up in the catalog, and changing it in place.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::changes::{CatalogChanges, ChangeLog};
use super::item::CatalogItem;
use super::route_index::RouteIndex;
use crate::engine::base::{BoardId, EventId, Generation, Instant, Problem, SecretDigest, Version};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::site::TrustedProxy;
use crate::engine::settings::routes::{Coverage, Pattern, Target};
use crate::engine::settings::team::Team;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub version: Version,
    pub(super) events: BTreeMap<EventId, Rc<Event>>,
    #[serde(default)]
    pub(super) boards: BTreeMap<BoardId, Rc<BoardListing>>,
    #[serde(default, skip_serializing_if = "Team::is_unused")]
    team: Rc<Team>,
    #[serde(skip)]
    index: OnceCell<RouteIndex>,
    #[serde(skip)]
    size: OnceCell<usize>,
    #[serde(default)]
    log: ChangeLog,
}

/// An event whose routes cover a request, with one of its patterns that matches.
pub struct Cover<'a> {
    pub event: &'a Rc<Event>,
    pub pattern: &'a Pattern,
    pub coverage: Coverage,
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

    pub fn team(&self) -> &Team {
        &self.team
    }

    /// An event's or a board's settings, with their secrets. Null if there is no such item.
    pub fn settings_of(&self, item: &CatalogItem) -> Value {
        match item {
            CatalogItem::Event(id) => json!(self.events.get(id).map(|event| &event.settings)),
            CatalogItem::Board(id) => json!(self.boards.get(id).map(|board| &board.settings)),
        }
    }

    pub fn version_of(&self, item: &CatalogItem) -> Option<Version> {
        match item {
            CatalogItem::Event(id) => self.events.get(id).map(|event| event.version),
            CatalogItem::Board(id) => self.boards.get(id).map(|board| board.version),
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
        let cover = |(id, pattern, coverage)| {
            Some(Cover { event: self.events.get::<EventId>(id)?, pattern, coverage })
        };
        self.index().covering(target).into_iter().filter_map(cover).collect()
    }

    /// The other events whose routes overlap this one's.
    pub fn overlapping(&self, event: &Event) -> impl Iterator<Item = &Rc<Event>> {
        let ids = self.index().overlapping(event, self.events());
        ids.into_iter().filter_map(|id| self.events.get(&id))
    }

    /// Replaces or adds an event, or with `None` removes it.
    pub fn set_event(&mut self, id: &EventId, event: Option<Rc<Event>>, version: Version) {
        let old = replace(&mut self.events, id, event.clone());
        let (old, new) = (old.as_deref(), event.as_deref());
        if old.map(RouteIndex::input) != new.map(RouteIndex::input) {
            self.index.take();
        }
        if let Some(size) = self.size.get_mut() {
            *size = *size - json_size(old) + json_size(new);
        }
        self.log.add(CatalogItem::Event(id.clone()), version);
        self.version = version;
    }

    pub fn set_board(&mut self, id: &BoardId, board: Option<Rc<BoardListing>>, version: Version) {
        replace(&mut self.boards, id, board);
        self.log.add(CatalogItem::Board(id.clone()), version);
        self.version = version;
    }

    pub fn set_team(&mut self, team: Rc<Team>) {
        self.version = self.version.max(team.version);
        self.log.begin(self.version);
        self.team = team;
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
            }
        }
        Some(changes)
    }

    /// How many events and boards have changed since this version, as far as is known here.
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
        if let Some(team) = &changes.team {
            self.set_team(team.clone());
        }
        self.version = changes.version;
    }

    /// The size in bytes of all events together, as JSON.
    pub(super) fn size(&self) -> usize {
        *self.size.get_or_init(|| self.events().map(|event| json_size(Some(event))).sum())
    }

    fn index(&self) -> &RouteIndex {
        self.index.get_or_init(|| RouteIndex::of(self.events()))
    }
}

pub(super) fn json_size(event: Option<&Event>) -> usize {
    event.and_then(|event| serde_json::to_vec(event).ok()).map_or(0, |bytes| bytes.len())
}

fn replace<T>(map: &mut BTreeMap<EventId, T>, id: &EventId, value: Option<T>) -> Option<T> {
    match value {
        Some(value) => map.insert(id.clone(), value),
        None => map.remove(id),
    }
}
