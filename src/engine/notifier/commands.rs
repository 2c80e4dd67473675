//! The Notifier's looks at its Room, and what operators can ask of it.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::delivery::{Delivery, Notice};
use super::state::{Notifier, OFTEN, SHOWN, due_by};
use super::switch::held;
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
        let next = next.min(self.move_reminders(view, webhook, table, now)?);
        let has_more_held = self.release_held(webhook, table, now)?;
        // Each look tells the Room whether the webhook is off.
        let is_room_behind = view.stats.webhook_off_since != self.off_since();
        Ok(if has_more_held || is_room_behind { now } else { next })
    }

    /// Queues a `webhook.test`, and replies with its id. It switches the webhook on, since nothing is sent otherwise.
    pub fn send_test(&mut self, now: Instant) -> Step<String> {
        self.off = None;
        let id = self.queue(Notice::Test, now, now);
        self.step(id, Some(now))
    }

    /// Lists the pending, held, failed and finished deliveries, as the admin API shows them.
    pub fn list(&self, table: &impl Table, now: Instant) -> Result<Value, StorageError> {
        let unsent = unsent(table, now)?;
        let all = unsent
            .iter()
            .filter(|delivery| delivery.is_shown())
            .chain(&self.failed)
            .chain(&self.finished);
        let deliveries: Vec<_> = all.map(|delivery| delivery.view(&self.event)).collect();
        let mut list = json!({ "deliveries": deliveries, "reminders": self.contacts });
        if let Some(since) = self.off_since() {
            list["offSince"] = json!(since);
        }
        Ok(list)
    }

    /// Tries one of the listed deliveries again now, under the same id, if it is still true and is not
    /// on its way already. It switches the webhook on, as a test does.
    pub fn retry(
        &mut self,
        id: &str,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let is_wanted = |delivery: &Delivery| delivery.id(&self.event) == id;
        let pending = unsent(table, now)?.into_iter().find(is_wanted);
        let from_log = |log: &mut VecDeque<Delivery>| log.remove(log.iter().position(is_wanted)?);
        let found =
            [&mut self.failed, &mut self.finished].into_iter().find_map(from_log).or(pending);
        let delivery =
            found.ok_or_else(|| Code::UnknownDelivery.because("no listed delivery has that id"))?;
        if !self.sending.contains_key(&delivery.serial) {
            self.reschedule(&mut delivery.reopened(), now);
        }
        Ok(self.resume(now))
    }
}

/// Reads the first of the pending deliveries, and of the held ones.
fn unsent(table: &impl Table, now: Instant) -> Result<Vec<Delivery>, StorageError> {
    let mut unsent = due_by(now + LISTED_AHEAD, SHOWN, table)?;
    unsent.extend(held(SHOWN, table)?);
    Ok(unsent)
}
