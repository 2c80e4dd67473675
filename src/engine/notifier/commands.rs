//! The Notifier's looks at its Room, and what operators can ask of it.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::delivery::{Delivery, Notice};
use super::state::{Notifier, OFTEN, SHOWN, due_by};
use crate::engine::base::{Code, DAY, Failure, Instant, Millis, Step, StorageError, Table};
use crate::engine::protocol::RoomView;

/// No pending delivery is further off than this.
const LISTED_AHEAD: Millis = 8 * DAY;

impl Notifier {
    /// Queues whatever has come due. Replies with when to look again, unless a delivery is due sooner.
    pub fn look(
        &mut self,
        view: &RoomView,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Instant>, Failure> {
        let next_look = self.queue_news(view, table, now)?;
        Ok(self.step(next_look, None))
    }

    fn queue_news(
        &mut self,
        view: &RoomView,
        table: &impl Table,
        now: Instant,
    ) -> Result<Instant, StorageError> {
        // Two looks can overlap, and the older view may come second.
        if view.snapshot.revision < self.revision {
            return Ok(now + OFTEN);
        }
        self.revision = view.snapshot.revision;
        if self.follow_generation(view.snapshot.generation) {
            return Ok(now);
        }
        let Some(webhook) = &view.settings.webhook else { return Ok(now + DAY) };
        let (notices, next) = self.announcements.update(view, webhook, now);
        for notice in notices {
            self.queue(notice, now, now);
        }
        Ok(next.min(self.move_reminders(view, webhook, table, now)?))
    }

    /// Queues a `webhook.test`, and replies with its id.
    pub fn send_test(&mut self, now: Instant) -> Step<String> {
        let id = self.queue(Notice::Test, now, now);
        self.step(id, Some(now))
    }

    /// Lists the pending, failed and finished deliveries, as the admin API shows them.
    pub fn list(&self, table: &impl Table, now: Instant) -> Result<Value, StorageError> {
        let pending = due_by(now + LISTED_AHEAD, SHOWN, table)?;
        let all = pending
            .iter()
            .filter(|delivery| delivery.is_shown())
            .chain(&self.failed)
            .chain(&self.finished);
        let deliveries: Vec<_> = all.map(|delivery| delivery.view(&self.event)).collect();
        Ok(json!({ "deliveries": deliveries, "reminders": self.contacts }))
    }

    /// Tries one of the listed deliveries again now, under the same id, if it is still true and is not
    /// on its way already.
    pub fn retry(
        &mut self,
        id: &str,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let is_wanted = |delivery: &Delivery| delivery.id(&self.event) == id;
        let pending = due_by(now + LISTED_AHEAD, SHOWN, table)?.into_iter().find(is_wanted);
        let from_log = |log: &mut VecDeque<Delivery>| log.remove(log.iter().position(is_wanted)?);
        let found =
            [&mut self.failed, &mut self.finished].into_iter().find_map(from_log).or(pending);
        let delivery =
            found.ok_or_else(|| Code::UnknownDelivery.because("no listed delivery has that id"))?;
        if !self.sending.contains(&delivery.serial) {
            self.reschedule(&mut delivery.reopened(), now);
        }
        Ok(self.step((), Some(now)))
    }
}
