//! Storing a change, and getting it to its objects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;

use super::audit_log::{AuditLog, COUNTS_KEY};
use super::erasures::Erasures;
use crate::engine::base::{
    BoardId, Code, EventId, Instant, Millis, PoolId, Problem, SECOND, Step, StorageError, Stored,
    Table, Version, Writes,
};
use crate::engine::protocol::{Jurisdiction, OBJECT_TIMEOUT};
use crate::engine::settings::{
    BoardListing, Catalog, CatalogItem, Event, PoolListing, VERSION_KEY,
};

pub(super) const RETRY: Millis = 2 * SECOND;

const UNSHARED_KEY: &str = "unshared";
const JURISDICTION_KEY: &str = "jurisdiction";

/// The most calls that one alarm makes to Rooms and Boards. With a call to each relay, it is within the free plan's 50 subrequests.
pub const CALLS_AT_ONCE: usize = 40;

/// A change that is not stored this long after its Room was asked has been refused, or lost.
const PROMISE_DUE_AFTER: Millis = OBJECT_TIMEOUT + SECOND;

#[derive(Debug, Default)]
pub struct Directory {
    pub(super) catalog: Rc<Catalog>,
    pub(super) audit: AuditLog,
    /// The items whose objects have not confirmed their latest change.
    pub(super) unconfirmed: BTreeSet<CatalogItem>,
    /// For each Room that was asked about a change, the lowest version that it has been promised. Versions follow the
    /// clock, so this also says when it was asked.
    promised: BTreeMap<EventId, Version>,
    /// The latest change that some relay may not have in its spare copy.
    unshared: Option<Version>,
    /// Where the deployment's data is, if it has been given a jurisdiction.
    jurisdiction: Option<Jurisdiction>,
    pub(super) erasures: Erasures,
}

impl Directory {
    pub fn catalog(&self) -> &Rc<Catalog> {
        &self.catalog
    }

    /// Says where the deployment's data is. It is `None` if this Directory knows of none.
    pub fn whereabouts(&self) -> Option<Jurisdiction> {
        let has_data = self.catalog.version != Version::default() || !self.audit.is_empty();
        self.jurisdiction.or(has_data.then_some(Jurisdiction::Anywhere))
    }

    /// Notes that the data is in the jurisdiction `claim`, unless it is known to be elsewhere. Replies with where it is.
    pub fn locate(&mut self, claim: Option<Jurisdiction>) -> Step<Option<Jurisdiction>> {
        let mut writes = Writes::default();
        if self.whereabouts().is_none() && claim.is_some() {
            self.jurisdiction = claim;
            writes.set(JURISDICTION_KEY, claim.as_ref());
        }
        Step::new(self.whereabouts(), writes)
    }

    /// Notes that an item's object has this version. If the item has changed again since, it stays unconfirmed.
    pub fn confirm(&mut self, item: &CatalogItem, version: Option<Version>) -> Step<()> {
        let mut writes = Writes::default();
        if self.catalog.version_of(item) == version && self.unconfirmed.remove(item) {
            writes.delete.push(unconfirmed_key(item));
        }
        Step::new((), writes)
    }

    /// Returns the latest version that some relay may not have stored yet, if there is one.
    pub fn unshared(&self) -> Option<Version> {
        self.unshared
    }

    /// Notes that every relay has stored this version. If there has been a change since, they are told again.
    pub fn confirm_shared(&mut self, version: Version) -> Step<()> {
        let mut writes = Writes::default();
        writes.delete.extend(
            self.unshared.take_if(|unshared| *unshared <= version).map(|_| UNSHARED_KEY.into()),
        );
        Step::new((), writes)
    }

    /// Notes that the relays have to store the latest change.
    pub(super) fn plan_to_share(&mut self, changes: &mut Writes) {
        self.unshared = Some(self.catalog.version);
        changes.set(UNSHARED_KEY, self.unshared.as_ref());
    }

