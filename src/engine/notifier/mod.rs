//! The Notifier: what an event's webhook is to be told, and when.
//!
//! It runs apart from the Room, so no receiver can slow a visitor. Its queues are ranges of keys, so
//! each look reads only the rows that are due.
//!
//! | Key | Holds |
//! |---|---|
//! | `notifier` | What has been announced, counters, and the latest finished deliveries |
//! | `~contact/{number}` | A visitor's contact |
//! | `~new/{number}` | A reminder that has no place yet |
//! | `~far/{place}`, `~near/{place}` | One that waits for the turn to be soon, or to come |
//! | `~due/{time}/{serial}` | A delivery, by when it is next to be tried |

mod announcements;
mod delivery;
mod relevance;
mod reminders;

use std::collections::VecDeque;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::announcements::Announcements;
pub use self::delivery::{Attempt, Delivery, Notice, WebhookRequest};
use crate::engine::base::ids::{EventId, Generation, Revision};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Record, Rows, Writes};
use crate::engine::base::time::{DAY, Instant, Millis, SECOND};
use crate::engine::protocol::room::RoomView;

/// The most rows that one look takes from each queue, which keeps it to a few milliseconds.
const PAGE: usize = 200;

/// How often to look while something could come due at any moment.
const OFTEN: Millis = SECOND;

/// How many deliveries of each kind an operator is shown.
const SHOWN: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notifier {
    pub event: EventId,
    generation: Generation,
    announcements: Announcements,
    contacts: u32,
    /// How many voided tickets have had their contacts deleted.
    voided: u32,
    serial: u64,
    finished: VecDeque<Delivery>,
    failed: VecDeque<Delivery>,
    #[serde(skip)]
    revision: Revision,
    #[serde(skip)]
    writes: Writes,
}

impl Notifier {
    pub const KEY: &str = "notifier";

    pub fn new(event: EventId) -> Self {
        Self {
            event,
            generation: Generation(0),
            announcements: Announcements::default(),
            contacts: 0,
            voided: 0,
            serial: 0,
            finished: VecDeque::new(),
            failed: VecDeque::new(),
            revision: Revision(0),
            writes: Writes::default(),
        }
    }

    /// What the commands since the last call have changed, other than the Notifier's own row.
    pub fn take_writes(&mut self) -> Writes {
        std::mem::take(&mut self.writes)
    }

    /// Queues whatever has come due. Returns when to look again, unless a delivery is due sooner.
    pub fn look(
        &mut self,
        view: &RoomView,
        rows: &impl Rows,
        now: Instant,
    ) -> Result<Instant, Problem> {
        // Two looks can overlap, and the older sight may come second.
        if view.snapshot.revision < self.revision {
            return Ok(now + OFTEN);
        }
        self.revision = view.snapshot.revision;
        if self.enter(view.event.generation) {
            return Ok(now);
        }
        let Some(webhook) = &view.event.settings.webhook else { return Ok(now + DAY) };
        let (notices, next) = self.announcements.update(view, webhook, now);
        notices.into_iter().for_each(|notice| drop(self.queue(notice, now, now)));
        Ok(next.min(self.move_reminders(view, webhook, rows, now)?))
    }

    /// Forgets the visitors of an earlier generation. Returns whether there was one.
    fn enter(&mut self, generation: Generation) -> bool {
        let is_new = generation > self.generation;
        let is_reset = is_new && self.generation != Generation::default();
        if is_reset {
            self.writes = Writes { delete_all: true, ..Writes::default() };
            (self.contacts, self.voided) = (0, 0);
            self.announcements.reset_counts();
        }
        self.generation = self.generation.max(generation);
        is_reset
    }

    /// Returns the delivery's id.
    pub fn queue(&mut self, notice: Notice, due: Instant, now: Instant) -> String {
        self.serial += 1;
        let delivery = Delivery::new(notice, self.serial, due, now);
        self.writes.set(delivery.key(), Some(&delivery));
        delivery.id(&self.event)
    }

    /// The deliveries whose time has come by `until`, oldest first.
    pub fn due(rows: &impl Rows, until: Instant, limit: usize) -> Result<Vec<Delivery>, Problem> {
        rows.range("~due/"..&Delivery::key_at(until + 1), limit)?.iter().map(Record::read).collect()
    }

    fn reschedule(&mut self, mut delivery: Delivery, due: Instant) {
        self.writes.delete.push(delivery.key());
        delivery.due = due;
        self.writes.set(delivery.key(), Some(&delivery));
    }

    pub fn record(
        &mut self,
        mut delivery: Delivery,
        attempt: Attempt,
        now: Instant,
        rng: &mut Rng,
    ) {
        match delivery.record(attempt, now, rng) {
            Some(due) => self.reschedule(delivery, due),
            None => self.finish(delivery),
        }
    }

    fn finish(&mut self, delivery: Delivery) {
        self.writes.delete.push(delivery.key());
        let log = if delivery.has_failed() { &mut self.failed } else { &mut self.finished };
        log.push_front(delivery);
        log.truncate(SHOWN);
    }

    pub fn list(&self, rows: &impl Rows, now: Instant) -> Result<Value, Problem> {
        let pending = Self::due(rows, now + 8 * DAY, SHOWN)?;
        let all =
            pending.iter().filter(|it| it.is_shown()).chain(&self.failed).chain(&self.finished);
        Ok(
            json!({ "deliveries": all.map(|it| it.view(&self.event)).collect::<Vec<_>>(), "reminders": self.contacts }),
        )
    }

    /// Tries one of the listed deliveries again now, under the same id, if it is still true.
    pub fn retry(&mut self, id: &str, rows: &impl Rows, now: Instant) -> Result<(), Problem> {
        let event = self.event.clone();
        let is_it = |delivery: &Delivery| delivery.id(&event) == id;
        let from_log = [&mut self.failed, &mut self.finished]
            .into_iter()
            .find_map(|log| log.remove(log.iter().position(is_it)?));
        let found = from_log.or(Self::due(rows, now + 8 * DAY, SHOWN)?.into_iter().find(is_it));
        let delivery =
            found.ok_or_else(|| Code::UnknownDelivery.because("no listed delivery has that id"))?;
        self.reschedule(delivery.reopened(), now);
        Ok(())
    }
}
