//! Edges and relays, each running the engine's [`Hop`], and the unreliable network between them.

use std::rc::Rc;

use fastrand::Rng;

use super::visitors::Errand;
use super::{Happening, Scenario, World};
use crate::engine::cached::Lookup;
use crate::engine::message::{Batch, Briefing, Op, Reply};
use crate::engine::problem::{Code, Problem};
use crate::engine::relay::{Flight, Hop, Tier};
use crate::engine::snapshot::Snapshot;
use crate::engine::time::{Instant, Millis, SECOND};

/// How long after losing a message an edge may still be telling visitors the wrong thing.
const FLAKY_FOR: Millis = 20 * SECOND;

/// A request passes through up to four calls. Each may be this late within a poll's grace.
const SLOW: Millis = 400;

pub struct Network {
    pub edges: Vec<Edge>,
    relays: Vec<Relay>,
}

pub struct Edge {
    /// A waiter of `None` is a refresh in the background.
    pub hop: Hop<Option<Errand>>,
    skew: Millis,
    pub flaky_until: Instant,
}

struct Relay {
    hop: Hop<Caller>,
    skew: Millis,
    wakes_at: Instant,
    requests: u32,
}

/// The edge's call that a relay is serving. `None` for a duplicate, whose answer nobody awaits.
type Caller = Option<(usize, Flight<Option<Errand>>)>;

pub enum Packet {
    ToRelay { relay: usize, caller: Caller, briefing: Briefing, batch: Batch },
    RelayTimer(usize),
    ToRoom { caller: Option<(usize, Flight<Caller>)>, batch: Batch },
    FromRoom { relay: usize, flight: Flight<Caller>, result: Result<Reply, Problem> },
    FromRelay { edge: usize, flight: Flight<Option<Errand>>, result: Result<Reply, Problem> },
}

/// What the network does with one call.
struct Fate {
    /// When each copy of the request arrives. The caller hears from the first, if it is in time.
    arrivals: Vec<Millis>,
    answered: bool,
    is_unlucky: bool,
}

fn lost() -> Problem {
    Code::Unavailable.because("lost in the network")
}

impl Network {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        let mut skew = || rng.u64(..=scenario.faults.skew);
        let edges = (0..scenario.data_centres)
            .map(|_| Edge { hop: Hop::new(Tier::Edge), skew: skew(), flaky_until: Instant(0) })
            .collect();
        let relays = (0..crate::engine::relay::relays_for(scenario.settings.expected_crowd))
            .map(|_| Relay {
                hop: Hop::new(Tier::Relay),
                skew: skew(),
                wakes_at: Instant(0),
                requests: 0,
            })
            .collect();
        Self { edges, relays }
    }

    pub fn take_busiest_relay(&mut self) -> u32 {
        self.relays.iter_mut().map(|relay| std::mem::take(&mut relay.requests)).max().unwrap_or(0)
    }
}

