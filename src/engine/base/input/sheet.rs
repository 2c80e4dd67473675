//! A table that someone has saved from a spreadsheet: finding its header, and the faults that any row can have.

use std::fmt::Display;

use super::spreadsheet::{self, CsvRow};
use crate::engine::base::problem::{Code, Problem};

/// Any export fits: a million members or two million codes, each with the longest row that it can have.
pub const MAX_CSV_BYTES: usize = 1 << 30;

/// A file is read in pieces of about this size, each of which takes some milliseconds.
pub const PIECE_BYTES: usize = 256 << 10;

/// A row is held in memory until it ends. This has room for two of the fullest cells that Excel allows.
const MAX_ROW_BYTES: usize = 256 << 10;

/// A title and notes may come before the header, in up to this many rows.
const MAX_PREAMBLE: usize = 50;

/// How spreadsheets begin the label of their row of sums, in the languages of the waiting page.
const TOTALS: &str =
    "total totals sum suma somme summe gesamt gesamtergebnis ergebnis 合計 総計 합계 총합계";

const OPEN_QUOTE: &str = "a quote is opened and never closed, or has a space before it";

/// A part of a file, as text. It may begin and end in the middle of a row.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// Whether any bytes so far were invalid in the charset, and became U+FFFD. If not, U+FFFD is an ordinary character.
    pub has_bad_bytes: bool,
    pub is_last: bool,
}

/// A file whose header has been found, with the indexes of its `N` required columns and of one optional column.
pub struct Columns<const N: usize> {
    pub delimiter: u8,
    header: CsvRow,
    pub required: [usize; N],
    pub optional: Option<usize>,
    has_bad_bytes: bool,
    /// The start of the row in which the last piece ended, and how many rows came before that one.
    unfinished: String,
    rows_before: usize,
}

impl<const N: usize> Columns<N> {
    /// Finds the header in a file's first piece.
    pub fn find(first: Piece, required: [&str; N], optional: &str) -> Result<Self, Problem> {
        let Piece { text, has_bad_bytes, is_last } = first;
        let is_whole = |row: &CsvRow| is_last || row.span.end < text.len();
        for delimiter in *b",;\t" {
            for header in spreadsheet::rows(text, delimiter).take(MAX_PREAMBLE).filter(is_whole) {
                let found = required.iter().filter_map(|name| column(&header, name).transpose());
                if let Ok(required) = found.collect::<Result<Vec<_>, _>>()?.try_into() {
                    return Ok(Self {
                        delimiter,
                        required,
                        optional: column(&header, optional)?,
                        header,
                        has_bad_bytes,
                        unfinished: String::new(),
                        rows_before: 0,
                    });
                }
            }
        }
        if text.contains('\0') || (has_bad_bytes && text.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(fault_in(1, "this is not CSV in the charset given; save it as CSV UTF-8"));
        }
        let (plural, names) = (if N > 1 { "s" } else { "" }, required.join(" and "));
        Err(fault_in(
            1,
            format!("expected a header with the column{plural} {names}, and optionally {optional}"),
        ))
    }

    /// Finds one more column, if the header has exactly one of that name.
    pub fn other(&self, name: &str) -> Option<usize> {
        column(&self.header, name).ok().flatten()
    }

    /// Hands `take` each row that ends in this piece, unless it is blank or not under the header.
    pub fn read_rows(
        &mut self,
        piece: Piece,
        mut take: impl FnMut(&Self, &CsvRow) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.has_bad_bytes = piece.has_bad_bytes;
        let text = std::mem::take(&mut self.unfinished) + piece.text;
        // A letter stands in for the rest of the file, so that the last row is always the unfinished one. It also
        // replaces a final carriage return, which may be the first half of a line break.
        let parsed = match piece.is_last {
            true => text.clone(),
            false => [text.strip_suffix('\r').unwrap_or(&text), "x"].concat(),
        };
        for mut row in spreadsheet::rows(&parsed, self.delimiter) {
            row.number += self.rows_before;
            let is_unfinished = !piece.is_last && row.span.end == parsed.len();
            if row.span.len() - usize::from(is_unfinished) > MAX_ROW_BYTES {
                let fault = if row.has_open_quote { OPEN_QUOTE } else { "is longer than 256 KiB" };
                return Err(fault_in(row.number, fault));
            } else if is_unfinished {
                self.unfinished = text[row.span.start..].into();
                self.rows_before = row.number - 1;
            } else if row.number > self.header.number && !row.is_blank() {
                take(self, &row)?;
            }
        }
        Ok(())
    }

