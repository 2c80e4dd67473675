//! An event's list of access codes. It is kept apart from the Room, so that neither a large import nor a
//! flood of guesses holds the queue up. The Room counts the uses.
//!
//! | Key | Holds |
//! |---|---|
//! | `codes` | Whose list it is, and how long |
//! | `~code/{code}` | A code's uses in all, its spelling, and the import that last changed it |
//! | `import`, `~import/…` | An [import](crate::engine::base::import) that is under way |

mod guesses;
mod list;
mod random;
mod sheet;

pub use self::guesses::{Guesser, Guesses};
pub use self::list::{CodeList, MAX_GENERATED};
pub use self::sheet::HEADER;
