//! Moves the call line so that the front has enough people and no more, and works out how long those on
//! either side of it should sleep.

use super::clock::Moment;
use super::state::Room;
use crate::engine::base::{MINUTE, Millis, Place, SECOND, seconds};
use crate::engine::protocol::{Countdown, GRACE, MAX_SNAPSHOT_AGE, NEAR, Outcome, Pace, Timetable};
use crate::engine::settings::{Phase, Sleep};

/// Even a slow event keeps this many ready, for a freed slot or an `admit`.
const MIN_FRONT: u32 = 20;

/// This is twenty seconds at 150,000 a minute, which is more than one Room can admit.
pub const MAX_FRONT: u32 = 50_000;

/// The call line races once the front has been short for this long, which newly called people need to answer.
const SHORTAGE_BEFORE_RACING: Millis = 3 * SECOND;

/// With no rate, `admit` may take anyone at any time. Sleeps then assume at least ten places a second.
const MS_PER_PLACE_WITHOUT_RATE: f64 = 100.0;

/// Entrants learn their places at 250 a second, or within the longest sleep if that is faster.
const SPREAD_PER_ENTRANT: Millis = 4;

/// With nobody at the front, this many places are called at once. If they are all there, the call line
/// moves back within seconds, and the Room has answered two batches of polls too many.
const REACH_WHEN_EMPTY: u32 = 2_500;

/// While the front is short, sleeps assume that the call line covers a place in this long. The next 4,000
/// then poll every 5 seconds, and a million behind them add under 2,000 polls a second to that.
const MS_PER_PLACE_WHEN_SHORT: f64 = 4.0;

/// How many people the front needs, and whether it is getting them.
struct Demand {
    /// The pace to be ready for. Unlike the pace of an ETA, it counts even a single `admit`.
    pace: Pace,
    needed: f64,
    /// Few are here and few are coming. Either the call line is in a block of no-shows of unknown length,
    /// or nobody has been seen yet.
    is_short: bool,
}

impl Room {
    fn demand(&self, at: &Moment) -> Demand {
        let estimates = &self.door.estimates;
        let mut pace = self.door.pace(at);
        // Pacing can restore the whole rate within seconds, so people are kept ready for that.
        let by_rate = f64::from(at.settings().rate()) / MINUTE as f64;
        pace.allowed = pace.allowed.max(by_rate + estimates.credit_pace());
        let lead = lead_time(at);
        let free_slots = f64::from(self.door.free_slots(at));
        let needed = (pace.admitted_within(lead) + free_slots).min(f64::from(MAX_FRONT));
        let present = f64::from(self.line.queue.present().len());
        let expected = present.max(estimates.check_in_pace() * lead as f64);
        let is_short = at.phase() == Phase::Open && expected < needed.max(1.0) / 2.0;
        Demand { pace, needed, is_short }
    }

    /// Moves the call line on until enough people can be expected at the front, or back if too many have come.
    pub(super) fn move_call_line(&mut self, at: &Moment) {
        let Demand { needed, is_short, .. } = self.demand(at);
        let queue = &mut self.line.queue;
        let estimates = &mut self.door.estimates;
        let target = (needed as u32).max(MIN_FRONT);
        queue.call(target, estimates.spacing(), &self.line.ranks);

        if is_short && queue.present().is_empty() {
            queue.call_at_least(REACH_WHEN_EMPTY);
        }
        // The reach doubles each second, so that the far side of a block of no-shows is found soon.
        if is_short && queue.call_line() < queue.last() {
            let racing = estimates.saw_shortage(at.now, SHORTAGE_BEFORE_RACING).min(MINUTE);
            queue.race((racing as f64 / SECOND as f64).exp2());
        } else {
            estimates.forget_shortage();
        }

        if queue.present().len() > 2 * target && queue.uncall(target + target / 2) {
            let sleep = at.longest_checked_in_sleep().longest;
            self.line.sleepers.promise(queue.call_line() + 1, sleep, at.now);
        }
    }

    /// Makes the timetable by which uncalled visitors sleep. Sleeps stay short until the front is seen to
    /// fill, since nobody can be found absent before their sleep is over.
    pub(super) fn timetable(&self, at: &Moment) -> Timetable {
        let Demand { pace, is_short, .. } = self.demand(at);
        let line = self.line.queue.call_line();
        let lead = lead_time(at);
        let tickets = pace.admitted_within(lead) / pace.turnout;
        let places = tickets * self.line.ranks.places_per_ticket_after(line);
        let slowest = match at.settings().rate() {
            _ if is_short => MS_PER_PLACE_WHEN_SHORT,
            0 => MS_PER_PLACE_WITHOUT_RATE,
            _ => MINUTE as f64,
        };
        let ms_per_place = (lead as f64 / places).min(slowest);
        Timetable { line, ms_per_place, poll: at.settings().poll }
    }

