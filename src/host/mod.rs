//! All that the edge and the objects need from the outside world.
//!
//! There are two hosts. `src/worker` is the Workers runtime, and `tests/host` lives in memory, on a virtual clock. A
//! host carries requests out and decides nothing, so every rule that it serves can be tested natively.

mod http;
pub mod log;
mod object;
mod runtime;
mod timers;

pub use self::{http::*, object::*, runtime::*, timers::*};
