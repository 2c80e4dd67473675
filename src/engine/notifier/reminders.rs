//! Visitors' reminders. They queue by place, not by time, so a change of rate moves them all for free.

use super::announcements::Stage;
use super::delivery::{NEVER, Notice};
use super::state::{Notifier, OFTEN, PAGE, key};
use crate::engine::base::{DAY, Instant, Number, Place, Placing, StorageError, Table, seconds};
use crate::engine::protocol::{RoomView, Snapshot};
use crate::engine::settings::{Order, Webhook};

impl Notifier {
    /// Moves reminders on from queue to queue as turns come near. Returns when to look again.
    pub(super) fn move_reminders(
        &mut self,
        view: &RoomView,
        webhook: &Webhook,
        table: &impl Table,
        now: Instant,
    ) -> Result<Instant, StorageError> {
        let snapshot = &view.snapshot;
        if self.contacts == 0 {
            return Ok(NEVER);
        }
        if let Some((Stage::Closed, since)) = self.announcements.stage {
            // It may yet reopen, after a restock, but contacts are not kept on that chance for ever.
            if now >= since + DAY {
                self.writes.delete_all = true;
                self.contacts = 0;
            }
            return Ok(since + DAY);
        }
        let has_more_voided = self.forget_voided(&snapshot.voided, table)?;
        if snapshot.placing == Placing::Pending && view.settings.order == Order::Draw {
            return Ok(if has_more_voided { now } else { NEVER });
        }

        let placed = self.take(table, "new", u32::MAX)?;
        for &number in &placed {
            self.writes.set(key("far", snapshot.place_of(number).0), Some(&number));
        }
        let soon = self.take(table, "far", last_soon(snapshot, webhook).0)?;
        for &number in &soon {
            self.queue(Notice::TurnSoon(number), now, now);
        }
        let called = self.take(table, "near", snapshot.served)?;
        for &number in &called {
            self.queue(Notice::Called(number), now, now);
        }
        let has_more = !placed.is_empty() || soon.len() == PAGE || called.len() == PAGE;
        Ok(if has_more || has_more_voided { now } else { now + OFTEN })
    }

    /// Removes the reminders of one queue, up to and including `last`.
    fn take(
        &mut self,
        table: &impl Table,
        queue: &str,
        last: u32,
    ) -> Result<Vec<Number>, StorageError> {
        let due = table.range(&key(queue, 0)..&format!("{} ", key(queue, last)), PAGE)?;
        self.writes.delete.extend(due.iter().map(|record| record.key.clone()));
        due.iter().map(|record| record.read()).collect()
    }
}

/// The last place whose turn is soon, or has come.
pub(super) fn last_soon(snapshot: &Snapshot, webhook: &Webhook) -> Place {
    let notice = snapshot
        .opens_in
        .and_then(|opens_in| seconds(webhook.turn_soon_seconds).checked_sub(opens_in));
    let visitors = notice.map_or(0.0, |notice| snapshot.pace.admitted_within(notice));
    Place(snapshot.served) + snapshot.vacancies.places_for(visitors / snapshot.pace.turnout)
}
