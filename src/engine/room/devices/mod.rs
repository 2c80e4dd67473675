//! Which device has each place: the moves that visitors ask for, and the tokens that tell copies apart.

pub mod moves;
pub mod token_chain;
