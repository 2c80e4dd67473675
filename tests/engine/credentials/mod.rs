//! Keys, and the things made and checked with them.

mod admin;
mod keys;
mod tickets;
mod tokens;
