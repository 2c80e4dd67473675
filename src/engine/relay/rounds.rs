//! A relay's held connections, and the rounds in which it asks the Room about all of them at once.

use std::collections::BTreeMap;

use super::batcher::MAX_BATCH;
use super::held_connection::{HeldConnection, News, ROUND, Urgency};
use crate::engine::base::{
    Code, EventId, Instant, MINUTE, Millis, Number, Placing, Problem, budget,
};
use crate::engine::protocol::{Batch, Outcome, RELAY_NAP, RELAY_PATIENCE, Snapshot, Subscription};

/// A round looks at every connection, and may sign a token for each. This limit keeps a round to about a second.
const MAX_PER_RELAY: usize = 5_000;

/// Enough for several tabs, and for connections that have died unnoticed.
const MAX_PER_TICKET: usize = 8;

/// What a relay's connections may have left unread, all together. Past it, those with more than their share are dropped.
const MAX_UNREAD_BYTES: usize = budget::JOB / 2;
pub const SHARE_OF_UNREAD_BYTES: usize = MAX_UNREAD_BYTES / MAX_PER_RELAY;

/// The ticket's number, and the subscription's id.
pub type ConnectionKey = (Number, u32);

/// The caller's end of a connection.
pub trait Connection {
    /// Whether it stays open while the relay sleeps.
    fn survives_hibernation(&self) -> bool;
    /// Whether the visitor has stopped reading it.
    fn is_lost(&self) -> bool;
    /// How much the relay is keeping for it, because the visitor has yet to read that.
    fn unread_bytes(&self) -> usize {
        0
    }
}

/// One relay's held connections, which are all for the same event.
pub struct HeldConnections<C> {
    /// Tells this relay's count of connections from the others'.
    relay_id: u32,
    held: BTreeMap<ConnectionKey, (HeldConnection, C)>,
    /// When a round last worked, or the rounds began. `None` while they are not running.
    worked_at: Option<Instant>,
    /// One connection from the last round. After the last has closed, it allows one more round, to report a count of 0.
    latest: Option<Subscription>,
}

/// A round that has begun.
pub struct Round {
    /// Any one of the connections. It says which Room to call, and gives this relay's offset between rounds.
    sample: Subscription,
    /// One for each op of the batch.
    asked: Vec<ConnectionKey>,
}

impl Round {
    pub fn event(&self) -> &EventId {
        &self.sample.event
    }
}

