//! The Room: the one authority on an event's order, slots and sessions.
//!
//! Start with `state`, which lists the Room's parts, and `turn`, which runs every command. `commands` has
//! a file for each feature. Each other folder holds parts, which own their state, say what they store (see
//! `changes`), and know nothing of the Room.

mod call_line;
mod changes;
mod clock;
mod commands;
mod devices;
mod door;
mod entry;
mod figures;
pub mod limits;
mod line;
mod load;
mod packed_map;
mod snapshot;
mod state;
mod storage;
mod turn;
mod webhook;

pub use self::changes::RoomChanges;
pub use self::entry::members::FrozenRanks;
pub use self::state::Room;
pub use self::turn::RoomStep;
