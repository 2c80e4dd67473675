//! A board as a spreadsheet: reading what people save, and writing what is safe to open.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::state::MAX_MEMBERS;
use crate::engine::base::accidents::{check_id, check_text, marked_as_meant, meant_text};
use crate::engine::base::import::{Line, Sheet};
use crate::engine::base::spreadsheet::CsvCell::{Number, Text};
use crate::engine::base::spreadsheet::CsvRow;
use crate::engine::base::{
    Column, Columns, Layout, Piece, Problem, RunningSum, Subject, fault_in, spreadsheet,
};
use crate::engine::protocol::{RankedEntry, Score, check_member_id, check_member_name};

/// The byte order mark tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}rank,member,name,score\r\n";

/// The rank of a row whose cell holds none that a board could have.
const UNRANKED: u32 = MAX_MEMBERS as u32 + 1;

const MEMBER: Column =
    Column { name: "member", other_names: "member id, sub, user id, customer id" };
const SCORE: Column = Column { name: "score", other_names: "points" };
const NAME: Column = Column { name: "name", other_names: "display name" };

pub struct BoardSheet {
    columns: Columns<2>,
    rank_column: Option<usize>,
    sum: RunningSum,
    lines: u32,
}

/// Where a line stands among equal scores: its rank, and then its number among the lines, from 1.
///
/// The rank comes first because a large export is not in the order of rank. It is 0 in a file with no such column.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TieBreak(u32, u32);

impl TieBreak {
    /// Returns a number above 0 that sorts in the same way, and that no other of a file's `lines` has.
    pub(super) fn among(self, lines: usize) -> u64 {
        let Self(rank, line) = self;
        u64::from(rank) * lines as u64 + u64::from(line)
    }
}

impl Sheet for BoardSheet {
    /// A member's score and name, and where they stand among equals.
    type Values = (Score, Option<String>, TieBreak);

    const ID: &str = MEMBER.name;

    fn open(first: Piece) -> Result<Self, Problem> {
        let columns = Columns::find(first, [MEMBER, SCORE], NAME)?;
        let columns = columns.ok_or_else(|| Columns::missing([MEMBER, SCORE], NAME))?;
        Ok(Self {
            rank_column: columns.other("rank"),
            columns,
            sum: RunningSum::default(),
            lines: 0,
        })
    }

    fn layout(&self) -> Layout {
        let Columns { required: [member, score], optional: name, .. } = self.columns;
        self.columns.layout(&[
            (MEMBER.name, Some(member)),
            (SCORE.name, Some(score)),
            (NAME.name, name),
            ("rank", self.rank_column),
        ])
    }

    fn show(Line { id, row, values: (score, name, _) }: &Line<Self::Values>) -> Value {
        json!({ "row": row, "member": id, "name": name, "score": score })
    }

    fn read(
        &mut self,
        piece: Piece,
        mut take: impl FnMut(Line<Self::Values>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.columns.read_rows(piece, |columns, row| {
            let (member, name, score) =
                read_row(columns, row).map_err(|fault| fault_in(row.number, fault))?;
            let id = member.as_str();
            self.sum.add(id, score.points().into()).map_err(|fault| fault_in(row.number, fault))?;
            self.lines += 1;
            let rank_at = |column| row.cell(column).parse().unwrap_or(UNRANKED).min(UNRANKED);
            let tie_break = TieBreak(self.rank_column.map_or(0, rank_at), self.lines);
            take(Line { id: id.into(), row: row.number, values: (score, name, tie_break) })
        })
    }
}

fn read_row(
    columns: &Columns<2>,
    row: &CsvRow,
) -> Result<(Subject, Option<String>, Score), String> {
    let Columns { required: [member, score], optional: name, delimiter, .. } = columns;
    columns.check_row(row, |cells| {
        !cells[*member].is_empty() && Score::parse(cells[*score], true).is_ok()
    })?;
    let cell = |at| spreadsheet::from_text_cell(row.cell(at));
    let read_member = |text: &str| check_member_id(&meant_text(text, check_id)?);
    let member = columns.read_cell("member", row.cell(*member), read_member)?;
    let read_name = |text: &str| check_member_name(&meant_text(text, check_text)?);
    let name = name.map(|at| row.cell(at)).filter(|name| !name.is_empty());
    let name = name.map(|name| columns.read_cell("name", name, read_name)).transpose()?;
    let score =
        columns.read_cell("score", &cell(*score), |text| Score::parse(text, *delimiter == b','))?;
    Ok((member, name, score))
}

/// The rows that go under [`HEADER`].
pub(super) fn write(lines: Vec<RankedEntry>) -> String {
    spreadsheet::to_csv(lines.into_iter().map(|RankedEntry { rank, entry }| {
        let member = marked_as_meant(entry.member.as_str().into(), check_id);
        let name = marked_as_meant(entry.name.unwrap_or_default(), check_text);
        [Number(rank.into()), Text(member), Text(name), Number(entry.score.points())]
    }))
}
