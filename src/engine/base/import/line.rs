//! A row of a file once it has been understood, and the text in which it waits to be applied.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::engine::base::input::json::to_json;
use crate::engine::base::input::sheet::{Layout, Piece};
use crate::engine::base::problem::Problem;

/// Text is stored in rows of this size. SQLite reads all of any row whose key it compares, so a few large rows would slow
/// every search of the table. The merge holds a chunk of every run, which is 8 MB for the largest file.
const CHUNK_BYTES: usize = 8 << 10;

/// A kind of file, such as a list of codes.
pub trait Sheet: Sized {
    /// What a row says about its id.
    type Values: Serialize + DeserializeOwned;

    /// The column in which no two rows may be the same.
    const ID: &str;

    /// Finds the header in a file's first piece.
    fn open(first: Piece) -> Result<Self, Problem>;

    fn layout(&self) -> Layout;

    /// Shows a line as it has been understood, for a dry run.
    fn show(line: &Line<Self::Values>) -> Value;

    /// Hands `take` each line that ends in this piece. It has to be given every piece, the first included.
    fn read(
        &mut self,
        piece: Piece,
        take: impl FnMut(Line<Self::Values>) -> Result<(), Problem>,
    ) -> Result<(), Problem>;
}

pub struct Line<V> {
    /// It has no control characters.
    pub id: String,
    pub row: usize,
    pub values: V,
}

impl<V: Serialize + DeserializeOwned> Line<V> {
    /// Writes one line of text. These sort by id and then by row, since a tab comes before any character of an id.
    pub(super) fn to_text(&self) -> String {
        format!("{}\t{:010}\t{}\n", self.id, self.row, to_json(&self.values))
    }

    pub(super) fn from_text(text: &str) -> Option<Self> {
        let (id, row, values) = split(text)?;
        Some(Self { id: id.into(), row, values: serde_json::from_str(values).ok()? })
    }
}

/// Splits a line's text into its id, its row and its values.
pub(super) fn split(text: &str) -> Option<(&str, usize, &str)> {
    let (id, rest) = text.split_once('\t')?;
    let (row, values) = rest.split_once('\t')?;
    Some((id, row.parse().ok()?, values))
}

/// Packs lines of text, each with its line feed, into the values of rows.
pub(super) fn chunks<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut chunks: Vec<String> = Vec::new();
    for line in lines {
        match chunks.last_mut() {
            Some(chunk) if chunk.len() + line.len() <= CHUNK_BYTES => *chunk += line,
            _ => chunks.push(String::with_capacity(CHUNK_BYTES) + line),
        }
    }
    chunks
}
