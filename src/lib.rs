//! Anteroom, a virtual waiting room for Cloudflare Workers.
//!
//! [`engine`] makes every decision and runs anywhere. `platform` connects it to the Workers runtime,
//! and `sim` to a simulated crowd.

pub mod engine;
#[cfg(target_arch = "wasm32")]
mod platform;
#[cfg(not(target_arch = "wasm32"))]
pub mod sim;
