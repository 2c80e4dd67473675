//! Every decision Anteroom makes, with no I/O: time and randomness are arguments.

pub mod batcher;
pub mod cached;
pub mod credentials;
pub mod directory;
pub mod draw;
pub mod edge;
pub mod history;
pub mod ids;
pub mod input;
pub mod message;
pub mod metrics;
pub mod notifier;
pub mod outage;
pub mod places;
pub mod polling;
pub mod problem;
pub mod relay;
pub mod room;
pub mod routes;
pub mod settings;
pub mod snapshot;
pub mod table;
pub mod telemetry;
pub mod time;
pub mod watch;
