//! What a Notifier knows, how it is stored, and its queue of deliveries.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::announcements::Announcements;
use super::delivery::{Delivery, Notice};
use crate::engine::base::json::to_json;
use crate::engine::base::{
    Code, EventId, Generation, Instant, Millis, Number, Problem, Record, Revision, SECOND,
    SecretDigest, Step, StorageError, Stored, Table, Timestamp, Writes,
};

const KEY: &str = "notifier";

/// How often to look while something could come due at any moment.
pub(super) const OFTEN: Millis = SECOND;

/// The most rows that one look takes from each queue, which keeps it to a few milliseconds.
pub(super) const PAGE: usize = 200;

/// How many deliveries of each kind an operator is shown.
pub(super) const SHOWN: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notifier {
    pub(super) event: EventId,
    pub(super) generation: Generation,
    pub(super) announcements: Announcements,
    pub(super) contacts: u32,
    /// How many voided tickets have had their contacts deleted. A row lists them, and is read only if there are more.
    pub(super) voided: u32,
    serial: u64,
    pub(super) finished: VecDeque<Delivery>,
    pub(super) failed: VecDeque<Delivery>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) off: Option<SwitchedOff>,
    /// The revision of the latest view of the Room.
    #[serde(skip)]
    pub(super) revision: Revision,
    /// The serials of the deliveries that are on their way, and the URL to which each has gone.
    #[serde(skip)]
    pub(super) sending: BTreeMap<u64, String>,
    /// What the running command has changed, other than the Notifier's own row.
    #[serde(skip)]
    pub(super) writes: Writes,
    /// The tickets whose contacts the running command has deleted.
    #[serde(skip)]
    pub(super) forgotten: BTreeSet<Number>,
    /// Its own row, as storage has it.
    #[serde(skip)]
    stored_row: String,
}

/// A 410 that is still in force.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SwitchedOff {
    pub since: Timestamp,
    /// The URL that answered, which may hold a key.
    pub url: SecretDigest,
}

impl Notifier {
    pub fn new(event: EventId) -> Self {
        Self {
            event,
            generation: Generation::default(),
            announcements: Announcements::default(),
            contacts: 0,
            voided: 0,
            serial: 0,
            finished: VecDeque::new(),
            failed: VecDeque::new(),
            off: None,
            revision: Revision::default(),
            sending: BTreeMap::new(),
            writes: Writes::default(),
            forgotten: BTreeSet::new(),
            stored_row: String::new(),
        }
    }

    pub fn event(&self) -> &EventId {
        &self.event
    }

    /// Ends a command, and collects what it has changed.
    pub(super) fn step<T>(&mut self, reply: T, wake_at: Option<Instant>) -> Step<T> {
        let mut changes = std::mem::take(&mut self.writes);
        self.forgotten.clear();
        let row = to_json(self);
        if row != self.stored_row || changes.delete_all {
            changes.put.push(Record { key: KEY.into(), value: row.clone() });
            self.stored_row = row;
        }
        Step { reply, changes, wake_at }
    }

    /// Moves on to the event's generation, and forgets the visitors of an earlier one. Returns whether
    /// there was one.
    pub(super) fn follow_generation(&mut self, generation: Generation) -> bool {
        let is_reset = generation > self.generation && self.generation != Generation::default();
        if is_reset {
            self.writes = Writes { delete_all: true, ..Writes::default() };
            self.contacts = 0;
            self.voided = 0;
            self.sending.clear();
            self.announcements.reset_counts();
        }
        self.generation = self.generation.max(generation);
        is_reset
    }

    /// Queues a delivery, and returns its id.
    pub(super) fn queue(&mut self, notice: Notice, due: Instant, now: Instant) -> String {
        self.serial += 1;
        let delivery = Delivery::new(notice, self.serial, due, now);
        self.writes.set(delivery.key(), Some(&delivery));
        delivery.id(&self.event)
    }

    pub(super) fn reschedule(&mut self, delivery: &mut Delivery, due: Instant) {
        self.writes.delete.push(delivery.key());
        delivery.due = due;
        self.writes.set(delivery.key(), Some(&delivery));
    }

    /// Moves a delivery from the queue to the list that operators see.
    pub(super) fn finish(&mut self, delivery: Delivery) {
        self.writes.delete.push(delivery.key());
        let log = if delivery.has_failed() { &mut self.failed } else { &mut self.finished };
        log.push_front(delivery);
        log.truncate(SHOWN);
    }
}

/// A row's key. It is padded, so that keys sort as their numbers do.
pub(super) fn key(queue: &str, index: u32) -> String {
    format!("~{queue}/{index:010}")
}

/// Reads the deliveries whose time has come by `until`, oldest first.
pub(super) fn due_by(
    until: Instant,
    limit: usize,
    table: &impl Table,
) -> Result<Vec<Delivery>, StorageError> {
    table.range("~due/"..&Delivery::key_at(until + 1), limit)?.iter().map(Record::read).collect()
}

impl Stored for Notifier {
    type Changes = Writes;

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let row = table.row(KEY)?;
        row.map(|row| Ok(Self { stored_row: row.value.clone(), ..row.read()? })).transpose()
    }

    fn missing() -> Problem {
        Code::Unavailable.because("the notifier is not set up")
    }

    fn writes(&self, changes: Writes) -> Writes {
        changes
    }
}
