//! The networks that an operator has swept, and the counts of tickets that show which ones to sweep.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::swept_tickets::{Found, SweptTickets};
use crate::engine::base::{
    Code, Instant, Network, Networks, Number, Problem, StorageError, Table, Timestamp,
};
use crate::engine::protocol::{NetworkList, NetworkView, SweepAction, SweepView};
use crate::engine::room::changes::RoomChanges;

/// Every snapshot lists the sweeps, in up to 3 kB. Past this many, a new one is refused.
const MAX_SWEEPS: usize = 200;

/// The counts take about 50 kB as a row. A network with more than a 500th of the tickets is never forgotten.
const MAX_NETWORKS: usize = 2_000;

/// An operator is shown this many of the busiest networks.
const LISTED: usize = 50;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sweeps {
    all: Vec<Sweep>,
    last_id: u32,
    #[serde(default, skip_serializing_if = "SweptTickets::is_unused")]
    pub tickets: SweptTickets,
    #[serde(skip)]
    pub counts: NetworkCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Sweep {
    id: u32,
    network: Network,
    at: Instant,
    tickets: u32,
}

impl Sweeps {
    pub fn networks(&self) -> impl Iterator<Item = Network> {
        self.all.iter().map(|sweep| sweep.network)
    }

    pub fn cover(&self, networks: Networks) -> bool {
        self.networks().any(|swept| networks.0.contains(&swept))
    }

    /// Whether a sweep covers the ticket with this number, which names these networks.
    pub fn cover_ticket(&self, number: Number, networks: Networks) -> bool {
        self.tickets.is_swept(number) || (self.cover(networks) && !self.tickets.is_spared(number))
    }

    /// Notes that a ticket with this number has been given to these networks.
    pub fn note_ticket(&mut self, number: Number, networks: Networks) {
        if networks != Networks::default() {
            self.tickets.note(number, networks);
            if !self.cover(networks) {
                self.tickets.spare(number);
            }
        }
    }

    /// Finds the tickets that will be swept once the action is carried out. `None` if it changes no sweep.
    pub fn find_tickets_after(
        &self,
        action: SweepAction,
        table: &impl Table,
    ) -> Result<Option<Found>, StorageError> {
        let mut swept = BTreeSet::from_iter(self.networks());
        let has_changed = match action {
            SweepAction::List | SweepAction::Try(_) => false,
            SweepAction::Start(network) => swept.insert(network),
            SweepAction::Lift(id) => {
                self.all.iter().any(|sweep| sweep.id == id && swept.remove(&sweep.network))
            }
        };
        has_changed.then(|| self.tickets.find(&swept, table)).transpose()
    }

    pub fn list(&self) -> NetworkList {
        let mut busiest: Vec<_> = self.counts.counts.iter().collect();
        busiest.sort_by_key(|(_, count)| Reverse(count.joined));
        let view = |(&network, &TicketCount { joined, at_most })| {
            let swept = self.networks().any(|swept| swept == network);
            NetworkView { network: Network::to_string(&network), joined, at_most, swept }
        };
        let networks = busiest.into_iter().take(LISTED).map(view).collect();
        NetworkList { networks, sweeps: self.all.iter().map(Sweep::view).collect() }
    }

    /// Sweeps a network. One that is swept already keeps the sweep that it has.
    pub fn start(
        &mut self,
        network: Network,
        tickets: u32,
        now: Instant,
    ) -> Result<SweepView, Problem> {
        if let Some(sweep) = self.all.iter().find(|sweep| sweep.network == network) {
            return Ok(sweep.view());
        }
        if self.all.len() >= MAX_SWEEPS {
            return Code::LimitReached
                .refuse(format!("there are already {MAX_SWEEPS} sweeps; sweep an ASN instead"));
        }
        self.last_id += 1;
        let sweep = Sweep { id: self.last_id, network, at: now, tickets };
        self.all.push(sweep);
        Ok(sweep.view())
    }

    pub fn lift(&mut self, id: u32) -> Result<SweepView, Problem> {
        let index = self.all.iter().position(|sweep| sweep.id == id);
        Ok(self.all.remove(index.ok_or_else(Problem::unknown_sweep)?).view())
    }

    /// Whether there has never been a sweep or a note, in which case the head leaves this part out.
    pub fn is_unused(&self) -> bool {
        self.last_id == 0 && self.tickets.is_unused()
    }

    pub fn store(&mut self, changes: &mut RoomChanges, are_counts_due: bool) {
        let Self { all, last_id, tickets, counts } = self;
        tickets.store(changes);
        changes.watch("sweeps", all);
        changes.watch("last sweep", last_id);
        if are_counts_due && std::mem::take(&mut counts.has_changed) {
            changes.set("networks", Some(counts.clone()));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        self.counts = table.get("networks")?.unwrap_or_default();
        self.tickets.restore(table)
    }
}

impl Sweep {
    fn view(&self) -> SweepView {
        let Self { id, network, at, tickets } = *self;
        SweepView { id: Some(id), time: Some(Timestamp(at)), network: network.to_string(), tickets }
    }
}

/// Counts the tickets of the networks that have the most, in bounded space.
///
/// When it is full, it forgets the half with the fewest tickets. A network that is then counted afresh may
/// already have had as many tickets as any that was forgotten, but no more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NetworkCounts {
    counts: BTreeMap<Network, TicketCount>,
    /// The most tickets that a network which is not here can have.
    forgotten: u32,
    #[serde(skip)]
    has_changed: bool,
}

/// The tickets that were counted, and the most that there can have been. It is stored as a pair.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct TicketCount {
    joined: u32,
    pub at_most: u32,
}

impl Serialize for TicketCount {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { joined, at_most } = self;
        (joined, at_most).serialize(serializer)
    }
}

impl NetworkCounts {
    pub fn add(&mut self, networks: Networks) {
        for network in networks.known() {
            let TicketCount { joined, at_most } = self.of(network);
            self.counts.insert(network, TicketCount { joined: joined + 1, at_most: at_most + 1 });
            self.has_changed = true;
        }
        if self.counts.len() > MAX_NETWORKS {
            let mut bounds: Vec<_> = self.counts.values().map(|count| count.at_most).collect();
            self.forgotten = *bounds.select_nth_unstable(MAX_NETWORKS / 2).1;
            self.counts.retain(|_, count| count.at_most > self.forgotten);
        }
    }

    pub fn of(&self, network: Network) -> TicketCount {
        let unknown = TicketCount { joined: 0, at_most: self.forgotten };
        self.counts.get(&network).copied().unwrap_or(unknown)
    }
}
