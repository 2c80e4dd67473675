//! How an object keeps its state: a table of rows, and a copy in memory that follows it.

pub mod durable;
#[cfg(not(target_arch = "wasm32"))]
pub mod memory_table;
pub mod table;
