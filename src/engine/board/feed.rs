//! What a Board tells its relays. Each asks once for all its viewers.

use std::rc::Rc;

use super::Board;
use super::member_rows::load_entries;
use crate::engine::base::ids::Revision;
use crate::engine::base::problem::Problem;
use crate::engine::base::storage::{Table, Writes};
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::board_feed::{
    BoardQuery, BoardTop, BoardView, RelayUsage, ScoreChange,
};

/// Seconds of writes at an object's full speed. A relay that is further behind looks its members up.
const MOVES_KEPT: usize = 2_000;

/// A relay that is not heard from for this long has gone, and so have its viewers.
const COUNT_HOLDS: Millis = 5 * SECOND;

impl Board {
    pub fn look(
        &mut self,
        look: &BoardQuery,
        table: &impl Table,
        now: Instant,
    ) -> Result<BoardView, Problem> {
        if look.generation != self.listing.generation {
            return Err(Problem::unknown_board());
        }
        self.note_usage(look.usage, now);
        let revision = self.head.revision;
        let first_move = |since: Revision| {
            self.moves.len().checked_sub(usize::try_from(revision.0.checked_sub(since.0)?).ok()?)
        };
        let order = self.order(table)?;
        let entries = load_entries(look.members.iter(), table)?.into_iter();
        Ok(BoardView {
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
        the_move: Option<ScoreChange>,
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

    fn front(&mut self, table: &impl Table, now: Instant) -> Result<Rc<BoardTop>, Problem> {
        let settings = &self.listing.settings;
        let ended = settings.has_ended(now);
        if let Some(front) = self.front.as_ref().filter(|front| front.ended == ended) {
            return Ok(front.clone());
        }
        let front = BoardTop {
            title: settings.title.clone(),
            ends_at: settings.ends_at,
            ended,
            top: self.ranked(0..settings.top as usize, table)?,
        };
        Ok(self.front.insert(Rc::new(front)).clone())
    }

    fn note_usage(&mut self, usage: RelayUsage, now: Instant) {
        self.viewers.retain(|_, (_, until)| now < *until);
        self.viewers.insert(usage.relay, (usage.viewers, now + COUNT_HOLDS));
        self.stats.messages += usage.messages;
        self.stats.snapshots += usage.snapshots;
        self.stats.resyncs += usage.resyncs;
    }
}
