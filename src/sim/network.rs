//! Edges and relays, each with the engine's [`RoomLink`], and the packets between them.

use fastrand::Rng;

use super::scenario::Scenario;
use super::visitors::Errand;
use crate::engine::base::failure::Failure;
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::relay::{RelaySetup, Subscription, relays_for};
use crate::engine::relay::room_link::{CallInFlight, RoomLink, Tier};
use crate::engine::relay::rounds::{Connection, HeldConnections, Round};

pub struct Network {
    pub edges: Vec<EdgeNode>,
    pub relays: Vec<RelayNode>,
}

pub struct EdgeNode {
    /// A waiter of `None` is a refresh in the background.
    pub link: RoomLink<Option<Errand>>,
    pub skew: Millis,
    pub flaky_until: Instant,
}

pub struct RelayNode {
    pub link: RoomLink<Asker>,
    pub held: HeldConnections<Socket>,
    pub skew: Millis,
    pub wakes_at: Instant,
    /// Until when a call that was lost or delayed may be holding up its rounds.
    pub stuck_until: Instant,
    pub requests: u32,
}

/// Whom a relay is asking the Room for.
pub enum Asker {
    Edge(usize, CallInFlight<Option<Errand>>),
    /// A duplicate of an edge's call, whose answer nobody awaits.
    Nobody,
    Connections(Round),
}

/// A visitor's socket.
pub struct Socket(pub u32);

impl Connection for Socket {
    fn survives_hibernation(&self) -> bool {
        true
    }

    fn is_lost(&self) -> bool {
        false
    }
}

pub enum Packet {
    ToRelay {
        relay: usize,
        caller: Asker,
        setup: RelaySetup,
        batch: Batch,
    },
    RelayTimer(usize),
    Connect {
        relay: usize,
        visitor: u32,
        subscription: Subscription,
    },
    /// A relay's next round is due.
    Round(usize),
    /// A hibernating relay's alarm.
    RelayAlarm(usize),
    ToRoom {
        caller: Option<(usize, CallInFlight<Asker>)>,
        batch: Batch,
    },
    FromRoom {
        relay: usize,
        call: CallInFlight<Asker>,
        result: Result<Reply, Failure>,
    },
    FromRelay {
        edge: usize,
        call: CallInFlight<Option<Errand>>,
        result: Result<Reply, Failure>,
    },
}

impl Network {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        let mut skew = || rng.u64(..=scenario.faults.skew);
        let edges = (0..scenario.data_centres)
            .map(|_| EdgeNode {
                link: RoomLink::new(Tier::Edge),
                skew: skew(),
                flaky_until: Instant(0),
            })
            .collect();
        let relays = (0..relays_for(scenario.settings.expected_crowd))
            .map(|id| RelayNode {
                held: HeldConnections::new(id),
                link: RoomLink::new(Tier::Relay),
                skew: skew(),
                wakes_at: Instant(0),
                stuck_until: Instant(0),
                requests: 0,
            })
            .collect();
        Self { edges, relays }
    }

    pub fn holding_relays(&self) -> u32 {
        self.relays.iter().filter(|relay| relay.held.is_running()).count() as u32
    }

    pub fn take_busiest_relay(&mut self) -> u32 {
        self.relays.iter_mut().map(|relay| std::mem::take(&mut relay.requests)).max().unwrap_or(0)
    }
}
