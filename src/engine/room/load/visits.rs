//! Counts the visits of an `atPeak` event, from the changes that isolates report.
//!
//! A browser's parallel requests reach several isolates, and each reports the same renewal or release. So the Room
//! remembers what it last heard of each visit. Parallel first page loads bring no cookie, so each starts a visit, of
//! which the browser keeps one. Those are counted as a group, until each visit that was kept is heard of by itself.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::engine::base::{Instant, SECOND, seconds};
use crate::engine::protocol::{VisitChange, VisitId};
use crate::engine::room::clock::Moment;
use crate::engine::room::limits::MAX_VISITS;

/// The ends of visits are rounded up to this share of `sessionSeconds`, which keeps the head row small.
const STEPS: u64 = 64;
/// This many page loads of one group count as one visit. So a crowd behind one address still starts a queue.
const LOADS_OF_A_BROWSER: u32 = 8;
/// So few are stored in the head row. The platform evicts only a Room that is idle, which seldom has more.
const MAX_STORED: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visits {
    /// How many visits end by each Unix second. Stored rows may have counts below 0, which are dropped.
    #[serde(deserialize_with = "by_number")]
    endings: BTreeMap<u64, i32>,
    /// The groups, and the visits that have been renewed or released.
    #[serde(deserialize_with = "by_number", skip_serializing_if = "is_not_stored")]
    heard: BTreeMap<VisitId, Heard>,
    /// When `heard` is next cleared of the visits that have run out. `None` if it has just been read or is empty.
    #[serde(skip)]
    tidy_at: Option<Instant>,
}

/// What is known of one visit, or of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Heard {
    /// Its key in `endings`.
    end: u64,
    /// How many it adds to the count there. That is 0 for a visit that has been released.
    counted: u32,
    /// How many page loads a group has had.
    loads: u32,
    /// Its start was not known, so it was taken to be from before a restart, and one visit was taken off the count for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_presumed: bool,
}

impl Visits {
    /// Counts the visits that have not run out.
    pub fn count(&self) -> u32 {
        self.ends().map(|(_, count)| count).sum()
    }

    /// Says how many visits end at each instant.
    pub fn ends(&self) -> impl Iterator<Item = (Instant, u32)> {
        self.endings.iter().map(|(&end, &count)| (Instant::from_unix(end), count.max(0) as u32))
    }

    /// About how many bytes it takes. The nodes of a B-tree are some two thirds full.
    pub fn memory(&self) -> usize {
        self.heard.len() * size_of::<(VisitId, Heard)>() * 3 / 2
    }

    pub fn forget_ended(&mut self, at: &Moment) {
        let now = at.now.unix();
        self.endings.retain(|&end, count| *count > 0 && end > now);
        if self.tidy_at.is_none_or(|due| at.now >= due) {
            self.heard.retain(|_, heard| heard.end > now);
            self.tidy_at = (!self.heard.is_empty()).then(|| at.now + step(at) * SECOND);
        }
    }

    /// Takes in a change, unless it is a repeat. Returns whether someone has arrived.
    pub fn hear(&mut self, id: VisitId, change: VisitChange, at: &Moment) -> bool {
        if self.heard.len() >= MAX_VISITS as usize {
            self.heard.pop_first();
        }
        let rounded = |end: Instant| end.unix().next_multiple_of(step(at));
        match change {
            VisitChange::Started { until } => return self.start(id, rounded(until)),
            VisitChange::Renewed { from, until } => self.replace(
                id,
                rounded(from),
                Heard { end: rounded(until), counted: 1, ..Heard::default() },
            ),
            VisitChange::Released { from } => {
                self.replace(id, rounded(from), Heard { end: rounded(from), ..Heard::default() })
            }
        }
        false
    }

    fn start(&mut self, id: VisitId, end: u64) -> bool {
        // Another isolate has been quicker to report what became of it.
        if let Some(known) = self.heard.get_mut(&id) {
            *self.endings.entry(end).or_default() +=
                i32::from(std::mem::take(&mut known.is_presumed));
            return true;
        }
        let group = self.heard.entry(id.group()).or_insert(Heard { end, ..Heard::default() });
        let is_new = group.loads.is_multiple_of(LOADS_OF_A_BROWSER);
        group.loads = group.loads.saturating_add(1);
        group.counted += u32::from(is_new);
        *self.endings.entry(group.end).or_default() += i32::from(is_new);
        is_new
    }

    /// Takes a visit out of the count, where the edge believes that it ends at `from`, and counts it as `next`.
    fn replace(&mut self, id: VisitId, from: u64, mut next: Heard) {
        let counted_at = if let Some(known) = self.heard.get(&id) {
            if known.counted == 0 {
                return;
            }
            (next.end, next.is_presumed) = (next.end.max(known.end), known.is_presumed);
            Some(known.end)
        } else if let Some(group) = self.heard.get_mut(&id.group()) {
            // If the group has none left, it had more browsers than it was counted for.
            group.counted.checked_sub(1).map(|left| {
                group.counted = left;
                group.end
            })
        } else {
            next.is_presumed = self.endings.get(&from).is_some_and(|count| *count > 0);
            next.is_presumed.then_some(from)
        };
        if let Some(count) = counted_at.and_then(|end| self.endings.get_mut(&end)) {
            *count -= 1;
        }
        *self.endings.entry(next.end).or_default() += next.counted as i32;
        self.heard.insert(id, next);
    }
}

/// The seconds between two keys of `endings`.
fn step(at: &Moment) -> u64 {
    (seconds(at.settings().session_seconds) / STEPS / SECOND).max(1)
}

fn is_not_stored(heard: &BTreeMap<VisitId, Heard>) -> bool {
    !(1..=MAX_STORED).contains(&heard.len())
}

/// Reads a map whose keys are numbers, which serde cannot do by itself in a flattened struct.
fn by_number<'de, D: Deserializer<'de>, K: From<u64> + Ord, V: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<K, V>, D::Error> {
    let parse = |(key, value): (String, V)| {
        Ok((key.parse::<u64>().map_err(D::Error::custom)?.into(), value))
    };
    BTreeMap::<String, V>::deserialize(deserializer)?.into_iter().map(parse).collect()
}
