//! The way from the edge to a Room and to the Directory: batches, cached copies, and held connections.

mod batcher;
mod cached;
mod catalog_link;
mod expectations;
mod held_connection;
mod note;
mod reporter;
mod room_link;
mod rounds;
mod sharing;

pub use self::{
    batcher::*, cached::*, catalog_link::*, expectations::RequestKind, held_connection::*, note::*,
    reporter::*, room_link::*, rounds::*, sharing::*,
};
