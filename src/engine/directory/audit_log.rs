//! The audit log. Entries go only when they are too old or too many, and only an erasure changes one.

use serde::{Deserialize, Serialize};

use crate::engine::base::json::to_json;
use crate::engine::base::{
    Act, AuditEntry, DAY, Instant, Millis, Step, StorageError, Subject, Table, Timestamp, Writes,
    after, budget, under,
};
use crate::engine::protocol::{AuditPage, AuditQuery, MAX_PAGE};
use crate::engine::settings::CatalogItem;

const KEPT_FOR: Millis = 400 * DAY;

/// Removing this many takes a few milliseconds.
const REMOVED_AT_ONCE: usize = 500;

/// The bytes of entries after which no more are read at once. On their way to an operator they take ten times that.
const MAX_READ: usize = budget::JOB / 12;

/// Release 0.1.0 stored entries of a megabyte, so only a few rows are fetched together.
const FETCHED_AT_ONCE: usize = 4;

/// The actions whose target is a member.
const ABOUT_A_MEMBER: [&str; 4] = ["block", "unblock", "score", "removeMember"];

/// What such an entry has as its target once the member has been erased.
const ERASED: &str = "(erased)";

pub const COUNTS_KEY: &str = "~audit-counts";

/// Each kind has its own limit, so that what a program does all day cannot push out the entry for what a person did
/// once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum EntryKind {
    ByOrigin,
    /// What a shop's own program may do for every order that it takes, whichever token it uses.
    Routine,
    Other,
}

const KINDS: [EntryKind; 3] = [EntryKind::ByOrigin, EntryKind::Routine, EntryKind::Other];

/// The number of entries of each kind. The entries themselves stay in storage.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct AuditLog([usize; KINDS.len()]);

impl EntryKind {
    fn of(AuditEntry { act, changes, .. }: &AuditEntry) -> Self {
        match act.action.as_str() {
            _ if act.is_by_origin() => Self::ByOrigin,
            "admit" | "release" | "hold" | "score" => Self::Routine,
            "put" | "patch" if changes.keys().all(|path| path == "stock") => Self::Routine,
            _ => Self::Other,
        }
    }

    /// Past this many, the oldest go.
    fn limit(self) -> usize {
        match self {
            Self::ByOrigin => 20_000,
            Self::Routine => 50_000,
            Self::Other => 200_000,
        }
    }

    /// Returns the key prefix of this kind's entries, or with an item, the prefix of that item's index of them.
    fn prefix(self, item: Option<&CatalogItem>) -> String {
        match item {
            None => format!("~audit/{}/", self as u8),
            Some(item) => format!("~audit-of/{}/{}/", item.key(), self as u8),
        }
    }
}

