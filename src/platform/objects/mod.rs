//! The Durable Objects.

mod directory;
mod relay;
mod room;
mod store;
