//! What a visitor is told.

pub mod body;
pub mod status;
