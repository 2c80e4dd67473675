//! Which requests an event guards.

mod aliases;
mod clues;
mod path_pattern;
mod pattern;
mod query;
mod readings;
mod spelling;

pub use aliases::page_of_data;
pub use clues::PatternIndex;
pub use pattern::Pattern;
pub use query::Posted;
pub use readings::{Coverage, Target};