impl<C: Connection> HeldConnections<C> {
    pub fn new(relay_id: u32) -> Self {
        Self { relay_id, held: BTreeMap::new(), worked_at: None, latest: None }
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// Refuses one more connection if its ticket, or the relay, has too many.
    pub fn check_space(&self, subscription: &Subscription) -> Result<(), Problem> {
        let number = subscription.ticket_id.number;
        let whose =
            match (self.held.range((number, 0)..=(number, u32::MAX)).count(), self.held.len()) {
                (MAX_PER_TICKET.., _) => "this ticket",
                (_, MAX_PER_RELAY..) => "this event",
                _ => return Ok(()),
            };
        Code::TooManyConnections.refuse(format!("{whose} has too many connections; poll instead"))
    }

    pub fn add(&mut self, held: HeldConnection, connection: C) {
        self.held.insert(key_of(&held.subscription), (held, connection));
    }

    pub fn get(&self, key: ConnectionKey) -> Option<&(HeldConnection, C)> {
        self.held.get(&key)
    }

    pub fn remove(&mut self, key: ConnectionKey) -> Option<C> {
        self.held.remove(&key).map(|(_, connection)| connection)
    }

    pub fn is_running(&self) -> bool {
        self.worked_at.is_some()
    }

    pub fn connections(&self) -> impl Iterator<Item = &C> {
        self.held.values().map(|(_, connection)| connection)
    }

    /// Claims the job of running the rounds. Returns false if they are running already.
    pub fn start_rounds(&mut self, now: Instant) -> bool {
        let is_free = self.worked_at.is_none();
        self.worked_at.get_or_insert(now);
        is_free
    }

    /// Starts a round, and returns the batch for the Room, chosen by the last snapshot. `None` ends the rounds: no
    /// connections are left, and the Room has been told so.
    pub fn begin_round(
        &mut self,
        known: Option<&Snapshot>,
        now: Instant,
    ) -> Option<(Round, Batch)> {
        let any = self.held.values().next().map(|(held, _)| held.subscription.clone());
        let before = std::mem::replace(&mut self.latest, any.clone());
        let Some(sample) = any.or(before) else {
            self.worked_at = None;
            return None;
        };
        let needed = self.held.iter_mut().filter_map(|(key, (held, _))| {
            let known = known?;
            (held.urgency(known, now) > Urgency::None).then(|| (*key, held.op(known)))
        });
        let (asked, ops) = needed.take(MAX_BATCH).unzip();
        let mut batch = Batch::of(ops);
        batch.telemetry.held.insert(self.relay_id, self.held.len() as u32);
        Some((Round { sample, asked }, batch))
    }

    /// Gives each connection that the round asked about its outcome.
    pub fn hear(&mut self, round: &Round, outcomes: Vec<Outcome>, now: Instant) {
        for (key, outcome) in round.asked.iter().zip(outcomes) {
            if let Some((held, _)) = self.held.get_mut(key) {
                held.hear(outcome, now);
            }
        }
    }

    /// Returns the connections that have news, and records that they have been told.
    pub fn news(&mut self, snapshot: &Snapshot, now: Instant) -> Vec<(ConnectionKey, News)> {
        let is_full = self.connections().map(C::unread_bytes).sum::<usize>() > MAX_UNREAD_BYTES;
        let all = self.held.iter_mut().map(|(key, (held, connection))| {
            let must_go = connection.is_lost()
                || (is_full && connection.unread_bytes() > SHARE_OF_UNREAD_BYTES);
            (*key, if must_go { News::Recycle } else { held.news(snapshot, now) })
        });
        all.filter(|(_, news)| *news != News::Nothing).collect()
    }

    /// Ends a round that worked, and returns when the next is due. `None` ends the rounds, so that
    /// the relay can hibernate.
    pub fn end_round(
        &mut self,
        round: Round,
        snapshot: &Snapshot,
        now: Instant,
    ) -> Option<Instant> {
        self.worked_at = Some(now);
        if self.held.values_mut().any(|(held, _)| held.urgency(snapshot, now) == Urgency::Urgent) {
            Some(now)
        } else if may_hibernate(snapshot)
            && self.held.values().all(|(_, link)| link.survives_hibernation())
        {
            (self.worked_at, self.latest) = (None, None);
            None
        } else {
            Some(next_round_at(&round.sample, now))
        }
    }

    /// Ends a round that failed. Returns when the next is due, and the connections to hand back to
    /// polling: all of them, once rounds have been failing for a while.
    pub fn fail_round(&mut self, round: Round, now: Instant) -> (Instant, Vec<C>) {
        let gives_up = self.worked_at.is_none_or(|at| now - at >= RELAY_PATIENCE);
        let dropped = if gives_up { std::mem::take(&mut self.held) } else { BTreeMap::new() };
        (next_round_at(&round.sample, now), dropped.into_values().map(|(_, link)| link).collect())
    }
}

pub fn key_of(subscription: &Subscription) -> ConnectionKey {
    (subscription.ticket_id.number, subscription.id)
}

/// Whether the relay can hibernate: places are not fixed, nothing is due for a minute, and polls can outlast its nap.
fn may_hibernate(snapshot: &Snapshot) -> bool {
    snapshot.placing == Placing::Pending
        && snapshot.countdown.is_some_and(|countdown| countdown.left > MINUTE)
        && snapshot.timetable.poll.max_ms > RELAY_NAP
}

/// Returns when this relay's next round is due. Each relay has its own offset, so that calls reach the Room, and news
/// reaches visitors, at an even pace.
fn next_round_at(subscription: &Subscription, now: Instant) -> Instant {
    let offset =
        ROUND * Millis::from(subscription.relay()) / Millis::from(subscription.setup.relays.max(1));
    (now + 1).earlier_by(offset).rounded_up_to(ROUND) + offset
}
