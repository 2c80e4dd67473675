//! What operators ask of a Room, and what it answers to them and to the Notifier.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::account::StatusReason;
use super::snapshot::Snapshot;
use crate::engine::base::{
    Generation, Millis, Number, Place, Revision, Secret, SessionId, Subject, Timestamp, Version,
};
use crate::engine::protocol::codes::CodeId;
use crate::engine::protocol::figures::conditions::Conditions;
use crate::engine::protocol::figures::latency::WaitCounts;
use crate::engine::protocol::figures::telemetry::Telemetry;
use crate::engine::settings::{Order, Pacing, Settings, Webhook};

/// What an operator's act may change, and so what its audit entry compares.
#[derive(Clone, Copy)]
pub enum Audited<'a> {
    Operation(&'a Operation),
    Member(&'a Subject),
    Code(CodeId),
    Sweeps,
    Passes,
}

/// What an operator asks of a Room. Each is answered with a [`Report`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Operation {
    Stats,
    Admit {
        request: AdmitRequest,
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
    pub settings: Settings,
    /// The Directory promises to send the event again, changed or not, with this version or a later
    /// one. Until then, a Room that has consented lets nothing happen that would make it refuse.
    pub version: Option<Version>,
}

impl Operation {
    /// Whether it only reads, and so cannot affect any visitor's turn.
    pub fn is_read_only(&self) -> bool {
        matches!(self, Self::Stats | Self::Consider(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum AdmitRequest {
    /// Adds this many credits.
    Count(u32),
    /// Replaces all unused credits with this many, which lapse after `ttl`.
    Available { count: u32, ttl: Option<Millis> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub stats: Stats,
    pub telemetry: Telemetry,
    pub conditions: Conditions,
    /// The waits of those who have been admitted since the Room was loaded.
    pub waits: WaitCounts,
    /// For metrics. The totals in the stats are stored only with other changes, so a restart can
    /// set them back a little, which would look like a counter that has started again.
    pub work_since_start: RoomWork,
    /// The revision of the board that a ranked event has copied.
    pub ranks_revision: Option<Revision>,
    pub snapshot: Rc<Snapshot>,
}

/// What a Room has cost to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RoomWork {
    pub room_calls: u64,
    pub rows_written: u64,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Stats {
    pub joined: u32,
    /// Tickets that have been neither admitted nor skipped. This includes people who have left, until the queue
    /// reaches them.
    pub waiting: u32,
    pub active: u32,
    /// Tickets that have started a session.
    pub admitted: u32,
    /// Missed turns: places that were skipped, and slots that expired without being collected.
    pub missed: u32,
    pub released: u32,
    /// Tickets whose holders missed their turn and have not come back.
    pub gave_up: u32,
    /// Slots given and not yet collected.
    pub offered: u32,
    /// Admissions that `admit` requests have allowed, and that are still unused.
    pub available: u32,
    /// Open long polls, event streams and WebSockets.
    pub held: u32,
    /// Members in a ranked event's copy of its board, once it has one.
    pub ranked: Option<u32>,
    /// The rate that applies now. It is below `ratePerMinute` while pacing has slowed the event, or if the event's
    /// part of its pool is smaller.
    pub effective_rate_per_minute: Option<u32>,
    /// Since when pacing has slowed the event, or its pool.
    pub slowed_since: Option<Timestamp>,
    /// Whether an `atPeak` event has a queue.
    pub at_peak: Option<bool>,
    /// How many came into an `atPeak` event without a queue, and are still there.
    pub browsing: Option<u32>,
    /// How many have come into an `atPeak` event without a queue, in all.
    pub visits: Option<u32>,
    /// Sessions whose cookies turned up in a second browser.
    pub forks: u32,
    /// Since when the webhook has been switched off, because its receiver answered 410.
    pub webhook_off_since: Option<Timestamp>,
    /// The time until which webhooks are signed with the previous secret as well as the new one.
    pub old_webhook_secret_until: Option<Timestamp>,
    /// Calls that reached the event's relays since the Room last started. Each relay reports its count with its
    /// next call to the Room.
    pub relay_calls: u64,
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
    pub fn is_read_only(self) -> bool {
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct MemberStatus {
    pub sub: String,
    pub blocked: bool,
    pub sessions: u32,
    pub status: Option<String>,
    /// In a ranked event, after any draw.
    pub rank: Option<Place>,
    pub number: Option<Number>,
    pub place: Option<Place>,
    pub position: Option<u32>,
    pub sid: Option<SessionId>,
    pub reason: Option<StatusReason>,
}

/// The few settings that the Notifier goes by. It asks up to 25 times a second, and the rest can be large.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NotifierSettings {
    pub webhook: Option<Webhook>,
    pub opening: Option<Timestamp>,
    pub order: Order,
    pub rate_per_minute: u32,
    pub pacing: Option<Pacing>,
}

impl NotifierSettings {
    pub fn of(settings: &Settings) -> Self {
        Self {
            webhook: settings.webhook.clone(),
            opening: settings.opening(),
            order: settings.order,
            rate_per_minute: settings.rate(),
            pacing: settings.pacing,
        }
    }
}

/// What a Room tells its Notifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoomView {
    pub settings: NotifierSettings,
    /// The webhook's secrets that have been replaced, and still sign.
    pub former_secrets: Vec<Secret>,
    pub snapshot: Rc<Snapshot>,
    pub stats: Stats,
    /// One for each number that was asked about, in order.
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
    /// Their ticket is swept, which may yet be undone.
    Swept,
    /// They stayed away for too long.
    Lapsed,
    /// They are in or have been, or their ticket is void.
    Done,
}
