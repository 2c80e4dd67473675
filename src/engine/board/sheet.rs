//! A board as a spreadsheet: reading what people save, and writing what is safe to open.

use std::fmt::Display;

use crate::engine::base::ids::Subject;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::spreadsheet::{self, CsvRow};
use crate::engine::protocol::score::Score;
use crate::engine::protocol::score_entry::{RankedEntry, check_member_id, check_member_name};

/// The mark tells Excel that the file is UTF-8.
pub const HEADER: &str = "\u{feff}rank,member,name,score\r\n";

/// A title and notes may come before the header, in up to this many rows.
const MAX_PREAMBLE: usize = 50;

/// How spreadsheets begin the label of their row of sums, in the languages of the waiting page.
const TOTALS: &str =
    "total totals grand sum suma somme summe gesamt gesamtergebnis ergebnis 合計 総計 합계 총합계";

/// A file whose header has been found.
pub struct Sheet<'a> {
    text: &'a str,
    delimiter: u8,
    header: CsvRow,
    member: usize,
    score: usize,
    name: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub struct ImportRow {
    pub row: usize,
    pub member: Subject,
    pub name: Option<String>,
    pub score: Score,
}

impl ImportRow {
    fn is_total(&self, sum: i128) -> bool {
        let word = || self.member.as_str().split([' ', ':']).next().unwrap_or_default();
        sum == self.score.points().into()
            && TOTALS.split(' ').any(|it| word().eq_ignore_ascii_case(it))
    }
}

impl<'a> Sheet<'a> {
    pub fn open(text: &'a str) -> Result<Self, Problem> {
        for delimiter in *b",;\t" {
            for header in spreadsheet::rows(text, delimiter).take(MAX_PREAMBLE) {
                let [member, score, name] =
                    ["member", "score", "name"].map(|it| column(&header, it));
                if let (Some(member), Some(score)) = (member?, score?) {
                    return Ok(Self { text, delimiter, header, member, score, name: name? });
                }
            }
        }
        let fault = if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            "this is not CSV in the charset given; save it as CSV UTF-8"
        } else {
            "expected a header with the columns member and score, and optionally name"
        };
        Err(fault_in(1, fault))
    }

    pub fn lines(&self) -> impl Iterator<Item = Result<ImportRow, Problem>> {
        let mut sum = 0;
        spreadsheet::rows(self.text, self.delimiter)
            .filter(|row| row.number > self.header.number && !row.is_blank())
            .map(move |row| {
                let line = self.read(&row).map_err(|fault| fault_in(row.number, fault))?;
                if line.is_total(sum) {
                    return Err(fault_in(row.number, "is a total of the rows above; delete it"));
                }
                sum += i128::from(line.score.points());
                Ok(line)
            })
    }

    /// Whether a cell seems to hold further rows. Two stray quotes make one cell of all the rows
    /// between them.
    fn is_like_a_row(&self, line: &str) -> bool {
        let cell = |at| line.split(char::from(self.delimiter)).nth(at).unwrap_or_default().trim();
        !cell(self.member).is_empty() && Score::parse(cell(self.score), true).is_ok()
    }

    fn read(&self, row: &CsvRow) -> Result<ImportRow, String> {
        if row.has_open_quote || row.inner_lines().any(|line| self.is_like_a_row(line)) {
            return Err("a quote is opened and never closed, or has a space before it".into());
        }
        if row.is_wider_than(&self.header) {
            return Err(
                "has more cells than the header; quote any cell that holds the separator".into()
            );
        }
        let cell = |at| spreadsheet::from_text_cell(row.cell(at));
        let name = self.name.map(cell).filter(|name| !name.is_empty());
        Ok(ImportRow {
            row: row.number,
            member: check("member", cell(self.member), member)?,
            name: name.map(|name| check("name", name, check_member_name)).transpose()?,
            score: check("score", cell(self.score), |it| Score::parse(it, self.delimiter == b','))?,
        })
    }
}

/// Reads a member's id. It refuses one that a spreadsheet has taken for a number, and saved
/// rounded.
fn member(cell: &str) -> Result<Subject, &'static str> {
    let is_number = |(mantissa, _): (&str, _)| mantissa.replace(',', ".").parse::<f64>().is_ok();
    if cell.split_once("E+").is_some_and(is_number) {
        return Err("is a number that has lost digits; format the column as text");
    }
    check_member_id(cell)
}

fn column(header: &CsvRow, name: &str) -> Result<Option<usize>, Problem> {
    let mut found = header.cells().enumerate().filter(|(_, cell)| cell.eq_ignore_ascii_case(name));
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(fault_in(header.number, format!("has two columns named {name}"))),
        (first, None) => Ok(first.map(|(at, _)| at)),
    }
}

fn check<T>(
    column: &str,
    cell: &str,
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<T, String> {
    if cell.is_empty() {
        return Err(format!("{column}: is empty"));
    }
    if cell.contains(char::REPLACEMENT_CHARACTER) {
        return Err(format!(
            "{column}: \"{cell:.40}\" is not in the charset given; save the file as CSV UTF-8, \
             or name its charset in Content-Type"
        ));
    }
    parse(cell).map_err(|fault| format!("{column}: \"{cell:.40}\" {fault}"))
}

pub(super) fn fault_in(row: usize, fault: impl Display) -> Problem {
    Code::InvalidCsv.because(format!("row {row}: {fault}"))
}

/// The rows that go under [`HEADER`].
pub(super) fn write(lines: Vec<RankedEntry>) -> String {
    spreadsheet::to_csv(lines.into_iter().map(|RankedEntry { rank, entry }| {
        let [member, name] = [entry.member.as_str(), entry.name.as_deref().unwrap_or_default()]
            .map(spreadsheet::to_text_cell);
        [rank.to_string(), member, name, entry.score.points().to_string()]
    }))
}
