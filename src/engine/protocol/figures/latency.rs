//! Histograms of how long things took.

use serde::{Deserialize, Serialize};

use crate::engine::base::json::is_default;
use crate::engine::base::{Millis, seconds};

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

/// The upper bounds of a histogram of visitors' waits, from a second to eight hours.
pub const WAIT_BOUNDS: [Millis; 14] = [
    seconds(1),
    seconds(10),
    seconds(30),
    seconds(60),
    seconds(120),
    seconds(300),
    seconds(600),
    seconds(900),
    seconds(1_200),
    seconds(1_800),
    seconds(3_600),
    seconds(7_200),
    seconds(14_400),
    seconds(28_800),
];

/// How long visitors have waited, from joining to admission.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WaitCounts {
    /// The last has those past the last bound.
    pub counts: [u64; WAIT_BOUNDS.len() + 1],
    pub total: Millis,
}

impl WaitCounts {
    pub fn add(&mut self, wait: Millis, visitors: u32) {
        self.counts[WAIT_BOUNDS.partition_point(|&bound| bound < wait)] += u64::from(visitors);
        self.total += wait * u64::from(visitors);
    }
}
