//! A Board: members in the order of their scores, for viewers to follow and events to queue by.
//!
//! Only the order is held in memory. Everything else is read when it is needed.
//!
//! | Key | Holds |
//! |---|---|
//! | `listing` | The settings |
//! | `head` | Counters |
//! | `bookings` | The events that are owed a frozen copy |
//! | `~member/{id}` | A member's score, when they reached it, and their name |
//! | `~order/{reached}{score}` | Their id. The keys alone restore the order |
//! | `~receipt/{hash}`, `~expiry/{time}/{hash}` | The answer to a write with an idempotency key |
//! | `~copy/{event}/{page}` | A frozen copy |

pub mod audience;
mod copies;
mod feed;
mod member_rows;
mod messages;
mod rank_index;
mod receipts;
mod scoring;
pub mod sheet;
mod transfer;

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::copies::BookedCopy;
use self::member_rows::{load_entries, load_entry};
use self::rank_index::RankIndex;
pub use self::transfer::{Export, MAX_CSV_BYTES};
use crate::engine::base::ids::{EventId, Revision, Subject};
use crate::engine::base::meter::RateMeter;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Record, Table, Writes};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::board::BoardStats;
use crate::engine::protocol::board_feed::{BoardTop, ScoreChange};
use crate::engine::protocol::score_entry::RankedEntry;
use crate::engine::settings::board_listing::BoardListing;

/// The order takes up to 40 MB at this size, which leaves room for an import in an object's 128 MB.
pub const MAX_MEMBERS: usize = 1_000_000;

/// A command that is refused has changed nothing. After one that is [`Code::Unavailable`], storage
/// has failed, and the Board must be restored from it.
#[derive(Debug)]
pub struct Board {
    listing: Rc<BoardListing>,
    head: BoardHead,
    /// Read when it is first needed, so that a scrape of metrics does not read every member.
    order: OnceCell<RankIndex>,
    bookings: BTreeMap<EventId, BookedCopy>,
    /// The latest writes, one for each revision, from which relays work out their viewers' ranks.
    moves: VecDeque<ScoreChange>,
    /// Until the next write.
    front: Option<Rc<BoardTop>>,
    /// How many writes may be made, as of when.
    allowance: (RateMeter, Instant),
    stats: BoardStats,
    /// Each relay's count, and until when it holds.
    viewers: BTreeMap<u32, (u32, Instant)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct BoardHead {
    revision: Revision,
    members: usize,
    /// How many times a member has reached a new score.
    reached: u64,
}

impl Board {
    /// Empties the table, and starts a board in it.
    pub fn create(listing: Rc<BoardListing>, table: &impl Table) -> Result<Self, Problem> {
        let mut board = Self::new(listing);
        let mut writes = Writes { delete_all: true, ..Writes::default() };
        writes.set("listing", Some(&board.listing));
        board.store(&writes, table)?;
        Ok(board)
    }

    /// `None` if nothing is stored. `records` are the rows that are not read on demand.
    pub fn restore(records: &[Record]) -> Result<Option<Self>, Problem> {
        let find = |key| records.iter().find(|record| record.key == key);
        let Some(listing) = find("listing") else { return Ok(None) };
        Ok(Some(Self {
            head: find("head").map(Record::read).transpose()?.unwrap_or_default(),
            bookings: find("bookings").map(Record::read).transpose()?.unwrap_or_default(),

            ..Self::new(listing.read()?)
        }))
    }

    fn new(listing: Rc<BoardListing>) -> Self {
        let (head, order, bookings, moves, front, allowance, stats, viewers) = Default::default();
        Self { listing, head, order, bookings, moves, front, allowance, stats, viewers }
    }

    pub fn listing(&self) -> &BoardListing {
        &self.listing
    }

    /// Takes new settings, or starts afresh for a new generation. A delayed, older one is ignored.
    pub fn configure(
        &mut self,
        listing: Rc<BoardListing>,
        table: &impl Table,
    ) -> Result<(), Problem> {
        if listing.version <= self.listing.version {
            return Ok(());
        }
        if listing.generation != self.listing.generation {
            return Self::create(listing, table).map(|board| *self = board);
        }
        let mut writes = Writes::default();
        writes.set("listing", Some(&listing));
        (self.listing, self.front) = (listing, None);
        self.store(&writes, table)
    }

    pub fn member(&self, member: &Subject, table: &impl Table) -> Result<RankedEntry, Problem> {
        let entry = load_entry(member, table)?;
        let unknown = || Code::UnknownMember.because("no member with that id is on the board");
        let entry = entry.ok_or_else(unknown)?;
        Ok(self.order(table)?.ranked(entry))
    }

    pub fn stats(&self, now: Instant) -> BoardStats {
        let counts = self.viewers.values().filter(|(_, until)| now < *until);
        BoardStats {
            members: self.head.members as u32,
            revision: self.head.revision,
            ended: self.listing.settings.has_ended(now),
            viewers: counts.map(|(count, _)| count).sum(),
            ..self.stats
        }
    }

    pub fn count_call(&mut self) {
        self.stats.board_calls += 1;
    }

    pub fn count_write(&mut self, latency: Millis) {
        self.stats.writes += 1;
        self.stats.write_latency.add(latency);
    }

    fn order(&self, table: &impl Table) -> Result<&RankIndex, Problem> {
        match self.order.get() {
            Some(order) => Ok(order),
            None => RankIndex::restore(table).map(|order| self.order.get_or_init(|| order)),
        }
    }

    /// The members with these ranks, less one.
    fn ranked(
        &self,
        places: Range<usize>,
        table: &impl Table,
    ) -> Result<Vec<RankedEntry>, Problem> {
        let order = self.order(table)?;
        let members = order.members(places, table)?;
        let entries = load_entries(members.iter(), table)?.into_iter().flatten();
        Ok(entries.map(|entry| order.ranked(entry)).collect())
    }

    fn store(&mut self, writes: &Writes, table: &impl Table) -> Result<(), Problem> {
        self.stats.rows_written += table.write(writes)?;
        Ok(())
    }
}
