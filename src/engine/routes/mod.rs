//! Which requests an event guards.

mod pattern;
mod readings;

pub use pattern::Pattern;
pub use readings::{Target, host_name, scheme_and_host};
