//! The machine that a Pool runs on, and what the Directory knows of that pool. The events of a tour share it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::engine::base::{EventId, Instant, MemoryTable, Millis, Stored, Table, Version};
use crate::engine::pool::Pool;
use crate::engine::protocol::{PoolGrant, PoolRequest, Roll};
use crate::engine::settings::{Change, Event, PoolListing};

/// The events of a tour take turns to be played for this long.
pub const TICK: Millis = 10;

pub struct PoolMachine {
    pub listing: PoolListing,
    pub skew: Millis,
    /// The version of the listing that the Pool was last told of.
    pub told: PoolListing,
    members: BTreeSet<EventId>,
    last_version: Version,
    pool: Option<Pool>,
    table: MemoryTable,
    down_until: Instant,
}

impl PoolMachine {
    pub fn new(listing: PoolListing, now: Instant) -> Self {
        let mut pool = Pool::new(listing.limits, now);
        let (members, table, down_until) = <(_, MemoryTable, _)>::default();
        let first = pool.configure(listing.limits, Roll::default(), now).changes;
        table.write(&first).expect("a table in memory");
        let (told, last_version) = (listing.clone(), listing.version);
        Self { listing, skew: 0, told, members, last_version, pool: Some(pool), table, down_until }
    }

    pub fn next_version(&mut self) -> Version {
        self.last_version.0 += 1;
        self.last_version
    }

    pub fn patch(&mut self, patch: Value) {
        let version = self.next_version();
        let next =
            PoolListing::plan(Some(&self.listing), &self.listing.id, Change::Patch(patch), version);
        self.listing = next.ok().flatten().expect("a valid patch");
    }

    /// Notes an event's latest settings, by which it may have joined the pool or left it.
    pub fn note_event(&mut self, event: &Event) {
        if event.pool().is_some() {
            self.members.insert(event.id.clone());
        } else if self.members.remove(&event.id) {
            self.listing.version = event.version;
        }
    }

    /// Tells the Pool of any change, as the Directory does until that has worked.
    pub fn configure_if_due(&mut self, now: Instant) {
        if self.told.version < self.listing.version && now >= self.down_until {
            self.told = self.listing.clone();
            let roll = Roll { version: self.told.version, events: self.members.clone() };
            let (limits, now) = (self.told.limits, now + self.skew);
            let step = self.running().configure(limits, roll, now);
            self.table.write(&step.changes).expect("a table in memory");
        }
    }

    pub fn hear(&mut self, request: &PoolRequest, now: Instant) -> Option<PoolGrant> {
        let now = (now >= self.down_until).then_some(now + self.skew)?;
        let step = self.running().hear(request, now).ok()?;
        self.table.write(&step.changes).expect("a table in memory");
        Some(step.reply)
    }

    pub fn crash(&mut self, until: Instant, skew: Millis) {
        (self.pool, self.down_until, self.skew) = (None, until, skew);
    }

    fn running(&mut self) -> &mut Pool {
        let restore = || Pool::restore(&self.table).expect("readable rows").expect("a stored pool");
        self.pool.get_or_insert_with(restore)
    }
}
