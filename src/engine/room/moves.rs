//! The places that have moved to another device. A ticket or a token counts only if it knows of every move.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Claimant, Number, Place};
use crate::engine::base::time::Instant;
use crate::engine::protocol::moved::MovedPlaces;

/// They are held in memory, at about 60 bytes each. Past either limit a move is refused, and the place stays.
const MAX_PLACES: usize = 50_000;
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
    latest: BTreeMap<Place, Move>,
    /// Those that are published, oldest first.
    recent: VecDeque<Place>,
    published: MovedPlaces,
    changed: BTreeSet<Place>,
}

impl Moves {
    pub fn restore(mut all: Vec<Move>, placing: &Placing) -> Self {
        all.sort_by_key(|it| it.at);
        let mut moves = Self::default();
        all.into_iter().for_each(|it| moves.keep(placing.place_of(it.number), it));
        moves
    }

    /// Until places are fixed, numbers stand in for them.
    pub fn follow_draw(&mut self, placing: &Placing) {
        *self = Self::restore(self.latest.values().copied().collect(), placing);
    }

    pub fn latest(&self, place: Place) -> Option<&Move> {
        self.latest.get(&place)
    }

    pub fn times(&self, place: Place) -> u8 {
        self.latest(place).map_or(0, |it| it.times)
    }

    pub fn published(&self) -> &MovedPlaces {
        &self.published
    }

    /// Returns false past a limit.
    pub fn try_add(&mut self, place: Place, latest: Move) -> bool {
        let fits =
            latest.times <= MAX_TIMES && (latest.times > 1 || self.latest.len() < MAX_PLACES);
        if fits {
            self.recent.retain(|it| *it != place);
            self.keep(place, latest);
            self.changed.insert(place);
        }
        fits
    }

    /// The moves whose rows are to be written.
    pub fn take_changes(&mut self) -> Vec<Move> {
        std::mem::take(&mut self.changed)
            .iter()
            .filter_map(|it| self.latest.get(it))
            .copied()
            .collect()
    }

    fn keep(&mut self, place: Place, latest: Move) {
        self.latest.insert(place, latest);
        self.published.insert(place, latest.times);
        self.recent.push_back(place);
        if self.recent.len() > PUBLISHED {
            self.recent.pop_front().into_iter().for_each(|oldest| self.published.remove(oldest));
        }
    }
}
