//! The line: everyone who has a place, and which of them are here, asleep or overdue.

pub mod claimed_ranks;
pub mod head_start;
pub mod queue;
pub mod sleepers;

use serde::{Deserialize, Serialize};

use self::claimed_ranks::ClaimedRanks;
use self::head_start::HeadStart;
use self::queue::Queue;
use self::sleepers::Sleepers;
use super::changes::RoomChanges;
use crate::engine::base::{Instant, Place};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub queue: Queue,
    pub sleepers: Sleepers,
    /// It runs from an opening until those who were waiting for that have gone in.
    #[serde(rename = "headStart", skip_serializing_if = "Option::is_none")]
    pub head_start: Option<HeadStart>,
    #[serde(skip)]
    pub ranks: ClaimedRanks,
}

impl Line {
    pub fn joined(&self) -> u32 {
        self.queue.issued().0 - self.ranks.unclaimed_after(Place(0))
    }

    pub fn without_slot(&self) -> u32 {
        self.queue.without_slot(&self.ranks)
    }

    /// Marks as overdue every silent place whose visitor can no longer be asleep.
    pub fn find_overdue(&mut self, now: Instant) {
        let first_asleep = self.sleepers.first_asleep(now);
        if !self.queue.is_pre_queue() {
            self.queue.judge(first_asleep, &self.ranks);
        }
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { queue, sleepers, head_start, ranks } = self;
        changes.watch("queue", queue);
        changes.watch("sleepers", sleepers);
        changes.watch("head start", head_start);
        ranks.store(changes);
    }
}
