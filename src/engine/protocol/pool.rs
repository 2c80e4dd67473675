//! What a Room tells its Pool, and what the Pool grants it.
//!
//! A visitor needs two things from the pool. A *slot* is a share of the rate and a seat under the cap, and is how capacity
//! is divided. A *start* turns a slot into a session. It lapses within seconds, and is what makes the limits guarantees:
//! slots can be collected late, and could otherwise all start together.

use std::collections::BTreeSet;
use std::ops::{Add, Sub};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::figures::origin_news::OriginSample;
use crate::engine::base::{EventId, Instant, Millis, SECOND, Timestamp, Version};
use crate::engine::settings::PoolLimits;

/// How long a Room waits for its Pool. A batch may wait for two such calls, and still be answered in time.
pub const POOL_TIMEOUT: Millis = SECOND;

/// A Room's starts lapse this long after it sent the last report that was answered.
pub const LEASE: Millis = 3 * SECOND;

/// The Directory's list of a pool's events.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roll {
    /// An event whose settings are later than this may have joined since.
    pub version: Version,
    pub events: BTreeSet<EventId>,
}

/// A Room's report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PoolRequest {
    pub event: EventId,
    /// That of the event's settings.
    pub version: Version,
    /// It rises with each request of one event, so that a delayed or repeated one can be ignored.
    pub serial: u64,
    pub limits: PoolLimits,
    pub usage: Usage,
    pub demand: Demand,
    pub wanted: Permits,
    /// What it was granted, has not used, and no longer holds.
    pub returned: Permits,
    /// How the origin has answered since the last report.
    pub sample: OriginSample,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permits {
    pub slots: u32,
    pub starts: u32,
}

/// What a Room has of its pool's capacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub active: u32,
    /// Slots that visitors have been given, and have yet to collect.
    pub offered: u32,
    /// How many of those visitors have come, and could not start.
    pub delayed: u32,
    pub held: Permits,
}

/// What the Pool has to know of a queue, to divide its capacity and to foresee how that will go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Demand {
    pub share: u32,
    /// How many of those who wait are expected to turn up. It is 0 while the event is paused or closed.
    pub visitors: u32,
    pub opens_at: Instant,
    /// The most that the event's own limits let in, in a millisecond.
    pub fastest: f64,
    /// How long its sessions usually last.
    pub stay: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PoolGrant {
    /// These are on top of what the Room has kept.
    pub permits: Permits,
    /// The least time until the next report, which keeps the Pool's load the same however many Rooms it has.
    pub rest: Millis,
    pub outlook: Outlook,
    /// Since when pacing has slowed the pool.
    pub slowed_since: Option<Timestamp>,
}

/// How fast one event can expect to be served.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// Its part of the pool's capacity now, in visitors a millisecond.
    pub pace: f64,
    /// How long it will take to admit some numbers of its visitors, from the fewest up. It allows for other queues
    /// running out. It is empty if the pool admits nobody.
    pub waits: Rc<[(f64, Millis)]>,
}

/// The figures that only the Pool has.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PoolPacing {
    pub rate_per_minute: u32,
    pub slowed_since: Option<Timestamp>,
}

impl Roll {
    pub fn allows(&self, event: &EventId, version: Version) -> bool {
        version > self.version || self.events.contains(event)
    }
}

impl Outlook {
    pub fn time_to_admit(&self, visitors: f64) -> Option<Millis> {
        along(self.waits.iter().map(|&(count, wait)| (count, wait as f64)), visitors)
            .map(|it| it as Millis)
    }

    /// Returns how many can be expected to go in within this time. It is more than the pace gives while seats are free.
    pub fn admitted_within(&self, duration: f64) -> f64 {
        let by_waits =
            along(self.waits.iter().map(|&(count, wait)| (wait as f64, count)), duration);
        by_waits.unwrap_or(0.0).max(self.pace * duration)
    }
}

/// Follows straight lines from the origin through rising points, and on beyond the last. `None` if there is no point.
fn along(points: impl Iterator<Item = (f64, f64)>, x: f64) -> Option<f64> {
    let (mut from, mut to) = ((0.0, 0.0), None);
    for point in points {
        from = to.unwrap_or(from);
        to = Some(point);
        if point.0 >= x {
            break;
        }
    }
    to.map(|to| from.1 + (to.1 - from.1) * (x - from.0) / (to.0 - from.0).max(f64::EPSILON))
}

impl Add for Permits {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        let slots = self.slots.saturating_add(more.slots);
        Self { slots, starts: self.starts.saturating_add(more.starts) }
    }
}

/// Neither count falls below 0.
impl Sub for Permits {
    type Output = Self;

    fn sub(self, less: Self) -> Self {
        let slots = self.slots.saturating_sub(less.slots);
        Self { slots, starts: self.starts.saturating_sub(less.starts) }
    }
}
