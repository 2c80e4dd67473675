//! A histogram of how long things took.

use serde::{Deserialize, Serialize};

use crate::engine::base::Millis;
use crate::engine::base::json::is_default;

/// The upper bounds of a latency histogram.
pub const LATENCY_BOUNDS: [Millis; 9] = [5, 10, 25, 50, 100, 250, 500, 1_000, 5_000];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub counts: [u64; LATENCY_BOUNDS.len()],
    /// Those past the last bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub longer: u64,
    pub total: Millis,
}

impl Latency {
    pub fn add(&mut self, latency: Millis) {
        let bucket = LATENCY_BOUNDS.partition_point(|&bound| bound < latency);
        *self.counts.get_mut(bucket).unwrap_or(&mut self.longer) += 1;
        self.total += latency;
    }

    pub fn absorb(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.longer += other.longer;
        self.total += other.total;
    }
}
