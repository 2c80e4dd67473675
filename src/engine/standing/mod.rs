//! What a visitor is told. An outcome becomes a `status`, then a `draft`, and then a standing's `body`.

pub mod body;
pub mod draft;
pub mod recipient;
pub mod status;
