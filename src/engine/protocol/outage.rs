//! What the edge and the relays remember of a Room they cannot reach.

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};

/// A shorter run of failures is a lost call, or a restart that the Room knows of.
const WORTH_REPORTING: Millis = 2 * SECOND;

/// The most that an outage adds to a visitor's sleep, once it has lasted `duration`.
///
/// The edge and the client module keep to it, and the Room waits that long for them afterwards.
pub fn backoff(duration: Millis) -> Millis {
    duration.saturating_add(4 * SECOND).min(MINUTE)
}

/// While requests keep coming, a source that is down fails one of them more often than this.
const BETWEEN_FAILURES: Millis = 5 * SECOND;

/// A run of failed calls with no success among them, if there is one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outage(Option<FailedCalls>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FailedCalls {
    first_sent: Instant,
    /// The source may have been back ever since.
    last_sent: Instant,
    last_failed: Instant,
}

impl Outage {
    pub fn failed(&mut self, sent: Instant, now: Instant) {
        let unbroken = self.0.filter(|_| self.duration(now).is_some());
        self.0 = Some(FailedCalls {
            first_sent: unbroken.map_or(sent, |it| it.first_sent.min(sent)),
            last_sent: unbroken.map_or(sent, |it| it.last_sent.max(sent)),
            last_failed: now,
        });
    }

    pub fn succeeded(&mut self) {
        self.0 = None;
    }

    /// Whether there is reason to think that the next call would fail too.
    pub fn is_ongoing(&self, now: Instant) -> bool {
        self.0.is_some_and(|it| now - it.last_failed <= BETWEEN_FAILURES)
    }

    /// Whether it has been seen for at least as long as has passed since. One failed call may be a mere restart.
    pub fn is_established(&self, now: Instant) -> bool {
        self.0.is_some_and(|it| now - it.last_sent <= it.last_sent - it.first_sent)
    }

    /// A `usual` sleep with its [`backoff`]. Both count from the last call that failed, because the Room counts
    /// them from its return, and may never hear how long the edge went on thinking that it was down.
    pub fn longest_sleep(&self, usual: Millis, now: Instant) -> Millis {
        let (first, last) = self.0.map_or((now, now), |it| (it.first_sent, it.last_sent));
        last + usual + backoff(last - first) - now
    }

    /// `None` if all is well, or if everyone who was turned away has had time to try again.
    pub fn duration(&self, now: Instant) -> Option<Millis> {
        let FailedCalls { first_sent, last_failed, .. } = self.0?;
        let duration = now.min(last_failed + BETWEEN_FAILURES) - first_sent;
        (now - last_failed <= backoff(duration) + 2 * BETWEEN_FAILURES).then_some(duration)
    }

    /// What to tell the Room, which may have been running all along and seen only silence.
    pub fn report(&self, now: Instant) -> Millis {
        let serious = self.0.is_some_and(|it| it.last_failed - it.first_sent >= WORTH_REPORTING);
        self.duration(now).filter(|_| serious).unwrap_or(0)
    }
}
