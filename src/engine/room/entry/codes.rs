//! How often each access code has been used, and by whom. A row is read only for a command that names its code.

use std::collections::BTreeMap;

use crate::engine::base::{Claimant, Number, StorageError, Table};
use crate::engine::protocol::{CodeId, CodeUse, GoodCode};
use crate::engine::room::changes::RoomChanges;

/// A code's row lists this many of its tickets, so that support can find who has shared a personal code.
const NUMBERS_KEPT: usize = 20;

/// The rows that the current command is about, by their keys.
#[derive(Debug, Default)]
pub struct CodeUses {
    uses: BTreeMap<String, CodeUse>,
    claims: BTreeMap<String, Number>,
    changed: Vec<String>,
}

impl CodeUses {
    pub const PREFIX: &str = "~used/";

    pub fn read<'a>(
        codes: impl Iterator<Item = &'a GoodCode>,
        table: &impl Table,
    ) -> Result<Self, StorageError> {
        let keys: Vec<_> =
            codes.flat_map(|code| [Some(Self::key(code.id)), claim_key(code)]).flatten().collect();
        let mut found = Self::default();
        for row in table.find(&keys)? {
            if row.name().contains('/') {
                found.claims.insert(row.key.clone(), row.read()?);
            } else {
                found.uses.insert(row.key.clone(), row.read()?);
            }
        }
        Ok(found)
    }

    pub fn key(id: CodeId) -> String {
        [Self::PREFIX, &hex::encode(id.0)].concat()
    }

    /// The ticket that this browser has had for the code already.
    pub fn earlier_number(&self, code: &GoodCode) -> Option<Number> {
        self.claims.get(&claim_key(code)?).copied()
    }

    pub fn is_used_up(&self, code: &GoodCode) -> bool {
        self.uses.get(&Self::key(code.id)).map_or(0, |uses| uses.used) >= code.uses
    }

    pub fn spend(&mut self, code: &GoodCode, number: Number) {
        let key = Self::key(code.id);
        let uses = self.uses.entry(key.clone()).or_default();
        uses.used += 1;
        uses.numbers.extend((uses.numbers.len() < NUMBERS_KEPT).then_some(number));
        // Replace the last write of this row, so that a crowd that shares a code writes it once a batch.
        self.changed.pop_if(|last| *last == key);
        if let Some(claim) = claim_key(code) {
            self.claims.insert(claim.clone(), number);
            self.changed.push(claim);
        }
        self.changed.push(key);
    }

    /// Takes one off the count of a code's uses, and returns its row.
    pub fn refund(&mut self, id: CodeId) -> CodeUse {
        let key = Self::key(id);
        let Some(uses) = self.uses.get_mut(&key) else { return CodeUse::default() };
        uses.used = uses.used.saturating_sub(1);
        self.changed.push(key);
        uses.clone()
    }

    pub fn store(self, changes: &mut RoomChanges) {
        for key in &self.changed {
            match self.claims.get(key) {
                Some(&number) => changes.set(key, Some(number)),
                None => changes.set(key, self.uses.get(key).cloned()),
            }
        }
    }
}

fn claim_key(code: &GoodCode) -> Option<String> {
    code.claimant.map(|Claimant(claimant)| format!("{}/{claimant:x}", CodeUses::key(code.id)))
}
