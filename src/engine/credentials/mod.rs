//! Keys, and the things made and checked with them.

mod bearer;
mod confirmation;
mod invite;
mod keys;
mod link;
mod ticket;
mod token;
mod visit;

pub use self::{
    bearer::*, confirmation::*, invite::*, keys::*, link::*, ticket::*, token::*, visit::*,
};
