//! What the Room learns by watching. It shapes ETAs and the call line, never a limit or the order.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, MINUTE, Millis, SECOND};
use crate::engine::room::line::queue::{LONGEST_GAP, RECENT};

const MAX_SPACING: f64 = 100.0;
const STAYS_REMEMBERED: u32 = 200;
const CREDITS_MEMORY: Millis = MINUTE;
const CHECK_INS_MEMORY: Millis = 2 * SECOND;
const LATECOMERS_MEMORY: Millis = 30 * SECOND;

/// Members may come faster than they are let in, but not for long, so an ETA at most doubles for them.
const MOST_FOR_LATECOMERS: f64 = 0.5;

/// Calls of `admit` that come closer together than this count as one.
const SAME_ADMIT: Millis = SECOND;

/// A gap this many times the usual one means that the calls of `admit` have stopped.
const GAPS_TO_STOP: f64 = 3.0;
const ADMITS_REMEMBERED: u32 = 10;

/// Releases have stopped after this many of their usual gaps, which chance seldom gives, but never within the time below.
const GAPS_TO_STOP_RELEASES: f64 = 5.0;
const LULL_IN_RELEASES: Millis = 10 * SECOND;
const RELEASES_REMEMBERED: u32 = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Estimates {
    /// How many tickets there are for each visitor who comes: over the long run, and lately.
    spacing: Mean,
    recent_spacing: Mean,
    /// The tickets skipped since the last slot was given.
    gap: u32,
    stay: Mean,
    /// Counts that fade with time: sessions started on credit, check-ins, and ranks claimed late.
    #[serde(rename = "ordered")]
    on_credit: f64,
    check_ins: f64,
    latecomers: f64,
    #[serde(rename = "orders")]
    pub admits: AdmitRhythm,
    pub releases: ReleaseRhythm,
    /// Since when the front has been short of people, and when the call line last raced because of it.
    shortage: Option<(Instant, Instant)>,
    /// Since when a free slot has been waiting for silent places, with someone checked in behind them.
    stalled_since: Option<Instant>,
}

impl Default for Estimates {
    fn default() -> Self {
        let everyone_comes = Mean { value: 1.0, samples: 4 };
        Self {
            spacing: everyone_comes,
            recent_spacing: everyone_comes,
            gap: 0,
            stay: Mean::default(),
            on_credit: 0.0,
            check_ins: 0.0,
            latecomers: 0.0,
            admits: AdmitRhythm::default(),
            releases: ReleaseRhythm::default(),
            shortage: None,
            stalled_since: None,
        }
    }
}

impl Estimates {
    pub fn decay(&mut self, elapsed: Millis) {
        let fade = |memory: Millis| (-(elapsed as f64) / memory as f64).exp();
        self.on_credit *= fade(CREDITS_MEMORY);
        self.check_ins *= fade(CHECK_INS_MEMORY);
        self.latecomers *= fade(LATECOMERS_MEMORY);
    }

    pub fn saw_skipped(&mut self, tickets: u32) {
        self.gap = self.gap.saturating_add(tickets);
    }

    /// Counts a slot towards the turnout. A late visitor's place was counted when it was skipped, so
    /// it is not new.
    pub fn saw_slot_given(&mut self, place_is_new: bool, rate_per_minute: u32) {
        self.stalled_since = None;
        let tickets = f64::from(std::mem::take(&mut self.gap)) + f64::from(u8::from(place_is_new));
        let tickets = tickets.min(LONGEST_GAP * self.recent_spacing.value.max(1.0));
        self.recent_spacing.add(tickets, RECENT);
        self.spacing.add(tickets, rate_per_minute.clamp(200, 2_500) * 2);
        if !(0.5..=2.0).contains(&(self.recent_spacing.value / self.spacing.value)) {
            self.spacing = self.recent_spacing;
        }
    }

    pub fn saw_door(&mut self, is_stalled: bool, now: Instant) {
        self.stalled_since = is_stalled.then(|| self.stalled_since.unwrap_or(now));
    }

    pub fn stalled_for(&self, now: Instant) -> Millis {
        self.stalled_since.map_or(0, |since| now - since)
    }

    pub fn spacing(&self) -> f64 {
        self.spacing.value.clamp(1.0, MAX_SPACING)
    }

    pub fn saw_stay(&mut self, stay: Millis) {
        self.stay.add(stay as f64, STAYS_REMEMBERED);
    }

    pub fn stay(&self) -> Option<f64> {
        (self.stay.samples > 0).then_some(self.stay.value.max(SECOND as f64))
    }

