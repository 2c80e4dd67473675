//! The engine's rules, one claim to a test, with no runtime and no real clock.

mod admit_orders;
mod board;
mod catalog;
mod cookies;
mod credentials;
mod draw;
mod gate;
mod golden;
mod held_connection;
mod patterns;
mod room;
mod settings;
mod support;
