//! What Rooms and Boards have to be asked before a change is stored.
//!
//! Other changes can land while a question is on its way. So after each answer the change is planned
//! again from the catalog as it is then, and an answer counts only for the version that it was about.

use std::rc::Rc;

use serde_json::Value;

use super::state::Directory;
use crate::engine::base::{
    AuditEntry, BoardId, Code, EventId, Instant, Placing, PoolId, Problem, Seed, Step, Timestamp,
    Version, Writes,
};
use crate::engine::protocol::{BoardStats, Edit, Operation, Proposal, Report};
use crate::engine::settings::document::audited_differences;
use crate::engine::settings::{BoardListing, CatalogItem, Event, PoolListing};

/// How many times a Room is asked about one change, if other changes keep being stored first. Past this: 503.
const MAX_PROPOSALS: usize = 3;

#[derive(Debug)]
pub enum Question {
    /// Answered with [`PendingChange::hear_board`].
    BoardStats(BoardId),
    /// Answered with [`PendingChange::hear_room`], unless the Room refuses.
    Room(EventId, Operation),
}

/// A change that has not been stored yet, and what has been found out about it.
#[derive(Debug)]
pub struct PendingChange {
    edit: Edit,
    /// The item as the admin API shows it after the change, or would. `None` if it is deleted.
    pub view: Option<Value>,
    /// The items that have changed with it: a pool's events, or the pool that an event has left.
    pub others: Vec<CatalogItem>,
    /// A board that is known to have members.
    filled_board: Option<BoardId>,
    /// The event whose Room was asked last, as it was then.
    asked_about: Option<Rc<Event>>,
    /// The versions of events whose Rooms have no objection.
    cleared: Vec<Version>,
    /// The seed of a draw that the Room has made, and so published.
    revealed_seed: Option<Seed>,
}

impl PendingChange {
    pub fn new(edit: Edit) -> Self {
        Self {
            edit,
            view: None,
            others: Vec::new(),
            filled_board: None,
            asked_about: None,
            cleared: Vec::new(),
            revealed_seed: None,
        }
    }

    /// Refuses to rank an event by an empty board.
    pub fn hear_board(&mut self, board: BoardId, stats: &BoardStats) -> Result<(), Problem> {
        if stats.members == 0 {
            return Code::InvalidSettings.refuse(format!("board: {board} has no members"));
        }
        self.filled_board = Some(board);
        Ok(())
    }

    /// Notes a Room's consent, or refuses to delete a board that the Room still needs.
    pub fn hear_room(&mut self, Report { stats, snapshot, .. }: &Report) -> Result<(), Problem> {
        let Some(event) = self.asked_about.take() else { return Ok(()) };
        let has_ranks = stats.ranked.is_some() && snapshot.version >= event.version;
        if matches!(self.edit.item, CatalogItem::Board(_)) && !has_ranks {
            let detail = format!("the event {} has yet to take its ranks from it", event.id);
            return Code::BoardInUse.refuse(detail);
        }
        if let Placing::Drawn(draw) = snapshot.placing {
            self.revealed_seed = Some(draw.seed);
        }
        self.cleared.push(event.version);
        Ok(())
    }
}

impl Directory {
    /// Takes a change one step on. Replies with the next question to ask, or with `None` once the
    /// change is stored with its audit entry, or a dry run is over. `fresh_seed` is used if the event needs a new one.
    pub fn advance(
        &mut self,
        pending: &mut PendingChange,
        fresh_seed: Seed,
        now: Instant,
    ) -> Result<Step<Option<Question>>, Problem> {
        let Edit { item, precondition, is_dry_run, .. } = pending.edit.clone();
        precondition.iter().try_for_each(|terms| terms.check(self.catalog().version_of(&item)))?;
        let before = self.catalog().settings_of(&item);
        pending.edit.expected.check(&before)?;
        let mut step = match &item {
            CatalogItem::Event(id) => self.advance_event(id, pending, fresh_seed, now),
            CatalogItem::Board(id) => self.advance_board(id, pending, now),
            CatalogItem::Pool(id) => self.advance_pool(id, pending, now),
        }?;
        if step.reply.is_none() && !is_dry_run {
            let changes = audited_differences(&before, &self.catalog().settings_of(&item));
            // Relays are not told of stock: it can change with every shop order, and the gate does not use it.
            if !pending.edit.change.is_stock_only() {
                self.plan_to_share(&mut step.changes);
            }
            let time = Timestamp(Instant(self.catalog().version.0));
            self.audit
                .add(&AuditEntry::new(pending.edit.act(), changes, time, 0), &mut step.changes);
        }
        Ok(step)
    }

