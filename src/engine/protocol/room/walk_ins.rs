//! The visits that the edge has started and renewed by itself, at an `atPeak` event.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::Instant;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WalkIns {
    pub started: u32,
    /// The change in the number of visits that end at each Unix second. A renewal moves one to a later second.
    pub endings: BTreeMap<u64, i32>,
}

impl WalkIns {
    /// Notes that a visit now ends at `to`. One with no `from` is new, and one with no `to` is over.
    pub fn note(&mut self, from: Option<Instant>, to: Option<Instant>) {
        self.started += u32::from(from.is_none());
        for (end, change) in [(from, -1), (to, 1)] {
            if let Some(end) = end {
                *self.endings.entry(end.unix()).or_default() += change;
            }
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.started += other.started;
        other.endings.iter().for_each(|(&end, more)| *self.endings.entry(end).or_default() += more);
    }
}
