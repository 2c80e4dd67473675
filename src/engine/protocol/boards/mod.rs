//! What a Board is asked, and what it answers.

pub mod copies;
pub mod entry;
pub mod feed;
pub mod score;
