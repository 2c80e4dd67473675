//! The proof that a visitor came in while an `atPeak` event had no queue, so that they go on when it has one:
//! `visit1.{key id}.{event}.{generation}.{id}.{start}.{end}.{MAC}`.
//!
//! The edge issues and renews it alone. The Room only hears of it afterwards, in order to count it.

use super::keys::Keys;
use crate::engine::base::{Instant, Millis, SECOND, seconds};
use crate::engine::protocol::VisitId;
use crate::engine::settings::Event;

const FORMAT: &str = "visit1";

/// Time is cut into spans of this length, and one sender's page loads in one span form a group.
const PARALLEL_WITHIN: Millis = 2 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub id: VisitId,
    started_at: Instant,
    /// A whole second.
    pub ends_at: Instant,
}

impl Visit {
    pub fn start(id: VisitId, event: &Event, now: Instant) -> Self {
        Self { id, started_at: now, ends_at: now }.extended(event, now)
    }

    /// Returns the same number on every isolate for the page loads that one `sender` makes at about this time. It is
    /// keyed, so that it does not give the sender away.
    pub fn group_of(sender: &str, keys: &Keys, event: &Event, now: Instant) -> u32 {
        keys.digest("visit-group", &event.id, format_args!("{}.{sender}", now.0 / PARALLEL_WITHIN))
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
        let Self { id: VisitId(id), started_at, ends_at } = self;
        let fields = format_args!("{}.{id}.{}.{}", event.generation.0, started_at.0, ends_at.0);
        keys.seal(FORMAT, &event.id, fields)
    }

    /// `None` unless it is a visit to this event that is still going on.
    pub fn verify(keys: &Keys, event: &Event, text: &str, now: Instant) -> Option<Self> {
        let (_, fields) = keys.open(FORMAT, &event.id, text)?;
        let mut numbers = fields.map(|field| field.parse::<u64>().ok());
        let (generation, id) = (numbers.next()??, VisitId(numbers.next()??));
        let (started_at, ends_at) = (Instant(numbers.next()??), Instant(numbers.next()??));
        (generation >= event.generation.0 && now < ends_at).then_some(Self {
            id,
            started_at,
            ends_at,
        })
    }
}
