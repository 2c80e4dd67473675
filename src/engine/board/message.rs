//! What the edge, the relays, the Directory and Rooms ask of a Board.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Booking, Listing, Look, Write};
use crate::engine::credentials::Subject;
use crate::engine::ids::{Revision, Version};
use crate::engine::telemetry::Latency;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToBoard {
    Configure(Rc<Listing>),
    Delete(Version),
    /// With its idempotency key.
    Write(Write, Option<String>),
    Member(Subject),
    Stats,
    Look(Look),
    Book(Booking),
    Page(Booking, u32),
    Cancel(Booking),
}

/// A request whose body or answer is a stream of CSV.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Transfer {
    Import { charset: String, idempotency_key: Option<String> },
    Export,
}

/// From `writes` on, these count from when the object started.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
    pub write_latency: Latency,
}
