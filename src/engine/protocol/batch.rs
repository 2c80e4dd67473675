//! Visitors' requests on their way to the Room, in batches, and the Room's answers.

use std::net::IpAddr;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use super::telemetry::Telemetry;
use crate::engine::base::ids::{Generation, Number, Place, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::settings::poll::Sleep;
use crate::engine::settings::state::Closure;

/// One visitor's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Op {
    Join,
    JoinAs(Box<Joiner>),
    /// Checks the visitor in, and starts their session if they have a slot.
    Poll(Generation, Number),
    /// A poll made by a relay for a held connection, which is no proof that anyone is there.
    Push(Generation, Number),
    Renew(Generation, Place),
    Check(Generation, Place),
    Leave(Generation, Place),
}

impl Op {
    pub fn join(subject: Option<Subject>, address: Option<Address>) -> Self {
        match (subject, address) {
            (None, None) => Self::Join,
            (subject, address) => Self::JoinAs(Box::new(Joiner { subject, address })),
        }
    }

    /// The member who is joining, if it is one.
    pub fn member(&self) -> Option<&Subject> {
        if let Self::JoinAs(joiner) = self { joiner.subject.as_ref() } else { None }
    }
}

/// What is known of someone who joins, where the event cares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joiner {
    pub subject: Option<Subject>,
    pub address: Option<Address>,
}

/// An IPv4 address, or an IPv6 /64, since one subscriber has all of that. Unknown ones count as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address(u64);

impl From<Option<IpAddr>> for Address {
    fn from(address: Option<IpAddr>) -> Self {
        Self(match address.map(|address| address.to_canonical()) {
            // No routable /64 starts with 32 zero bits, so the two kinds never meet.
            Some(IpAddr::V4(address)) => address.to_bits().into(),
            Some(IpAddr::V6(address)) => (address.to_bits() >> 64) as u64,
            None => 0,
        })
    }
}

/// The Room's answer to one [`Op`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Joined(Number),
    /// Joined with a slot free: presenting the ticket is all that is left.
    JoinedAtFront(Number),
    /// A member already had this live ticket.
    Returned(Number),
    /// Behind the call line, where the snapshot says all there is to say.
    Uncalled,
    CheckedIn {
        eta: Option<Millis>,
        sleep: Sleep,
    },
    Admitted(Admission),
    Expired(Expiry),
    Closed(Closure),
    TooEarly,
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Refusal {
    /// The last ticket number has been handed out.
    #[serde(rename = "full")]
    OutOfTickets,
    Blocked,
    SessionLimit,
    TooManyJoins,
    /// The Room is still reading its board, or is waiting for a change of order to arrive.
    #[serde(rename = "ranksPending")]
    OrderPending,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OutOfTickets => {
                Code::LimitReached.because("the event has handed out its last ticket; reset it")
            }
            Refusal::Blocked => Code::Blocked.because("this member may not join"),
            Refusal::SessionLimit => {
                Code::SessionLimit.because("this member has had all their sessions")
            }
            Refusal::OrderPending => {
                Code::Unavailable.because("the order of places is being fixed")
            }
            Refusal::TooManyJoins => Code::TooManyJoins
                .because("too many have joined from this address in the last minute"),
        }
    }
}

impl Outcome {
    /// The number that a join was given.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Joined(number) | Self::JoinedAtFront(number) | Self::Returned(number) => {
                Some(number)
            }
            _ => None,
        }
    }
}

/// A live session, and the times to put in its token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admission {
    pub place: Place,
    pub issued_at: Instant,
    pub expires_at: Instant,
    /// The session ends after one turn unless its holder shows up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pushed: bool,
}

/// Why a ticket is no longer any use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    Late,
    SessionEnded,
    Reset,
    Blocked,
}

/// Ops for one Room. With none, it only asks for a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub ops: Vec<Op>,
    /// For how long the sender has been failing to reach the Room; 0 if it has not.
    pub outage: Millis,
    #[serde(default, skip_serializing_if = "Telemetry::is_empty")]
    pub telemetry: Telemetry,
}

impl Batch {
    pub fn of(ops: Vec<Op>) -> Self {
        Self { ops, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// One for each op, in order.
    pub outcomes: Vec<Outcome>,
    pub snapshot: Rc<Snapshot>,
    /// How much older than the request the snapshot may be. An age means the same on every clock.
    pub age: Millis,
}

/// The answer to a batch of one op.
#[derive(Debug)]
pub struct RoomAnswer {
    pub outcome: Outcome,
    pub snapshot: Rc<Snapshot>,
}

impl Reply {
    /// Refuses the answer of a Room that has yet to start `generation`, since its tickets would be void.
    pub fn into_answer(mut self, generation: Generation) -> Result<RoomAnswer, Problem> {
        let outcome = self.outcomes.pop().filter(|_| self.snapshot.generation >= generation);
        let outcome =
            outcome.ok_or_else(|| Code::Unavailable.because("the event is being reset"))?;
        Ok(RoomAnswer { outcome, snapshot: self.snapshot })
    }
}
