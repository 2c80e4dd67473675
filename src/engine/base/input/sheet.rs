//! A table that someone has saved from a spreadsheet: finding its header, and the faults that any row can have.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::spreadsheet::{self, CsvRow};
use crate::engine::base::problem::{Code, Problem};

/// Half a million rows with a UUID and a name, or two million short ones. The file is held in memory.
pub const MAX_CSV_BYTES: usize = 32 << 20;

/// A title and notes may come before the header, in up to this many rows.
const MAX_PREAMBLE: usize = 50;

/// How spreadsheets begin the label of their row of sums, in the languages of the waiting page.
const TOTALS: &str =
    "total totals sum suma somme summe gesamt gesamtergebnis ergebnis 合計 総計 합계 총합계";

/// A file, as text.
#[derive(Clone, Copy)]
pub struct Upload<'a> {
    pub text: &'a str,
    /// Whether some bytes were invalid in the charset, and became U+FFFD. If not, U+FFFD is an ordinary character.
    pub has_bad_bytes: bool,
}

impl Upload<'_> {
    fn is_garbled(self, part: &str) -> bool {
        self.has_bad_bytes && part.contains(char::REPLACEMENT_CHARACTER)
    }
}

/// A file whose header has been found, with the indexes of its `N` required columns and of one optional column.
pub struct Columns<'a, const N: usize> {
    upload: Upload<'a>,
    pub delimiter: u8,
    header: CsvRow,
    pub required: [usize; N],
    pub optional: Option<usize>,
}

impl<'a, const N: usize> Columns<'a, N> {
    pub fn find(upload: Upload<'a>, required: [&str; N], optional: &str) -> Result<Self, Problem> {
        let text = upload.text;
        for delimiter in *b",;\t" {
            for header in spreadsheet::rows(text, delimiter).take(MAX_PREAMBLE) {
                let found = required.iter().filter_map(|name| column(&header, name).transpose());
                if let Ok(required) = found.collect::<Result<Vec<_>, _>>()?.try_into() {
                    let optional = column(&header, optional)?;
                    return Ok(Self { upload, delimiter, header, required, optional });
                }
            }
        }
        if text.contains('\0') || upload.is_garbled(text) {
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

    /// The rows under the header that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = CsvRow> {
        spreadsheet::rows(self.upload.text, self.delimiter)
            .filter(|row| row.number > self.header.number && !row.is_blank())
    }

    /// Refuses a row with an unclosed quote or too many cells. Two stray quotes merge the rows between them into one
    /// cell, so `is_like_a_row` says whether a line within a cell looks like such a row.
    pub fn check_row(
        &self,
        row: &CsvRow,
        is_like_a_row: impl Fn(&[&str]) -> bool,
    ) -> Result<(), String> {
        if row.has_open_quote {
            return Err("a quote is opened and never closed, or has a space before it".into());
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
        if self.upload.is_garbled(cell) {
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

/// Counts the rows, and refuses a repeated id. It keeps only hashes, as the ids themselves would double the memory.
///
/// `ids` gives each row's number and its id in `column`. More than `limit` rows are refused with the text `things`.
pub fn count_distinct<I: Iterator<Item = Result<(usize, String), Problem>>>(
    ids: impl Fn() -> I,
    column: &str,
    (limit, things): (usize, &str),
) -> Result<usize, Problem> {
    let mut hashes = Vec::new();
    for line in ids() {
        let (row, id) = line?;
        if hashes.len() == limit {
            return Code::LimitReached.refuse(format!("row {row}: {things}"));
        }
        hashes.push(hash(&id));
    }
    hashes.sort_unstable();
    for shared in hashes.chunk_by(PartialEq::eq).filter_map(|run| run.get(1)) {
        let mut lines = ids().flatten().filter(|(_, id)| hash(id) == *shared);
        if let Some((first, id)) = lines.next()
            && let Some((again, _)) = lines.find(|(_, other)| *other == id)
        {
            return Err(fault_in(again, format!("{column}: {id:?} is also in row {first}")));
        }
    }
    Ok(hashes.len())
}

pub fn fault_in(row: usize, fault: impl Display) -> Problem {
    Code::InvalidCsv.because(format!("row {row}: {fault}"))
}

fn hash(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}

fn column(header: &CsvRow, name: &str) -> Result<Option<usize>, Problem> {
    let mut found = header.cells().enumerate().filter(|(_, cell)| cell.eq_ignore_ascii_case(name));
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(fault_in(header.number, format!("has two columns named {name}"))),
        (first, None) => Ok(first.map(|(at, _)| at)),
    }
}
