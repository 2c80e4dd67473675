//! What the edge, the relays and the Room say to each other.
//!
//! For some minutes after a deploy, new code talks to old. So a new field has a default, unknown
//! fields are ignored, and any other change raises [`PROTOCOL`].

use std::net::IpAddr;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::credentials::Subject;
use super::directory::Event;
use super::ids::{EventId, Generation, Number, Place, SessionId, Version};
use super::polling::Sleep;
use super::problem::{Code, Problem};
use super::settings::Settings;
use super::snapshot::{Closure, Snapshot};
use super::telemetry::Telemetry;
use super::time::{Instant, Millis};

pub const PROTOCOL: u32 = 1;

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
    Full,
    Blocked,
    SessionLimit,
    TooManyJoins,
    /// The Room is still reading its board.
    RanksPending,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Full => {
                Code::LimitReached.because("the event has handed out its last ticket; reset it")
            }
            Refusal::Blocked => Code::Blocked.because("this member may not join"),
            Refusal::SessionLimit => {
                Code::SessionLimit.because("this member has had all their sessions")
            }
            Refusal::RanksPending => Code::Unavailable.because("the ranks are being fixed"),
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

/// A relay stores nothing, so each request says what the relay needs to know of the event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    pub version: Version,
    /// How many relays share the Room.
    pub relays: u32,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToRelay {
    Batch {
        event: EventId,
        briefing: Briefing,
        batch: Batch,
    },
    /// Asks for the Directory, unless it is no newer than `known`.
    Directory {
        known: Option<Version>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToRoom {
    Batch(Batch),
    Configure(Rc<Event>),
    Delete(Version),
    Operate(Operation),
    Manage(Subject, MemberAction),
    /// Asks for this many minutes.
    History(u32),
    /// Answered with a sight of these visitors, or with nothing if the event is gone.
    Inspect(Vec<Number>),
}

/// What an operator asks of a Room. Each is answered with a [`Report`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Operation {
    Stats,
    Admit {
        order: AdmitOrder,
        idempotency_key: Option<String>,
    },
    Release(Generation, Place),
    Hold(Generation, Place, Millis),
    /// Fails if these settings would reorder people. It changes nothing.
    Consider(Box<Settings>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum AdmitOrder {
    /// Let in this many more.
    Count(u32),
    /// Let in this many from now on, whatever was ordered before.
    Available { count: u32, ttl: Option<Millis> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub stats: Stats,
    #[serde(default)]
    pub telemetry: Telemetry,
    pub snapshot: Rc<Snapshot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Stats {
    pub joined: u32,
    /// Joined, and neither admitted nor passed over. It counts no-shows not yet reached.
    pub waiting: u32,
    pub active: u32,
    pub admitted: u32,
    /// Turns that went by: places passed over, and slots that lapsed.
    pub missed: u32,
    pub released: u32,
    /// Slots given and not yet collected.
    pub offered: u32,
    /// What is left of `admit` orders.
    pub available: u32,
    /// Long polls, streams and sockets.
    pub held: u32,
    /// Members in a ranked event's copy of its board, once it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranked: Option<u32>,
    pub room_calls: u64,
    pub rows_written: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MemberAction {
    LookUp,
    Block,
    Unblock,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MemberReport {
    pub member: MemberStatus,
    pub snapshot: Rc<Snapshot>,
}

/// A member as the admin API shows them. What does not apply is null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MemberStatus {
    pub sub: String,
    pub blocked: bool,
    pub sessions: u32,
    pub status: Option<String>,
    pub rank: Option<Place>,
    pub number: Option<Number>,
    pub place: Option<Place>,
    pub position: Option<u32>,
    pub sid: Option<SessionId>,
    pub reason: Option<Expiry>,
}
