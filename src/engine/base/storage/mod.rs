//! How an object keeps its state: a table of rows, and a copy in memory that follows it.

pub mod durable;
#[cfg(any(not(target_arch = "wasm32"), feature = "rehearse"))]
pub mod memory_table;
pub mod table;