    fn advance_event(
        &mut self,
        id: &EventId,
        pending: &mut PendingChange,
        fresh_seed: Seed,
        now: Instant,
    ) -> Result<Step<Option<Question>>, Problem> {
        let (catalog, version) = (self.catalog(), self.next_version(now));
        let Edit { change, is_dry_run, .. } = pending.edit.clone();
        let planned = catalog.plan(id, change, pending.edit.remit(), version, fresh_seed)?;
        pending.view = planned.as_ref().map(Event::view);
        let Some(mut next) = planned else {
            return Ok(self.finish_event(id, None, pending, version, now));
        };

        if let Some(board) = catalog
            .board_to_copy(&next)
            .filter(|&board| pending.filled_board.as_ref() != Some(board))
        {
            return Ok(Step::new(Some(Question::BoardStats(board.clone())), Writes::default()));
        }
        if let Ok(current) = catalog.event(id.as_str())
            && current.may_be_reordered_by(&next.settings, now)
            && !pending.cleared.contains(&current.version)
        {
            if pending.cleared.len() == MAX_PROPOSALS {
                return Code::Unavailable.refuse("other changes to the event keep coming first");
            }
            pending.asked_about = Some(current.clone());
            let proposal =
                Proposal { settings: next.settings, version: (!is_dry_run).then_some(version) };
            let question = Question::Room(id.clone(), Operation::Consider(Box::new(proposal)));
            let step = if is_dry_run {
                done()
            } else {
                self.promise_update(id, version, now).map(|()| None)
            };
            return Ok(step.map(|_| Some(question)));
        }
        // The seed's hash is published before the draw, so the seed is replaced only if a draw has revealed it.
        if pending.revealed_seed == Some(next.seed) {
            next.seed = fresh_seed;
        }
        Ok(self.finish_event(id, Some(next), pending, version, now))
    }

    /// Stores an event's change, unless it is a dry run. A pool that it leaves gets a new version, so that its Pool is told.
    fn finish_event(
        &mut self,
        id: &EventId,
        next: Option<Event>,
        pending: &mut PendingChange,
        version: Version,
        now: Instant,
    ) -> Step<Option<Question>> {
        if pending.edit.is_dry_run {
            return done();
        }
        let left = self.catalog().pool_left_by(id, next.as_ref()).cloned();
        let mut step = self.commit_event(id, next, version, now);
        if let Some(pool) = left {
            let same = PoolListing { version, ..PoolListing::clone(&pool) };
            step.changes.append(self.commit_pool(&pool.id, Some(same), version, now).changes);
            pending.others.push(CatalogItem::Pool(pool.id.clone()));
        }
        step.map(|()| None)
    }

    /// Takes a board's change one step on. Before a deletion it asks each event's Room whether it has copied the ranks.
    fn advance_board(
        &mut self,
        id: &BoardId,
        pending: &mut PendingChange,
        now: Instant,
    ) -> Result<Step<Option<Question>>, Problem> {
        let (catalog, version) = (self.catalog(), self.next_version(now));
        let next = catalog.plan_board(id, pending.edit.change.clone(), version)?;
        pending.view = next.as_ref().map(BoardListing::view);
        let may_need_it = |event: &&Rc<Event>| {
            event.settings.board.as_ref() == Some(id) && !pending.cleared.contains(&event.version)
        };
        if next.is_none()
            && let Some(event) = catalog.events().find(may_need_it)
        {
            pending.asked_about = Some(event.clone());
            return Ok(Step::new(
                Some(Question::Room(event.id.clone(), Operation::Stats)),
                Writes::default(),
            ));
        }
        Ok(if pending.edit.is_dry_run {
            done()
        } else {
            self.commit_board(id, next, version, now).map(|()| None)
        })
    }

    /// A pool's change needs no questions, since nothing in it can reorder anyone.
    fn advance_pool(
        &mut self,
        id: &PoolId,
        pending: &mut PendingChange,
        now: Instant,
    ) -> Result<Step<Option<Question>>, Problem> {
        let version = self.next_version(now);
        let (next, events) = self.catalog().plan_pool(id, pending.edit.change.clone(), version)?;
        pending.view = next.as_ref().map(PoolListing::view);
        if pending.edit.is_dry_run {
            return Ok(done());
        }
        let mut step = self.commit_pool(id, next, version, now);
        for event in events {
            let id = event.id.clone();
            step.changes.append(self.commit_event(&id, Some(event), version, now).changes);
            pending.others.push(CatalogItem::Event(id));
        }
        Ok(step.map(|()| None))
    }
}

/// A step that asks nothing and stores nothing.
fn done() -> Step<Option<Question>> {
    Step::new(None, Writes::default())
}
