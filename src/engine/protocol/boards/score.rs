//! A score, and the ways in which spreadsheets write one.

use serde::{Deserialize, Serialize};

/// The largest whole number that every JSON reader keeps exact.
const LIMIT: i64 = (1 << 53) - 1;

const GROUP_MARKS: [char; 8] = [',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];

const OUT_OF_RANGE: &str = "is outside ±9,007,199,254,740,991";
const NOT_WHOLE: &str =
    "is not a whole number; write it in digits, and scale fractions up (12.5 as 125)";
const ROUNDED: &str = "may have lost digits; format the column as plain whole numbers";
const AMBIGUOUS: &str =
    "could be a fraction or thousands; format the column as plain whole numbers";

/// A score. It is a whole number, so that sums and ties are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("range" = -LIMIT..=LIMIT)))]
pub struct Score(i64);

impl Score {
    pub fn new(points: i64) -> Result<Self, &'static str> {
        (-LIMIT..=LIMIT).contains(&points).then_some(Self(points)).ok_or(OUT_OF_RANGE)
    }

    pub fn plus(self, more: Self) -> Result<Self, &'static str> {
        Self::new(self.0 + more.0)
    }

    pub fn points(self) -> i64 {
        self.0
    }

    /// Reads a cell. In a file that commas separate, `1,200` is thousands and not a fraction.
    pub fn parse(cell: &str, commas_group: bool) -> Result<Self, &'static str> {
        if let Ok(points) = cell.parse() {
            return Self::new(points);
        }
        let negative =
            (cell.strip_prefix(['-', '−'])).or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
        let text = negative.unwrap_or(cell.strip_prefix('+').unwrap_or(cell));
        if let Some((mantissa, exponent)) = text.split_once(['E', 'e']) {
            let digits = in_full(mantissa, exponent).ok_or(NOT_WHOLE)??;
            return Self::parse(
                &[if negative.is_some() { "-" } else { "" }, &digits].concat(),
                false,
            );
        }
        let whole = match text.rfind(['.', ',']).map(|at| text.split_at(at)) {
            Some((whole, rest)) => whole_part(text, whole, rest, commas_group)?,
            None => text,
        };
        if !is_digits(whole) && !GROUP_MARKS.iter().any(|&mark| is_grouped(whole, mark)) {
            return Err(NOT_WHOLE);
        }
        let points: i64 = whole.replace(GROUP_MARKS, "").parse().map_err(|_| OUT_OF_RANGE)?;
        Self::new(if negative.is_some() { -points } else { points })
    }
}

/// Returns `text` without its decimals, which must be zeros. `rest` starts at the last point or comma, which may
/// instead be a thousands separator.
fn whole_part<'a>(
    text: &'a str,
    before: &'a str,
    rest: &str,
    commas_group: bool,
) -> Result<&'a str, &'static str> {
    let mark = if rest.starts_with(',') { ',' } else { '.' };
    let is_sure = before.contains(mark) || (mark == ',' && commas_group);
    match is_grouped(text, mark) {
        true if is_sure => Ok(text),
        true => Err(AMBIGUOUS),
        false if !before.contains(mark) && rest[1..].bytes().all(|digit| digit == b'0') => {
            Ok(before)
        }
        false => Err(NOT_WHOLE),
    }
}

/// Writes out a number that a spreadsheet saved like 1.2E+11. It is an error if that form has lost digits.
fn in_full(mantissa: &str, exponent: &str) -> Option<Result<String, &'static str>> {
    let (first, decimals) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let exponent: usize =
        exponent.parse().ok().filter(|_| is_digits(&[first, decimals].concat()))?;
    let whole = |(whole, fraction)| format!("{first}{whole}.{fraction}0000");
    Some(decimals.split_at_checked(exponent).map(whole).ok_or(ROUNDED))
}

/// Whether digits are grouped in threes, or in twos before the last three as in India.
fn is_grouped(text: &str, mark: char) -> bool {
    let groups: Vec<_> = text.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    groups.iter().all(|group| is_digits(group))
        && (first.len() <= 3 && !first.starts_with('0'))
        && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        && last.len() == 3
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
