//! Before the doors open: the pre-queue, and the moment at which places are fixed.

use super::Room;
use crate::engine::base::draw::{Draw, Placing};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Millis;
use crate::engine::protocol::timetable::Countdown;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::order::Order;
use crate::engine::settings::state::Phase;

/// Entrants learn their places at 200 a second, or within the longest sleep if that is faster.
const SPREAD_PER_ENTRANT: Millis = 5;

impl Room {
    /// Runs before any join is taken, so the draw is exact even if nothing ran at its time.
    pub(super) fn fix_places_if_due(&mut self) {
        if self.is_pre_queue() && self.now() >= self.settings().places_fixed_at() {
            let draw = Draw { seed: self.event.seed, entrants: self.head.queue.issued().0 };
            let order = self.settings().order;
            self.head.queue.fix(if order == Order::Draw {
                Placing::Drawn(draw)
            } else {
                Placing::InOrder
            });
        }
    }

    pub fn placing(&self) -> &Placing {
        self.head.queue.placing()
    }

    pub(super) fn is_pre_queue(&self) -> bool {
        *self.placing() == Placing::Pending
    }

    /// Refuses settings that would put people who have joined in another order.
    pub(super) fn check_reordering(&self, next: &Settings) -> Result<(), Problem> {
        let is_drawn = matches!(self.placing(), Placing::Drawn(_));
        if self.joined() == 0 {
            Ok(())
        } else if let Some(field) = self.settings().reordered_by(next) {
            Err(Code::WouldReorder
                .because(format!("{field}: people have joined already; reset the event first")))
        } else if is_drawn && next.places_fixed_at() > self.now() {
            Err(Code::WouldReorder.because(
                "drawAt: the draw has been made; to move opensAt alone, set drawAt in the past",
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn countdown(&self) -> Option<Countdown> {
        let (settings, now) = (self.settings(), self.now());
        let at = settings.next_change(now)?;
        let spread = match self.phase() {
            // Nobody is counted yet, but all of them must be in well before the draw.
            Phase::Scheduled => (settings.places_fixed_at() - at) / 2,
            _ => Millis::from(self.joined()) * SPREAD_PER_ENTRANT,
        };
        Some(Countdown {
            left: at - now,
            spread: spread.clamp(settings.poll.min_ms, settings.poll.max_ms),
        })
    }

    /// `None` while nothing says when anyone will be let in.
    pub(super) fn opens_in(&self) -> Option<Millis> {
        let settings = self.settings();
        let is_halted = settings.is_paused() || matches!(self.phase(), Phase::Closed(_));
        (!is_halted).then(|| settings.opens_at.map_or(0, |at| at.0 - self.now()))
    }
}
