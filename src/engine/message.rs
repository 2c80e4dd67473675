//! What the edge, the relays and the Room say to each other.
//!
//! For some minutes after a deploy, new code talks to old. So a new field has a default, unknown
//! fields are ignored, and any other change raises [`PROTOCOL`].

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::directory::Event;
use super::ids::{EventId, Generation, Number, Place, Version};
use super::polling::Sleep;
use super::snapshot::{Closure, Snapshot};
use super::time::{Instant, Millis};

pub const PROTOCOL: u32 = 1;

/// One visitor's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Op {
    Join,
    /// Checks the visitor in, and starts their session if they have a slot.
    Poll(Generation, Number),
    Renew(Generation, Place),
    Check(Generation, Place),
    Leave(Generation, Place),
}

/// The Room's answer to one [`Op`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Joined(Number),
    /// Joined with a slot free: presenting the ticket is all that is left.
    JoinedAtFront(Number),
    /// Behind the call line, where the snapshot says all there is to say.
    Uncalled,
    CheckedIn {
        eta: Option<Millis>,
        sleep: Sleep,
    },
    Admitted(Admission),
    Expired(Expiry),
    Closed(Closure),
    /// The event has handed out its last number.
    Full,
}

impl Outcome {
    /// The number that a join was given.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Joined(number) | Self::JoinedAtFront(number) => Some(number),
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
}

/// Why a ticket is no longer any use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    Late,
    SessionEnded,
    Reset,
}

/// Ops for one Room. With none, it only asks for a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub ops: Vec<Op>,
    /// For how long the sender has been failing to reach the Room; 0 if it has not.
    pub outage: Millis,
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
}

/// What an operator asks of a Room. Each is answered with a [`Report`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Operation {
    Stats,
    Admit { order: AdmitOrder, idempotency_key: Option<String> },
    Release(Generation, Place),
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
    pub room_calls: u64,
    pub rows_written: u64,
}
