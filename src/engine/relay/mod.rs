//! The way from the edge to a Room, a list of codes and the Directory: batches, cached copies, and held connections.

mod batcher;
mod cached;
mod catalog_link;
mod code_link;
mod expectations;
mod held_connection;
mod link;
mod note;
mod reporter;
mod room_link;
mod rounds;
mod sharing;

pub use self::{
    batcher::*, cached::*, catalog_link::*, code_link::*, expectations::RequestKind,
    held_connection::*, link::*, note::*, reporter::*, room_link::*, rounds::*, sharing::*,
};
