//! The figures of many Rooms and Boards.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::telemetry::Telemetry;
use crate::engine::base::{BoardId, EventId};
use crate::engine::protocol::boards::copies::BoardReport;
use crate::engine::protocol::room::operations::{Report, RoomWork, Stats};

/// An object that did not answer has `None`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reports {
    pub rooms: BTreeMap<EventId, Option<RoomReport>>,
    pub boards: BTreeMap<BoardId, Option<BoardReport>>,
}

/// A Room's [`Report`] without its snapshot, which can take a megabyte. A scrape holds up to a thousand of these.
#[derive(Debug, Serialize, Deserialize)]
pub struct RoomReport {
    pub stats: Stats,
    pub telemetry: Telemetry,
    pub work_since_start: RoomWork,
}

impl From<Report> for RoomReport {
    fn from(Report { stats, telemetry, work_since_start, snapshot: _ }: Report) -> Self {
        Self { stats, telemetry, work_since_start }
    }
}

impl Extend<Self> for Reports {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, parts: I) {
        for Self { rooms, boards } in parts {
            self.rooms.extend(rooms);
            self.boards.extend(boards);
        }
    }
}
