//! The two hops between a request and the Directory: edge to relay, and relay to Directory.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::cached::{CachePolicy, Cached, EDGE_CACHE, Need};
use super::link::Tier;
use crate::engine::base::{
    Code, Failure, Instant, MINUTE, Millis, Problem, SECOND, StorageError, Table, Version,
    open_table,
};
use crate::engine::protocol::CatalogReply;
use crate::engine::settings::{Catalog, CatalogChanges};

/// Each data centre reads once a second, so 300 of them bring each relay under 50 reads a second.
pub const DIRECTORY_RELAYS: u32 = 8;

/// Where the cache does not work, each isolate reads for itself. A relay then spaces its readers' next reads this far
/// apart, which is a third of an object's soft limit.
const BETWEEN_READS: Millis = 3;

/// The longest that a reader is asked to stay away. It holds the relays to that pace for 50,000 isolates.
const LONGEST_REST: Millis = 20 * SECOND;

/// Every request to the site needs the catalog, so it waits for an object only if the whole data centre
/// has been idle for this long.
const MAX_IDLE: Millis = MINUTE;

pub const CATALOG_AT_HAND: Need = Need::AtHand(MAX_IDLE);

/// Once more than `MAX_STALE_CHANGES` of the note's changes are older than this, the whole catalog is cached again.
const STALE_CHANGE: Millis = 10 * SECOND;
const MAX_STALE_CHANGES: usize = 4;

/// One edge isolate's, or one relay's, copy of the catalog.
#[derive(Debug)]
pub struct CatalogLink {
    pub catalog: Cached<Catalog>,
    /// For a relay, the latest time that it has given a reader for their next read.
    booked_until: Instant,
    /// For an isolate, the version of the whole catalog that it last wrote to the cache, and when.
    last_cached: Option<(Version, Instant)>,
    /// The mistake in the deployment that last made a read fail. It says more than that there is no copy.
    mistake: Option<Problem>,
}

/// The catalog as a data centre's note has it: only the changes. The whole catalog is cached separately, and seldom.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedCatalog {
    /// The version of the whole catalog in the cache.
    pub whole: Version,
    pub changes: CatalogChanges,
}

impl CatalogLink {
    pub fn new(tier: Tier) -> Self {
        let policy = match tier {
            Tier::Edge => EDGE_CACHE,
            Tier::Relay => CachePolicy { fresh: SECOND / 2, usable: SECOND },
        };
        Self {
            catalog: Cached::new(policy),
            booked_until: Instant(0),
            last_cached: None,
            mistake: None,
        }
    }

    pub fn last(&self) -> Result<&Rc<Catalog>, Problem> {
        // An empty copy may be of the wrong jurisdiction, and would leave every sale unguarded.
        let is_sound = |catalog: &&Rc<Catalog>| {
            self.mistake.is_none() || catalog.version != Version::default()
        };
        self.catalog.last().filter(is_sound).ok_or_else(|| self.why_none())
    }

    fn why_none(&self) -> Problem {
        self.mistake.clone().unwrap_or_else(unreachable)
    }

    /// Notes why a read has failed, if it is for the operator to put right.
    pub fn note_failure(&mut self, failure: &Failure) {
        self.mistake = (failure.code() == Code::Misconfigured).then(|| failure.to_problem());
    }

    /// Returns the copy, if the gate may rely on it: a relay answered within `MAX_IDLE`, not counting the present
    /// outage. Relays are told of every change, so their copies are right even while the Directory is down. But the
    /// copy in a data centre that has been idle may be from before a sale was set up.
    pub fn trusted(&self, now: Instant) -> Result<&Rc<Catalog>, Problem> {
        let (answered_at, outage) = (self.catalog.answered_at, self.catalog.outage);
        let silence = self.catalog.age(now).min(now - answered_at);
        let idle = silence.saturating_sub(outage.duration(now).unwrap_or(0));
        if idle <= MAX_IDLE { self.last() } else { Err(self.why_none()) }
    }

    /// Whether the Directory itself has just confirmed the copy. A named token is accepted only from such a copy.
    pub fn is_confirmed(&self, now: Instant) -> bool {
        self.catalog.is_usable(now)
    }

    /// Loads the stored spare copy if there is no other, for a relay that has started while the Directory is down.
    pub fn take_spare(&mut self, table: &impl Table) -> Result<(), StorageError> {
        if self.catalog.last().is_none() {
            open_table(table, &[])?;
            if let Some(spare) = Catalog::restore(table)? {
                self.take_whole(Rc::new(spare), Instant(0));
            }
        }
        Ok(())
    }

