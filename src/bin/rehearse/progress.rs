//! Tells the operator, on stderr, how far the sale has got.

use std::time::{Duration, Instant};

use anteroom::engine::base::{Millis, SECOND};
use anteroom::engine::protocol::Stats;
use anteroom::sim::Measures;

use crate::words::{count, time};

const EVERY: Duration = Duration::from_secs(2);

pub struct Progress {
    shown_at: Instant,
}

impl Progress {
    pub fn start(visitors: u32) -> Self {
        eprintln!("Simulating {} visitors...", count(visitors));
        Self { shown_at: Instant::now() }
    }

    pub fn show(&mut self, so_far: &[&Measures]) {
        if self.shown_at.elapsed() < EVERY {
            return;
        }
        self.shown_at = Instant::now();
        let total =
            |of: fn(&Stats) -> u32| count(so_far.iter().map(|it| of(&it.stats)).sum::<u32>());
        eprintln!(
            "  after {}: {} joined, {} waiting, {} admitted",
            time(so_far.first().map_or(0, |it| it.seconds.len()) as Millis * SECOND),
            total(|stats| stats.joined),
            total(|stats| stats.waiting),
            total(|stats| stats.admitted),
        );
    }
}
