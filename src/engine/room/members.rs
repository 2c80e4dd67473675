//! Invited members' rows. There may be millions, so a row is read only for a turn that names it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::frozen_ranks::FrozenRank;
use crate::engine::base::ids::{Number, Subject};
use crate::engine::base::storage::{Record, StorageError, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Member {
    /// Their latest ticket.
    pub number: Option<Number>,
    /// Sessions that their earlier tickets bought.
    pub earlier_sessions: u32,
    pub blocked: bool,
    #[serde(rename = "enrolment", skip_serializing_if = "Option::is_none")]
    pub rank: Option<FrozenRank>,
}

/// The members whom the current turn is about.
#[derive(Debug, Default)]
pub struct Members {
    /// By the keys of their rows.
    stored: BTreeMap<String, Member>,
    changed: BTreeMap<Subject, Member>,
}

impl Members {
    /// Reads the rows of those who have one, all in one query.
    pub fn read<'a>(
        subjects: impl Iterator<Item = &'a Subject>,
        table: &impl Table,
    ) -> Result<Self, StorageError> {
        let rows = table.find(&subjects.map(Self::key).collect::<Vec<_>>())?;
        let stored = rows.into_iter().map(|row| row.read().map(|member| (row.key, member)));
        Ok(Self { stored: stored.collect::<Result<_, _>>()?, changed: BTreeMap::new() })
    }

    pub fn key(subject: &Subject) -> String {
        format!("{}member/{}", Record::ON_DEMAND, subject.as_str())
    }

    pub fn get(&self, subject: &Subject) -> Option<Member> {
        self.changed.get(subject).or_else(|| self.stored.get(&Self::key(subject))).copied()
    }

    pub fn set(&mut self, subject: Subject, member: Member) {
        self.changed.insert(subject, member);
    }

    /// Ends the turn: gives up the changes, and forgets what was read.
    pub fn take_changes(&mut self) -> BTreeMap<Subject, Member> {
        std::mem::take(self).changed
    }
}
