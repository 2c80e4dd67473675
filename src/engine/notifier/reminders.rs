//! Visitors' reminders. They queue by place, not by time, so a change of rate moves them all for free.

use super::announcements::{NEVER, Stage};
use super::delivery::Notice;
use super::state::{Notifier, OFTEN};
use crate::engine::base::{
    DAY, Failure, Generation, Instant, Millis, Number, Place, Placing, SECOND, Step, StorageError,
    Table, seconds,
};
use crate::engine::protocol::{Contact, RoomView, Snapshot};
use crate::engine::settings::{Order, Webhook};

/// The most rows that one look takes from each queue, which keeps it to a few milliseconds.
const PAGE: usize = 200;

/// How long a new reminder waits for others, so that one look serves them all.
const GATHER: Millis = SECOND / 2;

/// A visitor may change their contact this often. Otherwise one ticket could have reminders sent to any
/// number of strangers.
const MAX_CORRECTIONS: u32 = 3;

/// A row's key. It is padded, so that keys sort as their numbers do.
pub(super) fn key(queue: &str, index: u32) -> String {
    format!("~{queue}/{index:010}")
}

impl Notifier {
    /// Sets, replaces or withdraws a visitor's contact.
    pub fn remind(
        &mut self,
        generation: Generation,
        number: Number,
        contact: &Contact,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let was_reset = self.follow_generation(generation);
        if generation == self.generation {
            let known = table.get(&contact_key(number))?.filter(|_| !was_reset);
            self.replace_contact(number, known, contact, table)?;
        }
        Ok(self.step((), Some(now + GATHER)))
    }

    /// Returns a visitor's contact, which is empty if they have none.
    pub fn contact(
        &self,
        generation: Generation,
        number: Number,
        table: &impl Table,
    ) -> Result<Contact, StorageError> {
        let known = table.get(&contact_key(number))?;
        Ok(known.filter(|_| generation == self.generation).unwrap_or_default())
    }

    /// Moves a contact, if there is one, from a visitor's earlier ticket to the one that replaces it.
    pub fn carry_over(
        &mut self,
        generation: Generation,
        from: Number,
        to: Number,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let contact = self.contact(generation, from, table)?;
        if contact.is_empty() || from == to {
            return Ok(self.step((), None));
        }
        self.replace_contact(to, table.get(&contact_key(to))?, &contact, table)?;
        self.replace_contact(from, Some(contact), &Contact::default(), table)?;
        Ok(self.step((), Some(now + GATHER)))
    }

    /// Stores a contact in place of the `known` one. A withdrawn one keeps its row, so that withdrawing it does not
    /// reset the count of corrections.
    fn replace_contact(
        &mut self,
        number: Number,
        known: Option<Contact>,
        contact: &Contact,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        if known.is_none() && contact.is_empty() {
            return Ok(());
        }
        if known.is_none() || self.take_correction(number, known.as_ref(), contact, table)? {
            self.writes.set(key("new", number.0), Some(&number));
        }
        self.contacts = self.contacts + u32::from(!contact.is_empty())
            - u32::from(known.is_some_and(|known| !known.is_empty()));
        self.writes.set(contact_key(number), Some(contact));
        Ok(())
    }

    /// Counts a change of contact, and returns whether the new one gets its reminders afresh. The earlier
    /// reminders may have gone to a mistyped address.
    fn take_correction(
        &mut self,
        number: Number,
        known: Option<&Contact>,
        contact: &Contact,
        table: &impl Table,
    ) -> Result<bool, StorageError> {
        let made: u32 = table.get(&corrections_key(number))?.unwrap_or(0);
        let is_taken = known != Some(contact) && !contact.is_empty() && made < MAX_CORRECTIONS;
        if is_taken {
            self.writes.set(corrections_key(number), Some(&(made + 1)));
        }
        Ok(is_taken)
    }

    pub(super) fn forget(
        &mut self,
        number: Number,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        let key = contact_key(number);
        if let Some(contact) = table.get::<Contact>(&key)?
            && !self.writes.delete.contains(&key)
        {
            self.contacts = self.contacts.saturating_sub(u32::from(!contact.is_empty()));
            self.writes.delete.extend([key, corrections_key(number)]);
        }
        Ok(())
    }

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
        if std::mem::replace(&mut self.voided, snapshot.voided.len()) != self.voided {
            snapshot.voided.iter().try_for_each(|number| self.forget(Number(number.0), table))?;
        }
        if snapshot.placing == Placing::Pending && view.event.settings.order == Order::Draw {
            return Ok(NEVER);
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
        Ok(if has_more { now } else { now + OFTEN })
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

pub(super) fn contact_key(number: Number) -> String {
    key("contact", number.0)
}

fn corrections_key(number: Number) -> String {
    key("corrections", number.0)
}
