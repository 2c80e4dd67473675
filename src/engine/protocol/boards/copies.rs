//! A Board's figures, and the frozen copies of its ranks that Rooms read.

use serde::{Deserialize, Serialize};

use crate::engine::base::{EventId, Instant, Revision, Subject, Version};
use crate::engine::protocol::figures::latency::Latency;

/// A board's counts. `writes` and the other counts of activity start again from 0 when the board's Durable Object
/// restarts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct BoardStats {
    pub members: u32,
    pub revision: Revision,
    pub ended: bool,
    pub viewers: u32,
    pub writes: u64,
    pub messages: u64,
    pub snapshots: u64,
    pub resyncs: u64,
    pub board_calls: u64,
    pub rows_written: u64,
}

/// A Board's figures: what the admin API shows, and what only metrics do.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct BoardReport {
    pub stats: BoardStats,
    pub write_latency: Latency,
}

/// An event's request that the Board freeze a copy of its ranks at `at`. A later `version` replaces an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Booking {
    pub event: EventId,
    pub version: Version,
    pub at: Instant,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RankPage {
    /// An erased member leaves their rank empty, so that no other rank moves.
    pub members: Vec<(Option<Subject>, Rank)>,
    pub is_last: bool,
    /// The board's revision when it was copied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub rank: u32,
    /// How many have a higher score.
    pub higher: u32,
    /// How many have this score, the member included.
    pub equal: u32,
}
