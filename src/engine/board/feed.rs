//! What a Board tells its relays. Each asks once for all its viewers.

use std::rc::Rc;

use super::member_rows::load_entries;
use super::state::Board;
use crate::engine::base::{
    Failure, Instant, Millis, Problem, Revision, SECOND, StorageError, Table, Writes,
};
use crate::engine::protocol::{BoardQuery, BoardTop, BoardView, RelayUsage, ScoreChange};

/// This is some seconds of writes at an object's full speed. A relay that is further behind looks its members up.
const CHANGES_KEPT: usize = 2_000;

/// A relay that is not heard from for this long has gone, and so have its viewers.
const RELAY_GONE_AFTER: Millis = 5 * SECOND;

impl Board {
    /// Answers a relay with the top of the board, the changes that it has missed, and its members' ranks.
    pub fn view(
        &mut self,
        query: &BoardQuery,
        table: &impl Table,
        now: Instant,
    ) -> Result<BoardView, Failure> {
        if query.generation != self.listing.generation {
            return Err(Problem::unknown_board().into());
        }
        self.check_not_importing()?;
        self.note_usage(query.usage, now);
        let order = self.order(table)?;
        let entries = load_entries(query.members.iter(), table)?.into_iter();
        Ok(BoardView {
            revision: self.head.revision,
            changes: query.since.and_then(|since| self.changes_after(since)),
            members: entries.map(|entry| Some(order.ranked(entry?))).collect(),
            top: self.top(table, now)?,
        })
    }

    /// Lists the changes since a revision, unless some of them have been forgotten.
    fn changes_after(&self, revision: Revision) -> Option<Vec<ScoreChange>> {
        let count = usize::try_from(self.head.revision.0.checked_sub(revision.0)?).ok()?;
        let first = self.recent_changes.len().checked_sub(count)?;
        Some(self.recent_changes.range(first..).cloned().collect())
    }

    /// Starts a new revision. Without a `change`, relays have to look their members up again.
    pub(super) fn publish(&mut self, change: Option<ScoreChange>, writes: &mut Writes) {
        let kept = if change.is_some() { CHANGES_KEPT - 1 } else { 0 };
        self.recent_changes.drain(..self.recent_changes.len().saturating_sub(kept));
        self.recent_changes.extend(change);
        self.head.revision.0 += 1;
        self.top = None;
        writes.set("head", Some(&self.head));
    }

    fn top(&mut self, table: &impl Table, now: Instant) -> Result<Rc<BoardTop>, StorageError> {
        let settings = &self.listing.settings;
        let ended = settings.has_ended(now);
        if let Some(top) = self.top.as_ref().filter(|top| top.ended == ended) {
            return Ok(top.clone());
        }
        let top = BoardTop {
            title: settings.title.clone(),
            ends_at: settings.ends_at,
            ended,
            entries: self.ranked(0..settings.top as usize, table)?,
        };
        Ok(self.top.insert(Rc::new(top)).clone())
    }

    fn note_usage(&mut self, usage: RelayUsage, now: Instant) {
        self.viewers.retain(|_, (_, until)| now < *until);
        self.viewers.insert(usage.relay, (usage.viewers, now + RELAY_GONE_AFTER));
        self.stats.messages += usage.messages;
        self.stats.snapshots += usage.snapshots;
        self.stats.resyncs += usage.resyncs;
    }
}