impl World<'_> {
    pub(super) fn edge_time(&self, edge: usize) -> Instant {
        self.now + self.network.edges[edge].skew
    }

    /// The edge's snapshot, refreshed in the background if need be. `None` if a request must wait.
    pub(super) fn look_up(&mut self, edge: usize) -> Option<Rc<Snapshot>> {
        let now = self.edge_time(edge);
        let hop = &mut self.network.edges[edge].hop;
        hop.brief(self.event.briefing());
        match hop.look_up(now) {
            Lookup::Ready(snapshot) => Some(snapshot),
            Lookup::Refresh(snapshot) => {
                self.send(edge, None, None);
                Some(snapshot)
            }
            Lookup::Fetch => None,
        }
    }

    /// Sends one op, or a read, from an edge to a relay.
    pub(super) fn send(&mut self, edge: usize, errand: Option<Errand>, op: Option<Op>) {
        let (now, briefing) = (self.edge_time(edge), self.event.briefing());
        let hop = &mut self.network.edges[edge].hop;
        hop.brief(briefing);
        hop.push(errand, Batch::of(op.into_iter().collect()))
            .map_err(|(_, problem)| problem)
            .expect("an empty queue has room");
        let (batch, flight) = hop.send(now);

        let relay = self.rng.usize(..self.network.relays.len());
        let fate = self.fate(Tier::Edge);
        if fate.is_unlucky {
            self.excuse(edge, &flight);
        }
        let mut caller = Some((edge, flight));
        if let Some((edge, flight)) = caller.take_if(|_| !fate.answered) {
            self.post(
                Tier::Edge.timeout(),
                Packet::FromRelay { edge, flight, result: Err(lost()) },
            );
        }
        for delay in fate.arrivals {
            self.post(
                delay,
                Packet::ToRelay { relay, caller: caller.take(), briefing, batch: batch.clone() },
            );
        }
    }

    pub(super) fn deliver(&mut self, packet: Packet) {
        match packet {
            Packet::ToRelay { relay, caller, briefing, batch } => {
                self.reach_relay(relay, caller, briefing, batch)
            }
            Packet::RelayTimer(relay) => self.call_room_if_due(relay),
            Packet::ToRoom { caller, batch } => {
                let (result, takes) = self.reach_room(batch);
                if let Some((relay, flight)) = caller {
                    let delay = takes + self.latency();
                    self.post(delay, Packet::FromRoom { relay, flight, result });
                }
            }
            Packet::FromRoom { relay, flight, result } => {
                let Relay { hop, skew, .. } = &mut self.network.relays[relay];
                for (caller, result) in hop.land(flight, result, self.now + *skew) {
                    self.answer_edge(caller, result);
                }
                self.call_room_if_due(relay);
            }
            Packet::FromRelay { edge, flight, result } => {
                let now = self.edge_time(edge);

                for (errand, result) in self.network.edges[edge].hop.land(flight, result, now) {
                    if let Some(errand) = errand {
                        self.finish_errand(errand, result);
                    }
                }
            }
        }
    }

    fn reach_relay(&mut self, index: usize, caller: Caller, briefing: Briefing, batch: Batch) {
        self.measures.current.relay_requests += 1;
        let relay = &mut self.network.relays[index];
        relay.requests += 1;
        relay.hop.brief(briefing);
        if let Some(reply) = relay.hop.answer_alone(&batch, self.now + relay.skew) {
            self.answer_edge(caller, Ok(reply));
        } else if let Err((caller, problem)) = relay.hop.push(caller, batch) {
            self.answer_edge(caller, Err(problem));
        } else {
            self.call_room_if_due(index);
        }
    }

    fn call_room_if_due(&mut self, index: usize) {
        let relay = &mut self.network.relays[index];
        let now = self.now + relay.skew;
        let Some((_, due)) = relay.hop.next_call() else { return };
        if due > now {
            if std::mem::replace(&mut relay.wakes_at, due) != due {
                self.post(due - now, Packet::RelayTimer(index));
            }
            return;
        }
        let (batch, flight) = relay.hop.send(now);
        let fate = self.fate(Tier::Relay);
        if fate.is_unlucky {
            flight.waiters().flatten().for_each(|(edge, flight)| self.excuse(*edge, flight));
        }
        let mut caller = Some((index, flight));
        if let Some((relay, flight)) = caller.take_if(|_| !fate.answered) {
            self.post(
                Tier::Relay.timeout(),
                Packet::FromRoom { relay, flight, result: Err(lost()) },
            );
        }
        for delay in fate.arrivals {
            self.post(delay, Packet::ToRoom { caller: caller.take(), batch: batch.clone() });
        }
        self.call_room_if_due(index);
    }

    /// Order does not cover a visitor whom the network made late.
    fn excuse(&mut self, edge: usize, flight: &Flight<Option<Errand>>) {
        self.network.edges[edge].flaky_until = self.now + FLAKY_FOR;
        for errand in flight.waiters().flatten() {
            self.checkers.excuse(self.place_of(errand));
        }
    }

    fn answer_edge(&mut self, caller: Caller, result: Result<Reply, Problem>) {
        if let Some((edge, flight)) = caller {
            let delay = self.latency();
            self.post(delay, Packet::FromRelay { edge, flight, result });
        }
    }

    fn fate(&mut self, tier: Tier) -> Fate {
        let faults = self.scenario.faults;
        let delay = if self.chance(faults.delayed) { self.rng.u64(..6 * SECOND) } else { 0 };
        let mut fate = Fate {
            arrivals: vec![self.latency() + delay],
            answered: delay < tier.timeout(),
            is_unlucky: delay > SLOW,
        };
        if self.chance(faults.lost) {
            // Either the request or its reply.
            fate.arrivals.truncate(self.rng.usize(..=1));
            (fate.answered, fate.is_unlucky) = (false, true);
        }
        if self.chance(faults.duplicated) {
            fate.arrivals.push(self.rng.u64(50..2 * SECOND) + delay);
        }
        fate
    }

    /// One way, between two of Cloudflare's data centres.
    fn latency(&mut self) -> Millis {
        self.rng.u64(2..40)
    }

    fn post(&mut self, delay: Millis, packet: Packet) {
        self.after(delay, Happening::Packet(Box::new(packet)));
    }
}
