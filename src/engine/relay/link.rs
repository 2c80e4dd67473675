//! What the ways to a Room, a list of codes and a Notifier have in common. Each has two hops, edge to relay and relay to
//! object, and each hop gathers the requests that are waiting into one call.

use super::batcher::{BatchTiming, Shares};
use crate::engine::base::{Code, Failure, Instant, Millis, Problem};
use crate::engine::protocol::{OBJECT_CALL_GAP, OBJECT_TIMEOUT, RELAY_TIMEOUT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Edge,
    Relay,
}

impl Tier {
    /// How long a call that this tier makes may take.
    pub fn timeout(self) -> Millis {
        match self {
            Self::Edge => RELAY_TIMEOUT,
            Self::Relay => OBJECT_TIMEOUT,
        }
    }

    /// How often this tier calls, if the object has this many relays.
    pub(super) fn timing(self, relays: u32) -> BatchTiming {
        let gap = Millis::from(relays) * OBJECT_CALL_GAP;
        match self {
            // Calling more often than a relay does would only load it.
            Self::Edge => BatchTiming { gap: 0, linger: 25, patience: gap.max(250) },
            Self::Relay => BatchTiming { gap, linger: 100, patience: 500 },
        }
    }
}

/// One edge isolate's, or one relay's, hop towards one object.
pub trait Link {
    /// What errors call the object.
    const OBJECT: &str;

    /// Whatever the caller needs to find a waiting request again.
    type Waiter;
    /// What one request asks, and also what one call asks for many.
    type Request;
    type Reply;

    fn tier(&self) -> Tier;

    /// Queues a request. A refusal hands the waiter back.
    fn push(
        &mut self,
        waiter: Self::Waiter,
        request: Self::Request,
    ) -> Result<(), (Self::Waiter, Problem)>;

    /// The request that should make the next call, and when.
    fn next_call(&self) -> Option<(&Self::Waiter, Instant)>;

    /// Drops the requests at the front that nobody is waiting for any more.
    fn abandon(&mut self, is_abandoned: impl Fn(&Self::Waiter) -> bool);

    fn send(&mut self, now: Instant) -> (Self::Request, CallInFlight<Self::Waiter>);

    /// Shares out the result of a call among those who were waiting for it.
    fn land(
        &mut self,
        call: CallInFlight<Self::Waiter>,
        result: Result<Self::Reply, Failure>,
        now: Instant,
    ) -> Replies<Self::Waiter, Self::Reply>;
}

/// What each request that was waiting for a call gets.
pub type Replies<W, R> = Vec<(W, Result<R, Failure>)>;

/// A call that is on its way.
#[derive(Debug)]
pub struct CallInFlight<W> {
    pub(super) sent_at: Instant,
    pub(super) shares: Shares<W>,
    /// The outage that it reports to a Room for others.
    pub(super) outage: Millis,
}

impl<W> CallInFlight<W> {
    pub fn waiters(&self) -> impl Iterator<Item = &W> {
        self.shares.iter().map(|(waiter, _)| waiter)
    }

    /// Refuses a reply that lacks an outcome for some of what was asked.
    pub(super) fn check_count(&self, outcomes: usize) -> Result<(), Failure> {
        let asked: usize = self.shares.iter().map(|(_, count)| count).sum();
        if outcomes == asked { Ok(()) } else { Code::Unavailable.refuse("a reply was cut short") }
    }

    /// Gives each waiter the reply that `wrap` makes of its own outcomes.
    pub(super) fn share_out<O, R>(
        self,
        outcomes: Vec<O>,
        wrap: impl Fn(Vec<O>) -> R,
    ) -> Replies<W, R> {
        let mut outcomes = outcomes.into_iter();
        let share = |(waiter, count)| (waiter, Ok(wrap(outcomes.by_ref().take(count).collect())));
        self.shares.into_iter().map(share).collect()
    }

    pub(super) fn fail<R>(self, failure: &Failure) -> Replies<W, R> {
        self.shares.into_iter().map(|(waiter, _)| (waiter, Err(failure.clone()))).collect()
    }
}
