//! Brings the different spellings of one path to a form in which they can be compared.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Decodes only the escapes of spaces and non-ASCII characters. Those can only be sent escaped, so every server takes
/// both spellings for the same path.
pub(super) fn canonical(path: &str) -> Cow<'_, str> {
    if !path.contains('%') {
        return Cow::Borrowed(path);
    }
    let mut pieces = path.split('%');
    let mut shielded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let always_escaped = piece.starts_with("20")
            || piece.starts_with(|digit: char| digit.to_digit(16).is_some_and(|high| high >= 8));
        shielded += if always_escaped { "%" } else { "%25" };
        shielded += piece;
    }
    Cow::Owned(decode(&shielded))
}

/// Converts to lower case, with `ς` as `σ`. Which sigma is used depends on what follows, so a prefix would not match.
pub(super) fn fold(path: &str) -> String {
    let lower = path.to_lowercase();
    if lower.is_ascii() { lower } else { lower.replace('ς', "σ") }
}

pub(super) fn decode(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}
