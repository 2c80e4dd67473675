//! Tells the operator, on stderr, how far the sale has got.

use std::time::{Duration, Instant};

use anteroom::engine::base::{Millis, SECOND};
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

    pub fn show(&mut self, so_far: &Measures) {
        if self.shown_at.elapsed() < EVERY {
            return;
        }
        self.shown_at = Instant::now();
        eprintln!(
            "  after {}: {} joined, {} waiting, {} admitted",
            time(so_far.seconds.len() as Millis * SECOND),
            count(so_far.stats.joined),
            count(so_far.stats.waiting),
            count(so_far.stats.admitted),
        );
    }
}