    /// Refuses a row with an unclosed quote or too many cells. Two stray quotes merge the rows between them into one
    /// cell, so `is_like_a_row` says whether a line within a cell looks like such a row.
    pub fn check_row(
        &self,
        row: &CsvRow,
        is_like_a_row: impl Fn(&[&str]) -> bool,
    ) -> Result<(), String> {
        if row.has_open_quote {
            return Err(OPEN_QUOTE.into());
        }
        let is_swallowed = |line: &&str| {
            let cells: Vec<_> = line.split(char::from(self.delimiter)).map(str::trim).collect();
            cells.len() == self.header.cells().count() && is_like_a_row(&cells)
        };
        if let Some(line) = row.inner_lines().find(is_swallowed) {
            return Err(format!(
                "a quote is opened and never closed, or a cell has a line that looks like a row: \"{line:.40}\""
            ));
        }
        if row.is_wider_than(&self.header) {
            return Err(
                "has more cells than the header; quote any cell that holds the separator".into()
            );
        }
        Ok(())
    }

    pub fn read_cell<T>(
        &self,
        column: &str,
        cell: &str,
        parse: impl Fn(&str) -> Result<T, &'static str>,
    ) -> Result<T, String> {
        if cell.is_empty() {
            return Err(format!("{column}: is empty"));
        }
        if self.has_bad_bytes && cell.contains(char::REPLACEMENT_CHARACTER) {
            return Err(format!(
                "{column}: \"{cell:.40}\" is not in the charset given; save the file as CSV UTF-8, \
                 or name its charset in Content-Type"
            ));
        }
        parse(cell).map_err(|fault| format!("{column}: \"{cell:.40}\" {fault}"))
    }
}

/// Catches a spreadsheet's row of sums, which would otherwise be taken for one more row.
#[derive(Default)]
pub struct RunningSum(Option<i128>);

impl RunningSum {
    pub fn add(&mut self, label: &str, amount: i128) -> Result<(), &'static str> {
        // "Grand total" labels a total, and "Grand Slam" does not.
        let word = || label.split([' ', ':']).find(|word| !word.eq_ignore_ascii_case("grand"));
        let is_total = |word: &str| TOTALS.split(' ').any(|total| word.eq_ignore_ascii_case(total));
        if self.0 == Some(amount) && word().is_some_and(is_total) {
            return Err("is a total of the rows above; delete it");
        }
        *self.0.get_or_insert(0) += amount;
        Ok(())
    }
}

/// Refuses an id that a spreadsheet has taken for a number, and saved rounded.
pub fn check_digits_kept(cell: &str) -> Result<&str, &'static str> {
    let is_number = |(mantissa, _): (&str, _)| mantissa.replace(',', ".").parse::<f64>().is_ok();
    if cell.split_once("E+").is_some_and(is_number) {
        return Err("is a number that has lost digits; format the column as text");
    }
    Ok(cell)
}

pub fn fault_in(row: usize, fault: impl Display) -> Problem {
    Code::InvalidCsv.because(format!("row {row}: {fault}"))
}

fn column(header: &CsvRow, name: &str) -> Result<Option<usize>, Problem> {
    let mut found = header.cells().enumerate().filter(|(_, cell)| cell.eq_ignore_ascii_case(name));
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(fault_in(header.number, format!("has two columns named {name}"))),
        (first, None) => Ok(first.map(|(at, _)| at)),
    }
}
