//! A ranked event's frozen copy of its board. The ranks in it are the event's first places.
//!
//! A member's ticket has their rank as its number, so the edge needs to know nothing of ranks.

use serde::{Deserialize, Serialize};

use crate::engine::base::draw::Draw;
use crate::engine::base::ids::{BoardId, Number, Place, Subject, Version};
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::board::{Booking, Rank, RankPage};
use crate::engine::settings::event::Event;
use crate::engine::settings::order::Ties;

/// How soon the alarm asks the Board again.
const RETRY: Millis = 2 * SECOND;

/// Which copy the Room has booked, and how far it has read. The ranks themselves are in members' rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenRanks {
    pub board: BoardId,
    pub booking: Booking,
    /// How many have been read.
    pub pages: u32,
    members: u32,
    is_complete: bool,
}

/// A member's rank in one copy. Those from an earlier copy are left in storage, and ignored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenRank(Version, Rank);

impl FrozenRanks {
    /// The copy that the event needs, if it is ranked.
    pub(super) fn of(event: &Event, now: Instant) -> Option<Self> {
        let at = event.settings.pre_queue_at.map_or(now, |time| time.0.max(now));
        let booking = Booking { event: event.id.clone(), version: event.version, at };
        let board = event.settings.board.clone()?;
        Some(Self { board, booking, pages: 0, members: 0, is_complete: false })
    }

    /// What Boards have to be told after a change of settings: the copy to cancel, and the one to book.
    pub fn bookings(before: Option<Self>, after: Option<Self>) -> (Option<Self>, Option<Self>) {
        // A booking with the same Board replaces the earlier one by itself.
        let is_replaced = |old: &Self| after.as_ref().is_some_and(|it| it.board == old.board);
        let cancel = before.filter(|old| !old.is_complete && !is_replaced(old));
        (cancel, after.filter(|it| !it.is_complete))
    }

    /// Whether there is a page to read now.
    pub fn is_due(&self, now: Instant) -> bool {
        !self.is_complete && now >= self.booking.at
    }

    pub(super) fn wake_at(&self, now: Instant) -> Option<Instant> {
        (!self.is_complete).then(|| if self.is_due(now) { now + RETRY } else { self.booking.at })
    }

    /// How many members the copy has. `None` until all have been read.
    pub(super) fn members(&self) -> Option<u32> {
        self.is_complete.then_some(self.members)
    }

    /// Counts a page as read, and gives its members' ranks. A page that was asked for by an earlier
    /// state of the copy comes too late or twice, and gives none.
    pub(super) fn read(&mut self, asked: &Self, page: RankPage) -> Vec<(Subject, FrozenRank)> {
        if self != asked {
            return Vec::new();
        }
        (self.pages, self.is_complete) = (self.pages + 1, page.is_last);
        self.members += page.members.len() as u32;
        let version = self.booking.version;
        page.members.into_iter().map(|(member, rank)| (member, FrozenRank(version, rank))).collect()
    }

    /// The place that a rank stands for, after the draw among equal scores if there is one.
    pub(super) fn place_of(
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
