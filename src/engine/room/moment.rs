//! The settings, the time and the rate, which every part of the Room needs and none may change.

use std::rc::Rc;

use super::clock::TurnTime;
use crate::engine::base::time::{Instant, Millis, seconds};
use crate::engine::protocol::timetable::{GRACE, NEAR};
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

pub struct Moment {
    pub event: Rc<Event>,
    pub now: Instant,
    pub turn_time: TurnTime,
    /// The effective rate a minute: `ratePerMinute`, or less if pacing has lowered it.
    pub rate: u32,
    /// The same over the last while, for estimates.
    pub usual_rate: f64,
    /// Visitors who came in while an `atPeak` event had no queue.
    pub browsing: u32,
    /// Slots that are being kept for visitors whom later places have gone in ahead of.
    pub kept_slots: u32,
}

impl Moment {
    pub fn settings(&self) -> &Settings {
        &self.event.settings
    }

    /// `burst`, lowered in step with the rate. Kept slots are part of what the rate has built up, so it never
    /// falls below those.
    pub fn burst(&self) -> u32 {
        let (burst, ceiling) = (self.settings().burst(), self.settings().rate_per_minute);
        let lowered = (u64::from(burst) * u64::from(self.rate)).checked_div(ceiling.into());
        lowered.map_or(burst, |it| (it as u32).max(2).max(self.kept_slots).min(burst))
    }

    pub fn phase(&self) -> Phase {
        self.settings().phase(self.now)
    }

    /// How long a visitor may be silent before they count as gone: `turnSeconds`, but never less than
    /// the `silence` that they are allowed.
    pub fn turn(&self, silence: Millis) -> Millis {
        seconds(self.settings().turn_seconds).max(silence + GRACE)
    }

    /// The longest between two signs of life from a held connection: a relay asks again after [`NEAR`],
    /// and a long poll may have ended just before that.
    pub fn held_silence(&self) -> Millis {
        NEAR + self.settings().poll.around(NEAR as f64).longest
    }

    /// How long someone who was passed over has to come back.
    pub fn late_window(&self) -> Millis {
        seconds(self.settings().late_seconds)
    }

    /// The time until the opening: 0 once open, and `None` while paused or closed.
    pub fn opens_in(&self) -> Option<Millis> {
        let settings = self.settings();
        let is_halted = settings.is_paused() || matches!(self.phase(), Phase::Closed(_));
        (!is_halted).then(|| settings.opening().map_or(0, |at| at.0 - self.now))
    }
}
