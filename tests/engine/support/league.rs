//! A Board, and what tests do with it.

use std::rc::Rc;

use anteroom::engine::base::{Problem, Subject, Version};
use anteroom::engine::board::{Board, sheet};
use anteroom::engine::protocol::{
    BoardQuery, BoardStats, BoardView, RankedEntry, RelayUsage, ScoreWrite,
};
use anteroom::engine::settings::{BoardListing, Change};
use serde_json::{Value, json};

use crate::support::object::Object;
use crate::support::{START, id};

pub type League = Object<Board>;

impl League {
    pub fn new(settings: Value) -> Self {
        let listing =
            BoardListing::plan(None, &id("club"), Change::Put(settings), Version(START.0));
        let listing = Rc::new(listing.unwrap().unwrap());
        let mut league = Self::starting_as(Board::new(listing.clone()));
        league.run(|board, _, _| Ok(board.configure(listing))).unwrap();
        league
    }

    pub fn listing(&mut self) -> BoardListing {
        self.read(|board, _, _| board.listing().clone())
    }

    pub fn stats(&mut self) -> BoardStats {
        self.read(|board, _, now| board.report(now).stats)
    }

    pub fn write(&mut self, body: Value, key: Option<&str>) -> Result<Value, Problem> {
        self.run(|board, table, now| board.write(ScoreWrite::parse(body)?, key, table, now))
    }

    pub fn set(&mut self, member: &str, score: i64) -> Value {
        self.write(json!({ "member": member, "name": member.to_uppercase(), "set": score }), None)
            .unwrap()
    }

    pub fn export(&mut self) -> String {
        self.read(|board, table, now| {
            let (mut text, mut rest) = (sheet::HEADER.to_owned(), Some(board.begin_export(now)));
            while let Some(export) = rest {
                let (page, next) = board.export(export, table).unwrap();
                (text, rest) = (text + &page, next);
            }
            text
        })
    }

    pub fn member(&mut self, member: &str) -> Option<RankedEntry> {
        self.read(|board, table, _| board.member(&Subject::new(member)?, table).ok())
    }

    pub fn view(&mut self, query: &BoardQuery) -> BoardView {
        self.read(|board, table, now| board.view(query, table, now).unwrap())
    }

    /// Members and scores.
    pub fn top(&mut self) -> Vec<(String, i64)> {
        let (generation, usage) = (self.listing().generation, RelayUsage::default());
        let view = self.view(&BoardQuery { generation, since: None, members: Vec::new(), usage });
        view.top
            .entries
            .iter()
            .map(|it| (it.entry.member.as_str().into(), it.entry.score.points()))
            .collect()
    }
}
