//! The name of an event, a pool or a board.

use serde::{Deserialize, Serialize};

use crate::engine::base::{BoardId, EventId, PoolId};

/// Something that the Directory lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CatalogItem {
    Event(EventId),
    Board(BoardId),
    Pool(PoolId),
}

impl CatalogItem {
    pub fn kind_and_id(&self) -> (&'static str, &EventId) {
        match self {
            Self::Event(id) => ("event", id),
            Self::Board(id) => ("board", id),
            Self::Pool(id) => ("pool", id),
        }
    }

    /// The key of its stored row.
    pub fn key(&self) -> String {
        let (kind, id) = self.kind_and_id();
        format!("{kind}/{id}")
    }
}
