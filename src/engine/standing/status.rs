//! Where a visitor stands, and when to ask again, from the Room's outcome or from a snapshot.

use fastrand::Rng;
use serde::Serialize;

use crate::engine::base::{Instant, Millis, Number, Place, Placing, Problem, Timestamp};
use crate::engine::protocol::{Admission, Expiry, Outage, Outcome, Snapshot, TokenCookie};
use crate::engine::settings::{Closure, Phase, Sleep};

/// Where the visitor stands.
///
/// `A` is what an admitted visitor has: an [`Admission`] at first, and then its token.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "status", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
pub enum Status<A = SignedToken> {
    #[cfg_attr(feature = "schema", schemars(extend("required" = ["status", "nextPollMs", "preQueueAt"])))]
    Scheduled {
        next_poll_ms: Millis,
    },
    Prequeue {
        next_poll_ms: Millis,
    },
    Queued {
        #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
        position: u32,
        /// Null when unknown.
        eta_ms: Option<Millis>,
        next_poll_ms: Millis,
    },
    Admitted(A),
    Expired {
        reason: Expiry,
        /// Only a swept ticket has this. It says when to ask whether the sweep has been lifted.
        #[serde(skip_serializing_if = "Option::is_none")]
        check_again_ms: Option<Millis>,
    },
    Closed {
        reason: Closure,
        /// When to ask whether the event has reopened.
        ///
        /// It is not called `nextPollMs`, because released clients poll on while there is one.
        check_again_ms: Millis,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SignedToken {
    /// An ES256 JWT.
    pub token: String,
    /// When the token expires.
    pub expires_at: Timestamp,
    #[serde(skip)]
    pub token_cookie: TokenCookie,
}

impl Status {
    pub fn token(&self) -> Option<&str> {
        match self {
            Self::Admitted(signed) => Some(&signed.token),
            _ => None,
        }
    }

    pub fn token_cookie(&self) -> TokenCookie {
        if let Self::Admitted(signed) = self { signed.token_cookie } else { TokenCookie::Set }
    }

    /// The token, if the browser is to keep it in place of the one that it has.
    pub fn new_token(&self) -> Option<&str> {
        self.token().filter(|_| self.token_cookie() != TokenCookie::Keep)
    }
}

impl<A> Status<A> {
    /// The status of a ticket that will never work again.
    pub fn expired(reason: Expiry) -> Self {
        Self::Expired { reason, check_again_ms: None }
    }

    /// Returns why the visitor needs a new place, if they do. After a fork they do not: they may want the session back.
    pub fn reason_to_rejoin(&self) -> Option<Expiry> {
        if let Self::Expired { reason, .. } = *self {
            Some(reason).filter(|reason| *reason != Expiry::Forked)
        } else {
            None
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
}

impl Status<Admission> {
    /// The status as it is sent, or the admission for which a token has to be signed first.
    pub(super) fn without_admission(self) -> Result<Status, Admission> {
        Ok(match self {
            Self::Admitted(admission) => return Err(admission),
            Self::Scheduled { next_poll_ms } => Status::Scheduled { next_poll_ms },
            Self::Prequeue { next_poll_ms } => Status::Prequeue { next_poll_ms },
            Self::Queued { position, eta_ms, next_poll_ms } => {
                Status::Queued { position, eta_ms, next_poll_ms }
            }
            Self::Expired { reason, check_again_ms } => Status::Expired { reason, check_again_ms },
            Self::Closed { reason, check_again_ms } => Status::Closed { reason, check_again_ms },
        })
    }

    /// The answer to a join, if the event is not taking any.
    pub fn turned_away(snapshot: &Snapshot, rng: &mut Rng) -> Option<Self> {
        match snapshot.phase {
            Phase::Scheduled => Some(Self::Scheduled { next_poll_ms: sleep_early(snapshot, rng) }),
            Phase::Closed(reason) => Some(Self::closed(reason, None, snapshot, rng)),
            _ => None,
        }
    }

    /// What an outcome means to the holder of this place. Someone who has no ticket has the place 0.
    pub(super) fn from_outcome(
        outcome: Outcome,
        place: Place,
        snapshot: &Snapshot,
        rng: &mut Rng,
    ) -> Result<Self, Problem> {
        let timetable = &snapshot.timetable;
        let position = snapshot.position(place);
        let queued = |eta_ms, sleep: Sleep, rng: &mut Rng| Self::Queued {
            position,
            eta_ms,
            next_poll_ms: sleep.draw(rng),
        };
        Ok(match outcome {
            Outcome::Joined(_) | Outcome::JoinedWithoutRank(..)
                if snapshot.placing == Placing::Pending
                    || matches!(snapshot.phase, Phase::Closed(_)) =>
            {
                Self::uncalled(place, snapshot, rng)
            }
            // Only the Room knows where a ticket stands that has moved or has a pass.
            Outcome::Returned(ticket) if ticket.moves > 0 || ticket.has_pass => {
                match snapshot.placing {
                    Placing::Pending => Self::uncalled(place, snapshot, rng),
                    _ => Self::Queued { position, eta_ms: None, next_poll_ms: 0 },
                }
            }
            // They may have a slot or a session already, which only a poll will tell.
            Outcome::Returned(_) if place <= timetable.line => {
                Self::Queued { position, eta_ms: snapshot.eta(position), next_poll_ms: 0 }
            }
            Outcome::JoinedAtFront(_) => {
                Self::Queued { position, eta_ms: Some(0), next_poll_ms: 0 }
            }
            // Called already: the sooner they check in, the sooner a no-show stops holding others up.
            Outcome::Joined(_) | Outcome::JoinedWithoutRank(..) if place <= timetable.line => {
                queued(snapshot.eta(position), timetable.poll.soon(), rng)
            }
            Outcome::Joined(_) | Outcome::JoinedWithoutRank(..) => {
                queued(snapshot.eta(position), timetable.sleep(place).widened(timetable.poll), rng)
            }
            Outcome::Uncalled | Outcome::Returned(_) => Self::uncalled(place, snapshot, rng),
            Outcome::CheckedIn { eta, sleep, position: by_pass } => Self::Queued {
                position: by_pass.unwrap_or(position),
                eta_ms: eta,
                next_poll_ms: sleep.draw(rng),
            },
            Outcome::Expired(reason) => Self::expired(reason),
            Outcome::Swept(sleep) => {
                let check_again_ms = match sleep {
                    Some(sleep) => sleep.draw(rng),
                    None => sleep_as_if_queueing(place, snapshot, rng),
                };
                Self::Expired { reason: Expiry::Blocked, check_again_ms: Some(check_again_ms) }
            }
            Outcome::Closed(reason) => {
                Self::closed(reason, Some(place).filter(|place| place.0 > 0), snapshot, rng)
            }
            Outcome::TooEarly => Self::Scheduled { next_poll_ms: sleep_early(snapshot, rng) },
            Outcome::Refused(refusal) => return Err(refusal.into()),
            Outcome::Admitted(admission) | Outcome::JoinedAndAdmitted(_, admission) => {
                Self::Admitted(admission)
            }
            // Only the gate asks about orders, and it makes no standing of the answer.
            Outcome::Order(_) => return Err(Problem::room_unreachable()),
        })
    }

    /// For when the Room is out of reach: nobody is admitted, and everyone keeps their place and asks
    /// less often.
    pub fn during_outage(
        number: Number,
        snapshot: &Snapshot,
        outage: Outage,
        now: Instant,
        rng: &mut Rng,
    ) -> Self {
        let (place, timetable) = (snapshot.place_of(number), &snapshot.timetable);
        if let Phase::Closed(reason) = snapshot.phase {
            return Self::closed(reason, Some(place), snapshot, rng);
        }
        let is_due = place <= timetable.line || snapshot.placing == Placing::Pending;
        let usual = if is_due { 0 } else { timetable.sleep(place).longest };
        let longest =
            outage.longest_sleep(usual, now).min(timetable.poll.max_ms).max(timetable.poll.min_ms);
        let sleep = Sleep { shortest: (longest * 3 / 4).max(timetable.poll.min_ms), longest };
        let next_poll_ms = sleep.draw(rng);
        match snapshot.placing {
            Placing::Pending => Self::Prequeue { next_poll_ms },
            _ => Self::Queued { position: snapshot.position(place), eta_ms: None, next_poll_ms },
        }
    }

    /// Builds the closed status.
    fn closed(reason: Closure, place: Option<Place>, snapshot: &Snapshot, rng: &mut Rng) -> Self {
        let check_again_ms = match place {
            Some(place) => sleep_as_if_queueing(place, snapshot, rng),
            None => snapshot.timetable.poll.around(f64::MAX).draw(rng),
        };
        Self::Closed { reason, check_again_ms }
    }

    /// For a visitor behind the call line.
    pub fn uncalled(place: Place, snapshot: &Snapshot, rng: &mut Rng) -> Self {
        if let Phase::Closed(reason) = snapshot.phase {
            return Self::closed(reason, Some(place), snapshot, rng);
        }
        if snapshot.placing == Placing::Pending {
            return Self::Prequeue { next_poll_ms: sleep_early(snapshot, rng) };
        }
        let position = snapshot.position(place);
        let next_poll_ms = snapshot.timetable.sleep(place).draw(rng);
        Self::Queued { position, eta_ms: snapshot.eta(position), next_poll_ms }
    }
}

/// The sleep of someone whose wait may resume, as when an event reopens. The Room then waits for them as for any other.
fn sleep_as_if_queueing(place: Place, snapshot: &Snapshot, rng: &mut Rng) -> Millis {
    match snapshot.placing {
        Placing::Pending => sleep_early(snapshot, rng),
        _ => snapshot.timetable.sleep(place).draw(rng),
    }
}

fn sleep_early(snapshot: &Snapshot, rng: &mut Rng) -> Millis {
    let bounds = snapshot.timetable.poll;
    snapshot.countdown.map_or(bounds.min_ms, |countdown| countdown.sleep(bounds, rng))
}
