//! The two hops between a visitor and the Room: edge to relay, and relay to Room.
//!
//! Both hops do the same job. They batch ops, keep the latest snapshot, and notice outages.

use std::rc::Rc;

use super::batcher::Batcher;
use super::cached::{CachePolicy, Cached, EDGE_CACHE};
use super::link::{CallInFlight, Link, Replies, Tier};
use super::reporter::Reporter;
use crate::engine::base::{Failure, Instant, Millis, Problem, budget};
use crate::engine::protocol::{
    Batch, MAX_SNAPSHOT_AGE, Op, RelaySetup, Reply, Snapshot, Telemetry,
};
use crate::engine::settings::Event;

fn cache_policy(tier: Tier) -> CachePolicy {
    match tier {
        Tier::Edge => EDGE_CACHE,
        Tier::Relay => CachePolicy { fresh: 400, usable: 400 },
    }
}

/// One edge isolate's, or one relay's, link to one Room.
#[derive(Debug)]
pub struct RoomLink<W> {
    tier: Tier,
    pub setup: RelaySetup,
    /// When it first heard of this version of the settings.
    set_up_at: Instant,
    pub snapshot: Cached<Snapshot>,
    batcher: Batcher<W, Op>,
    /// The longest outage that callers have reported and the Room has yet to hear of.
    reported_outage: Millis,
    /// Figures to send with the next call. They are lost if that call fails.
    telemetry: Telemetry,
    pub reporter: Reporter,
}

impl<W> RoomLink<W> {
    pub fn new(tier: Tier) -> Self {
        Self {
            tier,
            setup: RelaySetup::default(),
            set_up_at: Instant(0),
            snapshot: Cached::new(cache_policy(tier)),
            batcher: Batcher::default(),
            reported_outage: 0,
            telemetry: Telemetry::default(),
            reporter: Reporter::default(),
        }
    }

    /// Updates an edge's link from the event's settings. A relay has none, and uses [`Self::set_up`].
    pub fn follow(&mut self, event: &Event, now: Instant) {
        self.set_up(RelaySetup::of(event), now);
        self.reporter.pacing = event.settings.pacing;
    }

    pub fn set_up(&mut self, setup: RelaySetup, now: Instant) {
        if setup.version > self.setup.version {
            (self.setup, self.set_up_at) = (setup, now);
            self.note_when_outdated();
        }
    }

    /// Records when the snapshot goes out of date, however young it is: when the settings or the schedule move on.
    fn note_when_outdated(&mut self) {
        let Some((snapshot, as_of)) = self.snapshot.last().zip(self.snapshot.as_of()) else {
            return;
        };
        self.snapshot.outdated_at = if snapshot.version < self.setup.version {
            Some(self.set_up_at)
        } else {
            snapshot.countdown.map(|countdown| as_of + countdown.left)
        };
    }

    /// Returns the last snapshot, if it is recent enough for a relay to choose by it whom to ask the Room about.
    pub fn recent_snapshot(&self, now: Instant) -> Option<Rc<Snapshot>> {
        self.snapshot.last().filter(|_| self.snapshot.age(now) <= MAX_SNAPSHOT_AGE).cloned()
    }

    /// Whether calls are failing, and the last snapshot has become too old to use.
    pub fn is_cut_off(&self, now: Instant) -> bool {
        self.snapshot.outage.is_ongoing(now) && !self.snapshot.is_usable(now)
    }

    /// Answers a batch from the cached snapshot, if that is fresh and the batch has nothing for the Room.
    pub fn answer_alone(&self, batch: &Batch, now: Instant) -> Option<Reply> {
        let (snapshot, age) = (self.snapshot.last()?, self.snapshot.age(now));
        let only_reads = batch.ops.is_empty() && batch.outage == 0 && batch.telemetry.is_empty();
        let fresh = age <= cache_policy(self.tier).fresh
            && self.snapshot.outdated_at.is_none_or(|at| now < at);
        (only_reads && fresh).then(|| Reply {
            outcomes: Vec::new(),
            snapshot: snapshot.clone(),
            age,
        })
    }

    /// Counts a call that has reached this relay, for the event's stats.
    pub fn note_call(&mut self) {
        self.telemetry.relay_calls += 1;
    }

    pub fn remember(&mut self, snapshot: Rc<Snapshot>, as_of: Instant) {
        self.snapshot.store(snapshot, as_of, |stored| (stored.version, stored.revision));
        self.note_when_outdated();
    }

    /// A relay answers every request of a call at once, and each answer has its own copy of the snapshot.
    fn most_in_a_call(&self) -> usize {
        let copied = self.snapshot.last().filter(|_| self.tier == Tier::Relay);
        copied.map_or(usize::MAX, |snapshot| (budget::JOB / snapshot.json_length()).max(1))
    }
}

impl<W> Link for RoomLink<W> {
    const OBJECT: &str = "room";

    type Waiter = W;
    type Request = Batch;
    type Reply = Reply;

    fn tier(&self) -> Tier {
        self.tier
    }

    fn push(&mut self, waiter: W, batch: Batch) -> Result<(), (W, Problem)> {
        self.reported_outage = self.reported_outage.max(batch.outage);
        self.telemetry.absorb(&batch.telemetry);
        self.batcher.push(waiter, batch.ops)
    }

    fn next_call(&self) -> Option<(&W, Instant)> {
        Some((self.batcher.first()?, self.batcher.due(self.tier.timing(self.setup.relays))))
    }

    fn abandon(&mut self, is_abandoned: impl Fn(&W) -> bool) {
        self.batcher.abandon(is_abandoned);
    }

    fn send(&mut self, now: Instant) -> (Batch, CallInFlight<W>) {
        let (ops, shares) = self.batcher.take(self.most_in_a_call(), now);
        self.telemetry.absorb(&self.reporter.take(now));
        let reported = std::mem::take(&mut self.reported_outage);
        let outage = reported.max(self.snapshot.outage.report(now));
        (
            Batch { outage, telemetry: std::mem::take(&mut self.telemetry), ..Batch::of(ops) },
            CallInFlight { sent_at: now, shares, outage: reported },
        )
    }

    fn land(
        &mut self,
        call: CallInFlight<W>,
        result: Result<Reply, Failure>,
        now: Instant,
    ) -> Replies<W, Reply> {
        self.batcher.landed(call.sent_at);
        if self.tier == Tier::Relay {
            self.telemetry.latency.add(now - call.sent_at);
        }
        match result.and_then(|reply| call.check_count(reply.outcomes.len()).map(|()| reply)) {
            Ok(Reply { outcomes, snapshot, age }) => {
                self.remember(snapshot.clone(), call.sent_at.earlier_by(age));
                self.snapshot.call_succeeded(call.sent_at);
                call.share_out(outcomes, |outcomes| Reply {
                    outcomes,
                    snapshot: snapshot.clone(),
                    age,
                })
            }
            Err(failure) => {
                self.snapshot.call_failed(call.sent_at, now);
                self.reported_outage = self.reported_outage.max(call.outage);
                call.fail(&failure)
            }
        }
    }
}
