//! Keys, and the things made and checked with them.

mod bearer;
mod confirmation;
mod invite;
mod keys;
mod link;
mod sid;
mod ticket;
mod token;
mod visit;

pub use self::{
    bearer::*, confirmation::*, invite::*, keys::*, link::*, sid::*, ticket::*, token::*, visit::*,
};
