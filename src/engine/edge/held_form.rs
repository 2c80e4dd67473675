//! A form that was sent while its shopper had to wait. The waiting page carries it, and they send it
//! again with one press.

use serde::Serialize;

use super::form_body::{Encoding, FormField, MAX_KEPT_BYTES};
use super::input::MAX_BODY_BYTES;

/// With its files, which are read and not kept.
const MAX_FORM_BYTES: u64 = 8 << 20;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct HeldForm {
    enctype: &'static str,
    fields: Vec<FormField>,
}

impl HeldForm {
    /// Whether a body of this length is worth reading.
    pub fn may_fit(encoding: &Encoding, length: u64) -> bool {
        let has_files = matches!(encoding, Encoding::Multipart { .. });
        length <= if has_files { MAX_FORM_BYTES } else { MAX_KEPT_BYTES as u64 }
    }

    /// `None` if a page could not send it again as it was.
    pub fn new(encoding: &Encoding, fields: Vec<FormField>) -> Option<Self> {
        let enctype = match encoding {
            Encoding::UrlEncoded => "application/x-www-form-urlencoded",
            Encoding::Multipart { .. } => "multipart/form-data",
            Encoding::Json | Encoding::Unreadable => return None,
        };
        let texts = || fields.iter().flat_map(|field| [&field.name, &field.value]);
        // A form that is not in UTF-8 has lost characters by now.
        let is_intact = texts().all(|text| !text.contains([char::REPLACEMENT_CHARACTER, '\0']));
        let fits = texts().map(String::len).sum::<usize>() <= MAX_BODY_BYTES;
        (is_intact && fits).then_some(Self { enctype, fields })
    }
}
