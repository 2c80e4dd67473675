//! The two hops between a visitor and the Room: edge to relay, and relay to Room.
//!
//! Both hops do the same job. They batch ops, keep the latest snapshot, and notice outages.

use std::rc::Rc;

use super::batcher::{BatchTiming, Batcher, Shares};
use super::cached::{CachePolicy, Cached, Lookup};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::relay::RelaySetup;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::telemetry::Telemetry;
use crate::engine::protocol::timing::{
    MAX_SNAPSHOT_AGE, OBJECT_CALL_GAP, OBJECT_TIMEOUT, RELAY_TIMEOUT,
};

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

    pub fn cache_policy(self) -> CachePolicy {
        match self {
            Self::Edge => CachePolicy { fresh: SECOND, usable: MAX_SNAPSHOT_AGE },
            Self::Relay => CachePolicy { fresh: 400, usable: 400 },
        }
    }
}

/// One edge isolate's, or one relay's, link to one Room.
#[derive(Debug)]
pub struct RoomLink<W> {
    tier: Tier,
    pub setup: RelaySetup,
    pub snapshot: Cached<Snapshot>,
    batcher: Batcher<W>,
    /// The longest outage that callers have reported and the Room has yet to hear of.
    reported_outage: Millis,
    /// It goes with the next call, and is lost if that fails.
    pub telemetry: Telemetry,
}

/// A call that is on its way.
#[derive(Debug)]
pub struct CallInFlight<W> {
    sent_at: Instant,
    shares: Shares<W>,
    outage: Millis,
}

impl<W> RoomLink<W> {
    pub fn new(tier: Tier) -> Self {
        Self {
            tier,
            setup: RelaySetup::default(),
            snapshot: Cached::default(),
            batcher: Batcher::default(),
            reported_outage: 0,
            telemetry: Telemetry::default(),
        }
    }

    pub fn tier(&self) -> Tier {
        self.tier
    }

    pub fn set_up(&mut self, setup: RelaySetup) {
        if setup.version >= self.setup.version {
            self.setup = setup;
        }
    }

    pub fn look_up(&mut self, now: Instant) -> Lookup<Snapshot> {
        let is_current = self.is_current(now);
        self.snapshot.look_up(self.tier.cache_policy(), now, |_| is_current)
    }

    /// However young, a snapshot is no use once the settings or the schedule have moved on.
    fn is_current(&self, now: Instant) -> bool {
        let age = self.snapshot.age(now);
        self.snapshot
            .last()
            .is_some_and(|it| it.version >= self.setup.version && !it.is_overtaken(age))
    }

    /// The last snapshot, unless the call line may have moved far since. A relay chooses by it whom to ask about.
    pub fn recent_snapshot(&self, now: Instant) -> Option<Rc<Snapshot>> {
        self.snapshot.last().filter(|_| self.snapshot.age(now) <= MAX_SNAPSHOT_AGE).cloned()
    }

    pub fn has_usable_snapshot(&self, now: Instant) -> bool {
        self.snapshot.age(now) <= self.tier.cache_policy().usable
    }

    /// Whether calls are failing, and have been for longer than a snapshot keeps.
    pub fn is_cut_off(&self, now: Instant) -> bool {
        self.snapshot.outage.is_ongoing(now) && !self.has_usable_snapshot(now)
    }

    /// The answer to a batch that need not be passed on.
    pub fn answer_alone(&self, batch: &Batch, now: Instant) -> Option<Reply> {
        let (snapshot, age) = (self.snapshot.last()?, self.snapshot.age(now));
        let only_reads = batch.ops.is_empty() && batch.outage == 0 && batch.telemetry.is_empty();
        let fresh = age <= self.tier.cache_policy().fresh && self.is_current(now);
        (only_reads && fresh).then(|| Reply {
            outcomes: Vec::new(),
            snapshot: snapshot.clone(),
            age,
        })
    }

    pub fn remember(&mut self, snapshot: Rc<Snapshot>, as_of: Instant) {
        self.snapshot.store(snapshot, as_of, |it| (it.version, it.revision));
    }

    pub fn push(&mut self, waiter: W, batch: Batch) -> Result<(), (W, Problem)> {
        self.reported_outage = self.reported_outage.max(batch.outage);
        self.telemetry.absorb(&batch.telemetry);
        self.batcher.push(waiter, batch.ops)
    }

    /// Counts a refusal for the Room's figures. Returns whether it is the first since the last call.
    pub fn note_refusal(&mut self, code: Code) -> bool {
        let is_first = self.telemetry.refusals.is_empty();
        *self.telemetry.refusals.entry(code.name()).or_default() += 1;
        is_first
    }

    /// The request that should make the next call, and when.
    pub fn next_call(&self) -> Option<(&W, Instant)> {
        let timing = match self.tier {
            Tier::Edge => BatchTiming { gap: 0, linger: 25, patience: 250 },
            Tier::Relay => {
                let gap = Millis::from(self.setup.relays) * OBJECT_CALL_GAP;
                BatchTiming { gap, linger: 100, patience: 500 }
            }
        };
        Some((self.batcher.first()?, self.batcher.due(timing)))
    }

    pub fn abandon(&mut self, is_abandoned: impl Fn(&W) -> bool) {
        self.batcher.abandon(is_abandoned);
    }

    pub fn send(&mut self, now: Instant) -> (Batch, CallInFlight<W>) {
        let (ops, shares) = self.batcher.take(now);
        let reported = std::mem::take(&mut self.reported_outage);
        let outage = reported.max(self.snapshot.outage.report(now));
        (
            Batch { ops, outage, telemetry: std::mem::take(&mut self.telemetry) },
            CallInFlight { sent_at: now, shares, outage: reported },
        )
    }

    /// Shares out the result of a call among those who were waiting for it.
    pub fn land(
        &mut self,
        call: CallInFlight<W>,
        result: Result<Reply, Failure>,
        now: Instant,
    ) -> Vec<(W, Result<Reply, Failure>)> {
        self.batcher.landed(call.sent_at);
        if self.tier == Tier::Relay {
            self.telemetry.latency.add(now - call.sent_at);
        }
        let asked: usize = call.shares.iter().map(|(_, count)| count).sum();
        let result = result.and_then(|reply| {
            let complete = reply.outcomes.len() == asked;
            complete
                .then_some(reply)
                .ok_or_else(|| Code::Unavailable.because("a reply was cut short").into())
        });
        let shares = call.shares.into_iter();
        match result {
            Ok(Reply { outcomes, snapshot, age }) => {
                self.remember(snapshot.clone(), call.sent_at.earlier_by(age));
                self.snapshot.outage.succeeded();
                let mut outcomes = outcomes.into_iter();
                let mut share = |count| Reply {
                    outcomes: outcomes.by_ref().take(count).collect(),
                    snapshot: snapshot.clone(),
                    age,
                };
                shares.map(|(waiter, count)| (waiter, Ok(share(count)))).collect()
            }
            Err(failure) => {
                self.snapshot.outage.failed(call.sent_at, now);
                self.reported_outage = self.reported_outage.max(call.outage);
                shares.map(|(waiter, _)| (waiter, Err(failure.clone()))).collect()
            }
        }
    }
}

impl<W> CallInFlight<W> {
    pub fn waiters(&self) -> impl Iterator<Item = &W> {
        self.shares.iter().map(|(waiter, _)| waiter)
    }
}
