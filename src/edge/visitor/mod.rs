//! A visitor's steps, from joining to leaving. Each file has its routes of the API, and the functions behind them,
//! which the gate uses too.

pub mod codes;
pub mod held;
pub mod identity;
pub mod join;
pub mod links;
pub mod poll;
pub mod reminders;
pub mod session;
pub mod summary;
pub mod turnstile;
