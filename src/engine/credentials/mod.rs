//! Keys, and the things made and checked with them.

mod assertion;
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
    assertion::*, bearer::*, confirmation::*, invite::*, keys::*, link::*, sid::*, ticket::*,
    token::*, visit::*,
};
