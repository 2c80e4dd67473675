//! The catalog: every event and board, and which event guards a request.
//!
//! The Directory keeps it, and every edge isolate holds a copy.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::board_listing::BoardListing;
use super::change::Change;
use super::event::Event;
use super::event_settings::Settings;
use super::routes::{Pattern, Target};
use super::site::TrustedProxy;
use crate::engine::base::draw::Seed;
use crate::engine::base::ids::{BoardId, EventId, Generation, Version};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::SecretDigest;
use crate::engine::base::time::Instant;

/// Every edge isolate holds the whole catalog, which bounds the events and their total size.
pub const MAX_EVENTS: usize = 1_000;
const MAX_BOARDS: usize = 1_000;
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub version: Version,
    events: BTreeMap<EventId, Rc<Event>>,
    #[serde(default)]
    boards: BTreeMap<BoardId, Rc<BoardListing>>,
    #[serde(skip)]
    index: OnceCell<RouteIndex>,
}

impl Catalog {
    pub fn new(
        version: Version,
        events: impl IntoIterator<Item = Rc<Event>>,
        boards: impl IntoIterator<Item = Rc<BoardListing>>,
    ) -> Self {
        let events = events.into_iter().map(|event| (event.id.clone(), event)).collect();
        let boards = boards.into_iter().map(|board| (board.id.clone(), board)).collect();
        Self { version, events, boards, index: OnceCell::new() }
    }

    pub fn events(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.events.values()
    }

    pub fn event(&self, id: &str) -> Result<&Rc<Event>, Problem> {
        self.events.get(id).ok_or_else(Problem::unknown_event)
    }

    pub fn boards(&self) -> impl Iterator<Item = &Rc<BoardListing>> {
        self.boards.values()
    }

    pub fn board(&self, id: &str) -> Result<&Rc<BoardListing>, Problem> {
        self.boards.get(id).ok_or_else(Problem::unknown_board)
    }

    pub fn version_of(&self, item: &CatalogItem) -> Option<Version> {
        match item {
            CatalogItem::Event(id) => self.events.get(id).map(|event| event.version),
            CatalogItem::Board(id) => self.boards.get(id).map(|board| board.version),
        }
    }

    /// As the admin API shows it, if it exists.
    pub fn view_of(&self, item: &CatalogItem) -> Option<Value> {
        match item {
            CatalogItem::Event(id) => self.events.get(id).map(|event| event.view()),
            CatalogItem::Board(id) => self.boards.get(id).map(|board| board.view()),
        }
    }

    /// The version for the next change. Versions follow the clock, so even a Directory made from
    /// scratch repeats no generation.
    pub fn next_version(&self, now: Instant) -> Version {
        Version((self.version.0 + 1).max(now.0))
    }

    /// What the event would be after `change`: `None` if it is deleted. A new generation gets `fresh_seed`.
    pub fn plan(
        &self,
        id: &EventId,
        change: Change,
        version: Version,
        fresh_seed: Seed,
    ) -> Result<Option<Event>, Problem> {
        let current = self.event(id.as_str());
        let fresh = Generation(version.0);
        let generation = current.as_ref().map_or(fresh, |event| event.generation);
        let (generation, settings) = match change.without_id(id)? {
            Change::Put(document) => {
                let blank = Settings::default();
                let settings = current.as_ref().map_or(&blank, |event| &event.settings);
                (generation, settings.replaced(&document)?)
            }
            Change::Patch(patch) => (generation, current?.settings.patched(&patch)?),
            Change::Reset => (fresh, current?.settings.clone()),
            Change::Delete => return current.map(|_| None),
        };
        let same_sale = self.events.get(id).filter(|event| event.generation == generation);
        let seed = same_sale.map_or(fresh_seed, |event| event.seed);
        let event = Event { id: id.clone(), generation, version, seed, settings };
        self.check_fit(&event)?;
        if let Some(board) = self.board_to_copy(&event).filter(|it| !self.boards.contains_key(*it))
        {
            return Err(Code::InvalidSettings.because(format!("board: {board} does not exist")));
        }
        Ok(Some(event))
    }

    /// The catalog with that event replaced, added or removed.
    pub fn with(&self, id: &EventId, event: Option<Rc<Event>>, version: Version) -> Self {
        Self::new(version, self.others(id).cloned().chain(event), self.boards().cloned())
    }

