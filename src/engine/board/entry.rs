//! One member's line on a board.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Score;
use super::order::Key;
use crate::engine::credentials::Subject;
use crate::engine::problem::Problem;
use crate::engine::storage::{Record, Table, unreadable};

pub(super) const MEMBERS: &str = "~member/";

const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub member: Subject,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub score: Score,
    /// Counts up across the board, so of two equal scores the one reached first has the lower.
    pub reached: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub rank: u32,
    pub entry: Entry,
}

impl Entry {
    pub(super) fn row_of(member: &Subject) -> String {
        [MEMBERS, member.as_str()].concat()
    }

    /// A row's value. It is short, since an import's time goes to moving pages of these.
    pub(super) fn stored(&self) -> (Score, u64, Option<&str>) {
        (self.score, self.reached, self.name.as_deref())
    }

    pub(super) fn of_row(row: &Record) -> Result<Self, Problem> {
        let (score, reached, name) = row.read()?;
        let member = row.key.strip_prefix(MEMBERS).and_then(Subject::new);
        let member = member.ok_or_else(|| unreadable(&row.key, "it names no member"))?;
        Ok(Self { member, name, score, reached })
    }

    pub(super) fn load(member: &Subject, table: &impl Table) -> Result<Option<Self>, Problem> {
        table.row(&Self::row_of(member))?.as_ref().map(Self::of_row).transpose()
    }

    /// One for each member, in order.
    pub(super) fn load_all<'a>(
        members: impl Iterator<Item = &'a Subject>,
        table: &impl Table,
    ) -> Result<Vec<Option<Self>>, Problem> {
        let rows = table.each(members.map(Self::row_of).collect())?;
        rows.iter().map(|row| row.as_ref().map(Self::of_row).transpose()).collect()
    }

    pub(super) fn key(&self) -> Key {
        Key::new(self.score, self.reached)
    }
}

impl Ranked {
    /// Without the member's id, which is never public.
    pub fn view(&self) -> Value {
        json!({ "rank": self.rank, "name": self.entry.name, "score": self.entry.score })
    }
}

/// Spaces at the ends cannot be seen, and would not survive an export and an import.
pub(super) fn member(text: &str) -> Result<Subject, &'static str> {
    Subject::new(text)
        .filter(|_| text.trim() == text)
        .ok_or("must be 1 to 256 bytes, with no control characters and no spaces at its ends")
}

pub(super) fn name(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let is_fit = text.chars().count() <= MAX_NAME_CHARACTERS && !text.contains(char::is_control);
    is_fit.then(|| text.into()).ok_or("must be at most 100 characters, on one line")
}
