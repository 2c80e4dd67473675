//! Steers the call line, so that the front holds enough people and no more.

use super::{Room, RoomHead};
use crate::engine::base::ids::Place;
use crate::engine::base::time::{MINUTE, Millis, SECOND, seconds};
use crate::engine::protocol::snapshot::Pace;
use crate::engine::protocol::timetable::{GRACE, NEAR, Timetable};
use crate::engine::protocol::timing::MAX_SNAPSHOT_AGE;
use crate::engine::settings::poll::Sleep;
use crate::engine::settings::state::Phase;

/// Even a slow event keeps this many ready, for a freed slot or an `admit`.
const MIN_FRONT: u32 = 20;

/// Twenty seconds at 150,000 a minute, which is more than one Room can admit.
pub const MAX_FRONT: u32 = 50_000;

/// How long the front may be short before the line races. Newly called people take this to answer.
const PATIENCE: Millis = 3 * SECOND;

/// With no rate, `admit` may take anyone at any time. Sleeps assume at least ten places a second.
const MS_PER_PLACE_ON_ORDER: f64 = 100.0;

impl Room {
    pub(super) fn pace(&self) -> Pace {
        let (settings, estimates) = (self.settings(), &self.head.estimates);
        let longest_idle = seconds(settings.session_seconds.min(settings.max_session_seconds));
        Pace {
            allowed: f64::from(settings.rate_per_minute) / MINUTE as f64 + estimates.ordered_pace(),
            free: self.free_under_cap(),
            turnover: f64::from(self.cap()) / estimates.stay().unwrap_or(longest_idle as f64),
            turnout: 1.0 / estimates.spacing(),
        }
    }

    /// How far ahead of the door people are called: twice the time that it takes to judge them.
    fn lead(&self) -> Millis {
        2 * (self.settings().poll.around(NEAR as f64).longest + MAX_SNAPSHOT_AGE + GRACE)
    }

    pub(super) fn timetable(&self) -> Timetable {
        let (pace, lead) = (self.pace(), self.lead());
        let places = pace.admitted_within(lead) / pace.turnout;
        let on_order = self.settings().rate_per_minute == 0;
        let slowest = if on_order { MS_PER_PLACE_ON_ORDER } else { MINUTE as f64 };
        Timetable {
            line: self.head.queue.line(),
            ms_per_place: (lead as f64 / places).min(slowest),
            poll: self.settings().poll,
        }
    }

    pub(super) fn move_line(&mut self) {
        if self.is_pre_queue() {
            return;
        }
        let (now, lead) = (self.now(), self.lead());
        let needed = self.pace().admitted_within(lead) + f64::from(self.free_slots());
        let needed = needed.min(f64::from(MAX_FRONT));
        let target = (needed as u32).max(MIN_FRONT);
        let (is_open, longest_sleep) =
            (self.phase() == Phase::Open, self.longest_checked_in_sleep());
        let RoomHead { queue, estimates, sleepers, .. } = &mut self.head;

        queue.call(target, estimates.spacing(), &self.claims);

        // Few are here and few are coming: the line is in a block of no-shows of unknown length.
        // Doubling its reach each second finds the far side soon.
        let coming = estimates.check_in_pace() * lead as f64;
        let is_short = needed >= 1.0 && f64::from(queue.present().len()).max(coming) < needed / 2.0;
        if is_open && is_short && queue.line() < queue.last() {
            let racing = estimates.saw_shortage(now, PATIENCE).min(MINUTE);
            queue.race((racing as f64 / SECOND as f64).exp2());
        } else {
            estimates.forget_shortage();
        }

        if queue.present().len() > 2 * target && queue.uncall(target + target / 2) {
            sleepers.promise(queue.line() + 1, longest_sleep.longest, now);
        }
    }

    /// Remembers what this reply lets the edge tell people. Places after `known` have just joined.
    pub(super) fn note_sleepers(&mut self, known: Place) {
        let (now, timetable, last) = (self.now(), self.timetable(), self.head.queue.last());
        if let Some(countdown) = self.countdown().filter(|_| self.is_pre_queue()) {
            if last > Place(0) {
                let sleep = MAX_SNAPSHOT_AGE + countdown.longest_sleep(timetable.poll);
                self.head.sleepers.promise(Place(1), sleep, now);
            }
        } else if last > timetable.line {
            self.head.sleepers.publish(timetable, now);
        }
        if known < last.min(timetable.line) {
            self.head.sleepers.promise(known + 1, timetable.poll.soon().longest, now);
        }
    }

    pub(super) fn longest_checked_in_sleep(&self) -> Sleep {
        self.settings().poll.around(2.0 * NEAR as f64)
    }
}
