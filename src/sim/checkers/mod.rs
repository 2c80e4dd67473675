//! The checkers of the promises. They never look inside the Room, or ask it anything.
//!
//! They work out the truth for themselves: from the settings, the operator's actions, what each
//! visitor really does, and the answers that visitors get. `all` tells each of the others its part.

mod all;
mod allowance;
mod flow;
mod order;
mod pool;
mod sessions;
mod tickets;
mod violation;

pub use self::all::Checkers;
pub use self::pool::PoolPromises;
pub use self::violation::{Promise, Violation};
