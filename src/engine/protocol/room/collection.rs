//! Lets a visitor who finds a slot free take it in the same call as their place, so that they wait for the Room once.
//!
//! The Room answers the batch, and then a second one with the poll that each such visitor would have made next.

use super::batch::{Batch, Op, Outcome, Reply};
use crate::engine::base::Number;

pub struct Collection {
    pub polls: Batch,
    /// For each poll, the position of its join in the first batch, and the number that this was given.
    joins: Vec<(usize, Number)>,
}

impl Collection {
    /// Returns what is left to do after a batch has had this reply, if anything is.
    pub fn after(batch: &Batch, reply: &Reply) -> Option<Self> {
        let answered = batch.ops.iter().zip(&reply.outcomes).enumerate();
        let at_front = answered.filter_map(|(position, answered)| {
            let (Op::Join(joiner), &Outcome::JoinedAtFront(number)) = answered else { return None };
            Some((
                Op::Poll(reply.snapshot.generation, number, joiner.collects?),
                (position, number),
            ))
        });
        let (polls, joins): (Vec<_>, _) = at_front.unzip();
        (!polls.is_empty())
            .then(|| Self { polls: Batch { is_collection: true, ..Batch::of(polls) }, joins })
    }

    /// Puts the two replies together. A visitor whose poll has started no session polls again by themselves.
    pub fn merge(self, first: Reply, polled: Reply) -> Reply {
        let mut outcomes = first.outcomes;
        for ((position, number), outcome) in self.joins.into_iter().zip(polled.outcomes) {
            if let (Some(joined), Outcome::Admitted(admission)) =
                (outcomes.get_mut(position), outcome)
            {
                *joined = Outcome::JoinedAndAdmitted(number, admission);
            }
        }
        Reply { outcomes, ..polled }
    }
}
