//! The two hops between a visitor and an event's list of access codes. They batch checks as the Room's hops batch joins.

use super::batcher::Batcher;
use super::link::{CallInFlight, Link, Replies, Tier};
use crate::engine::base::{Failure, Instant, Problem};
use crate::engine::protocol::{CodeCheck, CodeVerdict};

#[derive(Debug)]
pub struct CodeLink<W> {
    tier: Tier,
    /// How many relays share the list.
    pub relays: u32,
    batcher: Batcher<W, CodeCheck>,
}

impl<W> CodeLink<W> {
    pub fn new(tier: Tier) -> Self {
        Self { tier, relays: 1, batcher: Batcher::default() }
    }
}

impl<W> Link for CodeLink<W> {
    const OBJECT: &str = "list of codes";

    type Waiter = W;
    type Request = Vec<CodeCheck>;
    type Reply = Vec<CodeVerdict>;

    fn tier(&self) -> Tier {
        self.tier
    }

    fn push(&mut self, waiter: W, checks: Vec<CodeCheck>) -> Result<(), (W, Problem)> {
        self.batcher.push(waiter, checks)
    }

    fn next_call(&self) -> Option<(&W, Instant)> {
        Some((self.batcher.first()?, self.batcher.due(self.tier.timing(self.relays))))
    }

    fn abandon(&mut self, is_abandoned: impl Fn(&W) -> bool) {
        self.batcher.abandon(is_abandoned);
    }

    fn send(&mut self, now: Instant) -> (Vec<CodeCheck>, CallInFlight<W>) {
        let (checks, shares) = self.batcher.take(usize::MAX, now);
        (checks, CallInFlight { sent_at: now, shares, outage: 0 })
    }

    fn land(
        &mut self,
        call: CallInFlight<W>,
        result: Result<Vec<CodeVerdict>, Failure>,
        _: Instant,
    ) -> Replies<W, Vec<CodeVerdict>> {
        self.batcher.landed(call.sent_at);
        match result.and_then(|verdicts| call.check_count(verdicts.len()).map(|()| verdicts)) {
            Ok(verdicts) => call.share_out(verdicts, |own| own),
            Err(failure) => call.fail(&failure),
        }
    }
}
