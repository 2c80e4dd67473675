//! What an operator is told of a sale as a whole: why nobody is getting in, and what looks wrong before it starts.

mod findings;
mod flow;
mod sale;

pub use self::flow::Readiness;
pub use self::sale::Sale;
