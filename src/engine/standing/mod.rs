//! What a visitor is told. An outcome becomes a `status`, then a `draft`, and then a standing's `body`.

mod body;
mod draft;
mod recipient;
mod status;

pub use self::{body::*, draft::*, recipient::*, status::*};
