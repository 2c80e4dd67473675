//! What every other layer is built from: ids, time, sets of places, storage, and reading input.

mod audit;
pub mod budget;
mod digits;
mod draw;
mod failure;
mod ids;
pub mod import;
mod input;
mod meter;
mod networks;
mod places;
mod problem;
mod reference;
mod secret;
mod storage;
mod time;

pub use self::input::sheet::*;
pub use self::input::{accidents, json, spreadsheet, urls};
pub use self::storage::durable::*;
#[cfg(any(not(target_arch = "wasm32"), feature = "rehearse"))]
pub use self::storage::memory_table::*;
pub use self::storage::table::*;
pub use self::{
    audit::*, digits::*, draw::*, failure::*, ids::*, meter::*, networks::*, places::*, problem::*,
    reference::*, secret::*, time::*,
};
