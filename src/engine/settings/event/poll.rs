//! The operator's bounds on the time between two polls, and the sleeps that fit within them.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::engine::base::{MINUTE, Millis, Problem, SECOND, all_of};
use crate::engine::settings::limits::{invalid, within};
use crate::engine::settings::mistakes::Unread;

/// Jitter is a share of the sleep, because a fixed amount would not break up a crowd.
pub const JITTER: f64 = 0.2;

const POLL_MS: RangeInclusive<Millis> = 200..=10 * MINUTE;

/// Limits on the time between a waiting visitor's polls, which each response gives as `nextPollMs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object with minMs and maxMs")]
pub struct PollBounds {
    /// The shortest time that a waiting visitor is told to leave between polls.
    #[cfg_attr(feature = "schema", schemars(extend("range" = POLL_MS)))]
    pub min_ms: Millis,
    /// The longest time that a waiting visitor is told to leave between polls. A lower value causes more polls, but
    /// lets the queue skip absent visitors sooner.
    #[cfg_attr(feature = "schema", schemars(extend("range" = POLL_MS)))]
    pub max_ms: Millis,
}

impl Default for PollBounds {
    fn default() -> Self {
        Self { min_ms: SECOND, max_ms: 60 * SECOND }
    }
}

impl PollBounds {
    /// Returns a range of sleeps around `wanted`. At either bound the range moves inwards, to keep some spread.
    pub fn around(self, wanted: f64) -> Sleep {
        let longest = (wanted * (1.0 + JITTER)) as Millis;
        let longest = longest.max(self.min_ms + self.min_ms / 4).min(self.max_ms);
        let shortest = (longest as f64 * (1.0 - JITTER) / (1.0 + JITTER)) as Millis;
        Sleep { shortest: shortest.max(self.min_ms), longest }
    }

    /// The shortest sleeps that there can be.
    pub fn soon(self) -> Sleep {
        self.around(0.0)
    }

    pub(super) fn check(self, unread: &Unread) -> Result<(), Problem> {
        all_of([
            within("poll.minMs", self.min_ms, POLL_MS),
            within("poll.maxMs", self.max_ms, POLL_MS),
        ])?;
        if self.max_ms < self.min_ms && !unread.has("poll.minMs") {
            let fault = format!("is below poll.minMs, which is {}", self.min_ms);
            return Err(invalid("poll.maxMs", fault));
        }
        Ok(())
    }
}

/// The range from which one visitor's `nextPollMs` is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sleep {
    pub shortest: Millis,
    pub longest: Millis,
}

impl Sleep {
    pub fn draw(self, rng: &mut Rng) -> Millis {
        rng.u64(self.shortest.min(self.longest)..=self.longest)
    }

    /// Widens the range for a visitor's first sleep, so that people who arrived together do not come back together.
    pub fn widened(self, bounds: PollBounds) -> Self {
        Self { shortest: (self.longest / 3).max(bounds.min_ms), ..self }
    }
}
