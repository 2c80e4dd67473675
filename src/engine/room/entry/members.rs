//! Invited members, and the ranks that a ranked event gives them.
//!
//! There may be millions of members, so a row is read only for a command that names it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::engine::base::{
    BoardId, Draw, Instant, Millis, Number, Place, Revision, SECOND, StorageError, Subject, Table,
    Version,
};
use crate::engine::protocol::{Booking, Rank, RankPage};
use crate::engine::room::changes::RoomChanges;
use crate::engine::settings::{Event, Ties};

/// A ticket's contact is deleted soon after its turn, so only a member's last few tickets can still have one.
const EARLIER_NUMBERS_KEPT: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Member {
    /// Their latest ticket.
    pub number: Option<Number>,
    /// Their earlier tickets, newest first, by which an erasure finds the contacts that they have left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_numbers: Vec<Number>,
    /// Sessions that their earlier tickets bought.
    pub earlier_sessions: u32,
    pub blocked: bool,
    #[serde(rename = "enrolment", skip_serializing_if = "Option::is_none")]
    pub rank: Option<FrozenRank>,
}

impl Member {
    /// Gives the member a new latest ticket, after their earlier ones have bought `earlier_sessions`.
    pub fn with_ticket(&self, number: Number, earlier_sessions: u32) -> Self {
        let earlier = self.numbers().filter(|&earlier| earlier != number);
        let earlier_numbers = earlier.take(EARLIER_NUMBERS_KEPT).collect();
        Self { number: Some(number), earlier_numbers, earlier_sessions, ..*self }
    }

    /// Lists their tickets, newest first.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.number.into_iter().chain(self.earlier_numbers.iter().copied())
    }
}

/// The members whom the current command is about.
#[derive(Debug, Default)]
pub struct Members {
    by_key: BTreeMap<String, Member>,
    changed: BTreeSet<String>,
}

impl Members {
    pub const PREFIX: &str = "~member/";

    /// Reads the rows of those who have one, all in one query.
    pub fn read<'a>(
        subjects: impl Iterator<Item = &'a Subject>,
        table: &impl Table,
    ) -> Result<Self, StorageError> {
        let rows = table.find(&subjects.map(Self::key).collect::<Vec<_>>())?;
        let members = rows.into_iter().map(|row| row.read().map(|member| (row.key, member)));
        Ok(Self { by_key: members.collect::<Result<_, _>>()?, changed: BTreeSet::new() })
    }

    pub fn key(subject: &Subject) -> String {
        [Self::PREFIX, subject.as_str()].concat()
    }

    pub fn get(&self, subject: &Subject) -> Option<Member> {
        self.by_key.get(&Self::key(subject)).cloned()
    }

    pub fn remove(&mut self, subject: &Subject) -> Option<Member> {
        let member = self.by_key.remove(&Self::key(subject))?;
        self.changed.insert(Self::key(subject));
        Some(member)
    }

    pub fn set(&mut self, subject: &Subject, member: Member) {
        self.by_key.insert(Self::key(subject), member);
        self.changed.insert(Self::key(subject));
    }

    pub fn store(self, changes: &mut RoomChanges) {
        for key in self.changed {
            changes.set(&key, self.by_key.get(&key).cloned());
        }
    }
}

/// How soon the alarm asks the Board again.
const RETRY: Millis = 2 * SECOND;

/// Which frozen copy of its board a ranked event has booked, and how far the Room has read it.
///
/// The ranks are the event's first places, and are kept in members' rows. A member's ticket has their rank as
/// its number, so the edge needs to know nothing of ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenRanks {
    pub board: BoardId,
    pub booking: Booking,
    /// How many pages have been read.
    pub pages: u32,
    members: u32,
    is_complete: bool,
    /// The board's revision when it was copied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
}

/// A member's rank in one copy. Those from an earlier copy are left in storage, and ignored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenRank(Version, Rank);

impl FrozenRanks {
    /// The copy that the event needs, if it is ranked.
    pub(crate) fn of(event: &Event, now: Instant) -> Option<Self> {
        let at = event.settings.pre_queue_at.map_or(now, |time| time.0.max(now));
        let booking = Booking { event: event.id.clone(), version: event.version, at };
        let board = event.settings.board.clone()?;
        Some(Self { board, booking, pages: 0, members: 0, is_complete: false, revision: None })
    }

    /// What Boards have to be told after a change of settings: the copy to cancel, and the one to book.
    pub fn bookings(before: Option<Self>, after: Option<Self>) -> (Option<Self>, Option<Self>) {
        // A booking with the same Board replaces the earlier one by itself.
        let is_replaced = |old: &Self| after.as_ref().is_some_and(|new| new.board == old.board);
        let cancel = before.filter(|old| !old.is_complete && !is_replaced(old));
        (cancel, after.filter(|new| !new.is_complete))
    }

    /// Whether there is a page to read now.
    pub fn is_due(&self, now: Instant) -> bool {
        !self.is_complete && now >= self.booking.at
    }

    pub(crate) fn wake_at(&self, now: Instant) -> Option<Instant> {
        (!self.is_complete).then(|| if self.is_due(now) { now + RETRY } else { self.booking.at })
    }

    /// How many members the copy has. `None` until all have been read.
    pub(crate) fn members(&self) -> Option<u32> {
        self.is_complete.then_some(self.members)
    }

    /// Counts a page as read, and returns its members' ranks. It returns none if the copy has changed since
    /// the page was asked for, because then the page has come too late or twice.
    pub(crate) fn read(&mut self, asked: &Self, page: RankPage) -> Vec<(Subject, FrozenRank)> {
        if self != asked {
            return Vec::new();
        }
        self.pages += 1;
        self.is_complete = page.is_last;
        self.revision = page.revision;
        self.members += page.members.len() as u32;
        let version = self.booking.version;
        let ranks = page.members.into_iter();
        ranks.filter_map(|(member, rank)| Some((member?, FrozenRank(version, rank)))).collect()
    }

    /// The place that a rank stands for, after the draw among equal scores if there is one.
    pub(crate) fn place_of(
        &self,
        FrozenRank(version, rank): FrozenRank,
        event: &Event,
    ) -> Option<Place> {
        let Rank { rank, higher, equal } = rank;
        (version == self.booking.version).then(|| {
            match event.settings.ties.unwrap_or(Ties::Board) {
                Ties::Board => Place(rank),
                Ties::Draw => {
                    let draw = Draw { seed: event.seed.for_part(higher), entrants: equal };
                    draw.place_of(Number(rank - higher)) + higher
                }
            }
        })
    }
}
