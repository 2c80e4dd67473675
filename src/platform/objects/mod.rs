//! The Durable Objects.

mod alarm;
mod board;
mod board_relay;
mod directory;
mod notifier;
mod rank_reader;
mod relay;
mod room;
mod socket;
mod sql_table;
mod store;
