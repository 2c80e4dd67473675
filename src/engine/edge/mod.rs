//! The edge's decisions: what to answer alone, what to ask the Room, and whom to let through.

pub mod access;
pub mod api;
pub mod cookies;
pub mod gate;
pub mod identity;
pub mod input;
pub mod join;
pub mod metrics;
pub mod other_sites;
pub mod page;
pub mod poll;
pub mod preview;
pub mod request;
pub mod summary;
pub mod theme;
pub mod turnstile;
