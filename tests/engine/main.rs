//! The engine's rules, one claim to a test, with no runtime and no real clock.

mod admit_orders;
mod board;
mod cookies;
mod credentials;
mod directory;
mod draw;
mod gate;
mod golden;
mod patterns;
mod room;
mod settings;
mod support;
mod watch;
