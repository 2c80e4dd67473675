//! What a Room is asked, by visitors in a `batch` and by operators in `operations`, and what it answers.

pub mod account;
pub mod batch;
pub mod collection;
pub mod moved;
pub mod operations;
pub mod orders;
pub mod outline;
pub mod sender;
pub mod snapshot;
pub mod sweeps;
pub mod timetable;
pub mod turnover;
pub mod vacancies;
pub mod visitor_story;
pub mod walk_ins;
