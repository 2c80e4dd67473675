//! The two hops between a visitor and an object that takes a list of questions, and gives one answer to each. They batch
//! questions as the Room's hops batch joins.

use super::batcher::Batcher;
use super::link::{CallInFlight, Link, Replies, Tier};
use crate::engine::base::{Failure, Instant, Problem};
use crate::engine::protocol::{CodeCheck, CodeVerdict, Contact, ContactRequest};

/// One thing that a visitor asks of an object.
pub trait Question {
    /// What errors call the object.
    const OBJECT: &str;

    type Answer;
}

impl Question for CodeCheck {
    const OBJECT: &str = "list of codes";

    type Answer = CodeVerdict;
}

impl Question for ContactRequest {
    const OBJECT: &str = "notifier";

    type Answer = Contact;
}

#[derive(Debug)]
pub struct QuestionLink<W, Q> {
    tier: Tier,
    /// How many relays share the object.
    pub relays: u32,
    batcher: Batcher<W, Q>,
}

pub type CodeLink<W> = QuestionLink<W, CodeCheck>;

impl<W, Q> QuestionLink<W, Q> {
    pub fn new(tier: Tier) -> Self {
        Self { tier, relays: 1, batcher: Batcher::default() }
    }
}

impl<W, Q: Question> Link for QuestionLink<W, Q> {
    const OBJECT: &str = Q::OBJECT;

    type Waiter = W;
    type Request = Vec<Q>;
    type Reply = Vec<Q::Answer>;

    fn tier(&self) -> Tier {
        self.tier
    }

    fn push(&mut self, waiter: W, questions: Vec<Q>) -> Result<(), (W, Problem)> {
        self.batcher.push(waiter, questions)
    }

    fn next_call(&self) -> Option<(&W, Instant)> {
        Some((self.batcher.first()?, self.batcher.due(self.tier.timing(self.relays))))
    }

    fn abandon(&mut self, is_abandoned: impl Fn(&W) -> bool) {
        self.batcher.abandon(is_abandoned);
    }

    fn send(&mut self, now: Instant) -> (Vec<Q>, CallInFlight<W>) {
        let (questions, shares) = self.batcher.take(usize::MAX, now);
        (questions, CallInFlight { sent_at: now, shares, outage: 0 })
    }

    fn land(
        &mut self,
        call: CallInFlight<W>,
        result: Result<Self::Reply, Failure>,
        _: Instant,
    ) -> Replies<W, Self::Reply> {
        self.batcher.landed(call.sent_at);
        match result.and_then(|answers| call.check_count(answers.len()).map(|()| answers)) {
            Ok(answers) => call.share_out(answers, |own| own),
            Err(failure) => call.fail(&failure),
        }
    }
}
