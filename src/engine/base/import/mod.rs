//! Importing a file of any size in small units of work, so that all of it takes effect or none.
//!
//! A [`Draft`] reads the file piece by piece, sorts its lines by id, and stores them in batches. It changes nothing, so
//! it may be refused or lost. Once every line is known to be good it stores a [`Plan`], and from then on the import
//! only goes forward, a batch at a time, whatever restarts.
//!
//! | Key | Holds |
//! |---|---|
//! | `import` | The plan |
//! | `~import/run/{n}` | Sorted lines that have yet to be merged, as plain text |
//! | `~import/batch/{n}/{chunk}` | Lines that have yet to be applied, as plain text |

mod draft;
mod line;
mod plan;
mod sorter;

pub use self::draft::{Checked, Draft};
pub use self::line::{Line, Sheet};
pub use self::plan::{Admission, Effect, Importable, LineOf, Plan, is_planned, sweep};
