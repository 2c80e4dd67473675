//! What happens in the simulated world. `sale` runs the agenda, and the others play their part of it.

mod abridging;
mod calls;
mod connections;
mod crowd;
mod edge;
mod room;
mod sale;

pub use self::sale::{play, play_through};
