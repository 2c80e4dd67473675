//! A broken promise.

use std::fmt;

use crate::engine::base::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    Cap,
    Rate,
    Order,
    Flow,
    NoNeedlessWait,
    Place,
    OneSession,
    FailClosed,
    CheapPolls,
    /// Not one of the promises, but a limit that is checked with them: a code buys no more places than it has uses.
    CodeUses,
}

/// The promise that is broken, and how.
pub type Checked = Result<(), (Promise, String)>;

pub fn require(holds: bool, promise: Promise, detail: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err((promise, detail())) }
}

#[derive(Debug)]
pub struct Violation {
    pub promise: Promise,
    pub seed: u64,
    pub after: Millis,
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { promise, seed, after, detail } = self;
        write!(f, "seed {seed} broke {promise:?} after {after} ms: {detail}")
    }
}
