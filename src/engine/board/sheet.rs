//! A board as a spreadsheet: reading what people save, and writing what is safe to open.

use crate::engine::base::spreadsheet::CsvCell::{Number, Text};
use crate::engine::base::spreadsheet::CsvRow;
use crate::engine::base::{
    Columns, Problem, RunningSum, Subject, Upload, check_digits_kept, fault_in, spreadsheet,
};
use crate::engine::protocol::{RankedEntry, Score, check_member_id, check_member_name};

/// The byte order mark tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}rank,member,name,score\r\n";

pub struct Sheet<'a>(Columns<'a, 2>);

#[derive(Debug, PartialEq)]
pub struct ImportRow {
    pub row: usize,
    pub member: Subject,
    pub name: Option<String>,
    pub score: Score,
}

impl<'a> Sheet<'a> {
    pub fn open(upload: Upload<'a>) -> Result<Self, Problem> {
        Columns::find(upload, ["member", "score"], "name").map(Self)
    }

    pub fn lines(&self) -> impl Iterator<Item = Result<ImportRow, Problem>> {
        let mut sum = RunningSum::default();
        self.0.rows().map(move |row| {
            let line = self.read(&row).map_err(|fault| fault_in(row.number, fault))?;
            sum.add(line.member.as_str(), line.score.points().into())
                .map_err(|fault| fault_in(row.number, fault))?;
            Ok(line)
        })
    }

    /// Gives each line its position, from 1, in the order in which equal scores are to rank. That is by the column
    /// `rank`, since a large export is not in the order of rank, and then by row. `None` if there is no such column.
    pub fn order_of_ties(&self) -> Option<Vec<u32>> {
        let column = self.0.other("rank")?;
        let ranks = self.0.rows().map(|row| row.cell(column).parse().unwrap_or(u32::MAX));
        let mut lines = Vec::from_iter(ranks.zip(0u32..));
        lines.sort_unstable();
        let mut positions = vec![0; lines.len()];
        for (position, (_, line)) in (1..).zip(lines) {
            positions[line as usize] = position;
        }
        Some(positions)
    }

    fn read(&self, row: &CsvRow) -> Result<ImportRow, String> {
        let columns @ Columns { required: [member, score], optional: name, delimiter, .. } =
            &self.0;
        columns.check_row(row, |cells| {
            !cells[*member].is_empty() && Score::parse(cells[*score], true).is_ok()
        })?;
        let cell = |at| spreadsheet::from_text_cell(row.cell(at));
        let name = name.map(cell).filter(|name| !name.is_empty());
        Ok(ImportRow {
            row: row.number,
            member: columns.read_cell("member", &cell(*member), |text| {
                check_member_id(check_digits_kept(text)?)
            })?,
            name: name
                .map(|name| columns.read_cell("name", &name, check_member_name))
                .transpose()?,
            score: columns
                .read_cell("score", &cell(*score), |text| Score::parse(text, *delimiter == b','))?,
        })
    }
}

/// The rows that go under [`HEADER`].
pub(super) fn write(lines: Vec<RankedEntry>) -> String {
    spreadsheet::to_csv(lines.into_iter().map(|RankedEntry { rank, entry }| {
        let member = entry.member.as_str().into();
        let name = entry.name.unwrap_or_default();
        [Number(rank.into()), Text(member), Text(name), Number(entry.score.points())]
    }))
}
