//! Frozen copies of the ranks, each kept until its event's Room has read it.
//!
//! A copy is made just before the first write after its time, or when it is first read. So it is
//! exact, and needs no alarm.

use super::member_rows::{MEMBERS, read_entry};
use super::state::{Board, BookedCopy};
use crate::engine::base::{
    EventId, Failure, Instant, Step, StorageError, Table, Writes, after, under,
};
use crate::engine::protocol::{Booking, Rank, RankPage, RankedEntry};

/// With the longest ids, a page is half of the 2 MB that a row may take.
const PAGE: usize = 2_000;

impl Board {
    /// Notes that an event wants a copy. It replaces any that an earlier version of the event booked.
    pub fn book(&mut self, booking: &Booking) -> Step<()> {
        let Booking { event, version, at } = booking;
        let is_new = self.bookings.get(event).is_none_or(|copy| copy.version < *version);
        let copy = BookedCopy { version: *version, at: *at, pages: 0 };
        Step::new((), if is_new { self.replace_copy(event, Some(copy)) } else { Writes::default() })
    }

    /// Deletes a copy, unless a later version of the event has booked it.
    pub fn cancel(&mut self, booking: &Booking) -> Step<()> {
        let is_theirs =
            self.bookings.get(&booking.event).is_some_and(|copy| copy.version <= booking.version);
        let writes = is_theirs.then(|| self.replace_copy(&booking.event, None));
        Step::new((), writes.unwrap_or_default())
    }

    /// Reads a page of a copy. Asking for the first page makes the copy if need be, since by the Room's clock
    /// its time has come, even if not by the Board's.
    pub fn page(
        &mut self,
        booking: &Booking,
        index: u32,
        table: &impl Table,
    ) -> Result<Step<RankPage>, Failure> {
        if index == 0 {
            let booked = self.book(booking);
            self.store_part(&booked.changes, table)?;
            self.freeze_due(table, booking.at)?;
        }
        let row = page_row(&booking.event, index);
        let page =
            table.get(&row)?.ok_or_else(|| StorageError::unreadable(&row, "it is missing"))?;
        Ok(Step::new(page, Writes::default()))
    }

    /// Makes and stores every copy whose time has come.
    pub(super) fn freeze_due(
        &mut self,
        table: &impl Table,
        now: Instant,
    ) -> Result<(), StorageError> {
        while let Some((event, &copy)) =
            self.bookings.iter().find(|(_, copy)| copy.pages == 0 && copy.at <= now)
        {
            let event = event.clone();
            table.atomically(|| {
                let pages = self.write_pages(&event, table)?;
                let writes = self.replace_copy(&event, Some(BookedCopy { pages, ..copy }));
                self.store_part(&writes, table)
            })?;
        }
        Ok(())
    }

    /// Stores a copy's pages, and returns how many there are. They go by id, which is the order in
    /// which a Room stores members.
    fn write_pages(&mut self, event: &EventId, table: &impl Table) -> Result<u32, StorageError> {
        let mut rest = under(MEMBERS);
        let mut pages = 0;
        loop {
            let rows = table.range(&rest.start..&rest.end, PAGE)?;
            let mut page = RankPage { members: Vec::new(), is_last: rows.len() < PAGE };
            let order = self.order(table)?;
            for row in &rows {
                let RankedEntry { rank, entry } = order.ranked(read_entry(row)?);
                let (higher, equal) = order.around(entry.score);
                page.members.push((entry.member, Rank { rank, higher, equal }));
            }
            let mut writes = Writes::default();
            writes.set(page_row(event, pages), Some(&page));
            self.store_part(&writes, table)?;
            pages += 1;
            match rows.last() {
                Some(last) if !page.is_last => rest.start = after(&last.key),
                _ => return Ok(pages),
            }
        }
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
