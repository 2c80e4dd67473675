//! A whole sale's totals, in a size that does not grow with the number of visitors.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::history::Minute;
use super::origin_news::OriginCounts;
use super::telemetry::{Refusals, add_refusals};
use crate::engine::base::{Millis, Timestamp};
use crate::engine::protocol::room::operations::Stats;

/// Each bucket of waits is 2% wider than the last, so its middle is within 1% of any wait in it.
const BUCKET_WIDTH: f64 = 0.02;

/// The Room's part of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaleFigures {
    pub stats: Stats,
    pub totals: SaleTotals,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SaleTotals {
    pub waits: Waits,
    pub peaks: Peaks,
    pub origin: OriginCounts,
    pub slowed_minutes: u32,
    pub lowest_rate: Option<u32>,
    pub refusals: Refusals,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Peaks {
    pub waiting: Highest,
    pub active: Highest,
    pub joins_per_minute: Highest,
    pub admissions_per_minute: Highest,
}

/// The highest value of a count, and the first minute in which it had that value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Highest {
    pub count: u32,
    pub time: Option<Timestamp>,
}

/// What a report needs of a minute, beside what the history keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct MinuteDetail {
    pub waits: Waits,
    pub most_waiting: u32,
    pub most_active: u32,
}

/// A histogram of the time from joining to admission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waits {
    buckets: BTreeMap<u16, u32>,
    longest: Millis,
}

impl SaleTotals {
    pub fn add(&mut self, minute: &Minute, detail: &MinuteDetail) {
        let Peaks { waiting, active, joins_per_minute, admissions_per_minute } = &mut self.peaks;
        for (highest, count) in [
            (waiting, detail.most_waiting),
            (active, detail.most_active),
            (joins_per_minute, minute.joined),
            (admissions_per_minute, minute.admitted),
        ] {
            if count > highest.count {
                *highest = Highest { count, time: Some(Timestamp(minute.start)) };
            }
        }
        self.waits.absorb(&detail.waits);
        self.origin.absorb(&minute.origin);
        self.slowed_minutes += u32::from(minute.paced_rate.is_some());
        self.lowest_rate = self.lowest_rate.into_iter().chain(minute.paced_rate).min();
        add_refusals(&mut self.refusals, &minute.refusals);
    }
}

impl Waits {
    pub fn add(&mut self, wait: Millis, visitors: u32) {
        let bucket = ((wait as f64).ln_1p() / BUCKET_WIDTH).round() as u16;
        *self.buckets.entry(bucket).or_default() += visitors;
        self.longest = self.longest.max(wait);
    }

    /// Returns a percentile of the waits, such as the median for a `share` of 0.5. `None` until someone is admitted.
    pub fn at(&self, share: f64) -> Option<Millis> {
        let rank = (f64::from(self.buckets.values().sum::<u32>()) * share).ceil() as u32;
        let mut so_far = 0;
        let (&bucket, _) = self.buckets.iter().find(|(_, count)| {
            so_far += **count;
            so_far >= rank
        })?;
        Some(((f64::from(bucket) * BUCKET_WIDTH).exp_m1().round() as Millis).min(self.longest))
    }

    pub fn longest(&self) -> Option<Millis> {
        (!self.buckets.is_empty()).then_some(self.longest)
    }

    pub fn absorb(&mut self, other: &Self) {
        for (&bucket, count) in &other.buckets {
            *self.buckets.entry(bucket).or_default() += count;
        }
        self.longest = self.longest.max(other.longest);
    }
}
