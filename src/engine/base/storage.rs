//! An object's storage as the engine sees it: rows of JSON, in the order of their keys.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::json::without_quotes;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub key: String,
    pub value: String,
}

impl Record {
    /// Starts the keys of rows that are too many to load. It sorts after every other key.
    pub const ON_DEMAND: &str = "~";

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, StorageError> {
        serde_json::from_str(&self.value)
            .map_err(|error| StorageError::unreadable(&self.key, error))
    }
}

/// Reads the row with this key from those that were loaded, if it is among them.
pub fn read_row<T: DeserializeOwned>(
    records: &[Record],
    key: &str,
) -> Result<Option<T>, StorageError> {
    records.iter().find(|record| record.key == key).map(Record::read).transpose()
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
    /// Names only the kind of row, and leaves out any text that the parser quotes: a key can hold a
    /// member's id, and a value a secret.
    pub fn unreadable(key: &str, cause: impl Display) -> Self {
        let kind = key.trim_start_matches(Record::ON_DEMAND).split('/').next().unwrap_or_default();
        Self::Unreadable { row: kind.into(), cause: without_quotes(&cause.to_string()).into() }
    }
}

/// Changes to rows. They are stored together, in the order of these fields.
#[derive(Debug, Default)]
pub struct Writes {
    pub delete_all: bool,
    pub delete: Vec<String>,
    pub put: Vec<Record>,
}

impl Writes {
    pub fn is_empty(&self) -> bool {
        !self.delete_all && self.delete.is_empty() && self.put.is_empty()
    }

    /// Puts a row, or with `None` deletes it.
    pub fn set(&mut self, key: impl Into<String>, value: Option<&impl Serialize>) {
        match value.and_then(|value| serde_json::to_string(value).ok()) {
            Some(value) => self.put.push(Record { key: key.into(), value }),
            None => self.delete.push(key.into()),
        }
    }
}

/// The next key that there can be, since none holds a control character.
pub fn after(key: &str) -> String {
    format!("{key} ")
}

/// Every key that starts with `prefix`, which ends in a slash.
pub fn under(prefix: &str) -> Range<String> {
    prefix.into()..format!("{}0", prefix.trim_end_matches('/'))
}

/// The rows of one object.
pub trait Table {
    /// Every row but those that are read on demand.
    fn load(&self) -> Result<Vec<Record>, StorageError>;

    /// The first `limit` rows in the range, in order.
    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError>;

    /// Like [`Self::range`], for keys alone, with a space between them.
    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError>;

    /// The rows with these keys that exist, in any order.
    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError>;

    /// Stores all of the changes or none, and returns the rows that it cost.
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

    /// The row for each key, in the order of the keys.
    fn each(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, StorageError> {
        let found: BTreeMap<_, _> =
            self.find(&keys)?.into_iter().map(|row| (row.key, row.value)).collect();
        let record = |key: String| Some(Record { value: found.get(&key)?.clone(), key });
        Ok(keys.into_iter().map(record).collect())
    }
}
