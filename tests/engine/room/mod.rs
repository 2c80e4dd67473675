//! The Room's rules, each shown with a handful of visitors.

mod admit;
mod any_commands;
pub mod codes;
mod copies;
mod estimates;
mod leavers;
mod limits;
pub mod links;
mod members;
mod one_browser;
mod order;
mod pacing;
mod peak;
mod pushed;
mod ranked;
mod reads;
mod schedule;
mod sessions;
mod signing_in;
mod storage;
pub mod sweeps;
mod turns;
