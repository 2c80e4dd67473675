//! A table that someone has saved from a spreadsheet: finding its header, and the faults that any row can have.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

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

const DELIMITERS: [u8; 3] = *b",;\t";

/// An answer names this many of the columns that were not read.
const MAX_IGNORED: usize = 50;

const OPEN_QUOTE: &str = "a quote is opened and never closed, or has a space before it";

/// A part of a file, as text. It may begin and end in the middle of a row.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// Whether any bytes so far were invalid in the charset, and became U+FFFD. If not, U+FFFD is an ordinary character.
    pub has_bad_bytes: bool,
    pub is_last: bool,
}

/// A column that a kind of file has.
#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    /// What other programs call it, with commas between. Case, spaces and punctuation do not count.
    pub other_names: &'static str,
}

impl Column {
    pub fn is_called(self, heading: &str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
        }
        let mut names = self.other_names.split_terminator(',').chain([self.name]);
        names.any(|name| letters(name).eq(letters(heading)))
    }

    /// Finds it in a header. Its own name is preferred to any other, and no other counts unless it is `lenient`.
    fn find(self, header: &CsvRow, lenient: bool) -> Result<Option<usize>, Problem> {
        let has_own_name = |cell: &str| cell.eq_ignore_ascii_case(self.name);
        let is_exact = !lenient || header.cells().any(has_own_name);
        let is_it = |cell: &str| if is_exact { has_own_name(cell) } else { self.is_called(cell) };
        let mut found = header.cells().enumerate().filter(|(_, cell)| is_it(cell));
        let name = self.name;
        let fault = match (found.next(), found.next()) {
            (Some(_), Some(_)) if is_exact => format!("has two columns named {name}"),
            (Some((_, one)), Some((_, other))) => {
                format!(
                    "either \"{one:.40}\" or \"{other:.40}\" could be the column {name}; delete the other"
                )
            }
            (first, _) => return Ok(first.map(|(at, _)| at)),
        };
        Err(fault_in(header.number, fault))
    }
}

/// How a file's header has been understood.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// Any rows above it are not read. It is `None` if the file has no header.
    header_row: Option<usize>,
    /// The heading of each column that is read, by the name that Anteroom has for it.
    columns: BTreeMap<String, String>,
    ignored_columns: Vec<String>,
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
    /// Finds the header in a file's first piece. It is the first row with the columns' own names. Failing that, it is
    /// the widest with any of their names, since a title may be one of those too.
    pub fn find(
        first: Piece,
        required: [Column; N],
        optional: Column,
    ) -> Result<Option<Self>, Problem> {
        let Piece { text, has_bad_bytes, .. } = first;
        let mut best: Option<Self> = None;
        for (lenient, delimiter) in
            [false, true].into_iter().flat_map(|lenient| DELIMITERS.map(|one| (lenient, one)))
        {
            for header in first_rows(first, delimiter) {
                let found =
                    required.iter().filter_map(|column| column.find(&header, lenient).transpose());
                let Ok(required) = found.collect::<Result<Vec<_>, _>>()?.try_into() else {
                    continue;
                };
                let optional = optional.find(&header, true)?;
                let columns = Self::new(delimiter, header, required, optional);
                if !lenient {
                    return Ok(Some(columns));
                }
                if best.as_ref().is_none_or(|best| best.header.width() < columns.header.width()) {
                    best = Some(columns);
                }
            }
        }
        let is_garbled =
            text.contains('\0') || (has_bad_bytes && text.contains(char::REPLACEMENT_CHARACTER));
        if best.is_none() && is_garbled {
            return Err(fault_in(1, "this is not CSV in the charset given; save it as CSV UTF-8"));
        }
        Ok(best)
    }

    /// The refusal of a file in which no header was found.
    pub fn missing(required: [Column; N], optional: Column) -> Problem {
        let (plural, names) =
            (if N > 1 { "s" } else { "" }, required.map(|column| column.name).join(" and "));
        let optional = optional.name;
        fault_in(
            1,
            format!("expected a header with the column{plural} {names}, and optionally {optional}"),
        )
    }

    fn new(delimiter: u8, header: CsvRow, required: [usize; N], optional: Option<usize>) -> Self {
        let (has_bad_bytes, unfinished, rows_before) = Default::default();
        Self { delimiter, header, required, optional, has_bad_bytes, unfinished, rows_before }
    }

    /// Finds one more column, if the header has exactly one of that name.
    pub fn other(&self, name: &'static str) -> Option<usize> {
        Column { name, other_names: "" }.find(&self.header, false).ok().flatten()
    }

    pub fn header(&self) -> &CsvRow {
        &self.header
    }

    /// Describes the header, given the name and the index of each column that is read.
    pub fn layout(&self, read: &[(&str, Option<usize>)]) -> Layout {
        let heading = |at| format!("{:.40}", self.header.cell(at));
        let is_ignored = |at: &usize| {
            !self.header.cell(*at).is_empty() && read.iter().all(|(_, own)| *own != Some(*at))
        };
        let ignored = (0..self.header.cells().count()).filter(is_ignored).take(MAX_IGNORED);
        Layout {
            header_row: Some(self.header.number).filter(|&number| number > 0),
            columns: read
                .iter()
                .filter_map(|&(name, at)| Some((name.into(), heading(at?))))
                .collect(),
            ignored_columns: ignored.map(heading).collect(),
        }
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
                 or say which charset it has"
            ));
        }
        parse(cell).map_err(|fault| format!("{column}: \"{cell:.40}\" {fault}"))
    }
}

impl Columns<1> {
    /// Takes a file to be a list with no header, if its first rows have one cell each.
    pub fn of_plain_list(first: Piece, name: &str) -> Option<Self> {
        let is_single = |row: CsvRow| row.width() <= 1;
        if !DELIMITERS.into_iter().all(|delimiter| first_rows(first, delimiter).all(is_single)) {
            return None;
        }
        // A spreadsheet may have saved empty cells after each.
        let ends_a_row =
            |&delimiter: &u8| first_rows(first, delimiter).any(|row| row.cells().count() > 1);
        let delimiter = DELIMITERS.into_iter().find(ends_a_row).unwrap_or(DELIMITERS[0]);
        let mut header = spreadsheet::rows(name, delimiter).next()?;
        header.number = 0;
        Some(Self::new(delimiter, header, [0], None))
    }
}

/// The rows at the start of a file, among which its header has to be.
pub fn first_rows(
    Piece { text, is_last, .. }: Piece<'_>,
    delimiter: u8,
) -> impl Iterator<Item = CsvRow> {
    spreadsheet::rows(text, delimiter)
        .take(MAX_PREAMBLE)
        .filter(move |row| is_last || row.span.end < text.len())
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

pub fn fault_in(row: usize, fault: impl Display) -> Problem {
    Code::InvalidCsv.because(format!("row {row}: {fault}"))
}
