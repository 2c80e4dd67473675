//! Keys, and the things made and checked with them.

mod admin;
mod invite;
mod keys;
mod ticket;
mod token;

pub use admin::AdminToken;
pub use invite::Subject;
pub use keys::{Key, Keys};
pub use ticket::Ticket;
pub use token::{Claims, Unverified};
