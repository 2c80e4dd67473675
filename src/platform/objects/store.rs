//! An object's SQLite storage, as a table of records, and its alarm.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use wasm_bindgen::prelude::*;
use worker::{ScheduledTime, SqlCursor, Storage};

use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Record, Rows, Table, Writes};
use crate::engine::base::time::Instant;
use crate::platform::runtime::settled;

/// Append only. An object's schema version is the number of these that it has run.
const MIGRATIONS: &[&str] =
    &["CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
     CREATE TABLE schema (version INTEGER NOT NULL);
     INSERT INTO schema VALUES (0);"];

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

pub struct Store {
    storage: Storage,
    has_tables: Cell<bool>,
    is_in_transaction: Cell<bool>,
    /// The alarm that this instance has set. Setting one costs a row, so it is not done needlessly.
    alarm: Cell<Option<Instant>>,
    rows_read: Cell<u64>,
}

impl Store {
    pub fn new(storage: Storage) -> Self {
        Self {
            storage,
            has_tables: Cell::new(false),
            is_in_transaction: Cell::new(false),
            alarm: Cell::new(None),
            rows_read: Cell::new(0),
        }
    }

    /// Every row but those read on demand, brought up to the current schema. Reading an empty object leaves it empty.
    pub fn load(&self) -> Result<Vec<Record>, Problem> {
        let version = self.schema_version()?;
        self.has_tables.set(version > 0);
        if version == 0 {
            return Ok(Vec::new());
        }
        let Some(pending) = MIGRATIONS.get(version..) else {
            let detail =
                format!("storage has schema {version}, from a newer Anteroom; deploy that again");
            return Err(Code::Misconfigured.because(detail));
        };
        self.atomically(|| Ok(self.migrate(pending)?))?;
        Ok(self
            .exec("SELECT key, value FROM records WHERE key < ?", &[Record::ON_DEMAND])?
            .next()
            .collect::<worker::Result<_>>()?)
    }

    /// The rows with these keys that exist. Only for an object that has been loaded.
    pub fn recall<T: DeserializeOwned>(
        &self,
        keys: impl IntoIterator<Item = String>,
    ) -> Result<BTreeMap<String, T>, Problem> {
        let records = self.find(&Vec::from_iter(keys))?;
        records.into_iter().map(|record| Ok((record.key.clone(), record.read()?))).collect()
    }

    pub async fn destroy(&self) -> Result<(), Problem> {
        self.has_tables.set(false);
        self.alarm.set(None);
        // With this compatibility date, that deletes the alarm too.
        Ok(self.storage.delete_all().await?)
    }

    /// Makes sure of an alarm no later than `at`. Returns whether it had to set one.
    pub async fn wake_by(&self, at: Instant) -> Result<bool, Problem> {
        if self.alarm.get().is_some_and(|set| set <= at) {
            return Ok(false);
        }
        self.alarm.set(Some(at));
        let time = ScheduledTime::new(js_sys::Date::new(&(at.0 as f64).into()));
        self.storage.set_alarm(time).await.inspect_err(|_| self.alarm.set(None))?;
        Ok(true)
    }

    /// By [`Rows::range`], as SQLite counts them.
    pub fn rows_read(&self) -> u64 {
        self.rows_read.get()
    }

    pub fn alarm_rang(&self) {
        self.alarm.set(None);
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

    fn migrate(&self, pending: &[&str]) -> worker::Result<()> {
        for migration in pending {
            self.exec(migration, &[])?;
            self.exec("UPDATE schema SET version = version + 1", &[])?;
        }
        Ok(())
    }

    /// Keeps all that `work` writes, or if it fails, none.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
        // A nested transaction would copy aside every page that it changes.
        if self.is_in_transaction.replace(true) {
            return work();
        }
        let (mut work, mut outcome) = (Some(work), None);
        let committed = self.transactional().transaction_sync(&mut || {
            outcome = work.take().map(|work| work());
            if matches!(outcome, Some(Ok(_))) {
                Ok(())
            } else {
                Err(js_sys::Error::new("rolled back").into())
            }
        });
        self.is_in_transaction.set(false);
        let outcome = outcome.transpose()?;
        committed?;
        outcome.ok_or_else(|| Code::Unavailable.because("the transaction did not run"))
    }

    pub async fn until_durable(&self) -> Result<(), Problem> {
        settled::<JsValue>(self.transactional().sync()).await?;
        Ok(())
    }

    fn transactional(&self) -> &Transactional {
        self.storage.as_raw().unchecked_ref()
    }

    fn exec(&self, query: &str, values: &[&str]) -> worker::Result<SqlCursor> {
        self.storage
            .sql()
            .exec_raw(query, values.iter().map(|&value| value.into()).collect::<Vec<_>>())
    }
}

impl Rows for Store {
    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, Problem> {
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
}

impl Table for Store {
    fn find(&self, keys: &[String]) -> Result<Vec<Record>, Problem> {
        let query = "SELECT key, value FROM records WHERE key IN (SELECT value FROM json_each(?))";
        let (mut keys, mut found) = (keys.to_vec(), Vec::new());
        keys.sort_unstable();
        for keys in keys.chunks(MAX_KEYS).filter(|_| self.has_tables.get()) {
            found.extend(self.exec(query, &[&json!(keys).to_string()])?.to_array::<Record>()?);
        }
        Ok(found)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, Problem> {
        let query = "SELECT '' AS key, coalesce(group_concat(key, ' '), '') AS value \
                     FROM (SELECT key FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?)";
        let mut joined: Vec<Record> =
            self.exec(query, &[keys.start, keys.end, &limit.to_string()])?.to_array()?;
        Ok(joined.pop().map(|row| row.value).unwrap_or_default())
    }

    /// Writes all or nothing, and returns the rows that it cost. The runtime holds back every
    /// reply until they are durable.
    fn write(&self, writes: &Writes) -> Result<u64, Problem> {
        if writes.is_empty() {
            return Ok(0);
        }
        let mut rows = 0;
        self.atomically(|| {
            if !self.has_tables.get() {
                self.migrate(MIGRATIONS)?;
            }
            let mut run = |query: &str, values: &[&str]| {
                self.exec(query, values).map(|done| rows += done.rows_written())
            };
            if writes.delete_all {
                run("DELETE FROM records", &[])?;
            }
            for keys in writes.delete.chunks(MAX_PARAMETERS) {
                let marks = vec!["?"; keys.len()].join(",");
                let keys: Vec<_> = keys.iter().map(String::as_str).collect();
                run(&format!("DELETE FROM records WHERE key IN ({marks})"), &keys)?;
            }
            for records in writes.put.chunks(MAX_PARAMETERS / 2) {
                let marks = vec!["(?,?)"; records.len()].join(",");
                let values: Vec<_> = records.iter().flat_map(|it| [&*it.key, &it.value]).collect();
                let upsert = "ON CONFLICT DO UPDATE SET value = excluded.value";
                run(&format!("INSERT INTO records VALUES {marks} {upsert}"), &values)?;
            }
            Ok(())
        })?;
        self.has_tables.set(true);
        Ok(rows as u64)
    }
}
