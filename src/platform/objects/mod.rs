//! The Durable Objects.

mod directory;
mod notifier;
mod relay;
mod room;
mod socket;
mod store;
