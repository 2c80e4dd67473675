//! CSV, as spreadsheets save and open it.

use std::borrow::Cow;
use std::ops::Range;

use csv::{ReaderBuilder, StringRecord, Terminator, WriterBuilder};

/// Spreadsheets run a cell that starts with one of these. Some take the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// A spreadsheet set to a separator other than the comma starts a new cell at these, even inside quotes.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];

const LINE_BREAKS: [char; 2] = ['\r', '\n'];

pub struct CsvRow {
    /// As a spreadsheet shows it: from 1, with empty lines counted.
    pub number: usize,
    /// Where it is in the text, without the line breaks around it.
    pub span: Range<usize>,
    /// A cell has swallowed the rows after it, or been cut at a separator inside its quotes.
    pub has_open_quote: bool,
    has_quotes: bool,
    record: StringRecord,
}

impl CsvRow {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(tidy)
    }

    /// A cell's text, which is empty if the row is too short.
    pub fn cell(&self, at: usize) -> &str {
        self.record.get(at).map_or("", tidy)
    }

    /// How many cells it has, up to the last that is not empty.
    pub fn width(&self) -> usize {
        (0..self.record.len()).rfind(|&at| !self.cell(at).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_wider_than(&self, other: &Self) -> bool {
        (other.record.len()..self.record.len()).any(|at| !self.cell(at).is_empty())
    }

    /// Returns every line but the first of each cell that has several lines.
    pub fn inner_lines(&self) -> impl Iterator<Item = &str> {
        let cells = self.has_quotes.then(|| self.cells()).into_iter().flatten();
        cells.flat_map(|cell| cell.split(LINE_BREAKS).skip(1))
    }

    pub fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty)
    }
}

pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = CsvRow> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let (mut reader, mut number, mut end) = (builder.from_reader(text.as_bytes()), 1, 0);
    std::iter::from_fn(move || {
        let mut record = StringRecord::with_capacity(128, 4);
        // Text that is valid and in memory cannot fail to be read.
        reader.read_record(&mut record).ok().filter(|&has_more| has_more)?;
        let span = text.get(end..reader.position().byte() as usize)?.trim_end_matches(LINE_BREAKS);
        let (gap, written) = span.split_at(span.len() - span.trim_start_matches(LINE_BREAKS).len());
        number += gap.len() - gap.matches("\r\n").count();
        end += span.len();
        let has_quotes = written.contains('"');
        let has_open_quote = has_quotes && has_open_quote(written, &record);
        Some(CsvRow { number, span: end - written.len()..end, has_open_quote, has_quotes, record })
    })
}

fn has_open_quote(written: &str, record: &StringRecord) -> bool {
    let quotes = |text: &str| text.matches('"').count();
    (written.contains(LINE_BREAKS) && quotes(written) % 2 == 1)
        || record.iter().any(|cell| cell.starts_with(" \"") && quotes(cell) == 1)
}

/// Trims a cell and takes off its quotes. People type a space after the separator, which hides the
/// quotes from the parser.
fn tidy(cell: &str) -> &str {
    let text =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(text)
}

/// What is written to a cell. Only a number may start with a minus sign.
pub enum CsvCell {
    Text(String),
    Number(i64),
}

impl From<String> for CsvCell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// Writes rows as RFC 4180 has it. Every export goes through here, and none can hold a formula.
pub fn to_csv<const N: usize>(rows: impl Iterator<Item = [impl Into<CsvCell>; N]>) -> String {
    let mut csv = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail, and every row is as long as the first.
        let _ = csv.write_record(row.map(|cell| match cell.into() {
            CsvCell::Text(text) => to_text_cell(text),
            CsvCell::Number(number) => number.to_string(),
        }));
    }
    csv.into_inner().ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

/// Puts an apostrophe before any part that would be run as a formula. [`from_text_cell`] undoes it exactly.
fn to_text_cell(text: String) -> String {
    let parts = || text.split_inclusive(OTHER_SEPARATORS);
    if !parts().any(needs_apostrophe) {
        return text;
    }
    parts().flat_map(|part| [if needs_apostrophe(part) { "'" } else { "" }, part]).collect()
}

pub fn from_text_cell(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\'') {
        return cell.into();
    }
    let parts = cell.split_inclusive(OTHER_SEPARATORS);
    parts
        .map(|part| part.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(part))
        .collect()
}

/// Whether `part` would be run as a formula, given that a spreadsheet may drop leading quotes and spaces.
fn needs_apostrophe(part: &str) -> bool {
    part.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\'' | '"'))
        .starts_with(FORMULA_STARTS)
}
