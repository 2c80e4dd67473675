//! The figures of many Rooms and Boards.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::{BoardId, EventId};
use crate::engine::protocol::boards::copies::BoardReport;
use crate::engine::protocol::room::operations::Report;

/// An object that did not answer has `None`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reports {
    pub rooms: BTreeMap<EventId, Option<Report>>,
    pub boards: BTreeMap<BoardId, Option<BoardReport>>,
}

impl Extend<Self> for Reports {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, parts: I) {
        for Self { rooms, boards } in parts {
            self.rooms.extend(rooms);
            self.boards.extend(boards);
        }
    }
}
