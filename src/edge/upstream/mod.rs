//! The way from the edge to the objects.
//!
//! `messages` lists all that can be asked of each object, and `calls` sends it. Most requests call nothing, because the
//! edge keeps copies of the [`catalog`] and of each [`room`]'s snapshot, which `sharing` keeps fresh. A relay is a client
//! of the same objects, so it shares `clients` and `reports` with the edge.

mod calls;
pub mod catalog;
pub mod clients;
mod messages;
pub mod placement;
pub mod reports;
pub mod room;
mod sharing;

pub use self::{calls::*, messages::*};