    pub fn saw_start_on_credit(&mut self, now: Instant) {
        self.on_credit += 1.0;
        self.admits.saw_start(now);
    }

    /// How many sessions have lately started on credit in a millisecond. It fades to 0.
    pub fn credit_pace(&self) -> f64 {
        if self.on_credit < 0.1 { 0.0 } else { self.on_credit / CREDITS_MEMORY as f64 }
    }

    pub fn saw_check_in(&mut self) {
        self.check_ins += 1.0;
    }

    pub fn check_in_pace(&self) -> f64 {
        self.check_ins / CHECK_INS_MEMORY as f64
    }

    pub fn saw_latecomer(&mut self) {
        self.latecomers += 1.0;
    }

    /// The share of slots that latecomers take, when `allowed` are given in a millisecond.
    pub fn taken_by_latecomers(&self, allowed: f64) -> f64 {
        let pace = self.latecomers / LATECOMERS_MEMORY as f64;
        if allowed > 0.0 { (pace / allowed).min(MOST_FOR_LATECOMERS) } else { 0.0 }
    }

    /// Notes that the front is short. Once it has been for `patience`, returns the time since the last call.
    pub fn saw_shortage(&mut self, now: Instant, patience: Millis) -> Millis {
        let (since, raced_at) = self.shortage.get_or_insert((now, now));
        now - std::mem::replace(raced_at, now).max(*since + patience)
    }

    pub fn forget_shortage(&mut self) {
        self.shortage = None;
    }
}

/// The pace at which an origin's calls of `admit` let people in, if they come regularly enough to have one.
///
/// A call counts from its first session. One that lets nobody in, such as one for 0 or in a pause, does not count.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AdmitRhythm {
    /// Whether a call has come that has not let anyone in yet.
    #[serde(rename = "hasNewOrder")]
    has_new_admit: bool,
    last_at: Option<Instant>,
    started_since: u32,
    /// From one call to the next: the time, and the sessions that it started.
    gap: Mean,
    started: Mean,
}

impl AdmitRhythm {
    pub fn saw_admit(&mut self) {
        self.has_new_admit = true;
    }

    fn saw_start(&mut self, now: Instant) {
        let gap = self.last_at.map(|at| now - at);
        if self.has_new_admit && gap.is_none_or(|gap| gap >= SAME_ADMIT) {
            // The only gap so far may be from a trial call, long before the sale.
            let was_trial =
                self.gap.samples == 1 && is_far_longer(self.gap.value, gap.unwrap_or(0) as f64);
            let has_stopped = self.has_stopped(now);
            if was_trial || has_stopped {
                self.gap = Mean::default();
                self.started = Mean::default();
            }
            if let Some(gap) = gap.filter(|_| !has_stopped) {
                self.gap.add(gap as f64, ADMITS_REMEMBERED);
                self.started.add(self.started_since.into(), ADMITS_REMEMBERED);
            }
            *self = Self { has_new_admit: false, last_at: Some(now), started_since: 0, ..*self };
        }
        self.started_since = self.started_since.saturating_add(1);
    }

    /// The sessions started in a millisecond. It is 0 until there have been three calls, and once they have stopped.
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

/// The pace at which sessions are ended early, for as long as that keeps happening.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseRhythm {
    last_at: Option<Instant>,
    gap: Mean,
}

impl ReleaseRhythm {
    pub fn saw_release(&mut self, now: Instant) {
        if self.has_stopped(now) {
            self.gap = Mean::default();
        }
        if let Some(last_at) = self.last_at.replace(now) {
            self.gap.add((now - last_at) as f64, RELEASES_REMEMBERED);
        }
    }

    /// The releases in a millisecond. It is 0 until there have been two, and once they have stopped.
    pub fn pace(&self, now: Instant) -> f64 {
        if self.gap.samples == 0 || self.has_stopped(now) {
            0.0
        } else {
            1.0 / self.gap.value.max(1.0)
        }
    }

    fn has_stopped(&self, now: Instant) -> bool {
        let silence = self.last_at.map_or(0, |at| now - at);
        silence > LULL_IN_RELEASES && silence as f64 > GAPS_TO_STOP_RELEASES * self.gap.value
    }
}

/// A plain mean until it has `window` samples, and a moving one after, so that it follows a changing value.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Mean {
    value: f64,
    samples: u32,
}

impl Mean {
    fn add(&mut self, sample: f64, window: u32) {
        self.samples = (self.samples + 1).min(window);
        self.value += (sample - self.value) / f64::from(self.samples);
    }
}
