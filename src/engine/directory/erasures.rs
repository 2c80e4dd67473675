//! Erasing a member from every board, every event and the audit log.
//!
//! An erasure is stored before it begins, so it goes on after a restart, and waits for an object that is down. Boards
//! come first, since a ranked event may yet copy the member from one. The audit log comes last, since each object
//! sends it any entries that it still has before it confirms.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::audit_log::AuditLog;
use crate::engine::base::{
    Act, AuditEntry, Code, Differences, Instant, Millis, Problem, SECOND, Step, StorageError,
    Subject, Table, Timestamp, Writes,
};
use crate::engine::settings::CatalogItem;

/// Each may list every event and board, in up to 200 kB. Past this many, another is refused until some have ended.
const MAX_UNDER_WAY: usize = 20;

/// How soon an object that has failed is asked again.
const RETRY: Millis = 2 * SECOND;

/// A random number.
pub type ErasureId = u32;

#[derive(Debug, Default)]
pub struct Erasures(BTreeMap<ErasureId, Erasure>);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Erasure {
    member: Subject,
    actor: String,
    /// The objects that have yet to confirm. One that fails goes to the back, so that it holds up no other of its kind.
    left: Vec<CatalogItem>,
    /// The last entry of the audit log that has been searched.
    searched_to: Option<String>,
    #[serde(skip)]
    tried_at: Instant,
}

/// The objects that are to be asked next. With none, only the audit log is left.
pub struct ErasureRound {
    pub id: ErasureId,
    pub member: Subject,
    pub items: Vec<CatalogItem>,
}

impl Erasures {
    pub fn restore(table: &impl Table) -> Result<Self, StorageError> {
        table.all("erasure/").map(Self)
    }

    /// Stores an erasure from these items. It replaces any of the same member that is under way, since they may have
    /// come back since.
    pub(super) fn begin(
        &mut self,
        id: ErasureId,
        (member, actor): (Subject, String),
        items: BTreeSet<CatalogItem>,
        now: Instant,
    ) -> Result<Step<()>, Problem> {
        let mut changes = Writes::default();
        if let Some(earlier) = self.of(&member) {
            self.0.remove(&earlier);
            self.store(earlier, &mut changes);
        } else if self.0.len() >= MAX_UNDER_WAY {
            return Code::Overloaded
                .refuse(format!("{MAX_UNDER_WAY} erasures are under way; try again"));
        }
        let left = Vec::from_iter(items);
        self.0.insert(id, Erasure { member, actor, left, searched_to: None, tried_at: now });
        self.store(id, &mut changes);
        Ok(Step { reply: (), changes, wake_at: Some(now + RETRY) })
    }

    /// Returns this member's erasure, if one is under way.
    pub fn of(&self, member: &Subject) -> Option<ErasureId> {
        self.0.iter().find(|(_, erasure)| erasure.member == *member).map(|(&id, _)| id)
    }

    /// Returns the erasure that has waited longest for a round.
    pub fn longest_waiting(&self) -> Option<ErasureId> {
        self.0.iter().min_by_key(|(_, erasure)| erasure.tried_at).map(|(&id, _)| id)
    }

    /// Returns up to `most` of the objects that an erasure has to ask next. It is `None` if the erasure has ended.
    pub fn round(&self, id: ErasureId, most: usize) -> Option<ErasureRound> {
        let Erasure { member, left, .. } = self.0.get(&id)?;
        let is_board = |item: &CatalogItem| matches!(item, CatalogItem::Board(_));
        let has_boards = left.iter().any(is_board);
        let items = left.iter().filter(|item| is_board(item) == has_boards).take(most);
        Some(ErasureRound { id, member: member.clone(), items: items.cloned().collect() })
    }

    /// Notes that all of a round's objects have confirmed, except those that `failed`. Once none is left, each call
    /// erases the member from a part of the audit log.
    pub(super) fn end_round(
        &mut self,
        ErasureRound { id, items, .. }: ErasureRound,
        failed: Vec<CatalogItem>,
        log: &mut AuditLog,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, StorageError> {
        let mut changes = Writes::default();
        let Some(erasure) = self.0.get_mut(&id) else { return Ok(Step::new((), changes)) };
        let wake_at = Some(if failed.is_empty() { now } else { now + RETRY });
        erasure.left.retain(|item| !items.contains(item));
        erasure.left.extend(failed);
        erasure.tried_at = now;

        let mut has_ended = false;
        if erasure.left.is_empty() {
            let from = erasure.searched_to.take();
            erasure.searched_to = AuditLog::forget(&erasure.member, from, table, &mut changes)?;
            has_ended = erasure.searched_to.is_none();
        }
        if has_ended {
            let act =
                Act { actor: erasure.actor.clone(), action: "erase".into(), ..Act::default() };
            log.add(&AuditEntry::new(act, Differences::new(), Timestamp(now), id), &mut changes);
            self.0.remove(&id);
        }
        self.store(id, &mut changes);
        Ok(Step { reply: (), changes, wake_at })
    }

    /// Stores an erasure as it stands, or deletes its row if it has ended.
    fn store(&self, id: ErasureId, writes: &mut Writes) {
        writes.set(format!("erasure/{id}"), self.0.get(&id).map(|erasure| (id, erasure)).as_ref());
    }
}
