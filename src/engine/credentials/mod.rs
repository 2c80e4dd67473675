//! Keys, and the things made and checked with them.

mod bearer;
mod invite;
mod keys;
mod link;
mod ticket;
mod token;
mod visit;

pub use self::{bearer::*, invite::*, keys::*, link::*, ticket::*, token::*, visit::*};
