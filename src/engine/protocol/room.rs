//!  What can be asked of a Room, and what it answers to operators and to the Notifier.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::batch::{Batch, Expiry};
use super::codes::{CodeId, ToCodeList};
use super::snapshot::Snapshot;
use super::sweeps::SweepAction;
use super::telemetry::Telemetry;
use crate::engine::base::ids::{Generation, Number, Place, SessionId, Subject, Version};
use crate::engine::base::time::{Millis, Timestamp};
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
    /// Answered with a [`RoomView`] of these visitors, or with nothing if the event is gone.
    Inspect(Vec<Number>),
    /// Answered with the `VisitorStory` of this reference.
    LookUp(String),
    /// For the caller with this reference, if any. Answered with the generation and the pass's id.
    IssuePass(Option<String>),
    /// Answered with `SaleFigures`.
    Figures,
    /// Answered with its view and a snapshot.
    Sweep(SweepAction),
    /// Answered with a `CodeUse`.
    CodeUse(CodeId),
    /// For the object that keeps the codes of the event that was made at this version.
    CodeList(Version, ToCodeList),
}

impl ToRoom {
    /// Whether it leaves the queue as it is. The Room makes no promise about the sleeps in such a reply's snapshot,
    /// so visitors must not be answered from it.
    pub fn is_read(&self) -> bool {
        match self {
            Self::Operate(operation) => operation.is_read(),
            Self::Manage(_, action) => action.is_read(),
            Self::Sweep(action) => action.is_read(),
            Self::History(_)
            | Self::Inspect(_)
            | Self::LookUp(_)
            | Self::IssuePass(_)
            | Self::Figures
            | Self::CodeUse(_)
            | Self::CodeList(..) => true,
            Self::Batch(_) | Self::Configure(_) | Self::Delete(_) => false,
        }
    }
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
    /// Fails if these settings would reorder people.
    Consider(Box<Proposal>),
}

/// Settings that the Directory is about to store, if the Room consents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(flatten)]
    pub settings: Settings,
    /// The Directory promises to send the event again, changed or not, with this version or a later
    /// one. Until then, a Room that has consented lets nothing happen that would make it refuse.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
}

impl Operation {
    /// Whether it leaves every visitor's turn as it is.
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Stats | Self::Consider(_))
    }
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
    /// For metrics. The totals in the stats are stored only with other changes, so a restart can
    /// set them back a little, which would look like a counter that has started again.
    #[serde(default, skip_serializing_if = "RoomWork::is_none")]
    pub work_since_start: RoomWork,
    pub snapshot: Rc<Snapshot>,
}

/// What a Room has cost to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RoomWork {
    pub room_calls: u64,
    pub rows_written: u64,
}

impl RoomWork {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Stats {
    pub joined: u32,
    /// Joined, and neither admitted nor passed over. It counts no-shows not yet reached.
    pub waiting: u32,
    pub active: u32,
    /// Tickets that have started a session.
    pub admitted: u32,
    /// Turns that went by: places passed over, and slots that lapsed.
    pub missed: u32,
    pub released: u32,
    /// Tickets whose turn went by, and whose holders have not come back.
    pub gave_up: u32,
    /// Slots given and not yet collected.
    pub offered: u32,
    /// What is left of `admit` orders.
    pub available: u32,
    /// Long polls, streams and sockets.
    pub held: u32,
    /// Members in a ranked event's copy of its board, once it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranked: Option<u32>,
    /// `ratePerMinute`, or less while pacing has slowed the event, which it has since then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective_rate_per_minute: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowed_since: Option<Timestamp>,
    /// For an `atPeak` event: whether it has a queue, and how many came in without one and are still there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_peak: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browsing: Option<u32>,
    /// Sessions whose cookies turned up in a second browser.
    #[serde(default)]
    pub forks: u32,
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

impl MemberAction {
    pub fn is_read(self) -> bool {
        self == Self::LookUp
    }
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
