//! The Room's rules, each shown with a handful of visitors.

mod admit;
mod any_commands;
mod limits;
mod order;
mod sessions;
mod storage;
mod turns;
