//! What the edge and the relays have seen, carried to the Room on calls that they make anyway.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::time::Millis;

/// The upper bounds of the latency histogram. The last is past any call's timeout.
pub const LATENCY_BOUNDS: [Millis; 9] = [5, 10, 25, 50, 100, 250, 500, 1_000, 5_000];

/// By problem code. Text, so that older code can pass on a code that it does not know.
pub type Refusals = BTreeMap<String, u64>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Telemetry {
    pub refusals: Refusals,
    /// Room calls, as relays time them.
    pub latency: Latency,
    /// Connections, by a random id of the relay that holds them.
    pub held: BTreeMap<u32, u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub counts: [u64; LATENCY_BOUNDS.len()],
    pub total: Millis,
}

impl Telemetry {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn absorb(&mut self, other: &Self) {
        add_refusals(&mut self.refusals, &other.refusals);
        self.held.extend(&other.held);
        self.latency.total += other.latency.total;
        self.latency
            .counts
            .iter_mut()
            .zip(other.latency.counts)
            .for_each(|(count, more)| *count += more);
    }
}

impl Latency {
    pub fn add(&mut self, latency: Millis) {
        let bucket = LATENCY_BOUNDS.partition_point(|&bound| bound < latency);
        self.counts[bucket.min(LATENCY_BOUNDS.len() - 1)] += 1;
        self.total += latency;
    }
}

pub fn add_refusals(total: &mut Refusals, more: &Refusals) {
    for (code, count) in more {
        *total.entry(code.clone()).or_default() += count;
    }
}
