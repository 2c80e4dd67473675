//! The Room's sense of time: a wall clock that never steps back, and the clock that turns run on.

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::outage::backoff;
use crate::engine::protocol::timetable::GRACE;

/// Shorter than the ten idle seconds after which the platform may evict an object.
pub const HEARTBEAT: Millis = 5 * SECOND;

/// A Room that has not run for this long, though it asked to, was down.
const MISSED_HEARTBEAT: Millis = HEARTBEAT + 2 * SECOND;

/// Waiting for visitors after an outage stalls the queue, so one flaky path may not do it often.
const BETWEEN_REPORTS: Millis = MINUTE;

/// Milliseconds for which the event has been open and reachable.
pub type TurnTime = Millis;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    now: Instant,
    turn_time: TurnTime,
    visitors_seen_at: Instant,
    /// Whether a heartbeat is expected.
    beating: bool,
    /// Turns stand still from the end of an outage until visitors have had time to come back.
    excused_at: Instant,
    excused_until: Instant,
    /// False in a clock that was just read from storage.
    #[serde(skip)]
    warm: bool,
}

pub struct TimePassed {
    pub elapsed: Millis,
    /// The part of that in which visitors could get through.
    pub reachable: Millis,
    /// The length of an outage that has just ended.
    pub outage: Option<Millis>,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self {
            now,
            turn_time: 0,
            visitors_seen_at: Instant(0),
            beating: false,
            excused_at: Instant(0),
            excused_until: Instant(0),
            warm: true,
        }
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

    pub fn advance(&mut self, now: Instant, is_open: bool, reported_outage: Millis) -> TimePassed {
        let (before, now) = (self.now, now.max(self.now));
        let elapsed = now - before;
        let was_down = self.beating && (!self.warm || elapsed > MISSED_HEARTBEAT);
        let reported = self.believes(reported_outage, now).then_some(reported_outage);
        let outage = was_down.then_some(elapsed).max(reported);
        (self.now, self.warm) = (now, true);
        if let Some(outage) = outage {
            self.excused_at = now;
            self.excused_until = self.excused_until.max(now + backoff(outage) + GRACE);
            self.note_visitors();
        }
        let reachable = now - before.max(self.excused_until);
        if is_open {
            self.turn_time += reachable;
        }
        TimePassed { elapsed, reachable, outage }
    }

    fn believes(&self, outage: Millis, now: Instant) -> bool {
        let same_as_last = now.earlier_by(outage) <= self.excused_at;
        outage > 0 && (same_as_last || now >= self.excused_until + BETWEEN_REPORTS)
    }

    pub fn note_visitors(&mut self) {
        self.visitors_seen_at = self.now;
    }

    pub fn silence(&self) -> Millis {
        self.now - self.visitors_seen_at
    }

    pub fn is_beating(&self) -> bool {
        self.beating
    }

    pub fn set_beating(&mut self, beating: bool) {
        self.beating = beating;
    }
}
