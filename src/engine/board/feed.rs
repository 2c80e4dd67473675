//! What a Board tells its relays. Each asks once for all its viewers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Board, Entry, Ranked};
use crate::engine::credentials::Subject;
use crate::engine::ids::{Generation, Revision};
use crate::engine::problem::Problem;
use crate::engine::storage::{Table, Writes};
use crate::engine::time::{Instant, Millis, SECOND, Timestamp};

/// Seconds of writes at an object's full speed. A relay that is further behind looks its members up.
const MOVES_KEPT: usize = 2_000;

/// A relay that is not heard from for this long has gone, and so have its viewers.
const COUNT_HOLDS: Millis = 5 * SECOND;

#[derive(Debug, Serialize, Deserialize)]
pub struct Look {
    pub generation: Generation,
    /// Asks for the moves after this.
    pub since: Option<Revision>,
    pub members: Vec<Subject>,
    pub usage: Usage,
}

/// The counts are since the relay's last call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub relay: u32,
    pub viewers: u32,
    pub messages: u64,
    pub snapshots: u64,
    pub resyncs: u64,
}

/// All as of one revision.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sight {
    pub revision: Revision,
    pub front: Rc<Front>,
    /// `None` if they were not asked for, or are not all known.
    pub moves: Option<Vec<Move>>,
    /// One for each that was asked about, in order.
    pub members: Vec<Option<Ranked>>,
}

/// What every viewer sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Front {
    pub title: Option<String>,
    pub ends_at: Option<Timestamp>,
    pub ended: bool,
    pub top: Vec<Ranked>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub member: Subject,
    pub before: Option<Entry>,
    pub after: Option<Ranked>,
}

impl Move {
    /// Brings one member's line up to date.
    pub fn follow(&self, member: &Subject, line: &mut Option<Ranked>) {
        if *member == self.member {
            line.clone_from(&self.after);
        } else if let Some(Ranked { rank, entry }) = line {
            let is_ahead = |other: Option<&Entry>| other.is_some_and(|it| it.key() < entry.key());
            *rank += u32::from(is_ahead(self.after.as_ref().map(|it| &it.entry)));
            *rank -= u32::from(is_ahead(self.before.as_ref()));
        }
    }
}

impl Board {
    pub fn look(
        &mut self,
        look: &Look,
        table: &impl Table,
        now: Instant,
    ) -> Result<Sight, Problem> {
        if look.generation != self.listing.generation {
            return Err(Problem::unknown_board());
        }
        self.note_usage(look.usage, now);
        let revision = self.head.revision;
        let first_move = |since: Revision| {
            self.moves.len().checked_sub(usize::try_from(revision.0.checked_sub(since.0)?).ok()?)
        };
        let order = self.order(table)?;
        let entries = Entry::load_all(look.members.iter(), table)?.into_iter();
        Ok(Sight {
            revision,
            moves: look
                .since
                .and_then(first_move)
                .map(|at| self.moves.range(at..).cloned().collect()),
            members: entries.map(|entry| Some(order.ranked(entry?))).collect(),
            front: self.front(table, now)?,
        })
    }

    /// Stores a new revision. Without a move, it is one that relays cannot follow.
    pub(super) fn publish(
        &mut self,
        the_move: Option<Move>,
        mut writes: Writes,
        table: &impl Table,
    ) -> Result<(), Problem> {
        let kept = if the_move.is_some() { MOVES_KEPT - 1 } else { 0 };
        self.moves.drain(..self.moves.len().saturating_sub(kept));
        self.moves.extend(the_move);
        self.head.revision.0 += 1;
        self.front = None;
        writes.set("head", Some(&self.head));
        self.store(&writes, table)
    }

    fn front(&mut self, table: &impl Table, now: Instant) -> Result<Rc<Front>, Problem> {
        let settings = &self.listing.settings;
        let ended = settings.has_ended(now);
        if let Some(front) = self.front.as_ref().filter(|front| front.ended == ended) {
            return Ok(front.clone());
        }
        let front = Front {
            title: settings.title.clone(),
            ends_at: settings.ends_at,
            ended,
            top: self.ranked(0..settings.top as usize, table)?,
        };
        Ok(self.front.insert(Rc::new(front)).clone())
    }

    fn note_usage(&mut self, usage: Usage, now: Instant) {
        self.viewers.retain(|_, (_, until)| now < *until);
        self.viewers.insert(usage.relay, (usage.viewers, now + COUNT_HOLDS));
        self.stats.messages += usage.messages;
        self.stats.snapshots += usage.snapshots;
        self.stats.resyncs += usage.resyncs;
    }
}
