//! One visitor, as the support desk sees them.

use serde::{Deserialize, Serialize};

use super::batch::Expiry;
use crate::engine::base::{Millis, Number, Place, SessionId, Timestamp};

/// What does not apply is null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct VisitorStory {
    pub reference: String,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["PREQUEUE", "QUEUED", "ADMITTED", "EXPIRED"])))]
    pub status: String,
    pub reason: Option<Expiry>,
    pub number: Number,
    pub place: Option<Place>,
    pub position: Option<u32>,
    pub eta_ms: Option<Millis>,
    pub sid: Option<SessionId>,
    /// When the session runs out, if it is left idle.
    pub ends_at: Option<Timestamp>,
    pub story: Vec<Chapter>,
}

/// Something that has happened to the visitor. The Room keeps no row for each, so it knows only some times.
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
}
