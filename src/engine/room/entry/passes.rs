//! The passes that support has issued, and who has used each.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::base::{
    Claimant, Code, Instant, Number, PassId, Problem, StorageError, Table, TicketId,
};
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::limits::MAX_PASSES;
use crate::engine::room::packed_map::PackedMap;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pass {
    pub id: PassId,
    pub issued_at: Instant,
    /// The visitor whom it was meant for. Whoever opens it first gets it all the same.
    pub meant_for: Option<Number>,
    pub used: Option<PassUse>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PassUse {
    pub by: Claimant,
    pub ticket: TicketId,
    pub at: Instant,
}

#[derive(Debug, Default)]
pub struct Passes {
    all: PackedMap<PassId, Pass>,
    changed: BTreeSet<PassId>,
}

impl Passes {
    pub fn count(&self) -> u32 {
        self.all.len()
    }

    pub fn get(&self, id: PassId) -> Option<Pass> {
        self.all.get(&id).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pass> {
        self.all.iter().map(|(_, pass)| pass)
    }

    pub fn memory(&self) -> usize {
        self.all.memory()
    }

    pub fn issue(&mut self, meant_for: Option<Number>, now: Instant) -> Result<PassId, Problem> {
        if self.count() >= MAX_PASSES {
            let detail = format!("an event has {MAX_PASSES} passes at most");
            return Code::LimitReached.refuse(detail);
        }
        let id = PassId(self.count() + 1);
        self.set(Pass { id, issued_at: now, meant_for, used: None });
        Ok(id)
    }

    pub fn set(&mut self, pass: Pass) {
        self.all.insert(pass.id, pass);
        self.changed.insert(pass.id);
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        for id in std::mem::take(&mut self.changed) {
            changes.set(format!("pass/{}", id.0), self.get(id));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        table.visit("pass/", |row| row.read().map(|pass: Pass| self.all.insert(pass.id, pass)))
    }
}
