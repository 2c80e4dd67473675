//! The edge: data centres, their isolates, and the cache that each data centre's isolates share.

use std::rc::Rc;

use fastrand::Rng;

use super::scenario::Scenario;
use super::visitors::Errand;
use crate::engine::base::{Instant, Millis};
use crate::engine::protocol::Snapshot;
use crate::engine::relay::{
    CATALOG_AT_HAND, Cached, CatalogLink, CodeLink, Need, Note, Refresh, RoomLink, SharedCatalog,
    Tier,
};
use crate::engine::settings::Catalog;

pub struct DataCentre {
    /// The latency, one way, to the relays.
    pub distance: Millis,
    pub skew: Millis,
    /// Until when a lost or delayed message may make it tell visitors the wrong thing.
    pub flaky_until: Instant,
    pub catalog_note: Note<SharedCatalog>,
    pub whole_catalog: Option<(Rc<Catalog>, Instant)>,
    pub snapshot_note: Note<Rc<Snapshot>>,
    /// When one of its isolates last set about fetching each [`Kept`].
    pub fetched_at: [Instant; 2],
}

pub struct EdgeNode {
    pub centre: usize,
    /// A waiter of `None` is a refresh.
    pub link: RoomLink<Option<Errand>>,
    pub catalog: CatalogLink,
    pub codes: CodeLink<Errand>,
    /// The requests that wait for each [`Kept`], and since when.
    pub waiting: [Vec<(Errand, Instant)>; 2],
    pub wakes_at: Instant,
    pub codes_wake_at: Instant,
}

/// What an isolate keeps a copy of.
#[derive(Clone, Copy, Debug)]
pub enum Kept {
    Catalog,
    Snapshot,
}

/// A refresh that is under way.
pub struct Refreshing {
    pub edge: usize,
    pub kept: Kept,
    pub steps: Refresh,
}

/// An entry on its way into the cache.
pub enum Written {
    WholeCatalog(Rc<Catalog>, Instant),
    Catalog(Note<SharedCatalog>),
    Snapshot(Note<Rc<Snapshot>>),
}

impl DataCentre {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        Self {
            distance: scenario.distance(rng),
            skew: rng.u64(..=scenario.faults.skew),
            flaky_until: Instant(0),
            catalog_note: Note::of_claim(None),
            whole_catalog: None,
            snapshot_note: Note::of_claim(None),
            fetched_at: [Instant(0); 2],
        }
    }

    pub fn store(&mut self, entry: Written) {
        match entry {
            Written::WholeCatalog(whole, as_of) => self.whole_catalog = Some((whole, as_of)),
            Written::Catalog(note) => self.catalog_note = note,
            Written::Snapshot(note) => self.snapshot_note = note,
        }
    }
}

impl EdgeNode {
    pub fn new(centre: usize) -> Self {
        Self {
            centre,
            link: RoomLink::new(Tier::Edge),
            catalog: CatalogLink::new(Tier::Edge),
            codes: CodeLink::new(Tier::Edge),
            waiting: Default::default(),
            wakes_at: Instant(0),
            codes_wake_at: Instant(0),
        }
    }

    /// Whether a request that came at `since` must start a refresh, and whether it can go on.
    pub fn look_at(&mut self, kept: Kept, since: Instant, now: Instant) -> (bool, bool) {
        fn look<T>(copy: &mut Cached<T>, need: Need, since: Instant, now: Instant) -> (bool, bool) {
            (copy.begin_refresh(need, now), copy.will_do(need, since, now))
        }
        match kept {
            Kept::Catalog => look(&mut self.catalog.catalog, CATALOG_AT_HAND, since, now),
            Kept::Snapshot => look(&mut self.link.snapshot, Need::Current, since, now),
        }
    }

    pub fn end_refresh(&mut self, kept: Kept) {
        match kept {
            Kept::Catalog => self.catalog.catalog.end_refresh(),
            Kept::Snapshot => self.link.snapshot.end_refresh(),
        }
    }
}
