//! An object's SQLite storage, as the engine's [`Table`].

use std::cell::Cell;
use std::ops::Range;

use js_sys::{Array, JsString};
use serde_json::json;
use wasm_bindgen::prelude::*;
use worker::{State, Storage};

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

/// Many texts cross between JavaScript and Wasm as one, with this between them, since each crossing costs more than a
/// row does. No key has a control character, and no value has this one.
const SEPARATOR: &str = "\0";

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

    #[wasm_bindgen(method, getter)]
    fn sql(this: &Transactional) -> Sql;

    type Sql;

    #[wasm_bindgen(method, catch, variadic)]
    fn exec(this: &Sql, query: &str, values: &Array) -> Result<Cursor, JsValue>;

    type Cursor;

    /// Returns a cursor whose rows are arrays.
    #[wasm_bindgen(method, catch)]
    fn raw(this: &Cursor) -> Result<Cursor, JsValue>;

    #[wasm_bindgen(method, catch, js_name = toArray)]
    fn to_array(this: &Cursor) -> Result<Array, JsValue>;

    #[wasm_bindgen(method, getter, js_name = rowsRead)]
    fn rows_read(this: &Cursor) -> f64;

    #[wasm_bindgen(method, getter, js_name = rowsWritten)]
    fn rows_written(this: &Cursor) -> f64;
}

impl Cursor {
    /// Returns every cell of every row, with [`SEPARATOR`] between them.
    fn cells(&self) -> Result<String, JsValue> {
        Ok(self.raw()?.to_array()?.flat(1).join(SEPARATOR).into())
    }

    /// Reads rows that are a key and a value.
    fn records(&self) -> Result<Vec<Record>, JsValue> {
        let text = self.cells()?;
        let mut cells = text.split(SEPARATOR).map(String::from);
        Ok(std::iter::from_fn(|| Some(Record { key: cells.next()?, value: cells.next()? }))
            .collect())
    }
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

    fn schema_version(&self) -> Result<usize, JsValue> {
        let number = |query| Ok(self.exec(query, &[])?.cells()?.parse().unwrap_or(0));
        match number("SELECT count(*) FROM sqlite_master WHERE name = 'schema'") {
            Ok(1..) => number("SELECT version FROM schema"),
            none_or_failed => none_or_failed,
        }
    }

    pub async fn sync(&self) -> Result<(), StorageError> {
        settled::<JsValue>(self.transactional().sync()?).await?;
        Ok(())
    }

    fn transactional(&self) -> &Transactional {
        self.storage.as_raw().unchecked_ref()
    }

    fn exec(&self, query: &str, values: &[&str]) -> Result<Cursor, JsValue> {
        self.transactional().sql().exec(query, &values.iter().copied().map(JsValue::from).collect())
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
        let records = cursor.records()?;
        self.rows_read.update(|count| count + cursor.rows_read() as u64);
        Ok(records)
    }

    fn search(
        &self,
        keys: Range<&str>,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Record>, StorageError> {
        if !self.has_tables.get() {
            return Ok(Vec::new());
        }
        let query = "SELECT key, value FROM records WHERE key >= ? AND key < ? AND instr(value, ?) > 0 \
            ORDER BY key LIMIT ?";
        Ok(self.exec(query, &[keys.start, keys.end, text, &limit.to_string()])?.records()?)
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
            found.extend(self.exec(query, &[&json!(keys).to_string()])?.records()?);
        }
        Ok(found)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError> {
        let query = "SELECT group_concat(key, ' ') \
                     FROM (SELECT key FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?)";
        Ok(self.exec(query, &[keys.start, keys.end, &limit.to_string()])?.cells()?)
    }

    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError> {
        if !self.has_tables.get() {
            return Ok(Vec::new());
        }
        let query = "SELECT key FROM records WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?";
        let keys = self.exec(query, &[keys.start, keys.end, &limit.to_string()])?.cells()?;
        Ok(keys.split_terminator(SEPARATOR).map(String::from).collect())
    }

    /// The runtime holds back every reply until the rows are durable.
    fn write(&self, writes: &Writes) -> Result<u64, StorageError> {
        if writes.is_empty() {
            return Ok(0);
        }
        let mut rows = 0.0;
        self.atomically(|| {
            if !self.has_tables.get() {
                self.exec(CREATE_TABLES, &[])?;
                self.set_format(self.latest_format.get())?;
            }
            let sql = self.transactional().sql();
            let mut run = |query: &str, values: &[&str]| {
                let values = JsString::from(values.join(SEPARATOR)).split(SEPARATOR);
                sql.exec(query, &values).map(|done| rows += done.rows_written())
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
