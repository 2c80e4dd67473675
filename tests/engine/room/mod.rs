//! The Room's rules, each shown with a handful of visitors.

mod admit;
mod any_commands;
mod estimates;
mod leavers;
mod limits;
mod members;
mod order;
mod pushed;
mod ranked;
mod reads;
mod schedule;
mod sessions;
mod storage;
mod turns;
