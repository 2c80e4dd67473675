//! The way from the edge to a Room: batches, cached copies, and held connections.

pub mod batcher;
pub mod cached;
pub mod held_connection;
pub mod room_link;
pub mod rounds;
