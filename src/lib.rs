//! Anteroom, a virtual waiting room for Cloudflare Workers.
//!
//! | Module | Job |
//! |---|---|
//! | [`engine`] | The state machines, such as the Room, which do no I/O |
//! | [`host`] | What the next two need from the outside world |
//! | [`edge`] | Answers every request. Start reading at [`edge::serve`] |
//! | [`objects`] | The Durable Objects, each of which runs a state machine and stores it |
//! | `worker` | The host that is the Workers runtime. Only a Wasm build has it |
//! | `sim` | Plays crowds of up to a million against the engine. Only a native build has it |

#![allow(async_fn_in_trait, reason = "an isolate has one thread, so no future has to be Send")]

pub mod edge;
pub mod engine;
pub mod host;
pub mod objects;
#[cfg(not(target_arch = "wasm32"))]
pub mod sim;
#[cfg(target_arch = "wasm32")]
pub mod worker;
