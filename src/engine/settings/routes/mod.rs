//! Which requests an event guards.

mod pattern;
mod readings;
mod spelling;

pub use pattern::Pattern;
pub use readings::Target;
