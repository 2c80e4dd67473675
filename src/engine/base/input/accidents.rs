//! What a spreadsheet makes of a cell that it has misunderstood. Such a cell is refused, and never stored.

use std::borrow::Cow;

use super::spreadsheet::from_text_cell;

/// The error values, in the languages of the waiting page.
const ERRORS: &str = "#N/A #NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! \
    #UNKNOWN! #GETTING_DATA #ERROR #ERROR! #NV #WERT! #BEZUG! #ZAHL! #ÜBERLAUF! #NUL! #VALEUR! #NOM? #NOMBRE! #N/D \
    #¡NULO! #¡DIV/0! #¡VALOR! #¡REF! #¿NOMBRE? #¡NUM!";

/// What databases and data frames write for a missing value.
const NOTHINGS: [&str; 6] = ["NULL", "NaN", "nan", "N/A", "n/a", "\\N"];

const MONTHS: &str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";

/// Refuses the accidents that matter in one kind of cell.
pub type Check = fn(&str) -> Result<(), &'static str>;

/// Returns the text that a cell stands for, unless `check` refuses it.
///
/// `="00123"` is how other programs keep a spreadsheet from changing a text, so that is taken as it is. So is a text
/// that [`marked_as_meant`] has put an apostrophe before.
pub fn meant_text(cell: &str, check: Check) -> Result<Cow<'_, str>, &'static str> {
    if let Some(quoted) = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'))
        && !quoted.contains('"')
    {
        return Ok(quoted.into());
    }
    let text = from_text_cell(cell);
    match text.strip_prefix('\'').filter(|rest| needs_mark(rest, check)) {
        Some(meant) => Ok(meant.to_owned().into()),
        None => check(&text).map(|()| text),
    }
}

/// Prepares a stored text for an export, so that it can be imported again even if it looks like an accident.
pub fn marked_as_meant(text: String, check: Check) -> String {
    if needs_mark(&text, check) { format!("'{text}") } else { text }
}

fn needs_mark(text: &str, check: Check) -> bool {
    check(text.trim_start_matches('\'')).is_err()
}

/// Refuses an error value, which no kind of cell may be.
pub fn check_text(cell: &str) -> Result<(), &'static str> {
    let is_listed = cell.starts_with('#') && ERRORS.split(' ').any(|error| error == cell);
    let is_too_narrow = cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
    if is_listed || is_too_narrow || cell.strip_prefix("Err:").is_some_and(is_digits) {
        Err("is a spreadsheet's error; put the cell right, or delete the row")
    } else {
        Ok(())
    }
}

/// Also refuses an id that a spreadsheet has taken for a number and saved rounded.
pub fn check_id(cell: &str) -> Result<(), &'static str> {
    let is_rounded = |(mantissa, exponent): (&str, &str)| {
        let is_number = mantissa.replace(',', ".").parse::<f64>().is_ok();
        // `1e5` may well be an id. A spreadsheet writes a sign, or else a fraction.
        let signed = exponent.strip_prefix('+');
        is_number
            && is_digits(signed.unwrap_or(exponent))
            && (signed.is_some() || mantissa.contains(['.', ',']))
    };
    if cell.split_once(['E', 'e']).is_some_and(is_rounded) {
        Err("is a number that has lost digits; format the column as text")
    } else {
        check_text(cell)
    }
}

/// Also refuses what could be someone's id but is no code that anyone was sent.
pub fn check_code(cell: &str) -> Result<(), &'static str> {
    let is_month = |part: &str| MONTHS.split(' ').any(|month| month == part);
    let is_day_and_month = cell.split_once('-').is_some_and(|(one, other)| {
        (is_digits(one) && is_month(other)) || (is_month(one) && is_digits(other))
    });
    let has_date = |text: &str| {
        let parts = Vec::from_iter(text.split('/'));
        parts.len() == 3 && parts.iter().all(|part| is_digits(part) && part.len() <= 4)
    };
    if is_day_and_month
        || cell.split(' ').next().is_some_and(has_date)
        || cell.ends_with(" 00:00:00")
    {
        Err("has been turned into a date; format the column as text")
    } else if cell.strip_suffix(".0").is_some_and(is_digits) {
        Err("has been turned into a fraction; format the column as text")
    } else if NOTHINGS.contains(&cell) {
        Err("stands for a missing value; put the cell right, or delete the row")
    } else {
        check_id(cell)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
