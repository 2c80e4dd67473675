//! A member's entry as a stored row.

use crate::engine::base::{Record, StorageError, Subject, Table};
use crate::engine::protocol::{Score, ScoreEntry};

pub(super) const MEMBERS: &str = "~member/";

pub(super) fn member_key(member: &Subject) -> String {
    [MEMBERS, member.as_str()].concat()
}

/// A row's value. It is kept short, since an import spends most of its time writing these.
pub(super) fn row_value(entry: &ScoreEntry) -> (Score, u64, Option<&str>) {
    (entry.score, entry.reached, entry.name.as_deref())
}

pub(super) fn read_entry(row: &Record) -> Result<ScoreEntry, StorageError> {
    let (score, reached, name) = row.read()?;
    let member = row.key.strip_prefix(MEMBERS).and_then(Subject::new);
    let member = member.ok_or_else(|| StorageError::unreadable(&row.key, "it names no member"))?;
    Ok(ScoreEntry { member, name, score, reached })
}

pub(super) fn load_entry(
    member: &Subject,
    table: &impl Table,
) -> Result<Option<ScoreEntry>, StorageError> {
    table.row(&member_key(member))?.as_ref().map(read_entry).transpose()
}

/// Reads an entry for each member, in order.
pub(super) fn load_entries<'a>(
    members: impl Iterator<Item = &'a Subject>,
    table: &impl Table,
) -> Result<Vec<Option<ScoreEntry>>, StorageError> {
    let rows = table.each(members.map(member_key).collect())?;
    rows.iter().map(|row| row.as_ref().map(read_entry).transpose()).collect()
}
