//! A Board: members in the order of their scores, for viewers to follow and events to queue by.
//!
//! Only the order is kept in memory. Everything else is read when it is needed.
//!
//! | Key | Holds |
//! |---|---|
//! | `listing` | The settings |
//! | `head` | Counters |
//! | `bookings` | The events that are owed a frozen copy |
//! | `~member/{id}` | A member's score, when they reached it, and their name |
//! | `~order/{reached}{score}` | Their id. The keys alone restore the order |
//! | `~receipt/{hash}`, `~expiry/{time}/{hash}` | The answer to a write with an idempotency key |
//! | `~copy/{event}/{page}` | A frozen copy |
//! | `import`, `~import/…` | An [import](crate::engine::base::import) that is under way |

pub mod audience;
mod copies;
mod feed;
mod member_rows;
mod messages;
mod rank_index;
mod receipts;
mod scoring;
pub mod sheet;
mod state;
mod transfer;

pub use self::state::{Board, MAX_MEMBERS};
pub use self::transfer::Export;
