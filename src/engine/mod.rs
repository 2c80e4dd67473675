//! Every decision that Anteroom makes, with no I/O: time and randomness are arguments.
//!
//! The modules are layers, listed from the bottom up. Each imports only from those before it, which
//! `tests/engine/layers.rs` checks.

pub mod base;

pub mod settings;

pub mod protocol;

pub mod codes;
pub mod credentials;
pub mod pacer;

pub mod readiness;
pub mod standing;

pub mod board;
pub mod directory;
pub mod notifier;
pub mod pool;
pub mod room;

pub mod relay;
