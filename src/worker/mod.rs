//! The Workers runtime as a [`Host`](crate::host::Host). Only a Wasm build has this, and it holds no rule.
//!
//! `js/entry.js` is the Worker's script. It calls the two modules of `src/wasm`, which are built on this one.

pub mod host;
pub mod http;
pub mod js;
mod objects;
pub mod sql_table;
