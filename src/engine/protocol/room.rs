//! What can be asked of a Room, and what it answers to operators and to the Notifier.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::batch::{Batch, Expiry};
use super::snapshot::Snapshot;
use super::telemetry::Telemetry;
use crate::engine::base::ids::{Generation, Number, Place, SessionId, Subject, Version};
use crate::engine::base::time::Millis;
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoomView {
    pub event: Rc<Event>,
    pub snapshot: Rc<Snapshot>,
    pub stats: Stats,
    /// One for each number that was asked about, in order.
    #[serde(rename = "lots")]
    pub turns: Vec<TurnState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnState {
    /// Their turn has not come.
    Waiting,
    /// Their turn has come, and they have not taken it.
    Absent,
    /// They missed their turn, and have come back.
    Back,
    /// They stayed away for too long.
    Lapsed,
    /// They are in or have been, or their ticket is void.
    Done,
}