    /// Says when the schedule next changes something, and over how long the crowd should wake after that.
    pub(super) fn countdown(&self, at: &Moment) -> Option<Countdown> {
        let settings = at.settings();
        let change_at = settings.next_change(at.now)?;
        let spread = match at.phase() {
            // Nobody has been counted yet, but all of them must have joined well before the draw.
            Phase::Scheduled => (settings.places_fixed_at() - change_at) / 2,
            _ => Millis::from(self.line.joined()) * SPREAD_PER_ENTRANT,
        };
        let spread = spread.clamp(settings.poll.min_ms, settings.poll.max_ms);
        Some(Countdown { left: change_at - at.now, spread })
    }

    /// Counts the tickets at the start of the queue that an ETA can leave out. A block of no-shows takes
    /// only as long as finding it overdue does, however many tickets are in it.
    pub(super) fn block_of_no_shows(&self, at: &Moment) -> u32 {
        // Wait for the door to stall, since those who poll early say nothing of those who have had no time to.
        if self.door.estimates.stalled_for(at.now) < NEAR {
            return 0;
        }
        let Some(first_here) = self.line.queue.first_after_odd_silence(&self.line.ranks) else {
            return 0;
        };
        let silent = self.line.queue.silent_before(first_here, &self.line.ranks);
        let pace = self.door.pace(at);
        let stall = self.line.sleepers.awake_by(first_here) - at.now;
        silent.saturating_sub((pace.admitted_within(stall) / pace.turnout) as u32)
    }

    /// Gives a checked-in visitor who has no slot yet their ETA and their sleep. The Room knows who is
    /// ahead of them, so it can aim their next poll.
    pub(super) fn wait_at_front(&self, place: Place, at: &Moment) -> Outcome {
        let Some(opens_in) = at.opens_in() else { return wait_for_resume(at) };
        let position = self.line.queue.position_at_front(place);
        let pace = self.door.pace(at);
        let ahead = f64::from(position);
        // What the rate has built up helps only those for whom there is room under the cap.
        let has_own_rate = at.settings().rate() > 0 && pace.pool.is_none();
        let is_steady = |ahead: f64| has_own_rate && ahead <= pace.free.into();
        let wait = |ahead: f64| {
            let earned = if is_steady(ahead) { self.door.earned_slots() } else { 0.0 };
            Some(pace.time_to_admit((ahead - earned).max(0.0))?.saturating_add(opens_in))
        };

        // The poll is aimed as if none of the silent visitors ahead came.
        let wanted = match wait(ahead) {
            // Land just after the slot, in a few steps if it is far off.
            Some(soonest) if is_steady(ahead) => soonest.min(NEAR.max(soonest / 2)) as f64 * 1.25,
            // A release, an `admit` or a grant can come at any time, so the first in line ask most often.
            soonest => {
                let by_position = at.settings().poll.min_ms * Millis::from(position);
                by_position.max(opens_in).min(NEAR).min(soonest.unwrap_or(NEAR)) as f64
            }
        };
        // The ETA assumes that the usual share of them comes. The silent do not delay someone with a pass.
        let eta = if self.line.queue.has_pass(place) {
            wait(ahead)
        } else {
            let silent = self.line.queue.silent_before(place, &self.line.ranks);
            let coming = self.expected_of_silent(silent, place, at);
            // If a slot is free, only the silent keep this visitor from it, until they are found overdue.
            let is_stalled = self.door.free_slots(at) > 0;
            let stall = is_stalled.then(|| self.longest_stall(place, at));
            wait(ahead + coming).map(|eta| eta.max(stall.unwrap_or(0)))
        };
        Outcome::CheckedIn { eta, sleep: checked_in_sleep(wanted, at), position: None }
    }

    /// How long those ahead of this place can keep it from a free slot by their silence.
    fn longest_stall(&self, place: Place, at: &Moment) -> Millis {
        let head_start =
            self.line.head_start.filter(|start| start.holds_back(place, &self.line.queue));
        let collecting = head_start.map_or(0, |start| start.time_to_collect(at));
        (self.line.sleepers.awake_by(place) - at.now).max(collecting).max(SECOND)
    }
}

/// What a checked-in visitor is told while the event is paused.
pub fn wait_for_resume(at: &Moment) -> Outcome {
    Outcome::CheckedIn { eta: None, sleep: checked_in_sleep(NEAR as f64, at), position: None }
}

/// A sleep of about `wanted`, but never so long that a slot given in the meantime would lapse.
fn checked_in_sleep(wanted: f64, at: &Moment) -> Sleep {
    let half_turn = seconds(at.settings().turn_seconds) / 2;
    let sleep = at.settings().poll.around(wanted.min(half_turn as f64));
    std::cmp::min_by_key(sleep, at.longest_checked_in_sleep(), |sleep| sleep.longest)
}

/// How far ahead of the door people are called: twice the time that it takes to find one overdue.
fn lead_time(at: &Moment) -> Millis {
    2 * (at.near_sleep() + MAX_SNAPSHOT_AGE + GRACE)
}
