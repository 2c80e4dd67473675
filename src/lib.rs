//! Anteroom, a virtual waiting room for Cloudflare Workers.
//!
//! | Module | Job |
//! |---|---|
//! | [`engine`] | The state machines, such as the Room, which do no I/O |
//! | [`host`] | What the next two need from the outside world |
//! | [`edge`] | Answers every request. Start reading at [`edge::serve`] |
//! | [`objects`] | The Durable Objects, each of which runs a state machine and stores it |
//! | `worker` | The host that is the Workers runtime. Only the Worker's Wasm has it |
//! | `sim` | Plays crowds of up to a million against the engine. The Worker's Wasm leaves it out |
//! | `rehearsal` | Plays one sale in the simulator for `anteroom rehearse`, and reports on it. It is left out too |

#![allow(async_fn_in_trait, reason = "an isolate has one thread, so no future has to be Send")]

pub mod edge;
pub mod engine;
pub mod host;
pub mod objects;
#[cfg(feature = "rehearse")]
pub mod rehearsal;
#[cfg(any(not(target_arch = "wasm32"), feature = "rehearse"))]
pub mod sim;
#[cfg(all(target_arch = "wasm32", feature = "worker"))]
pub mod worker;
