//! What the edge asks of a board's relay, what the relay asks of the Board, and the Board's answer.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::entry::{RankedEntry, ScoreEntry};
use crate::engine::base::{BoardId, Generation, Revision, Subject, Timestamp};

/// What the edge asks of a relay.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewerRequest {
    pub board: BoardId,
    pub generation: Generation,
    /// How many relays share the Board.
    pub relays: u32,
    pub member: Option<Subject>,
    /// Whether the viewer follows the board over a socket. Otherwise they get one answer.
    pub follows: bool,
    pub is_resync: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BoardQuery {
    pub generation: Generation,
    /// Asks for the changes after this.
    pub since: Option<Revision>,
    pub members: Vec<Subject>,
    pub usage: RelayUsage,
}

/// The counts are since the relay's last call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RelayUsage {
    pub relay: u32,
    pub viewers: u32,
    pub messages: u64,
    pub snapshots: u64,
    pub resyncs: u64,
}

/// The Board's answer to a [`BoardQuery`]. Every field is as of the same revision.
#[derive(Debug, Serialize, Deserialize)]
pub struct BoardView {
    pub revision: Revision,
    pub top: Rc<BoardTop>,
    /// `None` if they were not asked for, or are not all known.
    pub changes: Option<Vec<ScoreChange>>,
    /// One for each that was asked about, in order.
    pub members: Vec<Option<RankedEntry>>,
}

/// What every viewer sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardTop {
    pub title: Option<String>,
    pub ends_at: Option<Timestamp>,
    pub ended: bool,
    #[serde(rename = "top")]
    pub entries: Vec<RankedEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoreChange {
    pub member: Subject,
    pub before: Option<ScoreEntry>,
    pub after: Option<RankedEntry>,
}

impl ScoreChange {
    /// Updates `known`, which is `member`'s entry, for this change. Another member's change can move their rank.
    pub fn follow(&self, member: &Subject, known: &mut Option<RankedEntry>) {
        if *member == self.member {
            known.clone_from(&self.after);
        } else if let Some(RankedEntry { rank, entry }) = known {
            let is_ahead =
                |other: Option<&ScoreEntry>| other.is_some_and(|other| other.is_ahead_of(entry));
            *rank += u32::from(is_ahead(self.after.as_ref().map(|after| &after.entry)));
            *rank -= u32::from(is_ahead(self.before.as_ref()));
        }
    }
}
