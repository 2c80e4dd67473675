//! The catalog: every event, pool, board and named token, and which event guards a request.
//!
//! The Directory keeps it, and every edge isolate holds a copy. Stock can change with every order, so
//! checking, storing and passing on a change all cost the same however many events there are.

mod bulk;
mod changes;
mod item;
mod one_copy;
mod overlap;
mod planning;
mod remit;
mod route_index;
mod rows;
mod state;

pub use self::changes::CatalogChanges;
pub use self::item::CatalogItem;
pub use self::one_copy::one_copy;
pub use self::overlap::{MAX_CHECKED, PlannedRoutes, check_planned};
pub use self::planning::{MAX_EVENTS, MAX_EVENTS_IN_POOL};
pub use self::remit::Remit;
pub use self::route_index::Cover;
pub use self::rows::{TEAM_KEY, VERSION_KEY};
pub use self::state::Catalog;