    /// Stores a relay's copy as its spare. Fails if the copy is older than `wanted`.
    pub fn store_spare(&self, wanted: Version, table: &impl Table) -> Result<(), Failure> {
        let catalog = self.catalog.last().filter(|catalog| catalog.version >= wanted);
        let catalog = catalog.ok_or_else(unreachable)?;
        open_table(table, &[])?;
        Ok(catalog.store_spare(table)?)
    }

    pub fn version(&self) -> Option<Version> {
        self.catalog.last().map(|catalog| catalog.version)
    }

    /// A relay's answer to the edge. It books the reader's next read, and says so if that is later than usual.
    pub fn answer(
        &mut self,
        known: Option<Version>,
        now: Instant,
    ) -> Result<CatalogReply, Problem> {
        self.booked_until = (self.booked_until.max(now) + BETWEEN_READS).min(now + LONGEST_REST);
        let rest = Some(self.booked_until - now).filter(|rest| *rest > EDGE_CACHE.fresh);
        Ok(CatalogReply { rest, ..CatalogReply::of(self.last()?, known, self.catalog.age(now)) })
    }

    /// Applies the reply to a read that was made with the version `known`. `None` means that the call failed.
    pub fn land(
        &mut self,
        known: Option<Version>,
        reply: Option<CatalogReply>,
        sent_at: Instant,
        now: Instant,
    ) {
        let Some(CatalogReply { catalog, changes, age, rest }) = reply else {
            return self.catalog.call_failed(sent_at, now);
        };
        self.mistake = None;
        let as_of = sent_at.earlier_by(age);
        let unchanged = || known.map(CatalogChanges::none);
        if let Some(whole) = catalog {
            self.take_whole(whole, as_of);
        } else if let Some(changes) = changes.or_else(unchanged) {
            self.take_changes(&changes, as_of);
        }
        self.catalog.rests_until = sent_at + rest.unwrap_or(0);
        self.catalog.answered_at = self.catalog.answered_at.max(sent_at);
        // A relay that cannot reach the Directory passes on its last good copy.
        if self.catalog.is_usable(sent_at) {
            self.catalog.call_succeeded(sent_at);
        } else {
            self.catalog.call_failed(sent_at, now);
        }
    }

    pub fn take_whole(&mut self, whole: Rc<Catalog>, as_of: Instant) {
        self.catalog.store(whole, as_of, |catalog| catalog.version);
    }

    /// Whether this copy is too far behind to take the changes.
    pub fn needs_whole(&self, changes: &CatalogChanges) -> bool {
        self.version() < Some(changes.since)
    }

    pub fn take_changes(&mut self, changes: &CatalogChanges, as_of: Instant) {
        if let Some((catalog, date)) = self.catalog.edit()
            && (changes.since..=changes.version).contains(&catalog.version)
        {
            if catalog.version < changes.version {
                Rc::make_mut(catalog).apply(changes);
            }
            *date = as_of.max(*date);
        }
    }

    /// Returns what replaces `last` in the note, and the whole catalog if that has to be cached again.
    ///
    /// The changes reach back to the last note at least, so that a busy isolate never reads the whole. With no note, as
    /// where the cache does not work, the isolate goes by the whole that it has lately written itself.
    pub fn share(
        &mut self,
        last: Option<&SharedCatalog>,
        now: Instant,
    ) -> Option<(SharedCatalog, Option<Rc<Catalog>>)> {
        let catalog = self.catalog.last()?;
        let own = self.last_cached.filter(|(_, at)| now - *at < MAX_IDLE).map(|(whole, _)| whole);
        let lately =
            catalog.count_changed_since(Version(catalog.version.0.saturating_sub(STALE_CHANGE)));
        if let Some(whole) = last.map(|last| last.whole).or(own)
            && catalog.count_changed_since(whole) <= lately + MAX_STALE_CHANGES
            && let Some(changes) = catalog.changes_since(whole)
        {
            return Some((SharedCatalog { whole, changes }, None));
        }
        let changes = last.and_then(|last| catalog.changes_since(last.changes.version));
        let changes = changes.unwrap_or(CatalogChanges::none(catalog.version));
        self.last_cached = Some((catalog.version, now));
        Some((SharedCatalog { whole: catalog.version, changes }, Some(catalog.clone())))
    }
}

fn unreachable() -> Problem {
    Code::Unavailable.because("the list of events cannot be reached")
}
