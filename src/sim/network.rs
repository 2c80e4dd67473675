//! Edges and relays, each with the engine's links, and the packets between them.

use fastrand::Rng;

use super::data_centres::{DataCentre, EdgeNode, Refreshing, Written};
use super::scenario::Scenario;
use super::visitors::Errand;
use crate::engine::base::{Failure, Instant, Millis, Version};
use crate::engine::protocol::{
    Batch, CatalogReply, CodeCheck, CodeVerdict, PoolGrant, PoolRequest, RelaySetup, Reply,
    Subscription, code_relays_for, relays_for,
};
use crate::engine::relay::{
    CallInFlight, CatalogLink, CodeLink, Connection, DIRECTORY_RELAYS, HeldConnections, RoomLink,
    Round, Tier,
};

pub struct Cloud {
    pub centres: Vec<DataCentre>,
    /// Every data centre's isolates, one data centre after another.
    pub edges: Vec<EdgeNode>,
    pub relays: Vec<RelayNode>,
    pub code_relays: Vec<CodeRelayNode>,
    pub directory_relays: Vec<DirectoryRelayNode>,
}

pub struct DirectoryRelayNode {
    pub link: CatalogLink,
    /// The latency, one way, to the Directory.
    pub distance: Millis,
    pub waiting: Vec<CatalogCall>,
    pub requests: u32,
}

/// A read of the catalog by an edge or by one of the Directory's relays.
#[derive(Clone, Copy)]
pub struct CatalogCall {
    pub caller: usize,
    /// The version of the caller's copy.
    pub known: Option<Version>,
    pub sent_at: Instant,
}

pub struct RelayNode {
    /// The latency, one way, to the Room.
    pub distance: Millis,
    /// The version of the settings that it has read from the Directory.
    pub version: Version,
    pub link: RoomLink<Asker>,
    pub held: HeldConnections<Socket>,
    pub skew: Millis,
    pub wakes_at: Instant,
    /// Until when a lost or delayed call may be stalling its rounds.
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

/// One of the relays that gather checks of access codes.
pub struct CodeRelayNode {
    pub link: CodeLink<EdgeCall>,
    /// The latency, one way, to the list.
    pub distance: Millis,
    pub wakes_at: Instant,
    pub requests: u32,
}

/// An edge's call that a relay has yet to answer.
pub type EdgeCall = (usize, CallInFlight<Errand>);

pub type Verdicts = Result<Vec<CodeVerdict>, Failure>;

/// A step in the check of an access code, or in the bot check.
pub enum CheckPacket {
    EdgeTimer(usize),
    ToRelay(usize, EdgeCall, Vec<CodeCheck>),
    RelayTimer(usize),
    ToList(usize, CallInFlight<EdgeCall>, Vec<CodeCheck>),
    FromList(usize, CallInFlight<EdgeCall>, Verdicts),
    FromRelay(EdgeCall, Verdicts),
    FromTurnstile(Errand),
}

/// A relay's call that the Room has yet to answer. Nobody awaits the answer to a duplicate.
pub type RelayCall = Option<(usize, CallInFlight<Asker>)>;

/// A step in a Room's dealings with its Pool.
pub enum PoolPacket {
    Timer,
    /// It comes with whether its answer gets back.
    Request(Box<PoolRequest>, bool),
    Answer(Box<PoolRequest>, Option<PoolGrant>),
    /// A batch waits for the answer to a later request than this.
    Waiting {
        caller: RelayCall,
        batch: Batch,
        serial: u64,
        until: Instant,
    },
}

pub enum Packet {
    Pool(PoolPacket),
    Check(CheckPacket),
    /// A write to this data centre's cache becomes visible.
    Store(usize, Written),
    ReadNote(Refreshing),
    ClaimWritten(Refreshing),
    ToDirectoryRelay(CatalogCall),
    ToDirectory(CatalogCall),
    FromDirectory(CatalogCall, CatalogReply),
    FromDirectoryRelay(CatalogCall, Option<CatalogReply>),
    EdgeTimer(usize),
    /// This edge is due to tell the Room of the origin's answers.
    Report(usize),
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
        caller: RelayCall,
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

impl Cloud {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        let centres = (0..scenario.data_centres).map(|_| DataCentre::new(scenario, rng)).collect();
        let edges = (0..scenario.data_centres * scenario.isolates)
            .map(|edge| EdgeNode::new(edge / scenario.isolates))
            .collect();
        let directory_relays = (0..DIRECTORY_RELAYS)
            .map(|_| DirectoryRelayNode {
                link: CatalogLink::new(Tier::Relay),
                distance: scenario.distance(rng),
                waiting: Vec::new(),
                requests: 0,
            })
            .collect();
        let relays = (0..relays_for(scenario.settings.expected_crowd))
            .map(|id| RelayNode {
                held: HeldConnections::new(id),
                link: RoomLink::new(Tier::Relay),
                distance: scenario.distance(rng),
                version: Version(0),
                skew: rng.u64(..=scenario.faults.skew),
                wakes_at: Instant(0),
                stuck_until: Instant(0),
                requests: 0,
            })
            .collect();
        let count = code_relays_for(&scenario.settings);
        let code_relays = (0..count)
            .map(|_| {
                let mut link = CodeLink::new(Tier::Relay);
                link.relays = count;
                let distance = scenario.distance(rng);
                CodeRelayNode { link, distance, wakes_at: Instant(0), requests: 0 }
            })
            .collect();
        Self { centres, edges, relays, code_relays, directory_relays }
    }

    pub fn holding_relays(&self) -> u32 {
        self.relays.iter().filter(|relay| relay.held.is_running()).count() as u32
    }

    /// The most requests to one of the event's relays of either kind, and to one of the Directory's, since the last call.
    pub fn take_busiest_relays(&mut self) -> (u32, u32) {
        let of_event = self.relays.iter_mut().map(|relay| std::mem::take(&mut relay.requests));
        let of_codes = self.code_relays.iter_mut().map(|relay| std::mem::take(&mut relay.requests));
        let of_directory =
            self.directory_relays.iter_mut().map(|relay| std::mem::take(&mut relay.requests));
        (of_event.chain(of_codes).max().unwrap_or(0), of_directory.max().unwrap_or(0))
    }
}
