//! The engine's rules, one claim to a test, with no runtime and no real clock.

mod audit;
mod board;
mod catalog;
mod catalog_copies;
mod credentials;
mod directory;
mod draw;
mod golden;
mod held_connection;
mod layers;
mod migrations;
mod notifier;
mod patterns;
mod remits;
mod room;
mod rounds;
mod settings;
mod sharing;
mod support;
