//! Anteroom, a virtual waiting room for Cloudflare Workers.
//!
//! [`engine`] makes every decision and runs anywhere. `platform` connects it to the Workers runtime.

pub mod engine;
#[cfg(target_arch = "wasm32")]
mod platform;
