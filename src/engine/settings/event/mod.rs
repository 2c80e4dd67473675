//! An event: its `listing` in the catalog, its `settings`, and a file for each section of those.

pub mod bypass;
pub mod joining;
pub mod listing;
pub mod order;
pub mod pacing;
pub mod page;
pub mod poll;
pub mod schedule;
pub mod settings;
pub mod site;
pub mod state;
pub mod webhook;
pub mod wording;
