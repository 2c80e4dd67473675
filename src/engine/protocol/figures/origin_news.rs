//! How the origin has been answering, as the edge sees it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use super::latency::Latency;
use crate::engine::base::{EventId, Instant, Millis};

/// Enough visitors to tell a failure share of 2% from none, in about 3 kB.
const SAMPLED_VISITORS: usize = 200;
/// Pacing only asks whether more than two visitors have been left without an answer.
const UNANSWERED_KEPT: usize = 8;
/// Older seconds are of no use to pacing.
const SECONDS_KEPT: usize = 30;

/// Counts of the origin's responses to the requests that the gate let through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginCounts {
    /// From 1xx to 5xx.
    pub by_class: [u64; 5],
    /// The time until each response's headers arrived.
    pub latency: Latency,
}

/// The recent responses from which pacing judges the origin's health.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OriginSample {
    /// The responses that were no failures, by Unix second.
    pub served: BTreeMap<u64, u32>,
    /// The visitors with the lowest ids. Ids are in effect random, so this is a fair sample, and samples can be merged.
    pub visitors: BTreeMap<u32, Experience>,
    /// When the origin last gave a response that was no failure.
    pub served_at: Option<Instant>,
    /// Some visitors whose requests should have been quick and were found unanswered since then, and when that was.
    pub unanswered: BTreeMap<u32, Instant>,
}

/// How many responses one visitor has had, and how many of them failed or were slow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    pub all: u32,
    pub failed: u32,
    pub slow: u32,
}

impl OriginCounts {
    pub fn add(&mut self, status: u16, latency: Millis) {
        self.by_class[usize::from((status / 100).clamp(1, 5)) - 1] += 1;
        self.latency.add(latency);
    }

    pub fn mean_time(&self) -> Option<Millis> {
        self.latency.total.checked_div(self.total())
    }

    pub fn absorb(&mut self, other: &Self) {
        self.by_class.iter_mut().zip(other.by_class).for_each(|(count, more)| *count += more);
        self.latency.absorb(&other.latency);
    }

    pub fn total(&self) -> u64 {
        self.by_class.iter().sum()
    }

    pub fn errors(&self) -> u64 {
        self.by_class[4]
    }
}

impl OriginSample {
    pub fn note_served(&mut self, at: Instant) {
        self.note_served_at(Some(at));
        self.add_served(at.unix(), 1);
    }

    pub fn note_unanswered(&mut self, visitor: u32, at: Instant) {
        if Some(at) >= self.served_at {
            self.unanswered.insert(visitor, at);
        }
        if self.unanswered.len() > UNANSWERED_KEPT {
            self.unanswered.pop_last();
        }
    }

    fn note_served_at(&mut self, at: Option<Instant>) {
        self.served_at = self.served_at.max(at);
        self.unanswered.retain(|_, since| Some(*since) >= self.served_at);
    }

    fn add_served(&mut self, second: u64, count: u32) {
        *self.served.entry(second).or_default() += count;
        if self.served.len() > SECONDS_KEPT {
            self.served.pop_first();
        }
    }

    pub fn note_visitor(&mut self, id: u32, more: Experience) {
        let known = self.visitors.entry(id).or_default();
        known.all += more.all;
        known.failed += more.failed;
        known.slow += more.slow;
        if self.visitors.len() > SAMPLED_VISITORS {
            self.visitors.pop_last();
        }
    }

    /// Returns the sample with ids that differ from those of other events, whose visitors have the same places.
    pub fn of_event(&self, event: &EventId) -> Self {
        let salt = BuildHasherDefault::<DefaultHasher>::default().hash_one(event) as u32;
        let visitors = self.visitors.iter().map(|(id, experience)| (id ^ salt, *experience));
        let unanswered = self.unanswered.iter().map(|(id, at)| (id ^ salt, *at)).collect();
        Self { visitors: visitors.collect(), unanswered, served: self.served.clone(), ..*self }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.note_served_at(other.served_at);
        other.unanswered.iter().for_each(|(&id, &at)| self.note_unanswered(id, at));
        other.served.iter().for_each(|(&second, &count)| self.add_served(second, count));
        other.visitors.iter().for_each(|(&id, &experience)| self.note_visitor(id, experience));
    }
}
