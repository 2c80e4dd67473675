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
mod pool;
mod room;
mod sale;
mod senders;
mod tour;

pub use self::sale::{play, play_through};
pub use self::tour::play_tour;
