//! What an operator sets: events, pools, boards, and the catalog that lists them.

mod board;
mod board_listing;
mod catalog;
mod change;
pub mod document;
mod event;
mod limits;
mod mistakes;
mod pool;
mod precondition;
pub mod routes;
mod team;

pub use self::event::{
    bypass::*, joining::*, listing::*, order::*, pacing::*, page::*, poll::*, settings::*, site::*,
    state::*, webhook::*, wording::*,
};
pub use self::{
    board::*, board_listing::*, catalog::*, change::*, limits::*, pool::*, precondition::*, team::*,
};