impl AuditLog {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&count| count == 0)
    }

    pub fn add(&mut self, entry: &AuditEntry, writes: &mut Writes) {
        writes.set(key(entry), Some(entry));
        if let Some(key) = index_key(entry) {
            writes.set(key, Some(&()));
        }
        self.0[EntryKind::of(entry) as usize] += 1;
        writes.set(COUNTS_KEY, Some(self));
    }

    /// Adds another object's entries, skipping known ones, since the object sends them again if it gets no answer.
    pub fn take(
        &mut self,
        entries: &[AuditEntry],
        table: &impl Table,
    ) -> Result<Writes, StorageError> {
        let (known, mut writes) =
            (table.each(entries.iter().map(key).collect())?, Writes::default());
        for (entry, _) in entries.iter().zip(known).filter(|(_, known)| known.is_none()) {
            writes.put.pop_if(|row| row.key == COUNTS_KEY);
            self.add(entry, &mut writes);
        }
        Ok(writes)
    }

    /// Takes a member's id and name out of some of the entries after the key `from`. Returns the key to go on from,
    /// unless it has reached the end.
    pub fn forget(
        member: &Subject,
        from: Option<String>,
        table: &impl Table,
        writes: &mut Writes,
    ) -> Result<Option<String>, StorageError> {
        let all = under("~audit/");
        let start = from.map_or(all.start, |key| after(&key));
        let as_target = format!("\"target\":{}", to_json(member));
        let rows = table.search(&start..&all.end, &as_target, REMOVED_AT_ONCE)?;
        for row in &rows {
            let mut entry: AuditEntry = row.read()?;
            if ABOUT_A_MEMBER.contains(&entry.act.action.as_str()) {
                entry.act.target = Some(ERASED.into());
                entry.changes.remove("name");
                writes.set(&row.key, Some(&entry));
            }
        }
        Ok(rows.get(REMOVED_AT_ONCE - 1).map(|last| last.key.clone()))
    }

    /// Removes some of the entries that are past their time or their kind's limit.
    pub fn trim(&mut self, table: &impl Table, now: Instant) -> Result<Step<()>, StorageError> {
        let (mut changes, mut wake_at) = (Writes::default(), None::<Instant>);
        for (kind, count) in KINDS.into_iter().zip(&mut self.0) {
            let (keys, excess) = (under(&kind.prefix(None)), count.saturating_sub(kind.limit()));
            if *count == 0 {
                continue;
            }
            let oldest = |limit| {
                let keys = table.keys(&keys.start..&keys.end, limit)?;
                read_some(&Vec::from_iter(keys.split_terminator(' ').map(String::from)), table)
            };
            let expiry = |entry: &AuditEntry| entry.time.0 + KEPT_FOR;
            let Some(first_expiry) = oldest(1)?.first().map(expiry) else { continue };
            let wanted =
                if first_expiry <= now { REMOVED_AT_ONCE } else { excess.min(REMOVED_AT_ONCE) };
            for (index, entry) in oldest(wanted)?.iter().enumerate() {
                if index < excess || expiry(entry) <= now {
                    changes
                        .delete
                        .extend([Some(key(entry)), index_key(entry)].into_iter().flatten());
                    *count = count.saturating_sub(1);
                }
            }
            let next = if *count > kind.limit() { now } else { first_expiry.max(now) };
            wake_at = Some(wake_at.map_or(next, |at| at.min(next)));
        }
        if !changes.is_empty() {
            changes.set(COUNTS_KEY, Some(self));
        }
        Ok(Step { reply: (), changes, wake_at })
    }

    pub fn page(
        query: &AuditQuery,
        table: &impl Table,
        now: Instant,
    ) -> Result<AuditPage, StorageError> {
        let since = query.since.max(Some(Timestamp(now.earlier_by(KEPT_FOR))));
        let first = since.map(AuditEntry::first_id_at).unwrap_or_default();
        // Ids are digits, and the colon comes after those.
        let (end, limit) = (query.before.as_deref().unwrap_or(":"), query.limit.min(MAX_PAGE));
        let items = query.items.as_ref().map_or(vec![None], |all| all.iter().map(Some).collect());
        let kinds =
            KINDS.into_iter().filter(|kind| query.with_origins || *kind != EntryKind::ByOrigin);

        let mut found = Vec::new();
        for (kind, item) in kinds.flat_map(|kind| items.iter().map(move |item| (kind, *item))) {
            let prefix = kind.prefix(item);
            let keys = table
                .last_keys(&format!("{prefix}{first}")..&format!("{prefix}{end}"), limit + 1)?;
            found.extend(keys.into_iter().map(|key| (key[prefix.len()..].to_owned(), kind)));
        }
        found.sort_by(|a, b| b.0.cmp(&a.0));
        let keys = found.iter().take(limit).map(|(id, kind)| kind.prefix(None) + id);
        let entries = read_some(&Vec::from_iter(keys), table)?;
        let has_more = found.len() > entries.len();
        let next = entries.last().filter(|_| has_more).map(|entry| entry.id.clone());
        Ok(AuditPage { next, entries })
    }
}

/// Reads the entries with these keys, in order, or as many of the first as there is memory for.
fn read_some(keys: &[String], table: &impl Table) -> Result<Vec<AuditEntry>, StorageError> {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    for keys in keys.chunks(FETCHED_AT_ONCE) {
        for row in table.each(keys.to_vec())?.into_iter().flatten() {
            if bytes >= MAX_READ {
                return Ok(entries);
            }
            bytes += row.value.len();
            entries.push(row.read()?);
        }
    }
    Ok(entries)
}

fn key(entry: &AuditEntry) -> String {
    EntryKind::of(entry).prefix(None) + &entry.id
}

fn index_key(entry: &AuditEntry) -> Option<String> {
    let Act { event, board, pool, .. } = entry.act.clone();
    let others = board.map(CatalogItem::Board).or(pool.map(CatalogItem::Pool));
    let item = event.map(CatalogItem::Event).or(others)?;
    Some(EntryKind::of(entry).prefix(Some(&item)) + &entry.id)
}
