//! What the edge and the relays remember of a Room they cannot reach.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, MINUTE, Millis, SECOND};

/// A shorter run of failures is not reported: it is one lost call, or a restart that the Room already knows about.
const WORTH_REPORTING: Millis = 2 * SECOND;

/// The most that an outage adds to a visitor's sleep, once it has lasted `duration`.
///
/// The edge and the client module never back off for longer, so after an outage the Room waits this long for visitors.
pub fn backoff(duration: Millis) -> Millis {
    duration.saturating_add(4 * SECOND).min(MINUTE)
}

/// While requests keep coming to a source that is down, its failures are never further apart than this.
const BETWEEN_FAILURES: Millis = 5 * SECOND;

/// A run of failed calls with no success among them, if there is one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outage(Option<FailedCalls>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FailedCalls {
    first_sent: Instant,
    /// When the latest failed call was sent. The source may have recovered at any time since.
    last_sent: Instant,
    last_failed: Instant,
}

impl Outage {
    pub fn failed(&mut self, sent: Instant, now: Instant) {
        let unbroken = self.0.filter(|_| self.duration(now).is_some());
        self.0 = Some(FailedCalls {
            first_sent: unbroken.map_or(sent, |run| run.first_sent.min(sent)),
            last_sent: unbroken.map_or(sent, |run| run.last_sent.max(sent)),
            last_failed: now,
        });
    }

    pub fn succeeded(&mut self) {
        self.0 = None;
    }

    /// Whether there is reason to think that the next call would fail too.
    pub fn is_ongoing(&self, now: Instant) -> bool {
        self.0.is_some_and(|run| now - run.last_failed <= BETWEEN_FAILURES)
    }

    /// Whether the failed calls span at least as long as the time since the last. One failure may be just a restart.
    pub fn is_established(&self, now: Instant) -> bool {
        self.0.is_some_and(|run| now - run.last_sent <= run.last_sent - run.first_sent)
    }

    /// Returns the longest sleep to give now: `usual` plus its [`backoff`], counted from the last failed call. The Room
    /// counts both from its recovery, and may never learn how long the edge went on thinking that it was down.
    pub fn longest_sleep(&self, usual: Millis, now: Instant) -> Millis {
        let (first, last) = self.0.map_or((now, now), |run| (run.first_sent, run.last_sent));
        last + usual + backoff(last - first) - now
    }

    /// Returns the outage's length. `None` if there is none, or all who were turned away have had time to retry.
    pub fn duration(&self, now: Instant) -> Option<Millis> {
        let FailedCalls { first_sent, last_failed, .. } = self.0?;
        let duration = now.min(last_failed + BETWEEN_FAILURES) - first_sent;
        (now - last_failed <= backoff(duration) + 2 * BETWEEN_FAILURES).then_some(duration)
    }

    /// Returns the length of outage to report, or 0. The Room may have been running all along, and seen only silence.
    pub fn report(&self, now: Instant) -> Millis {
        let serious = self.0.is_some_and(|run| run.last_failed - run.first_sent >= WORTH_REPORTING);
        self.duration(now).filter(|_| serious).unwrap_or(0)
    }
}
