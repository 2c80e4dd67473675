//! Frozen copies of the ranks, each kept until its event's Room has read it.
//!
//! A copy is made a page at a time, as its Room reads it. No write is taken after its time until it is whole, so it is
//! exact.

use super::member_rows::{MEMBERS, read_entry};
use super::state::{Board, BookedCopy};
use crate::engine::base::json::to_json;
use crate::engine::base::{
    EventId, Failure, Instant, Step, StorageError, Subject, Table, Writes, after, under,
};
use crate::engine::protocol::{Booking, Rank, RankPage, RankedEntry};

/// With the longest ids, a page is half of the 2 MB that a row may take.
const PAGE: usize = 2_000;

/// A write makes up to this many pages itself, in about a tenth of a second. If more are owed, it waits for the alarm.
const PAGES_AT_ONCE: usize = 10;

impl BookedCopy {
    fn is_whole(&self) -> bool {
        self.pages > 0 && self.next.is_none()
    }

    /// Whether it has to be finished before the next write. A Room whose clock is ahead may have begun it early.
    fn is_owed(&self, now: Instant) -> bool {
        !self.is_whole() && (self.pages > 0 || self.at <= now)
    }
}

impl Board {
    /// Notes that an event wants a copy. It replaces any that an earlier version of the event booked.
    pub fn book(&mut self, booking: &Booking) -> Step<()> {
        let Booking { event, version, at } = booking;
        let is_new = self.bookings.get(event).is_none_or(|copy| copy.version < *version);
        let copy = BookedCopy { version: *version, at: *at, pages: 0, next: None };
        Step::new((), if is_new { self.replace_copy(event, Some(copy)) } else { Writes::default() })
    }

    /// Deletes a copy, unless a later version of the event has booked it.
    pub fn cancel(&mut self, booking: &Booking) -> Step<()> {
        let is_theirs =
            self.bookings.get(&booking.event).is_some_and(|copy| copy.version <= booking.version);
        let writes = is_theirs.then(|| self.replace_copy(&booking.event, None));
        Step::new((), writes.unwrap_or_default())
    }

    /// Reads a page of a copy, and first makes it if it is the next. By the Room's clock its time has come, even if
    /// not by the Board's.
    pub fn page(
        &mut self,
        booking: &Booking,
        index: u32,
        table: &impl Table,
    ) -> Result<Step<RankPage>, Failure> {
        self.check_not_importing()?;
        if index == 0 {
            let booked = self.book(booking);
            self.store_part(&booked.changes, table)?;
        }
        let is_next = |copy: &BookedCopy| {
            copy.version == booking.version && copy.pages == index && !copy.is_whole()
        };
        if self.bookings.get(&booking.event).is_some_and(is_next) {
            self.make_page(&booking.event, table)?;
        }
        let row = page_row(&booking.event, index);
        let page =
            table.get(&row)?.ok_or_else(|| StorageError::unreadable(&row, "it is missing"))?;
        Ok(Step::new(page, Writes::default()))
    }

    /// Whether a write has to wait, for an import or for more pages of copies than it could make itself.
    pub fn is_busy(&self, now: Instant) -> bool {
        let pages_left =
            |copy: &BookedCopy| (self.head.members / PAGE + 1).saturating_sub(copy.pages as usize);
        let owed = self.bookings.values().filter(|copy| copy.is_owed(now));
        self.is_importing || owed.map(pages_left).sum::<usize>() > PAGES_AT_ONCE
    }

    /// Makes some pages of the copies whose time has come, and returns whether they are all whole now.
    pub fn make_due_copies(
        &mut self,
        table: &impl Table,
        now: Instant,
    ) -> Result<bool, StorageError> {
        let mut pages = 0;
        while let Some((event, _)) = self.bookings.iter().find(|(_, copy)| copy.is_owed(now)) {
            if pages == PAGES_AT_ONCE || self.is_importing {
                return Ok(false);
            }
            self.make_page(&event.clone(), table)?;
            pages += 1;
        }
        Ok(true)
    }

    /// Stores a copy's next page. Pages go by id, which is the order in which a Room stores members.
    fn make_page(&mut self, event: &EventId, table: &impl Table) -> Result<(), StorageError> {
        let Some(mut copy) = self.bookings.get(event).cloned() else { return Ok(()) };
        let all = under(MEMBERS);
        let rows = table.range(copy.next.as_deref().unwrap_or(&all.start)..&all.end, PAGE)?;
        copy.next = rows.get(PAGE - 1).map(|last| after(&last.key));
        let revision = Some(self.head.revision);
        let mut page = RankPage { members: Vec::new(), is_last: copy.next.is_none(), revision };
        let order = self.order(table)?;
        for row in &rows {
            let RankedEntry { rank, entry } = order.ranked(read_entry(row)?);
            let (higher, equal) = order.around(entry.score);
            page.members.push((Some(entry.member), Rank { rank, higher, equal }));
        }
        let mut writes = Writes::default();
        writes.set(page_row(event, copy.pages), Some(&page));
        copy.pages += 1;
        self.bookings.insert(event.clone(), copy);
        writes.set("bookings", Some(&self.bookings));
        self.store_part(&writes, table)
    }

    /// Takes a member out of every copy that has been made.
    pub(super) fn erase_from_copies(
        &mut self,
        member: &Subject,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        let all = under("~copy/");
        // The bracket keeps it from matching the end of a longer id, or the name of a field.
        let as_listed = format!("[{},", to_json(member));
        let mut start = all.start;
        while let Some(row) = table.search(&start..&all.end, &as_listed, 1)?.pop() {
            let mut page: RankPage = row.read()?;
            for (listed, _) in &mut page.members {
                listed.take_if(|listed| listed == member);
            }
            let mut writes = Writes::default();
            writes.set(&row.key, Some(&page));
            self.store_part(&writes, table)?;
            start = after(&row.key);
        }
        Ok(())
    }

    fn replace_copy(&mut self, event: &EventId, copy: Option<BookedCopy>) -> Writes {
        let old_pages = self.bookings.remove(event).map_or(0, |old| old.pages);
        self.bookings.extend(copy.map(|copy| (event.clone(), copy)));
        let delete = (0..old_pages).map(|index| page_row(event, index)).collect();
        let mut writes = Writes { delete, ..Writes::default() };
        writes.set("bookings", Some(&self.bookings));
        writes
    }
}

fn page_row(event: &EventId, index: u32) -> String {
    format!("~copy/{event}/{index}")
}
