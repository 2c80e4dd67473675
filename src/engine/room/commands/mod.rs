//! The Room's commands, with a file for each feature.
//!
//! `batch` hands each op to its feature, `passes` builds on `members`, which builds on `joins`, and `lookups`
//! only reads. All of them use `tickets`, which says what is true of a ticket. A refusal is a reply like any
//! other, since its command has run and may have changes to store.

mod batch;
mod devices;
mod joins;
mod lookups;
mod members;
mod operators;
mod orders;
mod passes;
mod pool;
mod sweeps;
mod tickets;

use super::clock::Moment;
use super::state::Room;
use super::turn::{Caller, RoomStep};
