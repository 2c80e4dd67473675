//! Reading requests and writing answers. Nothing here waits for an object.

mod answer;
pub mod body;
pub mod cookie_budget;
pub mod cookies;
pub mod form;
mod frameworks;
pub mod hosts;
pub mod locations;
pub mod markers;
pub mod other_sites;
mod request;
mod requester;

pub use self::{answer::*, frameworks::*, request::*, requester::*};
