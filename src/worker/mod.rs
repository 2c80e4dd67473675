//! The Workers runtime as a [`Host`](crate::host::Host). Only a Wasm build has this, and it holds no rule.
//!
//! `js/entry.js` is the Worker's script. It calls `fetch` for each request, and `objects` for each Durable Object.

mod fetch;
mod host;
mod http;
mod js;
mod objects;
mod sql_table;
