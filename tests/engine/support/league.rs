//! A Board with what the platform gives it: a table and a clock.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use anteroom::engine::base::ids::{Subject, Version};
use anteroom::engine::base::problem::Problem;
use anteroom::engine::base::storage::{Record, Rows, Table, Writes};
use anteroom::engine::base::time::Instant;
use anteroom::engine::board::Board;
use anteroom::engine::board::sheet;
use anteroom::engine::protocol::board_feed::{BoardQuery, BoardView, RelayUsage};
use anteroom::engine::protocol::score_entry::{RankedEntry, ScoreWrite};
use anteroom::engine::settings::board_listing::BoardListing;
use anteroom::engine::settings::change::Change;
use serde_json::{Value, json};

use super::{START, id};

#[derive(Default)]
pub struct Memory {
    pub rows: RefCell<BTreeMap<String, String>>,
    pub rows_read: Cell<usize>,
}

impl Rows for Memory {
    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, Problem> {
        let rows = self.rows.borrow();
        let found = rows.range(keys.start.to_owned()..keys.end.to_owned()).take(limit);
        let found: Vec<_> =
            found.map(|(key, value)| Record { key: key.clone(), value: value.clone() }).collect();
        self.rows_read.update(|count| count + found.len());
        Ok(found)
    }
}

impl Table for Memory {
    fn find(&self, keys: &[String]) -> Result<Vec<Record>, Problem> {
        let rows = self.rows.borrow();
        let record =
            |key: &String| Some(Record { key: key.clone(), value: rows.get(key)?.clone() });
        Ok(keys.iter().filter_map(record).collect())
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, Problem> {
        Ok(Vec::from_iter(self.range(keys, limit)?.into_iter().map(|it| it.key)).join(" "))
    }

    fn write(&self, writes: &Writes) -> Result<u64, Problem> {
        let mut rows = self.rows.borrow_mut();
        if writes.delete_all {
            rows.clear();
        }
        writes.delete.iter().for_each(|key| drop(rows.remove(key)));
        rows.extend(writes.put.iter().map(|it| (it.key.clone(), it.value.clone())));
        Ok((writes.delete.len() + writes.put.len()) as u64)
    }
}

pub struct League {
    pub board: Board,
    pub table: Memory,
    pub now: Instant,
}

impl League {
    pub fn new(settings: Value) -> Self {
        let listing =
            BoardListing::plan(None, &id("club"), Change::Put(settings), Version(START.0));
        let table = Memory::default();
        let board = Board::create(Rc::new(listing.unwrap().unwrap()), &table).unwrap();
        Self { board, table, now: START }
    }

    pub fn from_rows(rows: BTreeMap<String, String>, now: Instant) -> Self {
        let table = Memory { rows: rows.into(), ..Memory::default() };
        let loaded = table.range(""..Record::ON_DEMAND, usize::MAX).unwrap();
        Self { board: Board::restore(&loaded).unwrap().unwrap(), table, now }
    }

    /// The Board comes back with only what it stored.
    pub fn restart(&mut self) {
        *self = Self::from_rows(self.table.rows.take(), self.now);
    }

    pub fn write(&mut self, body: Value, key: Option<&str>) -> Result<Value, Problem> {
        self.board.write(ScoreWrite::parse(body)?, key, &self.table, self.now)
    }

    pub fn set(&mut self, member: &str, score: i64) -> Value {
        self.write(json!({ "member": member, "name": member.to_uppercase(), "set": score }), None)
            .unwrap()
    }

    pub fn import(&mut self, text: &str) -> Result<Value, Problem> {
        self.board.import(text, None, &self.table, self.now)
    }

    pub fn export(&self) -> String {
        let (mut text, mut rest) =
            (sheet::HEADER.to_owned(), Some(self.board.begin_export(self.now)));
        while let Some(export) = rest {
            let (page, next) = self.board.export(export, &self.table).unwrap();
            (text, rest) = (text + &page, next);
        }
        text
    }

    pub fn member(&self, member: &str) -> Option<RankedEntry> {
        self.board.member(&Subject::new(member)?, &self.table).ok()
    }

    pub fn look(&mut self, look: &BoardQuery) -> BoardView {
        self.board.look(look, &self.table, self.now).unwrap()
    }

    /// Members and scores.
    pub fn top(&mut self) -> Vec<(String, i64)> {
        let generation = self.board.listing().generation;
        let view = self.look(&BoardQuery {
            generation,
            since: None,
            members: Vec::new(),
            usage: RelayUsage::default(),
        });
        view.front
            .top
            .iter()
            .map(|it| (it.entry.member.as_str().into(), it.entry.score.points()))
            .collect()
    }
}
