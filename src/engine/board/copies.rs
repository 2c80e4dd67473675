//! Frozen copies of the ranks, each kept until its event's Room has read it.
//!
//! A copy is made just before the first write after its time, or when it is first read. So it is
//! exact, and needs no alarm.

use serde::{Deserialize, Serialize};

use super::Board;
use super::member_rows::{MEMBERS, read_entry};
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::problem::Problem;
use crate::engine::base::storage::{Table, Writes, after, under, unreadable};
use crate::engine::base::time::Instant;
use crate::engine::protocol::board::{Booking, Rank, RankPage};
use crate::engine::protocol::score_entry::RankedEntry;

/// With the longest ids, a page is half of the 2 MB that a row may take.
const PAGE: usize = 2_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct BookedCopy {
    version: Version,
    at: Instant,
    /// 0 until it is made.
    pages: u32,
}

impl Board {
    pub fn book(&mut self, booking: &Booking, table: &impl Table) -> Result<(), Problem> {
        let Booking { event, version, at } = booking;
        if self.bookings.get(event).is_some_and(|copy| copy.version >= *version) {
            return Ok(());
        }
        self.replace_copy(event, Some(BookedCopy { version: *version, at: *at, pages: 0 }), table)
    }

    pub fn cancel(&mut self, booking: &Booking, table: &impl Table) -> Result<(), Problem> {
        match self.bookings.get(&booking.event) {
            Some(copy) if copy.version <= booking.version => {
                self.replace_copy(&booking.event, None, table)
            }
            _ => Ok(()),
        }
    }

    /// The Room's clock says that the time has come, whatever this one's does.
    pub fn page(
        &mut self,
        booking: &Booking,
        index: u32,
        table: &impl Table,
    ) -> Result<RankPage, Problem> {
        self.book(booking, table)?;
        self.freeze_due(table, booking.at)?;
        let row = page_row(&booking.event, index);
        table.get(&row)?.ok_or_else(|| unreadable(&row, "it is missing"))
    }

    pub(super) fn freeze_due(&mut self, table: &impl Table, now: Instant) -> Result<(), Problem> {
        while let Some((event, &copy)) =
            self.bookings.iter().find(|(_, copy)| copy.pages == 0 && copy.at <= now)
        {
            let event = event.clone();
            let pages = self.write_pages(&event, table)?;
            self.replace_copy(&event, Some(BookedCopy { pages, ..copy }), table)?;
        }
        Ok(())
    }

    /// Returns how many there are. They go by id, which is the order in which a Room stores members.
    fn write_pages(&mut self, event: &EventId, table: &impl Table) -> Result<u32, Problem> {
        let (mut rest, mut pages) = (under(MEMBERS), 0);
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
            self.store(&writes, table)?;
            pages += 1;
            match rows.last() {
                Some(last) if !page.is_last => rest.start = after(&last.key),
                _ => return Ok(pages),
            }
        }
    }

    fn replace_copy(
        &mut self,
        event: &EventId,
        copy: Option<BookedCopy>,
        table: &impl Table,
    ) -> Result<(), Problem> {
        let old_pages = self.bookings.remove(event).map_or(0, |old| old.pages);
        self.bookings.extend(copy.map(|copy| (event.clone(), copy)));
        let delete = (0..old_pages).map(|index| page_row(event, index)).collect();
        let mut writes = Writes { delete, ..Writes::default() };
        writes.set("bookings", Some(&self.bookings));
        self.store(&writes, table)
    }
}

fn page_row(event: &EventId, index: u32) -> String {
    format!("~copy/{event}/{index}")
}
