//! Speeds up a large sale: visitors who are sure to get the longest sleep are counted, and not simulated one by one.
//!
//! Their polls grow with the square of the crowd, and do only two things: load the edge, and keep
//! its snapshots fresh. Both are reproduced here at a cost that does not depend on their number.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::scenario::START;
use super::visitors::LAG;
use crate::engine::base::{Instant, Millis, Place, SECOND};
use crate::engine::settings::{PollBounds, Sleep};

/// After this many sleeps, jitter has wiped out any trace of when a visitor began.
pub const SLEEPS_TO_MIX: u64 = 16;

pub struct FarBack {
    /// Each visitor, and the first of their polls that was not played.
    pub visitors: BTreeMap<Place, (u32, Instant)>,
    /// The range of times between two polls by one of these visitors.
    pub sleep: Sleep,
    /// The polls expected in each `tick`, from the start of this second on.
    pub due: VecDeque<f64>,
    pub tick: Millis,
    /// The mean time between two of their polls at one data centre.
    pub gap_at_a_centre: f64,
}

impl FarBack {
    pub fn new(poll: PollBounds) -> Self {
        let (told, lag) = (poll.around(f64::MAX), LAG.start.midpoint(LAG.end));
        let sleep = Sleep { shortest: told.shortest + lag, longest: told.longest + lag };
        // Whole seconds are cheaper, but would distort short sleeps.
        let tick = if sleep.shortest >= 20 * SECOND { SECOND } else { SECOND / 10 };
        let due = vec![0.0; ((sleep.longest + 2 * SECOND) / tick) as usize].into();
        Self { visitors: BTreeMap::new(), sleep, due, tick, gap_at_a_centre: f64::INFINITY }
    }

    pub fn add(&mut self, place: Place, id: u32, now: Instant, sleep: Millis) {
        self.visitors.insert(place, (id, now + sleep));
        self.due[((into_second(now) + sleep) / self.tick) as usize] += 1.0;
    }

    /// Moves on by a second, and returns the polls that fell in it.
    pub fn count_polls(&mut self) -> f64 {
        let ticks = |sleep: Millis| ((sleep + self.tick / 2) / self.tick) as usize;
        let next = ticks(self.sleep.shortest)..=ticks(self.sleep.longest);
        let spread = next.clone().count() as f64;
        let mut total = 0.0;
        for _ in 0..SECOND / self.tick {
            let polls = std::mem::take(&mut self.due[0]);
            self.due.range_mut(next.clone()).for_each(|due| *due += polls / spread);
            self.due.rotate_left(1);
            total += polls;
        }
        total
    }

    /// Scales down the expected polls in every tick, to match the number of visitors who are still set aside.
    pub fn forget_the_gone(&mut self) {
        let left = self.visitors.len() as f64 / self.due.iter().sum::<f64>().max(1.0);
        self.due.iter_mut().for_each(|due| *due *= left);
    }

    /// When a visitor who has been sleeping and polling since `first` polls next.
    pub fn next_poll(&self, first: Instant, now: Instant, rng: &mut Rng) -> Instant {
        let mixed = SLEEPS_TO_MIX * self.sleep.longest + rng.u64(..self.sleep.longest);
        let mut poll = first.max(now.earlier_by(mixed));
        while poll < now {
            poll = poll + self.sleep.draw(rng);
        }
        poll
    }
}

pub fn into_second(now: Instant) -> Millis {
    (now - START) % SECOND
}
