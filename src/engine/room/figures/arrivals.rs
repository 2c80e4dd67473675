//! When each visitor joined, closely enough to tell their wait to about 2%, with no row for each.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, Millis, Number, SECOND};
use crate::engine::room::changes::RoomChanges;

/// Marks may be this far apart, or this part of their age if that is more. A week then takes under 700.
const FINEST: Millis = 250;
const PARTS_OF_AGE: Millis = 25;

/// Past this many members' times, only every other one is kept.
const MAX_MEMBERS: usize = 2_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Arrivals {
    /// Some numbers, and when they were handed out. Those between were handed out in between.
    marks: Vec<(Number, Instant)>,
    /// When waiting members joined, which marks cannot tell since ranks are claimed at any time. Only the
    /// ranks that divide by 2^`halvings` are kept.
    members: BTreeMap<u32, Instant>,
    halvings: u32,
    #[serde(skip)]
    stored_at: Instant,
    #[serde(skip)]
    must_store: bool,
}

impl Arrivals {
    /// Notes when a number was handed out. Someone who need not wait is not worth a write.
    pub fn note_number(&mut self, number: Number, must_wait: bool, now: Instant) {
        match self.marks.as_mut_slice() {
            [.., (_, earlier), last] if now - *earlier <= FINEST => *last = (number, now),
            _ => {
                self.marks.push((number, now));
                self.thin_marks(now);
            }
        }
        self.store_if(must_wait, now);
    }

    pub fn note_rank(&mut self, Number(rank): Number, must_wait: bool, now: Instant) {
        if rank.trailing_zeros() >= self.halvings {
            self.members.insert(rank, now);
            self.store_if(must_wait, now);
        }
        if self.members.len() > MAX_MEMBERS {
            self.halvings += 1;
            self.members.retain(|rank, _| rank.trailing_zeros() >= self.halvings);
        }
    }

    /// Works out when a visitor joined, if that is known.
    pub fn joined_at(&self, number: Number, now: Instant) -> Option<Instant> {
        let from_marks = || {
            let index = self.marks.partition_point(|(marked, _)| *marked < number);
            let &(last, last_at) = self.marks.get(index)?;
            if last == number {
                return Some(last_at);
            }
            // If the marks on either side are far apart, a restart has lost the ones between them.
            let &(first, first_at) = self.marks.get(index.checked_sub(1)?)?;
            let part =
                (last_at - first_at) * u64::from(number.0 - first.0) / u64::from(last.0 - first.0);
            are_close(first_at, last_at, now).then_some(first_at + part)
        };
        self.members.get(&number.0).copied().or_else(from_marks)
    }

    /// The wait of a visitor who has just been admitted, and how many visitors it stands for.
    pub fn end_wait(&mut self, number: Number, now: Instant) -> Option<(Millis, u32)> {
        let wait = now - self.joined_at(number, now)?;
        Some((wait, if self.members.remove(&number.0).is_some() { 1 << self.halvings } else { 1 }))
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        if std::mem::take(&mut self.must_store) {
            changes.set("arrivals", Some(self.clone()));
        }
    }

    fn store_if(&mut self, is_worth_it: bool, now: Instant) {
        if is_worth_it && now - self.stored_at >= SECOND {
            self.must_store = true;
            self.stored_at = now;
        }
    }

    /// Drops each mark whose neighbours are close enough to stand in for it.
    fn thin_marks(&mut self, now: Instant) {
        let mut kept: Vec<(Number, Instant)> = Vec::with_capacity(self.marks.len());
        for &mark in &self.marks {
            match kept.as_mut_slice() {
                [.., (_, earlier), last] if are_close(*earlier, mark.1, now) => *last = mark,
                _ => kept.push(mark),
            }
        }
        self.marks = kept;
    }
}

fn are_close(earlier: Instant, later: Instant, now: Instant) -> bool {
    later - earlier <= FINEST.max((now - later) / PARTS_OF_AGE)
}
