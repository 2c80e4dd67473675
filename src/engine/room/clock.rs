//! The Room's sense of time: a wall clock that never steps back, and the clock that turns run on.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::changes::RoomChanges;
use crate::engine::base::{Instant, MINUTE, Millis, SECOND, seconds};
use crate::engine::pacer::slowed_burst;
use crate::engine::protocol::{GRACE, NEAR, backoff};
use crate::engine::settings::{Event, Phase, Settings, Sleep};

/// This is shorter than the ten idle seconds after which the platform may evict an object.
pub const HEARTBEAT: Millis = 5 * SECOND;

/// A Room that has not run for this long, though it asked to, was down.
const MISSED_HEARTBEAT: Millis = HEARTBEAT + 2 * SECOND;

/// While other visitors are getting through, a report of a new outage is believed only this long after the last.
/// Waiting for visitors to come back stalls the queue, so one flaky connection must not cause that often.
const BETWEEN_REPORTS: Millis = MINUTE;

/// Milliseconds for which the event has been open and reachable.
pub type TurnTime = Millis;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    now: Instant,
    turn_time: TurnTime,
    visitors_seen_at: Instant,
    /// Whether a heartbeat is expected.
    pub beating: bool,
    /// Turns stand still from the end of an outage until visitors have had time to come back.
    excused_at: Instant,
    excused_until: Instant,
    /// It is false in a clock that was just read from storage.
    #[serde(skip)]
    warm: bool,
}

pub struct Elapsed {
    pub total: Millis,
    /// The part of that in which visitors could get through.
    pub reachable: Millis,
    /// The length of an outage that has just ended.
    pub outage: Option<Millis>,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { now, warm: true, ..Self::default() }
    }

    pub fn now(&self) -> Instant {
        self.now
    }

    pub fn turn_time(&self) -> TurnTime {
        self.turn_time
    }

    /// Whether an outage has just ended, so that no turn may run out yet.
    pub fn is_excusing_an_outage(&self) -> bool {
        self.now < self.excused_until
    }

    /// Moves the clock to `now`. There was an outage if a heartbeat was missed, or if the caller reports one.
    pub fn advance(&mut self, now: Instant, is_open: bool, reported_outage: Millis) -> Elapsed {
        let before = self.now;
        let now = now.max(before);
        let elapsed = now - before;
        let was_down = self.beating && (!self.warm || elapsed > MISSED_HEARTBEAT);
        let reported = self.believes(reported_outage, now).then_some(reported_outage);
        let outage = was_down.then_some(elapsed).max(reported);
        self.now = now;
        self.warm = true;
        if let Some(outage) = outage {
            self.excused_at = now;
            self.excused_until = self.excused_until.max(now + backoff(outage) + GRACE);
            self.note_visitors();
        }
        let reachable = now - before.max(self.excused_until);
        if is_open {
            self.turn_time += reachable;
        }
        Elapsed { total: elapsed, reachable, outage }
    }

    fn believes(&self, outage: Millis, now: Instant) -> bool {
        let same_as_last = now.earlier_by(outage) <= self.excused_at;
        let has_heard_nobody = now - self.visitors_seen_at > MISSED_HEARTBEAT;
        let is_due = now >= self.excused_until + BETWEEN_REPORTS;
        outage > 0 && (same_as_last || has_heard_nobody || is_due)
    }

    pub fn note_visitors(&mut self) {
        self.visitors_seen_at = self.now;
    }

    pub fn silence(&self) -> Millis {
        self.now - self.visitors_seen_at
    }

    pub fn store(&self, changes: &mut RoomChanges) {
        let Self {
            beating,
            now: _,
            turn_time: _,
            visitors_seen_at: _,
            excused_at: _,
            excused_until: _,
            warm: _,
        } = self;
        changes.watch("heartbeat", beating);
    }
}

/// The settings, the time and the rate, which every part of the Room needs and none may change.
pub struct Moment {
    pub event: Rc<Event>,
    pub now: Instant,
    pub turn_time: TurnTime,
    /// The effective rate a minute: `ratePerMinute`, or less if pacing has lowered it.
    pub rate: u32,
    /// The recent mean of that rate, for estimates.
    pub usual_rate: f64,
    /// Visitors who came in while an `atPeak` event had no queue.
    pub browsing: u32,
    /// Slots that are kept for silent visitors, since later places have gone in ahead of them.
    pub kept_slots: u32,
}

impl Moment {
    pub fn settings(&self) -> &Settings {
        &self.event.settings
    }

    /// The `burst` setting, lowered in step with the rate. It never falls below the kept slots, since they
    /// are part of what the rate has built up.
    pub fn burst(&self) -> u32 {
        let burst = self.settings().burst();
        slowed_burst(burst, self.rate, self.settings().rate()).max(self.kept_slots).min(burst)
    }

    pub fn phase(&self) -> Phase {
        self.settings().phase(self.now)
    }

    /// How long a visitor may be silent before they count as gone: `turnSeconds`, but never less than
    /// the `silence` that they are allowed.
    pub fn turn(&self, silence: Millis) -> Millis {
        seconds(self.settings().turn_seconds).max(silence + GRACE)
    }

    /// The longest that a visitor who is told to poll again soon may sleep.
    pub fn short_sleep(&self) -> Millis {
        self.settings().poll.soon().longest
    }

    /// The longest that a visitor just behind the call line may sleep.
    pub fn near_sleep(&self) -> Millis {
        self.settings().poll.around(NEAR as f64).longest
    }

    /// The longest sleeps that a checked-in visitor is given.
    pub fn longest_checked_in_sleep(&self) -> Sleep {
        self.settings().poll.around(2.0 * NEAR as f64)
    }

    /// The longest between two pushes for one held connection. A relay asks again after [`NEAR`], and a
    /// long poll may have ended just before that.
    pub fn push_silence(&self) -> Millis {
        NEAR + self.near_sleep()
    }

    /// How long someone who has missed their turn has to come back.
    pub fn late_window(&self) -> Millis {
        seconds(self.settings().late_seconds)
    }

    /// When someone who misses their turn now can no longer come back.
    pub fn forfeit_at(&self) -> TurnTime {
        self.turn_time + self.late_window()
    }

    /// The time until the opening: 0 once open, and `None` while paused or closed.
    pub fn opens_in(&self) -> Option<Millis> {
        let settings = self.settings();
        let is_halted = settings.is_paused() || matches!(self.phase(), Phase::Closed(_));
        (!is_halted).then(|| settings.opening().map_or(0, |at| at.0 - self.now))
    }
}
