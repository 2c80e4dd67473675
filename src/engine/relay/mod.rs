//! The way from the edge to the objects: batches, cached copies, and held connections.

mod batcher;
mod cached;
mod catalog_link;
mod expectations;
mod held_connection;
mod link;
mod note;
mod question_link;
mod reporter;
mod room_link;
mod rounds;
mod sharing;

pub use self::{
    batcher::*, cached::*, catalog_link::*, expectations::RequestKind, held_connection::*, link::*,
    note::*, question_link::*, reporter::*, room_link::*, rounds::*, sharing::*,
};
