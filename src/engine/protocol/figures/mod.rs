//! The counts and timings that travel to a Room, and the reports that it makes of them.

pub mod conditions;
pub mod history;
pub mod latency;
pub mod origin_news;
pub mod reports;
pub mod sale_totals;
pub mod telemetry;
