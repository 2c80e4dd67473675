//! What the edge and the relays remember of a Room they cannot reach.

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};

/// A shorter run of failures may be a lost call or a restart. It is not reported, so no sleep may rest on it.
const WORTH_REPORTING: Millis = 2 * SECOND;

/// The most that an outage adds to a visitor's sleep, once it has lasted `duration`.
///
/// The edge and the client module keep to it, and the Room waits that long for them afterwards.
pub fn backoff(duration: Millis) -> Millis {
    duration.saturating_add(4 * SECOND).min(MINUTE)
}

/// While requests keep coming, a source that is down fails one of them more often than this.
const BETWEEN_FAILURES: Millis = 5 * SECOND;

/// A run of failed calls with no success among them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outage(Option<(Instant, Instant)>);

impl Outage {
    pub fn failed(&mut self, sent: Instant, now: Instant) {
        let unbroken = self.0.filter(|_| self.duration(now).is_some());
        self.0 = Some((unbroken.map_or(sent, |(began, _)| began.min(sent)), now));
    }

    pub fn succeeded(&mut self) {
        self.0 = None;
    }

    /// Whether there is reason to think that the next call would fail too.
    pub fn is_ongoing(&self, now: Instant) -> bool {
        self.0.is_some_and(|(_, last)| now - last <= BETWEEN_FAILURES)
    }

    /// Whether calls have failed for long enough to show that the source was down.
    pub fn is_serious(&self) -> bool {
        self.0.is_some_and(|(began, last)| last - began >= WORTH_REPORTING)
    }

    /// `None` if all is well, or if everyone who was turned away has had time to try again.
    pub fn duration(&self, now: Instant) -> Option<Millis> {
        let (began, last) = self.0?;
        let duration = now.min(last + BETWEEN_FAILURES) - began;
        (now - last <= backoff(duration) + 2 * BETWEEN_FAILURES).then_some(duration)
    }

    /// What to tell the Room, which may have been running all along and seen only silence.
    pub fn report(&self, now: Instant) -> Millis {
        self.duration(now).filter(|_| self.is_serious()).unwrap_or(0)
    }
}
