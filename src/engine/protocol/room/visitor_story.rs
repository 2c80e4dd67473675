//! One visitor, as the support desk sees them.

use serde::{Deserialize, Serialize};

use super::account::StatusReason;
use crate::engine::base::{Millis, Number, Place, SessionId, Timestamp};

/// A ticket's status and history. Fields that do not apply are null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct VisitorStory {
    #[serde(flatten)]
    pub ticket: TicketView,
    /// As in the visitor's standing. So are `off` and `finished`.
    pub paused: bool,
    pub off: bool,
    pub finished: bool,
    /// Whether a pass would work now, and would get them in sooner.
    pub pass_would_help: bool,
    /// The other ticket, if the pass that was meant for this one was used with another, as on a second device.
    pub pass_holder: Option<TicketView>,
    pub story: Vec<Chapter>,
}

/// A ticket as its holder sees it. What does not apply is null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct TicketView {
    pub reference: String,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["PREQUEUE", "QUEUED", "ADMITTED", "EXPIRED", "CLOSED"])))]
    pub status: String,
    pub reason: Option<StatusReason>,
    /// The ticket is `blocked` by a sweep of its network. A pass overrides the sweep, and an operator can lift it.
    pub swept: bool,
    pub number: Number,
    pub place: Option<Place>,
    pub position: Option<u32>,
    pub eta_ms: Option<Millis>,
    pub sid: Option<SessionId>,
    /// When the session runs out, if it is left idle.
    pub ends_at: Option<Timestamp>,
}

/// Something that has happened to the visitor. Only some of these have a time.
///
/// The Room does not keep a row for each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Chapter {
    pub what: Happened,
    pub time: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Happened {
    Joined,
    Moved,
    PassIssued,
    PassUsed,
    /// They are at the front, and their page is asking.
    CheckedIn,
    SlotOffered,
    /// Their turn came while they were away. They go first if they come back in time.
    MissedTurn,
    StayedAway,
    Admitted,
    /// Their cookies have turned up in a second browser.
    Forked,
    SessionEnded,
    Blocked,
    /// Their network was swept.
    Swept,
}
