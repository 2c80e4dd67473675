//! What happens in the simulated world. `sale` runs the agenda, and the others play their part of it.

mod abridging;
mod calls;
mod checks;
mod connections;
mod copies;
mod crowd;
mod directory;
mod edge;
mod origin;
mod room;
mod sale;
mod senders;

pub use self::sale::{play, play_through};
