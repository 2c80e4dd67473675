//! An object's storage as the engine sees it: rows of JSON, in the order of their keys.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::base::input::json::without_quotes;

const PAGE: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub key: String,
    pub value: String,
}

impl Record {
    /// Starts the keys of rows that are too many to keep in memory.
    pub const ON_DEMAND: &str = "~";

    /// Starts the keys of audit entries that have yet to reach the Directory.
    pub const UNSENT: &str = "~unsent/";

    /// Returns the part of the key after its first slash. The part before that says what kind of row it is.
    pub fn name(&self) -> &str {
        self.key.split_once('/').map_or("", |(_, name)| name)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, StorageError> {
        serde_json::from_str(&self.value)
            .map_err(|error| StorageError::unreadable(&self.key, error))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StorageError {
    #[error("the stored row {row} cannot be read: {cause}")]
    Unreadable { row: String, cause: String },
    #[error("storage has schema {0}, from a newer Anteroom; deploy that again")]
    NewerSchema(usize),
    #[error("storage failed: {0}")]
    Runtime(String),
}

impl StorageError {
    /// Makes the error for a row that cannot be parsed. It names only the kind of row, and leaves out any text that the
    /// parser quotes, because a key can contain a member's id, and a value a secret.
    pub fn unreadable(key: &str, cause: impl Display) -> Self {
        let kind = key.trim_start_matches(Record::ON_DEMAND).split('/').next().unwrap_or_default();
        Self::Unreadable { row: kind.into(), cause: without_quotes(&cause.to_string()).into() }
    }
}

/// Changes to rows. They are stored together, in the order of these fields.
#[derive(Debug, Default)]
pub struct Writes {
    /// Deletes every row except those under [`Record::UNSENT`], since the audit log outlives a reset.
    pub delete_all: bool,
    pub delete: Vec<String>,
    pub put: Vec<Record>,
}

impl Writes {
    pub fn is_empty(&self) -> bool {
        !self.delete_all && self.delete.is_empty() && self.put.is_empty()
    }

    /// Adds the changes of other rows.
    pub fn append(&mut self, Self { delete_all, delete, put }: Self) {
        self.delete_all |= delete_all;
        self.delete.extend(delete);
        self.put.extend(put);
    }

    /// Puts a row, or with `None` deletes it.
    pub fn set(&mut self, key: impl Into<String>, value: Option<&impl Serialize>) {
        match value.and_then(|value| serde_json::to_string(value).ok()) {
            Some(value) => self.put.push(Record { key: key.into(), value }),
            None => self.delete.push(key.into()),
        }
    }
}

/// Returns the lowest possible key after `key`. It adds a space, since no key contains a control character.
pub fn after(key: &str) -> String {
    format!("{key} ")
}

/// Every key that starts with `prefix`, which ends in a slash.
pub fn under(prefix: &str) -> Range<String> {
    prefix.into()..format!("{}0", prefix.trim_end_matches('/'))
}

/// Rewrites an object's rows from one format to the next.
pub type Migration<T> = fn(&T) -> Result<(), StorageError>;

/// Opens a table, and brings its rows up to date, wholly or not at all.
///
/// The first format is number 1, and each migration makes the next. Rows in a later format are left as they are.
pub fn open_table<T: Table>(table: &T, migrations: &[Migration<T>]) -> Result<(), StorageError> {
    let latest = migrations.len() + 1;
    let format = table.open(latest)?;
    match migrations.get(format.saturating_sub(1)..) {
        None => Err(StorageError::NewerSchema(format)),
        Some([]) => Ok(()),
        Some(pending) => table.atomically(|| {
            pending.iter().try_for_each(|migrate| migrate(table))?;
            table.set_format(latest)
        }),
    }
}

/// The rows of one object.
pub trait Table {
    /// Returns the format number of the stored rows. An empty table gets `latest`, which is stored with its first
    /// write. [`open_table`] calls this before the table is used in any other way.
    fn open(&self, latest: usize) -> Result<usize, StorageError>;

    fn set_format(&self, format: usize) -> Result<(), StorageError>;

    /// The first `limit` rows in the range, in order.
    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError>;

    /// Like [`Self::range`], but returns only the keys, joined by spaces.
    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError>;

    /// The last `limit` keys in the range, in any order.
    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError>;

    /// The rows with these keys that exist, in any order.
    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError>;

    /// The first `limit` rows in the range whose values contain `text`, in order. Storage reads the whole range for it.
    fn search(
        &self,
        keys: Range<&str>,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Record>, StorageError>;

    /// Stores all of the changes or none, and returns how many rows were written.
    fn write(&self, writes: &Writes) -> Result<u64, StorageError>;

    /// Keeps all that `work` writes, or none of it if it fails.
    fn atomically<T, E: From<StorageError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E>;

    fn row(&self, key: &str) -> Result<Option<Record>, StorageError> {
        Ok(self.range(key..&after(key), 1)?.pop())
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, StorageError> {
        self.row(key)?.as_ref().map(Record::read).transpose()
    }

    /// Visits every row whose key starts with `prefix`. It reads them a page at a time, because Wasm
    /// never gives memory back.
    fn visit(
        &self,
        prefix: &str,
        mut visit: impl FnMut(&Record) -> Result<(), StorageError>,
    ) -> Result<(), StorageError> {
        let mut keys = under(prefix);
        loop {
            let page = self.range(&keys.start..&keys.end, PAGE)?;
            page.iter().try_for_each(&mut visit)?;
            let Some(last) = page.get(PAGE - 1) else { return Ok(()) };
            keys.start = after(&last.key);
        }
    }

    /// The values of the rows whose keys start with `prefix`.
    fn all<T: DeserializeOwned, C: Default + Extend<T>>(
        &self,
        prefix: &str,
    ) -> Result<C, StorageError> {
        let mut all = C::default();
        self.visit(prefix, |row| row.read().map(|value| all.extend([value]))).map(|()| all)
    }

    /// The row for each key, in the order of the keys.
    fn each(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, StorageError> {
        let found: BTreeMap<_, _> =
            self.find(&keys)?.into_iter().map(|row| (row.key, row.value)).collect();
        let record = |key: String| Some(Record { value: found.get(&key)?.clone(), key });
        Ok(keys.into_iter().map(record).collect())
    }
}
