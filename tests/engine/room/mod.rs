//! The Room's rules, each shown with a handful of visitors.

mod admit;
mod any_commands;
mod estimates;
mod leavers;
mod limits;
mod order;
mod pushed;
mod reads;
mod schedule;
mod sessions;
mod storage;
mod swept_estimates;
mod turns;

pub mod entry {
    pub mod codes;
    pub mod links;
    mod members;
    mod ranked;
    mod signing_in;
    pub mod sweeps;
}

mod devices {
    mod copies;
    mod one_browser;
}

mod load {
    mod pacing;
    mod peak;
}
