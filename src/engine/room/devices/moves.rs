//! The places that have moved to another device. A ticket or a token counts only if it knows of every move.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::engine::base::{Claimant, Instant, Number, Place, Placing, StorageError, Table};
use crate::engine::protocol::MovedPlaces;
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::limits::MAX_MOVED;
use crate::engine::room::packed_map::PackedMap;

/// A place that has moved this often stays where it is.
const MAX_TIMES: u8 = 10;

/// The snapshot lists this many, in about 5 kB. A device that was left earlier finds out at the front.
const PUBLISHED: usize = 2_000;

/// A place's latest move.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Move {
    pub number: Number,
    pub times: u8,
    pub by: Claimant,
    pub at: Instant,
}

#[derive(Debug, Default)]
pub struct Moves {
    latest: PackedMap<Place, Move>,
    /// The places that are published, oldest first.
    recent: VecDeque<Place>,
    published: MovedPlaces,
    changed: BTreeSet<Place>,
}

impl Moves {
    fn refile(&mut self, mut all: Vec<Move>, placing: &Placing) {
        all.sort_by_key(|latest| latest.at);
        *self = Self::default();
        for latest in all {
            self.keep(placing.place_of(latest.number), latest);
        }
    }

    /// Files each move under its real place. Until places were fixed, numbers stood in for them.
    pub fn follow_draw(&mut self, placing: &Placing) {
        self.refile(self.latest.iter().map(|(_, latest)| *latest).collect(), placing);
    }

    pub fn latest(&self, place: Place) -> Option<Move> {
        self.latest.get(&place).copied()
    }

    pub fn times(&self, place: Place) -> u8 {
        self.latest(place).map_or(0, |latest| latest.times)
    }

    pub fn memory(&self) -> usize {
        self.latest.memory()
    }

    pub fn published(&self) -> &MovedPlaces {
        &self.published
    }

    /// Records a move, or returns false if it would go over a limit.
    pub fn try_add(&mut self, place: Place, latest: Move) -> bool {
        let fits = latest.times <= MAX_TIMES && (latest.times > 1 || self.latest.len() < MAX_MOVED);
        if fits {
            self.recent.retain(|recent| *recent != place);
            self.keep(place, latest);
            self.changed.insert(place);
        }
        fits
    }

    fn keep(&mut self, place: Place, latest: Move) {
        self.latest.insert(place, latest);
        self.published.insert(place, latest.times);
        self.recent.push_back(place);
        if self.recent.len() > PUBLISHED
            && let Some(oldest) = self.recent.pop_front()
        {
            self.published.remove(oldest);
        }
    }

    /// None of this part is in the head.
    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { latest, changed, recent: _, published: _ } = self;
        for row in std::mem::take(changed).iter().filter_map(|place| latest.get(place)) {
            changes.set(format!("moved/{}", row.number.0), Some(*row));
        }
    }

    pub fn restore(&mut self, table: &impl Table, placing: &Placing) -> Result<(), StorageError> {
        table.all::<Move, _>("moved/").map(|all| self.refile(all, placing))
    }
}
