//! The Room's commands, with a file for each feature.
//!
//! Calls between the files go one way. `batch` hands each op to its feature, `passes` builds on `members`,
//! which builds on `joins` and `lookups`, and all of them use `tickets`. A refusal is a reply like any
//! other, since its command has run and may have changes to store.

mod batch;
mod devices;
mod joins;
mod lookups;
mod members;
mod operators;
mod orders;
mod passes;
mod sweeps;
mod tickets;

use super::clock::Moment;
use super::state::Room;
use super::turn::{Caller, RoomStep};
