//! The engine's rules, one claim to a test, with no runtime and no real clock.

mod admit_orders;
mod board;
mod catalog;
mod cookies;
mod credentials;
mod directory;
mod draw;
mod gate;
mod golden;
mod held_connection;
mod joining;
mod layers;
mod notifier;
mod patterns;
mod room;
mod rounds;
mod settings;
mod strangers;
mod support;
