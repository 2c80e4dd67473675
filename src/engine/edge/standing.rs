//! What a visitor is told about their wait.

use fastrand::Rng;
use serde::Serialize;

use crate::engine::directory::Event;
use crate::engine::draw::Placing;
use crate::engine::ids::{Number, Place, Revision};
use crate::engine::message::{Expiry, Outcome};
use crate::engine::outage::backoff;
use crate::engine::polling::{NEAR, PollBounds, Sleep};
use crate::engine::problem::{Code, Problem};
use crate::engine::settings::{Order, State};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u32>,
    /// Each of these times is given until it has passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pre_queue_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_at: Option<Timestamp>,
    /// In a draw: the ticket's entry, and once it is made, where that came out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_draw: bool,
    /// Places follow members' ranks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ranked: bool,
    /// The visitor can ask for reminders.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notify: bool,
    /// False if a long poll could not be held, and the client should poll for a while.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
pub enum Status {
    Scheduled { next_poll_ms: Millis },
    Prequeue { next_poll_ms: Millis },
    Queued { position: u32, eta_ms: Option<Millis>, next_poll_ms: Millis },
    Admitted { token: String, expires_at: Timestamp },
    Expired { reason: Expiry },
    Closed { reason: Closure },
}

impl Standing {
    pub fn new(status: Status, event: &Event, snapshot: &Snapshot, now: Instant) -> Self {
        let settings = &event.settings;
        let is_early = matches!(snapshot.phase, Phase::Scheduled | Phase::Early);
        let awaits_draw = settings.order == Order::Draw && snapshot.placing == Placing::Pending;
        Self {
            revision: snapshot.revision,
            pre_queue_at: settings.pre_queue_at.filter(|_| snapshot.phase == Phase::Scheduled),
            draw_at: awaits_draw.then(|| Timestamp(settings.places_fixed_at())),
            opens_at: settings.opens_at.filter(|_| is_early),
            ..Self::bare(status, event, now)
        }
    }

    /// All that can be said without a snapshot.
    pub fn bare(status: Status, event: &Event, now: Instant) -> Self {
        let settings = &event.settings;
        Self {
            status,
            ticket: None,
            revision: Revision(0),
            server_time: Timestamp(now),
            paused: settings.is_paused(),
            off: settings.state == State::Off,
            message: settings.message.clone(),
            stock: settings.stock,
            pre_queue_at: None,
            draw_at: None,
            opens_at: None,
            number: None,
            place: None,
            after_draw: false,
            ranked: settings.order == Order::Ranked,
            notify: settings.webhook.is_some(),
            held: None,
        }
    }

    /// Long polls that were released together come back soon, but not together.
    pub fn after_long_poll(mut self, bounds: PollBounds, rng: &mut Rng) -> Self {
        if let Status::Prequeue { next_poll_ms } | Status::Queued { next_poll_ms, .. } =
            &mut self.status
        {
            let longest =
                (2 * bounds.min_ms).min(bounds.max_ms).min(bounds.around(NEAR as f64).longest);
            *next_poll_ms = Sleep { shortest: bounds.min_ms, longest }.draw(rng);
        }
        self
    }

    pub fn not_held(self) -> Self {
        Self { held: Some(false), ..self }
    }

    /// Adds what a ticket's holder needs in order to check a draw.
    pub fn for_entrant(self, number: Number, event: &Event, snapshot: &Snapshot) -> Self {
        match snapshot.placing {
            _ if matches!(self.status, Status::Expired { .. }) => self,
            Placing::Pending if event.settings.order == Order::Draw => {
                Self { number: Some(number), ..self }
            }
            Placing::Drawn(draw) => Self {
                number: Some(number),
                place: Some(draw.place_of(number)),
                after_draw: number.0 > draw.entrants,
                ..self
            },
            _ => self,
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
            Self::Scheduled { next_poll_ms }
            | Self::Prequeue { next_poll_ms }
            | Self::Queued { next_poll_ms, .. } => Some(next_poll_ms),
            _ => None,
        }
    }

    /// The answer to a join, if the event is not taking any.
    pub fn turned_away(snapshot: &Snapshot, rng: &mut Rng) -> Option<Self> {
        match snapshot.phase {
            Phase::Scheduled => Some(Self::Scheduled { next_poll_ms: sleep_early(snapshot, rng) }),
            Phase::Closed(reason) => Some(Self::Closed { reason }),
            _ => None,
        }
    }

    /// What an outcome means to the holder of `number`. An admission needs a token, so it is not handled here.
    pub fn from_outcome(
        outcome: &Outcome,
        number: Number,
        snapshot: &Snapshot,
        rng: &mut Rng,
    ) -> Result<Self, Problem> {
        let (place, timetable) = (snapshot.place_of(number), &snapshot.timetable);
        let position = snapshot.position(place);
        let queued = |eta_ms, sleep: Sleep, rng: &mut Rng| Self::Queued {
            position,
            eta_ms,
            next_poll_ms: sleep.draw(rng),
        };
        Ok(match *outcome {
            Outcome::Joined(_) if snapshot.placing == Placing::Pending => {
                Self::uncalled(place, snapshot, rng)
            }
            // They may have a slot or a session already, which only a poll will tell.
            Outcome::Returned(_) if place <= timetable.line => {
                Self::Queued { position, eta_ms: snapshot.eta(position), next_poll_ms: 0 }
            }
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
            Outcome::Uncalled | Outcome::Returned(_) => Self::uncalled(place, snapshot, rng),
            Outcome::CheckedIn { eta, sleep } => queued(eta, sleep, rng),
            Outcome::Expired(reason) => Self::Expired { reason },
            Outcome::Closed(reason) => Self::Closed { reason },
            Outcome::TooEarly => Self::Scheduled { next_poll_ms: sleep_early(snapshot, rng) },
            Outcome::Refused(refusal) => return Err(refusal.into()),
            Outcome::Admitted(_) => {
                return Err(Code::Unavailable.because("the room gave an answer that does not fit"));
            }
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
        let is_due = place <= timetable.line || snapshot.placing == Placing::Pending;
        let usual = if is_due { 0 } else { timetable.sleep(place).longest };
        let longest =
            (usual + backoff(outage)).min(timetable.poll.max_ms).max(timetable.poll.min_ms);
        let sleep = Sleep { shortest: (longest * 3 / 4).max(timetable.poll.min_ms), longest };
        let next_poll_ms = sleep.draw(rng);
        match snapshot.placing {
            Placing::Pending => Self::Prequeue { next_poll_ms },
            _ => Self::Queued { position: snapshot.position(place), eta_ms: None, next_poll_ms },
        }
    }

    /// For a visitor behind the call line.
    pub fn uncalled(place: Place, snapshot: &Snapshot, rng: &mut Rng) -> Self {
        if let Phase::Closed(reason) = snapshot.phase {
            return Self::Closed { reason };
        }
        if snapshot.placing == Placing::Pending {
            return Self::Prequeue { next_poll_ms: sleep_early(snapshot, rng) };
        }
        let position = snapshot.position(place);
        let next_poll_ms = snapshot.timetable.sleep(place).draw(rng);
        Self::Queued { position, eta_ms: snapshot.eta(position), next_poll_ms }
    }
}

fn sleep_early(snapshot: &Snapshot, rng: &mut Rng) -> Millis {
    let bounds = snapshot.timetable.poll;
    snapshot.countdown.map_or(bounds.min_ms, |countdown| countdown.sleep(bounds, rng))
}
