//! A table in memory, for the simulator and the tests.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use super::table::{Record, StorageError, Table, Writes};

#[derive(Debug, Default)]
pub struct MemoryTable {
    pub rows: RefCell<BTreeMap<String, String>>,
    pub format: Cell<usize>,
    /// How many rows [`Table::range`] has returned.
    pub rows_read: Cell<usize>,
    /// If it is set, writes fail once this many more have been made.
    pub writes_left: Cell<Option<u32>>,
}

impl From<BTreeMap<String, String>> for MemoryTable {
    /// Takes the rows to be in the first format.
    fn from(rows: BTreeMap<String, String>) -> Self {
        Self { rows: rows.into(), format: 1.into(), ..Self::default() }
    }
}

impl Table for MemoryTable {
    fn open(&self, latest: usize) -> Result<usize, StorageError> {
        if self.rows.borrow().is_empty() {
            self.format.set(latest);
        }
        Ok(self.format.get())
    }

    fn set_format(&self, format: usize) -> Result<(), StorageError> {
        self.format.set(format);
        Ok(())
    }

    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError> {
        let rows = self.rows.borrow();
        let found = rows.range(keys.start.to_owned()..keys.end.to_owned()).take(limit);
        let found: Vec<_> =
            found.map(|(key, value)| Record { key: key.clone(), value: value.clone() }).collect();
        self.rows_read.update(|count| count + found.len());
        Ok(found)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError> {
        Ok(Vec::from_iter(self.range(keys, limit)?.into_iter().map(|row| row.key)).join(" "))
    }

    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError> {
        let (rows, end) = (self.rows.borrow(), keys.end.max(keys.start));
        let found = rows.range(keys.start.to_owned()..end.to_owned()).rev().take(limit);
        Ok(found.map(|(key, _)| key.clone()).collect())
    }

    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError> {
        let rows = self.rows.borrow();
        let record =
            |key: &String| Some(Record { key: key.clone(), value: rows.get(key)?.clone() });
        Ok(keys.iter().filter_map(record).collect())
    }

    fn search(
        &self,
        keys: Range<&str>,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Record>, StorageError> {
        let rows = self.range(keys, usize::MAX)?.into_iter();
        Ok(rows.filter(|row| row.value.contains(text)).take(limit).collect())
    }

    fn write(&self, writes: &Writes) -> Result<u64, StorageError> {
        if let Some(left) = self.writes_left.get().filter(|_| !writes.is_empty()) {
            let broken = || StorageError::Runtime("the table takes no more writes".into());
            self.writes_left.set(Some(left.checked_sub(1).ok_or_else(broken)?));
        }
        let mut rows = self.rows.borrow_mut();
        if writes.delete_all {
            rows.retain(|key, _| key.starts_with(Record::UNSENT));
        }
        writes.delete.iter().for_each(|key| drop(rows.remove(key)));
        rows.extend(writes.put.iter().map(|row| (row.key.clone(), row.value.clone())));
        Ok((writes.delete.len() + writes.put.len()) as u64)
    }

    fn atomically<T, E: From<StorageError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let before = self.rows.borrow().clone();
        work().inspect_err(|_| drop(self.rows.replace(before)))
    }
}
