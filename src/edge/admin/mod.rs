//! The routes for staff and for origins. Each handler is given a [`Caller`](access::Caller) whose token may use the route.

pub mod access;
pub mod codes;
pub mod guard_report;
mod metrics;
pub mod monitoring;
pub mod operations;
pub mod pools;
pub mod readiness;
mod sale_report;
pub mod settings;
pub mod single_sign_on;
pub mod team;
