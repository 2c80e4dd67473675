//! Keys, and the things made and checked with them.

mod admin;
mod invites;
mod keys;
mod tickets;
mod tokens;
