//! Boards: scores, spreadsheets and viewers.

mod any_writes;
mod scores;
mod sheets;
mod storage;
mod viewers;
