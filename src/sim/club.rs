//! The board of a ranked sale. Each member's id is their rank, so the checkers can tell their place.

use crate::engine::base::{Number, Subject};

pub fn member(rank: Number) -> Option<Subject> {
    Subject::new(&rank.0.to_string())
}

pub fn rank_of(member: &Subject) -> Number {
    Number(member.as_str().parse().expect("a member's id"))
}
