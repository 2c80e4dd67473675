//! A ranked event's roll: the board's frozen ranks, which are its first places.
//!
//! A member's ticket has their rank as its number, so the edge needs to know nothing of ranks. The
//! Room knows which ranks have been claimed, and so never waits for a member who has not come.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::members::{Member, Recalled};
use super::{Room, Step};
use crate::engine::base::draw::Draw;
use crate::engine::base::ids::{BoardId, Number, Place, Version};
use crate::engine::base::places::Places;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::board::{Booking, Rank, RankPage};
use crate::engine::settings::event::Event;
use crate::engine::settings::order::Ties;

/// Members come in any order, so a join may rewrite any row of claims. This keeps one to 350 bytes.
const CHUNK: u32 = 2_048;

/// How soon the alarm asks the Board again.
const RETRY: Millis = 2 * SECOND;

/// The copy that the Room takes of a board.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenRanks {
    pub board: BoardId,
    pub booking: Booking,
    /// How many have been read.
    pub pages: u32,
    members: u32,
    pub is_complete: bool,
}

impl FrozenRanks {
    pub(super) fn of(event: &Event, now: Instant) -> Option<Self> {
        let at = event.settings.pre_queue_at.map_or(now, |time| time.0.max(now));
        let booking = Booking { event: event.id.clone(), version: event.version, at };
        let board = event.settings.board.clone()?;
        Some(Self { board, booking, pages: 0, members: 0, is_complete: false })
    }

    pub fn is_due(&self, now: Instant) -> bool {
        !self.is_complete && now >= self.booking.at
    }

    pub(super) fn wake_at(&self, now: Instant) -> Option<Instant> {
        (!self.is_complete).then(|| if self.is_due(now) { now + RETRY } else { self.booking.at })
    }

    /// `None` until all have been read.
    pub(super) fn members(&self) -> Option<u32> {
        self.is_complete.then_some(self.members)
    }
}

/// A member's line in one roll. Rows of an earlier roll are left, and ignored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenRank(Version, Rank);

/// Which ranks have tickets. With no ranks, every place that has been issued has one.
#[derive(Debug, Default)]
pub struct ClaimedRanks {
    pub ranks: u32,
    claimed: Places,
    changed_chunks: BTreeSet<u32>,
}

impl ClaimedRanks {
    /// Ranks after `place` whose members have not come.
    pub fn unclaimed_after(&self, place: Place) -> u32 {
        (Place(self.ranks) - place) - (self.claimed.len() - self.claimed.count_through(place))
    }

    /// The same, up to and including `last`.
    pub fn unclaimed_between(&self, place: Place, last: Place) -> u32 {
        self.unclaimed_after(place).saturating_sub(self.unclaimed_after(last))
    }

    /// The run of them that ends at `place`.
    pub fn unclaimed_just_before(&self, place: Place) -> u32 {
        let last = place.previous();
        let holder =
            self.claimed.count_through(last).checked_sub(1).and_then(|nth| self.claimed.nth(nth));
        if last.0 > self.ranks { 0 } else { last - holder.unwrap_or_default() }
    }

    /// The place of the `count`th ticket after `place`, if all later places had one.
    pub fn holder_after(&self, place: Place, count: u32) -> Place {
        let nth = self.claimed.count_through(place) + count.max(1);
        let beyond = || place.max(Place(self.ranks)) + (nth - self.claimed.len());
        self.claimed.nth(nth - 1).unwrap_or_else(beyond)
    }

    pub fn last_holder(&self, last: Place) -> Place {
        if last.0 > self.ranks { last } else { self.claimed.last().unwrap_or_default() }
    }

    pub fn take_changed_chunks(&mut self) -> BTreeSet<u32> {
        std::mem::take(&mut self.changed_chunks)
    }

    pub fn chunk(&self, index: u32) -> Places {
        self.claimed.within(Place(index * CHUNK)..=Place(index * CHUNK + (CHUNK - 1)))
    }

    pub fn restore_chunk(&mut self, chunk: &Places) {
        self.claimed.absorb(chunk);
    }
}

impl Room {
    pub fn roll(&self) -> Option<&FrozenRanks> {
        self.head.roll.as_ref()
    }

    /// Takes the page that `asked` was short of. `recalled` holds its members' rows, if they exist.
    pub fn enrol(
        &mut self,
        asked: &FrozenRanks,
        page: RankPage,
        recalled: &Recalled,
        now: Instant,
    ) -> Step<()> {
        self.catch_up(now, 0);
        let state = |roll: &FrozenRanks| (roll.booking.version, roll.pages);
        if let Some(roll) = self.head.roll.as_mut().filter(|roll| state(roll) == state(asked)) {
            (roll.pages, roll.is_complete) = (roll.pages + 1, page.is_last);
            roll.members += page.members.len() as u32;
            for (subject, rank) in page.members {
                let mut member = self.member(&subject, recalled).unwrap_or_default();
                member.enrolment = Some(FrozenRank(asked.booking.version, rank));
                self.changed_members.insert(subject, member);
            }
            self.reserve_ranks();
            self.saved.expire_head();
        }
        self.finish(|_| ())
    }

    pub(super) fn reserve_ranks(&mut self) {
        self.claims.ranks = self.roll().and_then(FrozenRanks::members).unwrap_or(0);
        self.head.queue.reserve(self.claims.ranks);
    }

    /// After the draw among equal scores, if there is one.
    pub(super) fn rank_of(&self, member: Member) -> Option<Place> {
        let version = self.roll()?.booking.version;
        let FrozenRank(_, Rank { rank, higher, equal }) =
            member.enrolment.filter(|it| it.0 == version)?;
        Some(match self.settings().ties.unwrap_or(Ties::Board) {
            Ties::Board => Place(rank),
            Ties::Draw => {
                let draw = Draw { seed: self.event.seed.for_part(higher), entrants: equal };
                draw.place_of(Number(rank - higher)) + higher
            }
        })
    }

    /// `None` if the rank has been used, or was passed too long ago.
    pub(super) fn claim(&mut self, rank: Place) -> Option<Number> {
        if self.head.queue.is_expired(rank) || !self.claims.claimed.insert(rank) {
            return None;
        }
        self.claims.changed_chunks.insert(rank.0 / CHUNK);
        if self.head.queue.served() == 0 {
            let spacing = f64::from(self.claims.ranks) / f64::from(self.claims.claimed.len());
            self.head.estimates.expect_spacing(spacing);
        }

        // Their place may have been judged empty already, so they must not be silent in it.
        self.check_in(self.event.generation, Number(rank.0));
        if !self.is_checked_in(rank) {
            let (sleep, now) = (self.settings().poll.soon().longest, self.now());
            self.head.sleepers.promise(rank, sleep, now);
        }
        Some(Number(rank.0))
    }
}
