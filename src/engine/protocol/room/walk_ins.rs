//! The visits that the edge has started, renewed and ended by itself, at an `atPeak` event.

use serde::{Deserialize, Serialize};

use crate::engine::base::Instant;

/// One report holds this many changes, in under a megabyte. Any more are left out of the count.
const MAX_CHANGES: usize = 10_000;

/// A page's parallel requests each make the same change, so this many of the latest are searched for a repeat. That only
/// keeps reports small, since the Room ignores repeats too.
const SEARCHED: usize = 64;

/// Names a visit. Its upper half is the same for page loads that may have come from one browser at one time, and its
/// lower half is random, and never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct VisitId(pub u64);

impl From<u64> for VisitId {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl VisitId {
    pub fn new(group: u32, random: u32) -> Self {
        Self(u64::from(group) << 32 | u64::from(random.max(1)))
    }

    /// An id that stands for all of the visits whose upper half is this one's.
    pub fn group(self) -> Self {
        Self(self.0 >> 32 << 32)
    }

    pub fn random_half(self) -> u32 {
        self.0 as u32
    }
}

/// What has happened to a visit, and when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum VisitChange {
    Started { until: Instant },
    Renewed { from: Instant, until: Instant },
    Released { from: Instant },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WalkIns(pub Vec<(VisitId, VisitChange)>);

impl WalkIns {
    pub fn note(&mut self, id: VisitId, change: VisitChange) {
        let is_repeat = self.0.iter().rev().take(SEARCHED).any(|known| *known == (id, change));
        if !is_repeat && self.0.len() < MAX_CHANGES {
            self.0.push((id, change));
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.0.extend(other.0.iter().take(MAX_CHANGES.saturating_sub(self.0.len())));
    }
}
