//! The proof that a visitor came in while an `atPeak` event had no queue, so that they go on when it has one:
//! `visit1.{key id}.{event}.{generation}.{id}.{start}.{end}.{MAC}`.
//!
//! The edge issues and renews it alone. The Room only hears how many there are.

use super::keys::Keys;
use crate::engine::base::{Instant, SECOND, seconds};
use crate::engine::settings::Event;

const FORMAT: &str = "visit1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Random. It tells visitors apart in the origin's figures.
    pub id: u32,
    started_at: Instant,
    /// A whole second.
    pub ends_at: Instant,
}

impl Visit {
    pub fn start(id: u32, event: &Event, now: Instant) -> Self {
        Self { id, started_at: now, ends_at: now }.extended(event, now)
    }

    /// Returns the visit with a later end, if a quarter of `sessionSeconds` has gone or this is its last extension.
    pub fn renewed(self, event: &Event, now: Instant) -> Option<Self> {
        let (next, step) = (self.extended(event, now), seconds(event.settings.session_seconds) / 4);
        let is_last = next.ends_at > self.ends_at && next == next.extended(event, now + step);
        (is_last || next.ends_at > self.ends_at + step).then_some(next)
    }

    fn extended(self, Event { settings, .. }: &Event, now: Instant) -> Self {
        let idle_until = now + seconds(settings.session_seconds);
        let life_until = self.started_at + seconds(settings.max_session_seconds);
        Self { ends_at: idle_until.min(life_until).rounded_up_to(SECOND), ..self }
    }

    pub fn sign(self, keys: &Keys, event: &Event) -> String {
        let Self { id, started_at, ends_at } = self;
        let fields = format_args!("{}.{id}.{}.{}", event.generation.0, started_at.0, ends_at.0);
        keys.seal(FORMAT, &event.id, fields)
    }

    /// `None` unless it is a visit to this event that is still going on.
    pub fn verify(keys: &Keys, event: &Event, text: &str, now: Instant) -> Option<Self> {
        let (_, fields) = keys.open(FORMAT, &event.id, text)?;
        let mut numbers = fields.map(|field| field.parse::<u64>().ok());
        let (generation, id) = (numbers.next()??, numbers.next()??.try_into().ok()?);
        let (started_at, ends_at) = (Instant(numbers.next()??), Instant(numbers.next()??));
        (generation >= event.generation.0 && now < ends_at).then_some(Self {
            id,
            started_at,
            ends_at,
        })
    }
}