    /// Runs the alarm, and replies with the items whose updates are to be sent again.
    ///
    /// A Room that was promised a change that never came gets its settings unchanged, under a new version.
    pub fn wake(&mut self, now: Instant) -> Step<Vec<CatalogItem>> {
        let mut changes = Writes::default();
        let lapsed = self
            .promised
            .iter()
            .filter(|(_, version)| now - Instant(version.0) >= PROMISE_DUE_AFTER);
        for id in lapsed.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            let version = self.next_version(now);
            let event = self.catalog.event(id.as_str()).ok();
            let same = event.map(|event| Event { version, ..Event::clone(event) });
            changes.append(self.commit_event(&id, same, version, now).changes);
        }
        let has_work =
            !self.unconfirmed.is_empty() || !self.promised.is_empty() || self.unshared.is_some();
        let reply = self.unconfirmed.iter().take(CALLS_AT_ONCE).cloned().collect();
        Step { reply, changes, wake_at: has_work.then(|| now + RETRY) }
    }

    /// Returns the version for the next change. It is never below a promised one, even if the clock has gone back.
    pub(super) fn next_version(&self, now: Instant) -> Version {
        self.promised.values().copied().fold(self.catalog.next_version(now), Version::max)
    }

    /// Notes that the event's Room is about to be promised this version, so that a crash cannot
    /// leave the Room waiting for it.
    pub(super) fn promise_update(
        &mut self,
        id: &EventId,
        version: Version,
        now: Instant,
    ) -> Step<()> {
        let mut changes = Writes::default();
        changes.set(promise_key(id), Some(&(id, version)));
        self.promised.insert(id.clone(), version);
        Step { reply: (), changes, wake_at: Some(now + RETRY) }
    }

    /// Stores an event, or with `None` deletes it.
    pub(super) fn commit_event(
        &mut self,
        id: &EventId,
        event: Option<Event>,
        version: Version,
        now: Instant,
    ) -> Step<()> {
        let mut step = self.commit(CatalogItem::Event(id.clone()), event.as_ref(), version, now);
        step.changes.delete.extend(self.promised.remove(id).map(|_| promise_key(id)));
        Rc::make_mut(&mut self.catalog).set_event(id, event.map(Rc::new), version);
        step
    }

    /// Stores a board, or with `None` deletes it.
    pub(super) fn commit_board(
        &mut self,
        id: &BoardId,
        board: Option<BoardListing>,
        version: Version,
        now: Instant,
    ) -> Step<()> {
        let step = self.commit(CatalogItem::Board(id.clone()), board.as_ref(), version, now);
        Rc::make_mut(&mut self.catalog).set_board(id, board.map(Rc::new), version);
        step
    }

    /// Stores a pool, or with `None` deletes it.
    pub(super) fn commit_pool(
        &mut self,
        id: &PoolId,
        pool: Option<PoolListing>,
        version: Version,
        now: Instant,
    ) -> Step<()> {
        let step = self.commit(CatalogItem::Pool(id.clone()), pool.as_ref(), version, now);
        Rc::make_mut(&mut self.catalog).set_pool(id, pool.map(Rc::new), version);
        step
    }

    fn commit(
        &mut self,
        item: CatalogItem,
        row: Option<&impl Serialize>,
        version: Version,
        now: Instant,
    ) -> Step<()> {
        let mut changes = Writes::default();
        changes.set(item.key(), row);
        changes.set(VERSION_KEY, Some(&version));
        changes.set(unconfirmed_key(&item), Some(&item));
        self.unconfirmed.insert(item);
        Step { reply: (), changes, wake_at: Some(now + RETRY) }
    }
}

impl Stored for Directory {
    type Changes = Writes;

    /// With no rows, it returns an empty Directory, and never `None`.
    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        Ok(Some(Self {
            catalog: Rc::new(Catalog::restore(table)?.unwrap_or_default()),
            audit: table.get(COUNTS_KEY)?.unwrap_or_default(),
            unconfirmed: table.all("untold/")?,
            promised: table.all("asked/")?,
            unshared: table.get(UNSHARED_KEY)?,
            jurisdiction: table.get(JURISDICTION_KEY)?,
            erasures: Erasures::restore(table)?,
        }))
    }

    fn missing() -> Problem {
        Code::Unavailable.because("the list of events cannot be reached")
    }

    fn writes(&self, changes: Writes) -> Writes {
        changes
    }
}

fn unconfirmed_key(item: &CatalogItem) -> String {
    format!("untold/{}", item.key())
}

fn promise_key(id: &EventId) -> String {
    format!("asked/{id}")
}
