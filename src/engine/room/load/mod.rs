//! How the Room responds to load: it raises a queue at a peak, and lowers the rate while the origin suffers.

pub mod pacer;
pub mod peak;
mod visits;
