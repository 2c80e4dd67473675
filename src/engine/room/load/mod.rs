//! How the Room responds to load: it raises a queue at a peak. Lowering the rate is the job of its
//! [pacer](crate::engine::pacer).

pub mod peak;
mod visits;
