//! The settings and the time, which every part of the Room needs and none may change.

use std::rc::Rc;

use super::clock::TurnTime;
use crate::engine::base::time::{Instant, Millis, seconds};
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

pub struct Moment {
    pub event: Rc<Event>,
    pub now: Instant,
    pub turn_time: TurnTime,
}

impl Moment {
    pub fn settings(&self) -> &Settings {
        &self.event.settings
    }

    pub fn phase(&self) -> Phase {
        self.settings().phase(self.now)
    }

    /// How long someone who was passed over has to come back.
    pub fn late_window(&self) -> Millis {
        seconds(self.settings().late_seconds)
    }

    /// The time until the opening: 0 once open, and `None` while paused or closed.
    pub fn opens_in(&self) -> Option<Millis> {
        let settings = self.settings();
        let is_halted = settings.is_paused() || matches!(self.phase(), Phase::Closed(_));
        (!is_halted).then(|| settings.opens_at.map_or(0, |at| at.0 - self.now))
    }
}
