//! An object's SQLite storage, as the engine's [`Table`].

use std::cell::Cell;
use std::ops::Range;

use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use worker::{SqlCursor, State, Storage};

use super::js::{message_of, settled};
use crate::engine::base::{Record, StorageError, Table, Writes, under};

/// The table `schema` has one row, with the number of the format that the records are in.
const CREATE_TABLES: &str =
    "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
     CREATE TABLE schema (version INTEGER NOT NULL);
     INSERT INTO schema VALUES (0);";

/// The most that one statement may bind.
const MAX_PARAMETERS: usize = 100;

/// Even the longest fit in the 2 MB that one value may take.
const MAX_KEYS: usize = 2_000;

#[wasm_bindgen]
extern "C" {
    type Transactional;

    #[wasm_bindgen(method, catch, js_name = transactionSync)]
    fn transaction_sync(
        this: &Transactional,
        work: &mut dyn FnMut() -> Result<(), JsValue>,
    ) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    fn sync(this: &Transactional) -> Result<js_sys::Promise, JsValue>;
}

pub struct SqlTable {
    pub state: State,
    pub storage: Storage,
    /// How many rows [`Table::range`] has read, as SQLite counts them.
    pub rows_read: Cell<u64>,
    /// An object that has never been written to has none, and costs nothing.
    has_tables: Cell<bool>,
    latest_format: Cell<usize>,
    is_in_transaction: Cell<bool>,
}

impl SqlTable {
    pub fn new(state: State) -> Self {
        let (rows_read, has_tables, latest_format, is_in_transaction) = Default::default();
        let storage = state.storage();
        Self { storage, state, rows_read, has_tables, latest_format, is_in_transaction }
    }

    pub async fn delete_all(&self) -> Result<(), StorageError> {
        self.has_tables.set(false);
        // With this compatibility date, that deletes the alarm too.
        Ok(self.storage.delete_all().await?)
    }

    fn schema_version(&self) -> worker::Result<usize> {
        #[derive(Deserialize)]
        struct Row {
            version: usize,
        }
        let first = |query| {
            self.exec(query, &[])?
                .to_array::<Row>()
                .map(|rows| rows.first().map_or(0, |row| row.version))
        };
        match first("SELECT count(*) AS version FROM sqlite_master WHERE name = 'schema'")? {
            0 => Ok(0),
            _ => first("SELECT version FROM schema"),
        }
    }

    pub async fn sync(&self) -> Result<(), StorageError> {
        settled::<JsValue>(self.transactional().sync()?).await?;
        Ok(())
    }

    fn transactional(&self) -> &Transactional {
        self.storage.as_raw().unchecked_ref()
    }

    fn exec(&self, query: &str, values: &[&str]) -> worker::Result<SqlCursor> {
        let values: Vec<_> = values.iter().map(|&value| value.into()).collect();
        self.storage.sql().exec_raw(query, values)
    }
}

impl Table for SqlTable {
    fn open(&self, latest: usize) -> Result<usize, StorageError> {
        let version = self.schema_version()?;
        self.has_tables.set(version > 0);
        self.latest_format.set(latest);
        Ok(if version > 0 { version } else { latest })
    }

    fn set_format(&self, format: usize) -> Result<(), StorageError> {
        Ok(self.exec("UPDATE schema SET version = ?", &[&format.to_string()]).map(drop)?)
    }

    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError> {
        if !self.has_tables.get() {
            return Ok(Vec::new());
        }
        let query =
            "SELECT key, value FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?";
        let cursor = self.exec(query, &[keys.start, keys.end, &limit.to_string()])?;
        let records = cursor.to_array()?;
        self.rows_read.update(|count| count + cursor.rows_read() as u64);
        Ok(records)
    }

    fn atomically<T, E: From<StorageError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        // A nested transaction would copy aside every page that it changes.
        if self.is_in_transaction.replace(true) {
            return work();
        }
        let (mut work, mut outcome) = (Some(work), None);
        let committed = self.transactional().transaction_sync(&mut || {
            outcome = work.take().map(|work| work());
            let has_worked = matches!(outcome, Some(Ok(_)));
            if has_worked { Ok(()) } else { Err(js_sys::Error::new("rolled back").into()) }
        });
        self.is_in_transaction.set(false);
        let outcome = outcome.transpose()?;
        committed.map_err(StorageError::from)?;
        outcome.ok_or_else(|| StorageError::Runtime("the transaction did not run".into()).into())
    }

    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError> {
        let query = "SELECT key, value FROM records WHERE key IN (SELECT value FROM json_each(?))";
        let (mut keys, mut found) = (keys.to_vec(), Vec::new());
        keys.sort_unstable();
        for keys in keys.chunks(MAX_KEYS).filter(|_| self.has_tables.get()) {
            found.extend(self.exec(query, &[&json!(keys).to_string()])?.to_array::<Record>()?);
        }
        Ok(found)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError> {
        let query = "SELECT '' AS key, coalesce(group_concat(key, ' '), '') AS value \
                     FROM (SELECT key FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?)";
        let mut joined: Vec<Record> =
            self.exec(query, &[keys.start, keys.end, &limit.to_string()])?.to_array()?;
        Ok(joined.pop().map(|row| row.value).unwrap_or_default())
    }

    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError> {
        if !self.has_tables.get() {
            return Ok(Vec::new());
        }
        let query = "SELECT key, '' AS value FROM records WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?";
        let rows: Vec<Record> =
            self.exec(query, &[keys.start, keys.end, &limit.to_string()])?.to_array()?;
        Ok(rows.into_iter().map(|row| row.key).collect())
    }

    /// The runtime holds back every reply until the rows are durable.
    fn write(&self, writes: &Writes) -> Result<u64, StorageError> {
        if writes.is_empty() {
            return Ok(0);
        }
        let mut rows = 0;
        self.atomically(|| {
            if !self.has_tables.get() {
                self.exec(CREATE_TABLES, &[])?;
                self.set_format(self.latest_format.get())?;
            }
            let mut run = |query: &str, values: &[&str]| {
                self.exec(query, values).map(|done| rows += done.rows_written())
            };
            if writes.delete_all {
                let spared = under(Record::UNSENT);
                let query = "DELETE FROM records WHERE key < ? OR key >= ?";
                run(query, &[&spared.start, &spared.end])?;
            }
            for keys in writes.delete.chunks(MAX_PARAMETERS) {
                let marks = vec!["?"; keys.len()].join(",");
                let keys: Vec<_> = keys.iter().map(String::as_str).collect();
                run(&format!("DELETE FROM records WHERE key IN ({marks})"), &keys)?;
            }
            for records in writes.put.chunks(MAX_PARAMETERS / 2) {
                let marks = vec!["(?,?)"; records.len()].join(",");
                let values: Vec<_> =
                    records.iter().flat_map(|row| [&*row.key, &row.value]).collect();
                let upsert = "ON CONFLICT DO UPDATE SET value = excluded.value";
                run(&format!("INSERT INTO records VALUES {marks} {upsert}"), &values)?;
            }
            Ok::<_, StorageError>(())
        })?;
        self.has_tables.set(true);
        Ok(rows as u64)
    }
}

impl From<worker::Error> for StorageError {
    fn from(error: worker::Error) -> Self {
        Self::Runtime(error.to_string())
    }
}

impl From<JsValue> for StorageError {
    fn from(exception: JsValue) -> Self {
        Self::Runtime(message_of(&exception))
    }
}
