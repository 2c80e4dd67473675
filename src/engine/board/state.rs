//! What a Board knows, how it is stored, and the reads that every other command builds on.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::member_rows::{load_entries, load_entry};
use super::rank_index::RankIndex;
use crate::engine::base::import;
use crate::engine::base::{
    Code, EventId, Failure, Instant, Millis, Problem, RateMeter, Revision, Step, StorageError,
    Stored, Subject, Table, Version, Writes,
};
use crate::engine::protocol::{
    BoardReport, BoardStats, BoardTop, Latency, RankedEntry, ScoreChange,
};
use crate::engine::settings::BoardListing;

/// The order takes up to 40 MB at this size, which leaves room for an import and the catalog in an isolate's 128 MB.
pub const MAX_MEMBERS: usize = 1_000_000;

#[derive(Debug)]
pub struct Board {
    pub(super) listing: Rc<BoardListing>,
    is_stored: bool,
    pub(super) head: BoardHead,
    /// While an import is being applied, the rows and the order are ahead of the head, and must not be shown.
    pub(super) is_importing: bool,
    /// It is read when it is first needed, so that a scrape of metrics does not read every member.
    pub(super) order: OnceCell<RankIndex>,
    pub(super) bookings: BTreeMap<EventId, BookedCopy>,
    /// The latest changes, one for each revision, from which relays work out their viewers' ranks.
    pub(super) recent_changes: VecDeque<ScoreChange>,
    /// The top of the board, which is kept until the next write.
    pub(super) top: Option<Rc<BoardTop>>,
    /// How many writes may be made, and when that was worked out.
    pub(super) allowance: (RateMeter, Instant),
    pub(super) stats: BoardStats,
    write_latency: Latency,
    /// Each relay's count of viewers, and when that count goes stale.
    pub(super) viewers: BTreeMap<u32, (u32, Instant)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct BoardHead {
    pub revision: Revision,
    pub members: usize,
    /// How many times a member has reached a new score.
    pub reached: u64,
}

/// A frozen copy that an event has asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BookedCopy {
    pub version: Version,
    pub at: Instant,
    /// How many pages have been made.
    pub pages: u32,
    /// The key at which the next page starts, if the copy has been begun and not finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl Board {
    /// An empty board, which [`Self::configure`] stores.
    pub fn new(listing: Rc<BoardListing>) -> Self {
        Self {
            listing,
            is_stored: false,
            head: BoardHead::default(),
            is_importing: false,
            order: OnceCell::new(),
            bookings: BTreeMap::new(),
            recent_changes: VecDeque::new(),
            top: None,
            allowance: Default::default(),
            stats: BoardStats::default(),
            write_latency: Latency::default(),
            viewers: BTreeMap::new(),
        }
    }

    pub fn listing(&self) -> &BoardListing {
        &self.listing
    }

    /// Takes new settings, or starts afresh for a new generation. A delayed, older version is ignored.
    pub fn configure(&mut self, listing: Rc<BoardListing>) -> Step<()> {
        let mut writes = Writes::default();
        if !self.is_stored || listing.version > self.listing.version {
            if listing.generation != self.listing.generation {
                *self = Self::new(listing.clone());
            }
            writes.delete_all = !self.is_stored;
            writes.set("listing", Some(&listing));
            self.listing = listing;
            self.top = None;
            self.is_stored = true;
        }
        Step::new((), writes)
    }

    pub fn is_importing(&self) -> bool {
        self.is_importing
    }

    /// The refusal for a call that cannot be answered in the middle of long work.
    pub fn busy() -> Problem {
        Code::Unavailable
            .because("the board is busy with a large import or a frozen copy; try again")
    }

    pub(super) fn check_not_importing(&self) -> Result<(), Problem> {
        if self.is_importing { Err(Self::busy()) } else { Ok(()) }
    }

    pub fn member(&self, member: &Subject, table: &impl Table) -> Result<RankedEntry, Failure> {
        self.check_not_importing()?;
        let unknown = || Code::UnknownMember.because("no member with that id is on the board");
        let entry = load_entry(member, table)?.ok_or_else(unknown)?;
        Ok(self.order(table)?.ranked(entry))
    }

    /// The values that an operator's write may change, for the audit log.
    pub fn audited(&self, member: &Subject, table: &impl Table) -> Result<Value, Failure> {
        let entry = load_entry(member, table)?;
        let score = entry.as_ref().map(|entry| entry.score);
        Ok(json!({ "score": score, "name": entry.and_then(|entry| entry.name) }))
    }

    pub fn report(&self, now: Instant) -> BoardReport {
        let counts = self.viewers.values().filter(|(_, until)| now < *until);
        let stats = BoardStats {
            members: self.head.members as u32,
            revision: self.head.revision,
            ended: self.listing.settings.has_ended(now),
            viewers: counts.map(|(count, _)| count).sum(),
            ..self.stats
        };
        BoardReport { stats, write_latency: self.write_latency }
    }

    /// About how many bytes it takes. Nearly all of them are its order's.
    pub fn memory(&self) -> usize {
        self.order.get().map_or(0, |order| 26 * order.len())
    }

    pub fn count_call(&mut self) {
        self.stats.board_calls += 1;
    }

    pub fn count_write(&mut self, latency: Millis) {
        self.stats.writes += 1;
        self.write_latency.add(latency);
    }

    pub(super) fn order(&self, table: &impl Table) -> Result<&RankIndex, StorageError> {
        match self.order.get() {
            Some(order) => Ok(order),
            None => RankIndex::restore(table).map(|order| self.order.get_or_init(|| order)),
        }
    }

    /// Reads the members in a range of the order, in which the first member is at 0.
    pub fn ranked(
        &self,
        range: Range<usize>,
        table: &impl Table,
    ) -> Result<Vec<RankedEntry>, StorageError> {
        let order = self.order(table)?;
        let members = order.members(range, table)?;
        let entries = load_entries(members.iter(), table)?.into_iter().flatten();
        Ok(entries.map(|entry| order.ranked(entry)).collect())
    }

    /// Stores a change that has to stand whatever becomes of the command, such as a page of a frozen copy.
    pub(super) fn store_part(
        &mut self,
        writes: &Writes,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        table.write(writes).map(|rows| self.count_rows_written(rows))
    }
}

impl Stored for Board {
    type Changes = Writes;

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let Some(listing) = table.get("listing")? else { return Ok(None) };
        Ok(Some(Self {
            is_stored: true,
            head: table.get("head")?.unwrap_or_default(),
            is_importing: import::is_planned(table)?,
            bookings: table.get("bookings")?.unwrap_or_default(),
            ..Self::new(listing)
        }))
    }

    fn missing() -> Problem {
        Problem::unknown_board()
    }

    fn writes(&self, changes: Writes) -> Writes {
        changes
    }

    fn count_rows_written(&mut self, rows: u64) {
        self.stats.rows_written += rows;
    }
}