    /// What the board would be after `change`: `None` if it is deleted.
    pub fn plan_board(
        &self,
        id: &BoardId,
        change: Change,
        version: Version,
    ) -> Result<Option<BoardListing>, Problem> {
        let current = self.boards.get(id).map(Rc::as_ref);
        let next = BoardListing::plan(current, id, change, version)?;
        if current.is_none() && self.boards.len() >= MAX_BOARDS {
            let detail = format!("there are already {MAX_BOARDS} boards; delete some");
            return Err(Code::LimitReached.because(detail));
        }
        Ok(next)
    }

    pub fn with_board(
        &self,
        id: &BoardId,
        board: Option<Rc<BoardListing>>,
        version: Version,
    ) -> Self {
        let others = self.boards().filter(|board| board.id != *id).cloned();
        Self::new(version, self.events().cloned(), others.chain(board))
    }

    /// The board of which `next` is about to order a new copy, if it is. That needs members.
    pub fn board_to_copy<'a>(&self, next: &'a Event) -> Option<&'a BoardId> {
        let is_same = |it: &Rc<Event>| {
            it.generation == next.generation
                && it.settings.ranks_from() == next.settings.ranks_from()
        };
        next.settings.board.as_ref().filter(|_| !self.events.get(&next.id).is_some_and(is_same))
    }

    fn others(&self, id: &EventId) -> impl Iterator<Item = &Rc<Event>> {
        self.events().filter(move |event| event.id != *id)
    }

    fn check_fit(&self, event: &Event) -> Result<(), Problem> {
        if self.others(&event.id).count() >= MAX_EVENTS {
            let detail = format!("there are already {MAX_EVENTS} events; delete some");
            return Err(Code::LimitReached.because(detail));
        }
        let size = |event: &Event| serde_json::to_vec(event).map_or(0, |bytes| bytes.len());
        if self.others(&event.id).map(|other| size(other)).sum::<usize>() + size(event) > MAX_BYTES
        {
            let detail = format!("all events' settings together may take {} MiB", MAX_BYTES >> 20);
            return Err(Code::LimitReached.because(detail));
        }
        for other in self.others(&event.id) {
            for theirs in &other.settings.routes {
                if let Some(ours) = event.settings.routes.iter().find(|ours| ours.overlaps(theirs))
                {
                    return Err(Code::RoutesOverlap.because(format!(
                        "routes: {} overlaps {} of the event {}",
                        ours.as_str(),
                        theirs.as_str(),
                        other.id
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn trusted_proxies(&self) -> &[(SecretDigest, TrustedProxy)] {
        &self.index.get_or_init(|| RouteIndex::of(self)).proxies
    }

    /// Every event that covers some reading of the request. Odd paths can lead to several.
    pub fn covering(&self, target: &Target) -> Vec<&Rc<Event>> {
        let index = self.index.get_or_init(|| RouteIndex::of(self));
        let mut found: Vec<&Rc<Event>> = Vec::new();
        for path in target.folded_paths() {
            let stems = index.lengths.range(..=path.len()).filter_map(|&length| path.get(..length));
            for (pattern, event) in stems.filter_map(|stem| index.by_stem.get(stem)).flatten() {
                let known = found.iter().any(|other| other.id == event.id);
                if !known && pattern.matches_folded(target.host(), path) {
                    found.push(event);
                }
            }
        }
        found
    }
}

/// Finds a path's patterns without trying them all, as every request to the site needs to.
#[derive(Clone, Debug, Default)]
struct RouteIndex {
    by_stem: BTreeMap<String, Vec<(Pattern, Rc<Event>)>>,
    lengths: BTreeSet<usize>,
    proxies: Vec<(SecretDigest, TrustedProxy)>,
}

impl RouteIndex {
    fn of(catalog: &Catalog) -> Self {
        let mut index = Self::default();
        for event in catalog.events() {
            let proxy = event.settings.trusted_proxy.clone();
            index.proxies.extend(proxy.map(|proxy| (SecretDigest::new(&proxy.secret.0), proxy)));
            for pattern in &event.settings.routes {
                let stem = pattern.folded_stem();
                index.lengths.insert(stem.len());
                index
                    .by_stem
                    .entry(stem.into())
                    .or_default()
                    .push((pattern.clone(), event.clone()));
            }
        }
        index
    }
}

/// Something that the Directory lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CatalogItem {
    Event(EventId),
    Board(BoardId),
}

impl CatalogItem {
    pub fn kind_and_id(&self) -> (&'static str, &EventId) {
        match self {
            Self::Event(id) => ("event", id),
            Self::Board(id) => ("board", id),
        }
    }

    /// The key of its stored row.
    pub fn key(&self) -> String {
        let (kind, id) = self.kind_and_id();
        format!("{kind}/{id}")
    }
}
