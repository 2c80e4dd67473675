//! The Pool: one rate, one cap and one pacer, divided among the Rooms of several events.
//!
//! Rooms report what they have and want, and each report is answered with a grant. The Pool never calls anyone. It counts
//! what it has granted as used until it hears otherwise, so a lost message or a crash can waste capacity for a moment, and
//! cannot exceed it.
//!
//! `state` keeps the limits, `shares` decides whose turn it is, and `outlook` foresees each event's waits. The Room's side
//! is in `room/door/grant.rs`.

mod outlook;
mod shares;
mod state;

pub use self::state::Pool;
