//! Keys, and the things made and checked with them.

mod admin;
mod keys;
mod ticket;
mod token;

pub use admin::AdminToken;
pub use keys::{Key, Keys};
pub use ticket::Ticket;
pub use token::{Claims, Unverified};
