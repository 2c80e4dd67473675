//! The pace at which an origin's `admit` orders let people in, if they come regularly enough to have one.
//!
//! An order counts from its first session. One that lets nobody in, such as an order for 0 or one in a
//! pause, does not count at all.

use serde::{Deserialize, Serialize};

use super::mean::Mean;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};

/// Orders that come closer together than this count as one.
const SAME_ORDER: Millis = SECOND;

/// A gap this many times the usual one means that orders have stopped.
const GAPS_TO_STOP: f64 = 3.0;

const REMEMBERED: u32 = 10;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OrderRhythm {
    /// Whether an order has come that has not let anyone in yet.
    has_new_order: bool,
    last_at: Option<Instant>,
    started_since: u32,
    /// From one order to the next: the time, and the sessions that it started.
    gap: Mean,
    started: Mean,
}

impl OrderRhythm {
    pub fn saw_order(&mut self) {
        self.has_new_order = true;
    }

    pub fn saw_start(&mut self, now: Instant) {
        let gap = self.last_at.map(|at| now - at);
        if self.has_new_order && gap.is_none_or(|gap| gap >= SAME_ORDER) {
            // The only gap so far may be from a trial order, long before the sale.
            let was_trial =
                self.gap.samples == 1 && is_far_longer(self.gap.value, gap.unwrap_or(0) as f64);
            let has_stopped = self.has_stopped(now);
            if was_trial || has_stopped {
                (self.gap, self.started) = Default::default();
            }
            if let Some(gap) = gap.filter(|_| !has_stopped) {
                self.gap.add(gap as f64, REMEMBERED);
                self.started.add(self.started_since.into(), REMEMBERED);
            }
            (self.has_new_order, self.last_at, self.started_since) = (false, Some(now), 0);
        }
        self.started_since = self.started_since.saturating_add(1);
    }

    /// Sessions a millisecond. It is 0 until there have been three orders, and once they have stopped.
    pub fn pace(&self, now: Instant) -> f64 {
        if self.gap.samples < 2 || self.has_stopped(now) {
            0.0
        } else {
            self.started.value / self.gap.value
        }
    }

    fn has_stopped(&self, now: Instant) -> bool {
        let silence = self.last_at.map_or(0, |at| now - at);
        self.gap.samples > 0 && is_far_longer(silence as f64, self.gap.value)
    }
}

fn is_far_longer(gap: f64, usual: f64) -> bool {
    gap > (GAPS_TO_STOP * usual).max(MINUTE as f64)
}
