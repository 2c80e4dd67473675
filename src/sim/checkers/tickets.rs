//! Which numbers have been handed out, what places they stand for, and whose polls may reach the Room.

use std::collections::BTreeMap;

use super::violation::{Checked, Promise, require};
use crate::engine::base::{Draw, Instant, Millis, Number, Place, Places, Placing, SECOND};
use crate::engine::protocol::{CodeId, Op};
use crate::engine::settings::{Event, Order};
use crate::sim::club;

/// Longer than any stale snapshot and delayed message together.
const MEMORY: Millis = 20 * SECOND;

#[derive(Default)]
pub struct Tickets {
    pub placing: Placing,
    pub blocked: Places,
    ranks: u32,
    /// The ranks that have tickets.
    claimed: Places,
    last_number: u32,
    /// Each member's latest number, by rank.
    of_members: BTreeMap<Number, Number>,
    /// How many places each access code has bought.
    bought: BTreeMap<CodeId, u32>,
    /// For each recent second, the furthest call line, and the last number issued before it.
    lines: BTreeMap<u64, (Place, u32)>,
}

impl Tickets {
    pub fn count(&self) -> u32 {
        self.last_number - self.ranks + self.claimed.len()
    }

    fn is_blocked(&self, number: Number) -> bool {
        self.blocked.contains(self.placing.place_of(number))
    }

    pub fn of_member(&self, rank: Number) -> Option<Place> {
        self.of_members.get(&rank).map(|&number| self.placing.place_of(number))
    }

    /// Fixes the places if it is time, and returns whether it did.
    pub fn fix_if_due(&mut self, event: &Event, now: Instant) -> bool {
        let is_due = self.placing == Placing::Pending && now >= event.settings.places_fixed_at();
        if is_due {
            let draw = Draw { seed: event.seed, entrants: self.last_number };
            self.placing = if event.settings.order == Order::Draw {
                Placing::Drawn(draw)
            } else {
                Placing::InOrder
            };
        }
        is_due
    }

    pub fn saw_ranks(&mut self, ranks: u32) {
        (self.ranks, self.last_number) = (ranks, ranks);
    }

    /// Checks that a join got its member's rank, or else the next number.
    pub fn saw_number(&mut self, join: &Op, number: Number) -> Checked {
        let rank = join.member().map(club::rank_of);
        self.of_members.extend(rank.map(|rank| (rank, number)));
        if number.0 <= self.ranks {
            let is_theirs = rank == Some(number) && self.claimed.insert(Place(number.0));
            return require(is_theirs, Promise::Order, || format!("{join:?} was given {number:?}"));
        }
        let last = std::mem::replace(&mut self.last_number, number.0);
        require(number.0 == last + 1, Promise::Place, || format!("{number:?} followed {last}"))
    }

    /// Checks that a new place was paid for with a use of a code, if the event asks for one.
    pub fn saw_code(&mut self, join: &Op, event: &Event) -> Checked {
        let is_paid = join.code().map_or(!event.settings.needs_code(), |code| {
            let bought = self.bought.entry(code.id).or_default();
            *bought += 1;
            *bought <= code.uses
        });
        require(is_paid, Promise::CodeUses, || format!("{join:?} was given a place"))
    }

    /// Checks that no poll reached the Room which the edge could have answered from a snapshot.
    pub fn check_polls(
        &mut self,
        polled: impl Iterator<Item = Number>,
        line: Place,
        now: Instant,
    ) -> Checked {
        let (latest, _) = self.lines.entry(now.unix()).or_insert((line, self.last_number));
        *latest = line.max(*latest);
        if self.lines.len() as u64 > MEMORY / SECOND {
            self.lines.pop_first();
        }
        let (line, issued) =
            self.lines.values().fold((line, u32::MAX), |a, b| (a.0.max(b.0), a.1.min(b.1)));
        let mut places = polled
            .filter(|&number| number.0 <= issued && !self.is_blocked(number))
            .map(|number| self.placing.place_of(number));
        let needless = places.find(|place| *place > line);
        require(needless.is_none(), Promise::CheapPolls, || {
            format!("{needless:?} asked the Room, behind {line:?}")
        })
    }
}
