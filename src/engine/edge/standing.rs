//! What a visitor is told about their wait.

use fastrand::Rng;
use serde::Serialize;

use crate::engine::directory::Event;
use crate::engine::ids::{EventId, Number, Revision};
use crate::engine::message::{Expiry, Outcome};
use crate::engine::outage::backoff;
use crate::engine::polling::Sleep;
use crate::engine::settings::State;
use crate::engine::snapshot::{Closure, Phase, Snapshot};
use crate::engine::time::{Instant, Millis, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    #[serde(flatten)]
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    pub revision: Revision,
    pub server_time: Timestamp,
    pub paused: bool,
    /// The gate is letting everyone through, so a waiting page can reload.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
pub enum Status {
    Queued { position: u32, eta_ms: Option<Millis>, next_poll_ms: Millis },
    Admitted { token: String, expires_at: Timestamp },
    Expired { reason: Expiry },
    Closed { reason: Closure },
}

impl Standing {
    pub fn new(status: Status, event: &Event, snapshot: &Snapshot, now: Instant) -> Self {
        Self {
            status,
            ticket: None,
            revision: snapshot.revision,
            server_time: Timestamp(now),
            paused: snapshot.phase == Phase::Paused,
            off: event.settings.state == State::Off,
            message: event.settings.message.clone(),
        }
    }
}

impl Status {
    pub fn token(&self) -> Option<&str> {
        match self {
            Self::Admitted { token, .. } => Some(token),
            _ => None,
        }
    }

    pub fn next_poll(&self) -> Option<Millis> {
        match *self {
            Self::Queued { next_poll_ms, .. } => Some(next_poll_ms),
            _ => None,
        }
    }

    /// What an outcome means to the holder of `number`. `None` if it is not about waiting.
    pub fn from_outcome(
        outcome: &Outcome,
        number: Number,
        snapshot: &Snapshot,
        rng: &mut Rng,
    ) -> Option<Self> {
        let (place, timetable) = (snapshot.place_of(number), &snapshot.timetable);
        let position = snapshot.position(place);
        let queued = |eta_ms, sleep: Sleep, rng: &mut Rng| Self::Queued {
            position,
            eta_ms,
            next_poll_ms: sleep.draw(rng),
        };
        Some(match *outcome {
            Outcome::JoinedAtFront(_) => {
                Self::Queued { position, eta_ms: Some(0), next_poll_ms: 0 }
            }
            // Called already: the sooner they check in, the sooner a no-show stops holding others up.
            Outcome::Joined(_) if place <= timetable.line => {
                queued(snapshot.eta(position), timetable.poll.soon(), rng)
            }
            Outcome::Joined(_) => {
                queued(snapshot.eta(position), timetable.sleep(place).widened(timetable.poll), rng)
            }
            Outcome::Uncalled => Self::uncalled(number, snapshot, rng),
            Outcome::CheckedIn { eta, sleep } => queued(eta, sleep, rng),
            Outcome::Expired(reason) => Self::Expired { reason },
            Outcome::Closed(reason) => Self::Closed { reason },
            Outcome::Admitted(_) | Outcome::Full => return None,
        })
    }

    /// With the Room out of reach nobody is admitted, and everyone keeps their place and asks less often.
    pub fn during_outage(
        number: Number,
        snapshot: &Snapshot,
        outage: Millis,
        rng: &mut Rng,
    ) -> Self {
        let (place, timetable) = (snapshot.place_of(number), &snapshot.timetable);
        if let Phase::Closed(reason) = snapshot.phase {
            return Self::Closed { reason };
        }
        let usual = if place <= timetable.line { 0 } else { timetable.sleep(place).longest };
        let longest =
            (usual + backoff(outage)).min(timetable.poll.max_ms).max(timetable.poll.min_ms);
        let sleep = Sleep { shortest: (longest * 3 / 4).max(timetable.poll.min_ms), longest };
        Self::Queued {
            position: snapshot.position(place),
            eta_ms: None,
            next_poll_ms: sleep.draw(rng),
        }
    }

    /// For a visitor behind the call line.
    pub fn uncalled(number: Number, snapshot: &Snapshot, rng: &mut Rng) -> Self {
        if let Phase::Closed(reason) = snapshot.phase {
            return Self::Closed { reason };
        }
        let place = snapshot.place_of(number);
        let position = snapshot.position(place);
        let next_poll_ms = snapshot.timetable.sleep(place).draw(rng);
        Self::Queued { position, eta_ms: snapshot.eta(position), next_poll_ms }
    }
}

/// What anyone may know of an event.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary<'a> {
    id: &'a EventId,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    state: State,
    waiting: u32,
    /// For someone who joins now.
    eta_ms: Option<Millis>,
}

impl<'a> Summary<'a> {
    pub fn new(event: &'a Event, snapshot: &Snapshot) -> Self {
        Self {
            id: &event.id,
            title: event.settings.title.as_deref(),
            message: event.settings.message.as_deref(),
            state: event.settings.state,
            waiting: snapshot.waiting,
            eta_ms: snapshot.eta(snapshot.waiting + 1),
        }
    }
}
