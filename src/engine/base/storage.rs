//! An object's storage as the engine sees it: rows of JSON, in the order of their keys.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::problem::{Code, Problem};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub key: String,
    pub value: String,
}

impl Record {
    /// Starts the keys of rows that are too many to load. It sorts after every other key.
    pub const ON_DEMAND: &str = "~";

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_json::from_str(&self.value).map_err(|error| unreadable(&self.key, error))
    }
}

/// Keys of rows that are read on demand can hold members' ids, so only their kind is named.
pub fn unreadable(key: &str, cause: impl std::fmt::Display) -> Problem {
    let key =
        key.strip_prefix(Record::ON_DEMAND).and_then(|it| it.split('/').next()).unwrap_or(key);
    Code::Unavailable.because(format!("the stored row {key} cannot be read: {cause}"))
}

/// To be stored together, in this order.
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

    pub fn set(&mut self, key: impl Into<String>, value: Option<&impl Serialize>) {
        match value.and_then(|value| serde_json::to_string(value).ok()) {
            Some(value) => self.put.push(Record { key: key.into(), value }),
            None => self.delete.push(key.into()),
        }
    }
}

pub trait Rows {
    /// The first `limit` in the range, in order.
    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, Problem>;

    fn row(&self, key: &str) -> Result<Option<Record>, Problem> {
        Ok(self.range(key..&after(key), 1)?.pop())
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problem> {
        self.row(key)?.as_ref().map(Record::read).transpose()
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

/// For an object whose changes can be too large to hold in memory, and so are written as they are made.
/// Whoever runs a command keeps all of its writes or none.
pub trait Table: Rows {
    /// The rows with these keys that exist, in any order.
    fn find(&self, keys: &[String]) -> Result<Vec<Record>, Problem>;

    /// One for each key, in order.
    fn each(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, Problem> {
        let mut found = BTreeMap::new();
        found.extend(self.find(&keys)?.into_iter().map(|row| (row.key, row.value)));
        let record = |key: String| Some(Record { value: found.get(&key)?.clone(), key });
        Ok(keys.into_iter().map(record).collect())
    }

    /// Like [`Rows::range`], for keys alone, with a space between them.
    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, Problem>;

    /// Returns the rows that it cost.
    fn write(&self, writes: &Writes) -> Result<u64, Problem>;
}
