//! The Durable Objects.

mod board;
mod board_relay;
mod directory;
mod notifier;
mod relay;
mod room;
mod socket;
mod store;
