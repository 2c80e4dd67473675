//! Reading what people send: JSON, spreadsheets and URLs.

pub mod accidents;
pub mod json;
pub mod sheet;
pub mod spreadsheet;
pub mod urls;
